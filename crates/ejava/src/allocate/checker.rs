//! Proves an allocation against its contract, sharing no analysis with the allocator.
//!
//! An allocator's mistakes are rare and quiet: a value is overwritten on one path only, and a test's output shows it
//! only if its input takes that path. So the tests check each allocation itself, for all inputs, by *abstract
//! interpretation* (this is translation validation):
//!
//! 1. [`pair`] matches the allocated code with the original, instruction by instruction. Only spills and reloads may
//!    be new, so the two have the same control flow, and all that can be wrong is where values are kept.
//! 2. [`apply`] runs an instruction on a [`State`], which says for each register and slot which of the original's
//!    values it is known to hold. That is a set, as a copy leaves two values in one register. A read must find its value
//!    there. A write makes every older copy of its value stale.
//! 3. Where paths meet, only what holds on all of them is known, so the sets are intersected. [`check`] passes over the
//!    code until no label's state changes. Sets only shrink, so it ends.
//!
//! If every read then finds its value, each instruction gets the operands that the original would have given it.

use std::collections::{BTreeMap, BTreeSet};

use juliet_diagnostic::Source;

use super::{Allocated, allocate};
use crate::ir::{Function, Instruction, Kind, Operand, Slot, Value};
use crate::program::Body;
use crate::sources::Sources;
use crate::{MIN_REGISTERS, Options, analyse, lower::lower, optimise::optimise};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    Register(Value),
    Slot(Slot),
}

type State = BTreeMap<Home, BTreeSet<Value>>;

/// An allocated instruction, and the original that it stands for unless it is spill code.
type Step<'f> = (&'f Instruction, Option<&'f Instruction>);

fn pair<'f>(
    original: &'f Function,
    allocated: &'f Allocated,
    registers: u32,
) -> Result<Vec<Step<'f>>, String> {
    let constants = |instruction: &Instruction| -> Vec<_> {
        instruction
            .operands()
            .iter()
            .map(|&operand| matches!(operand, Operand::Constant(_)).then_some(operand))
            .collect()
    };
    let (mut originals, mut steps) = (original.code.iter(), Vec::new());
    for new in &allocated.code {
        let old = match new.kind {
            Kind::Spill(slot) | Kind::Reload(slot) if slot.as_u32() < allocated.slots => None,
            _ => Some(originals.next().ok_or("an instruction was added")?),
        };
        let shape = |one: &Instruction| (one.kind, one.line, one.result.is_some(), constants(one));
        if old.is_some_and(|old| shape(old) != shape(new)) {
            return Err(format!("{old:?} became {new:?}"));
        }
        if new.values().any(|register| register.as_u32() >= registers.min(allocated.registers)) {
            return Err(format!("{new:?} is outside the register file"));
        }
        steps.push((new, old));
    }
    originals.next().map_or(Ok(steps), |lost| Err(format!("{lost:?} was lost")))
}

fn apply(state: &mut State, (new, old): Step) -> Result<(), String> {
    let held = |state: &State, home| state.get(&home).cloned().unwrap_or_default();
    let read = new.uses().next().map(Home::Register);
    let Some(old) = old else {
        let (from, to) = match new.kind {
            Kind::Spill(slot) => (read.unwrap(), Home::Slot(slot)),
            Kind::Reload(slot) => (Home::Slot(slot), Home::Register(new.result.unwrap())),
            _ => unreachable!(),
        };
        state.insert(to, held(state, from));
        return Ok(());
    };
    for (register, value) in new.uses().zip(old.uses()) {
        if !held(state, Home::Register(register)).contains(&value) {
            return Err(format!("{new:?} does not find {value} in {register}"));
        }
    }
    if let Some((register, value)) = new.result.zip(old.result) {
        let mut holds =
            read.filter(|_| new.kind == Kind::MOVE).map(|from| held(state, from)).unwrap_or_default();
        for values in state.values_mut() {
            values.remove(&value);
        }
        holds.insert(value);
        state.insert(Home::Register(register), holds);
    }
    Ok(())
}

/// What is known at a label only shrinks, so a read that fails on the way would fail at the fixed point too.
fn check(original: &Function, allocated: &Allocated, registers: u32) -> Result<(), String> {
    let steps = pair(original, allocated, registers)?;
    let mut at_label = BTreeMap::<u32, State>::new();
    loop {
        let before = at_label.clone();
        let mut current = Some(State::new());
        for &step in &steps {
            if let Some(state) = &mut current {
                apply(state, step)?;
            }
            let (Kind::Label(label) | Kind::Jump(label) | Kind::Branch(_, label)) = step.0.kind else {
                current = current.filter(|_| step.0.kind.falls_through());
                continue;
            };
            if let Some(state) = &current {
                for (home, values) in at_label.entry(label.as_u32()).or_insert_with(|| state.clone()) {
                    values.retain(|value| state.get(home).is_some_and(|here| here.contains(value)));
                }
            }
            match step.0.kind {
                Kind::Label(_) => current = at_label.get(&label.as_u32()).cloned(),
                Kind::Jump(_) => current = None,
                _ => {}
            }
        }
        if at_label == before {
            return Ok(());
        }
    }
}

/// Every method of a program, as lowered and as optimised.
fn functions(text: &str) -> Vec<Function> {
    let mut source = Sources::new();
    source.push(Source::new("random.ejava", text));
    let (program, _) =
        analyse(&mut source, &Options::default(), false).unwrap_or_else(|faults| panic!("{}", faults[0]));
    let mut all = Vec::new();
    for method in program.methods.values() {
        if let Body::Code(body) = &method.body {
            let mut function = lower(&source, method, body, &[]);
            all.push(function.clone());
            optimise(&mut function, 32);
            all.push(function);
        }
    }
    all
}

#[test]
fn random_programs_are_allocated_correctly_down_to_the_smallest_register_file() {
    let mut spilling = 0;
    for seed in 0..8 {
        let texts = [juliet_generator::plaintext(seed), juliet_generator::encrypted(seed, 6, 3).encrypted];
        for function in texts.iter().flat_map(|text| functions(text)) {
            for registers in [MIN_REGISTERS, 4 + seed as u32, 32] {
                let allocated = allocate(function.clone(), registers);
                assert_eq!(
                    check(&function, &allocated, registers),
                    Ok(()),
                    "seed {seed}, {registers} registers"
                );
                spilling += u32::from(allocated.slots > 0);
            }
        }
    }
    assert!(spilling > 100, "only {spilling} allocations spilled");
}

const CROWDED: &str = "class Main { static void main() {
    int a = PublicTape.read(), b = PublicTape.read(), c = PublicTape.read(), d = PublicTape.read();
    for (int i = 0; i < a; i++) { System.out.println(b); d += PublicTape.read() * c; }
    Processor.answer(d);
} }";

#[test]
fn the_checker_refuses_every_wrong_register_and_every_lost_spill() {
    let function = functions(CROWDED).remove(1);
    let good = allocate(function.clone(), MIN_REGISTERS);
    assert!(good.slots > 0);
    for (position, instruction) in good.code.iter().enumerate() {
        let mut code = good.code.clone();
        match (instruction.kind, instruction.result) {
            (Kind::Spill(_), _) => _ = code.remove(position),
            (_, Some(register)) => code[position].result = Some(Value::from_u32((register.as_u32() + 1) % 3)),
            _ => continue,
        }
        assert!(check(&function, &Allocated { code, ..good }, MIN_REGISTERS).is_err(), "{instruction:?}");
    }
}

#[test]
fn copies_are_coalesced() {
    let function = functions(
        &CROWDED.replace("Processor.answer(d)", "int e = d, f = e; f++; int g = f; Processor.answer(g)"),
    )
    .remove(0);
    let copies: Vec<_> = allocate(function, 8).code.iter().filter_map(Instruction::as_copy).collect();
    assert!(copies.len() >= 3 && copies.iter().all(|(to, from)| to == from), "{copies:?}");
}

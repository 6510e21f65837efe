//! One forward pass that propagates constants and copies, folds, and drops what cannot be reached.
//!
//! A fact about a value is kept at a label only if it was learnt before the first jump there, and so holds on
//! every path. It is kept inside a later loop only if nothing after it writes the values concerned.

use cranelift_entity::{EntitySet, SecondaryMap};
use juliet_jal::{Opcode, Operation};

use crate::fold::{fold, opposite};
use crate::ir::{Instruction, Kind, Label, Operand, Value};
use crate::liveness::loops;

/// A value equals this operand.
#[derive(Clone, Copy)]
struct Fact {
    operand: Operand,
    position: usize,
}

#[derive(Clone, Copy, Default)]
struct Jumps {
    count: u32,
    first: usize,
}

#[derive(Default)]
struct Pass {
    output: Vec<Instruction>,
    is_reachable: bool,
    facts: SecondaryMap<Value, Option<Fact>>,
    /// The facts in the order in which they were learnt.
    learnt: Vec<(usize, Value)>,
    latest_write: SecondaryMap<Value, usize>,
    final_write: SecondaryMap<Value, usize>,
    latest_loop: usize,
    loop_labels: EntitySet<Label>,
    jumps: SecondaryMap<Label, Jumps>,
}

pub fn propagate(code: &[Instruction], int_bits: u32) -> Vec<Instruction> {
    let mut pass = Pass { output: Vec::with_capacity(code.len()), is_reachable: true, ..Pass::default() };
    pass.loop_labels.extend(loops(code).into_iter().map(|(label, _)| label));
    for (position, instruction) in code.iter().enumerate() {
        if let Some(value) = instruction.result {
            pass.final_write[value] = position;
        }
    }
    for (position, &(mut instruction)) in code.iter().enumerate() {
        if let Kind::Label(label) = instruction.kind {
            pass.label(position, label, instruction);
        } else if pass.is_reachable {
            instruction.operands_mut().iter_mut().for_each(|operand| *operand = pass.known(*operand));
            if let Some(simpler) = simplify(instruction, int_bits) {
                pass.keep(position, simpler);
            }
        }
    }
    pass.output
}

impl Pass {
    fn known(&self, operand: Operand) -> Operand {
        let Operand::Value(value) = operand else { return operand };
        let Some(fact) = self.facts[value] else { return operand };
        let writes = if fact.position < self.latest_loop { &self.final_write } else { &self.latest_write };
        match fact.operand {
            _ if writes[value] > fact.position => operand,
            Operand::Value(source) if writes[source] > fact.position => operand,
            equal => equal,
        }
    }

    fn keep(&mut self, position: usize, instruction: Instruction) {
        if let Some(value) = instruction.result {
            self.latest_write[value] = position;
            self.facts[value] = None;
            if instruction.kind == Kind::MOVE {
                self.facts[value] = Some(Fact { operand: instruction.operands()[0], position });
                self.learnt.push((position, value));
            }
        }
        if let Some(label) = instruction.kind.target() {
            let Jumps { count, first } = self.jumps[label];
            self.jumps[label] = Jumps { count: count + 1, first: if count == 0 { position } else { first } };
        }
        self.is_reachable = instruction.kind.falls_through();
        self.output.push(instruction);
    }

    fn label(&mut self, position: usize, label: Label, instruction: Instruction) {
        while self.output.pop_if(|last| last.kind.target() == Some(label)).is_some() {
            self.jumps[label].count -= 1;
            self.is_reachable = true;
        }
        // A branch over a jump becomes the opposite branch.
        if let [.., branch, jump] = &mut self.output[..]
            && let (Kind::Branch(test, over), Kind::Jump(target)) = (branch.kind, jump.kind)
            && let Some(test) = opposite(test).filter(|_| over == label)
        {
            branch.kind = Kind::Branch(test, target);
            self.output.pop();
            self.jumps[label].count -= 1;
            self.is_reachable = true;
        }
        let Jumps { count, first } = self.jumps[label];
        if count > 0 {
            while let Some((_, value)) = self.learnt.pop_if(|(learnt_at, _)| *learnt_at > first) {
                self.facts[value] = None;
            }
            self.is_reachable = true;
        }
        let starts_loop = self.is_reachable && self.loop_labels.contains(label);
        if starts_loop {
            self.latest_loop = position;
        }
        if count > 0 || starts_loop {
            self.output.push(instruction);
        }
    }
}

/// The instruction in its simplest form, or nothing if it does nothing.
fn simplify(instruction: Instruction, int_bits: u32) -> Option<Instruction> {
    use Operand::Constant;
    use Operation::{Add, Mul, Or, Sub, Xor};
    let Instruction { kind, result, line, .. } = instruction;
    let copy = |operand| Instruction::new(Kind::MOVE, result, &[operand], line);
    let folded =
        |operation, a, b| fold(operation, a, b, int_bits).map_or(instruction, |value| copy(Constant(value)));
    let simpler = match (kind, instruction.operands()) {
        (Kind::Machine(Opcode::Plain(operation)), operands) => match (operation, operands) {
            (_, &[Constant(a)]) => folded(operation, a, 0),
            (_, &[Constant(a), Constant(b)]) => folded(operation, a, b),
            (Add | Sub | Or | Xor, &[other, Constant(0)])
            | (Add | Or | Xor, &[Constant(0), other])
            | (Mul, &[other, Constant(1)] | &[Constant(1), other]) => copy(other),
            _ => instruction,
        },
        (Kind::Branch(test, label), &[Constant(a), Constant(b)]) => {
            return (fold(test, a, b, int_bits) == Some(1))
                .then(|| Instruction::new(Kind::Jump(label), None, &[], line));
        }
        _ => instruction,
    };
    simpler.as_copy().is_none_or(|(to, from)| to != from).then_some(simpler)
}

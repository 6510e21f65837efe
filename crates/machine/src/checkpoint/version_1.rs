//! The record of a checkpoint in format 1, frozen, and its conversions from and to today's types.
//!
//! The types here are the format: bincode writes their fields and numbers their variants in order. They never
//! change, and nothing else in the machine is serialised into a file. A new layout gets a module of its own, and
//! this one then keeps only its reader.

use std::io;

use bincode::Options;
use juliet_circuit::{BitSource, Settled, TapeBit};
use juliet_params::EngineKind;
use juliet_plan as plan;
use serde::{Deserialize, Serialize};

use super::Identity;
use crate::keystream::Keystream;
use crate::snapshot::Snapshot;
use crate::{Program, state};

/// Bit `i` of a cipher's key is written as this bit plus `i` of its tape's first word, a place that no word has.
const FIRST_KEY_BIT: u32 = 64;

#[derive(Serialize, Deserialize)]
struct Record {
    /// Of the program, the public tape and the private tapes.
    identity: [[u8; 32]; 3],
    int_bits: u32,
    text: String,
    halted: bool,
    position: u64,
    steps: u64,
    outputs: u64,
    public_cursor: u64,
    private_cursor: u64,
    heap_end: u64,
    returns: Vec<u32>,
    registers: Vec<Value>,
    memory: Vec<Value>,
    stack: Vec<Value>,
    guards: Vec<Guard>,
    printed: Vec<Printed>,
    words: Vec<Word>,
    next_stored: u64,
    engine: Engine,
    /// Each step with its instruction.
    plan: Vec<(Step, u32)>,
    stored: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
enum Value {
    Plain(u64),
    Encrypted(u32),
}

#[derive(Serialize, Deserialize)]
struct Guard {
    condition: u32,
    chosen: u32,
    heap_start: u64,
    call_depth: u64,
    in_else: bool,
}

#[derive(Serialize, Deserialize)]
enum Printed {
    Unsigned(Value),
    Signed(Value),
}

#[derive(Serialize, Deserialize)]
enum Word {
    Constant(u64),
    Input(u64),
    Bits(Vec<Source>),
}

#[derive(Serialize, Deserialize)]
enum Source {
    Constant(bool),
    Tape { word: u64, bit: u32 },
    Stored(u64),
}

#[derive(Serialize, Deserialize)]
enum Engine {
    Cmux,
    Gates,
}

/// Twice the index of a step, plus 1 if it is negated.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Operand(u32);

#[derive(Serialize, Deserialize)]
enum Step {
    Load(Source),
    Keep(u64, Operand),
    Gate(Gate),
    Xor([Operand; 2]),
    Lift(Operand),
    Unlift(Operand),
    Cmux([Operand; 3]),
    Count { first_digit: u8, end_digit: u8, start: u16, rows: Vec<Row> },
    Digit(Operand, u8),
}

#[derive(Serialize, Deserialize)]
enum Gate {
    Xor([Operand; 2]),
    And([Operand; 2]),
    Mux([Operand; 3]),
}

#[derive(Serialize, Deserialize)]
struct Row {
    guard: Option<Operand>,
    terms: Vec<(Operand, u16)>,
}

/// The first hidden processor ended each cycle's window at an instruction that does nothing. Today a `barrier` says so,
/// and without it the rest of such a run would take more bootstraps. No instruction moves.
fn with_barrier(text: &str) -> String {
    text.replace("\ncycle_end: econst zero, 0\n", "\ncycle_end: barrier\n")
}

/// Reads the record at the start of `body`, and leaves the rest there.
pub(super) fn read(body: &mut &[u8]) -> Option<super::Record> {
    let options = bincode::DefaultOptions::new().with_limit(body.len() as u64);
    let record: Record = options.deserialize_from(body).ok()?;
    let Record { identity: [program, public, private], halted, steps, outputs, heap_end, .. } = record;
    let control = state::Control {
        halted,
        position: record.position.try_into().ok()?,
        steps,
        outputs,
        public_cursor: record.public_cursor,
        private_cursor: record.private_cursor,
        heap_end,
        returns: record.returns,
    };
    let state = state::State {
        control,
        registers: convert(&record.registers),
        memory: convert(&record.memory),
        stack: convert(&record.stack),
        guards: convert(&record.guards),
        printed: convert(&record.printed),
    };
    let mut plan = plan::Plan::new(match record.engine {
        Engine::Cmux => EngineKind::Cmux,
        Engine::Gates => EngineKind::Gates,
    });
    for (step, instruction) in &record.plan {
        plan.push(step.into(), *instruction);
    }
    let (words, next_stored) = (convert(&record.words), record.next_stored);
    Some(super::Record {
        identity: Identity { program, public, private },
        int_bits: record.int_bits,
        text: with_barrier(&record.text),
        snapshot: Snapshot { state, words, next_stored, keystream: Keystream::default() },
        plan,
        stored: record.stored,
    })
}

pub(super) fn write(
    identity: &Identity,
    program: &Program,
    snapshot: &Snapshot,
    plan: &plan::Plan,
    stored: &[u64],
) -> io::Result<Vec<u8>> {
    let (state, control) = (&snapshot.state, &snapshot.state.control);
    let record = Record {
        identity: [identity.program, identity.public, identity.private],
        int_bits: program.int_bits(),
        text: program.text().text().to_owned(),
        halted: control.halted,
        position: control.position as u64,
        steps: control.steps,
        outputs: control.outputs,
        public_cursor: control.public_cursor,
        private_cursor: control.private_cursor,
        heap_end: control.heap_end,
        returns: control.returns.clone(),
        registers: convert(&state.registers),
        memory: convert(&state.memory),
        stack: convert(&state.stack),
        guards: convert(&state.guards),
        printed: convert(&state.printed),
        words: convert(&snapshot.words),
        next_stored: snapshot.next_stored,
        engine: match plan.engine() {
            EngineKind::Cmux => Engine::Cmux,
            EngineKind::Gates => Engine::Gates,
        },
        plan: plan.steps().enumerate().map(|(index, step)| (step.into(), plan.instruction(index))).collect(),
        stored: stored.to_vec(),
    };
    bincode::DefaultOptions::new().serialize(&record).map_err(io::Error::other)
}

fn convert<'a, A, B: From<&'a A>>(items: &'a [A]) -> Vec<B> {
    items.iter().map(B::from).collect()
}

impl From<&Value> for state::Value<u32> {
    fn from(value: &Value) -> Self {
        match *value {
            Value::Plain(plain) => Self::Plain(plain),
            Value::Encrypted(index) => Self::Encrypted(index),
        }
    }
}

impl From<&state::Value<u32>> for Value {
    fn from(value: &state::Value<u32>) -> Self {
        match *value {
            state::Value::Plain(plain) => Self::Plain(plain),
            state::Value::Encrypted(index) => Self::Encrypted(index),
        }
    }
}

impl From<&Guard> for state::Guard<u32> {
    fn from(&Guard { condition, chosen, heap_start, call_depth, in_else }: &Guard) -> Self {
        Self { condition, chosen, heap_start, call_depth, in_else }
    }
}

impl From<&state::Guard<u32>> for Guard {
    fn from(
        &state::Guard { condition, chosen, heap_start, call_depth, in_else }: &state::Guard<u32>,
    ) -> Self {
        Self { condition, chosen, heap_start, call_depth, in_else }
    }
}

impl From<&Printed> for state::Printed<u32> {
    fn from(printed: &Printed) -> Self {
        match printed {
            Printed::Unsigned(value) => Self::Unsigned(value.into()),
            Printed::Signed(value) => Self::Signed(value.into()),
        }
    }
}

impl From<&state::Printed<u32>> for Printed {
    fn from(printed: &state::Printed<u32>) -> Self {
        match printed {
            state::Printed::Unsigned(value) => Self::Unsigned(value.into()),
            state::Printed::Signed(value) => Self::Signed(value.into()),
        }
    }
}

impl From<&Word> for Settled {
    fn from(word: &Word) -> Self {
        match word {
            Word::Constant(value) => Self::Constant(*value),
            Word::Input(index) => Self::Input(*index),
            Word::Bits(sources) => Self::Bits(convert(sources)),
        }
    }
}

impl From<&Settled> for Word {
    fn from(word: &Settled) -> Self {
        match word {
            Settled::Constant(value) => Self::Constant(*value),
            Settled::Input(index) => Self::Input(*index),
            Settled::Bits(sources) => Self::Bits(convert(sources)),
        }
    }
}

impl From<&Source> for BitSource {
    fn from(source: &Source) -> Self {
        match *source {
            Source::Constant(value) => Self::Constant(value),
            Source::Tape { word, bit: bit @ ..FIRST_KEY_BIT } => Self::Tape(TapeBit::Word { word, bit }),
            Source::Tape { word, bit } => Self::Tape(TapeBit::CipherKey { word, bit: bit - FIRST_KEY_BIT }),
            Source::Stored(id) => Self::Stored(id),
        }
    }
}

impl From<&BitSource> for Source {
    fn from(source: &BitSource) -> Self {
        match *source {
            BitSource::Constant(value) => Self::Constant(value),
            BitSource::Tape(TapeBit::Word { word, bit }) => Self::Tape { word, bit },
            BitSource::Tape(TapeBit::CipherKey { word, bit }) => {
                Self::Tape { word, bit: FIRST_KEY_BIT + bit }
            }
            BitSource::Stored(id) => Self::Stored(id),
        }
    }
}

impl From<&Step> for plan::Step {
    fn from(step: &Step) -> Self {
        let of = |Operand(code)| plan::Operand::of(code as usize >> 1).negated_if(code & 1 == 1);
        let row = |Row { guard, terms }: &Row| plan::CountRow {
            guard: guard.map(of),
            terms: terms.iter().map(|&(term, weight)| (of(term), weight)).collect(),
        };
        match *step {
            Step::Load(ref source) => Self::Load(source.into()),
            Step::Keep(id, bit) => Self::Keep(id, of(bit)),
            Step::Gate(Gate::Xor(bits)) => Self::Gate(plan::GateStep::Xor(bits.map(of))),
            Step::Gate(Gate::And(bits)) => Self::Gate(plan::GateStep::And(bits.map(of))),
            Step::Gate(Gate::Mux(bits)) => Self::Gate(plan::GateStep::Mux(bits.map(of))),
            Step::Xor(bits) => Self::Xor(bits.map(of)),
            Step::Lift(bit) => Self::Lift(of(bit)),
            Step::Unlift(selector) => Self::Unlift(of(selector)),
            Step::Cmux(operands) => Self::Cmux(operands.map(of)),
            Step::Count { first_digit, end_digit, start, ref rows } => {
                let rows = rows.iter().map(row).collect();
                Self::Count(Box::new(plan::Count { first_digit, end_digit, start, rows }))
            }
            Step::Digit(count, place) => Self::Digit(of(count), place),
        }
    }
}

impl From<&plan::Step> for Step {
    fn from(step: &plan::Step) -> Self {
        let of =
            |operand: plan::Operand| Operand((operand.step() as u32) << 1 | u32::from(operand.is_negated()));
        let row = |plan::CountRow { guard, terms }: &plan::CountRow<_>| Row {
            guard: guard.map(of),
            terms: terms.iter().map(|&(term, weight)| (of(term), weight)).collect(),
        };
        match *step {
            plan::Step::Load(ref source) => Self::Load(source.into()),
            plan::Step::Keep(id, bit) => Self::Keep(id, of(bit)),
            plan::Step::Gate(plan::GateStep::Xor(bits)) => Self::Gate(Gate::Xor(bits.map(of))),
            plan::Step::Gate(plan::GateStep::And(bits)) => Self::Gate(Gate::And(bits.map(of))),
            plan::Step::Gate(plan::GateStep::Mux(bits)) => Self::Gate(Gate::Mux(bits.map(of))),
            plan::Step::Xor(bits) => Self::Xor(bits.map(of)),
            plan::Step::Lift(bit) => Self::Lift(of(bit)),
            plan::Step::Unlift(selector) => Self::Unlift(of(selector)),
            plan::Step::Cmux(operands) => Self::Cmux(operands.map(of)),
            plan::Step::Count(ref count) => {
                let plan::Count { first_digit, end_digit, start, .. } = **count;
                Self::Count { first_digit, end_digit, start, rows: count.rows.iter().map(row).collect() }
            }
            plan::Step::Digit(count, place) => Self::Digit(of(count), place),
        }
    }
}

#[test]
fn a_saved_hidden_processor_still_ends_a_window_with_each_cycle() {
    let saved = "next_cycle:\nbeq t0, 3, finish\ncycle_end: econst zero, 0\njmp next_cycle\nfinish: halt";
    let program = Program::assemble("processor.jal", with_barrier(saved)).unwrap();
    assert_eq!(program.jal().instructions[1].opcode, juliet_jal::Opcode::Barrier);
}

//! The parts of a checkpoint that all formats write alike, and their conversions from and to today's types.
//!
//! The types here and in each version's module are the format: bincode writes their fields and numbers their variants
//! in order. They never change but for new variants at the end, and nothing else in the machine is serialised into a
//! file. Any other new layout gets a module of its own, and the one before it then keeps only its reader.

use bincode::Options;
use juliet_circuit::{BitSource, Bounds, Field, Settled, TapeBit, TapeSum};
use juliet_params::EngineKind;
use juliet_plan as plan;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Identity, Record};
use crate::keystream::Keystream;
use crate::snapshot::Snapshot;
use crate::{Program, state};

/// Bit `i` of a cipher's key is written as this bit plus `i` of its tape's first word, a place that no word has.
const FIRST_KEY_BIT: u32 = 64;

/// All that comes before the steps of the plan.
#[derive(Serialize, Deserialize)]
pub(super) struct Head {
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
}

#[derive(Serialize, Deserialize)]
pub(super) enum Value {
    Plain(u64),
    Encrypted(u32),
    /// From format 3.
    Reference(u64),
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
    /// From format 3.
    Kept(Value),
}

#[derive(Serialize, Deserialize)]
enum Word {
    Constant(u64),
    Input(u64),
    Bits(Vec<Source>),
    /// From format 3. Each field is its word, its first bit, its bits and its weight.
    Sum {
        constant: u64,
        fields: Vec<(u64, u8, u8, u64)>,
    },
    /// From format 3. An input, and its least and greatest values.
    Bounded(u64, i64, i64),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Source {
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
pub(super) struct Operand(u32);

#[derive(Serialize, Deserialize)]
pub(super) enum Gate {
    Xor([Operand; 2]),
    And([Operand; 2]),
    Mux([Operand; 3]),
}

/// Reads the value at the start of `body`, and leaves the rest there.
pub(super) fn read<T: DeserializeOwned>(body: &mut &[u8]) -> Option<T> {
    bincode::DefaultOptions::new().with_limit(body.len() as u64).deserialize_from(body).ok()
}

impl Head {
    pub fn new(identity: &Identity, program: &Program, snapshot: &Snapshot, engine: EngineKind) -> Self {
        let (state, control) = (&snapshot.state, &snapshot.state.control);
        Self {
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
            engine: match engine {
                EngineKind::Cmux => Engine::Cmux,
                EngineKind::Gates => Engine::Gates,
            },
        }
    }

    /// A record with no steps and nothing stored.
    pub fn into_record(self, word_bits: u32) -> Option<Record> {
        let Self { identity: [program, public, private], halted, steps, outputs, heap_end, .. } = self;
        let control = state::Control {
            halted,
            position: self.position.try_into().ok()?,
            steps,
            outputs,
            public_cursor: self.public_cursor,
            private_cursor: self.private_cursor,
            heap_end,
            returns: self.returns,
        };
        let state = state::State {
            control,
            registers: convert(&self.registers),
            memory: convert(&self.memory),
            stack: convert(&self.stack),
            guards: convert(&self.guards),
            printed: convert(&self.printed),
            mixed: state::Mixed::default(),
        };
        let plan = plan::Plan::new(match self.engine {
            Engine::Cmux => EngineKind::Cmux,
            Engine::Gates => EngineKind::Gates,
        });
        let words = self.words.iter().map(|word| word.settled(word_bits)).collect::<Option<_>>()?;
        let next_stored = self.next_stored;
        Some(Record {
            identity: Identity { program, public, private },
            int_bits: self.int_bits,
            text: self.text,
            snapshot: Snapshot { state, words, next_stored, keystream: Keystream::default() },
            plan,
            stored: Vec::new(),
            packed: Vec::new(),
        })
    }
}

pub(super) fn convert<'a, A, B: From<&'a A>>(items: &'a [A]) -> Vec<B> {
    items.iter().map(B::from).collect()
}

impl From<&Value> for state::Value<u32> {
    fn from(value: &Value) -> Self {
        match *value {
            Value::Plain(plain) => Self::Plain(plain),
            Value::Encrypted(index) => Self::Encrypted(index),
            Value::Reference(address) => Self::Reference(address),
        }
    }
}

impl From<&state::Value<u32>> for Value {
    fn from(value: &state::Value<u32>) -> Self {
        match *value {
            state::Value::Plain(plain) => Self::Plain(plain),
            state::Value::Encrypted(index) => Self::Encrypted(index),
            state::Value::Reference(address) => Self::Reference(address),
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
            Printed::Kept(value) => Self::Kept(value.into()),
        }
    }
}

impl From<&state::Printed<u32>> for Printed {
    fn from(printed: &state::Printed<u32>) -> Self {
        match printed {
            state::Printed::Unsigned(value) => Self::Unsigned(value.into()),
            state::Printed::Signed(value) => Self::Signed(value.into()),
            state::Printed::Kept(value) => Self::Kept(value.into()),
        }
    }
}

impl Word {
    /// Nothing, if it names bits that no word has.
    fn settled(&self, word_bits: u32) -> Option<Settled> {
        let field = |&(word, first, bits, weight): &(u64, u8, u8, u64)| {
            (bits > 0 && u32::from(first) + u32::from(bits) <= word_bits).then_some(Field {
                word,
                first,
                bits,
                weight,
            })
        };
        Some(match self {
            Self::Constant(value) => Settled::Constant(*value),
            Self::Input(index) => Settled::Input(*index),
            &Self::Bounded(index, min, max) => {
                let all = Bounds::of_bits(word_bits);
                (all.min <= min && min < max && max <= all.max)
                    .then_some(Settled::Bounded(index, Bounds { min, max }))?
            }
            Self::Bits(sources) => Settled::Bits(convert(sources)),
            Self::Sum { constant, fields } => {
                let fields = fields.iter().map(field).collect::<Option<_>>()?;
                Settled::Sum(TapeSum::new(word_bits, *constant, fields).into())
            }
        })
    }
}

impl From<&Settled> for Word {
    fn from(word: &Settled) -> Self {
        match word {
            Settled::Constant(value) => Self::Constant(*value),
            Settled::Input(index) => Self::Input(*index),
            Settled::Bounded(index, bounds) => Self::Bounded(*index, bounds.min, bounds.max),
            Settled::Bits(sources) => Self::Bits(convert(sources)),
            Settled::Sum(sum) => {
                let fields =
                    sum.fields().iter().map(|field| (field.word, field.first, field.bits, field.weight));
                Self::Sum { constant: sum.constant(), fields: fields.collect() }
            }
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

impl From<Operand> for plan::Operand {
    fn from(Operand(code): Operand) -> Self {
        Self::of(code as usize >> 1).negated_if(code & 1 == 1)
    }
}

impl From<plan::Operand> for Operand {
    fn from(operand: plan::Operand) -> Self {
        Self((operand.step() as u32) << 1 | u32::from(operand.is_negated()))
    }
}

impl From<&Gate> for plan::GateStep<plan::Operand> {
    fn from(gate: &Gate) -> Self {
        match *gate {
            Gate::Xor(bits) => Self::Xor(bits.map(Into::into)),
            Gate::And(bits) => Self::And(bits.map(Into::into)),
            Gate::Mux(bits) => Self::Mux(bits.map(Into::into)),
        }
    }
}

impl From<&plan::GateStep<plan::Operand>> for Gate {
    fn from(gate: &plan::GateStep<plan::Operand>) -> Self {
        match *gate {
            plan::GateStep::Xor(bits) => Self::Xor(bits.map(Into::into)),
            plan::GateStep::And(bits) => Self::And(bits.map(Into::into)),
            plan::GateStep::Mux(bits) => Self::Mux(bits.map(Into::into)),
        }
    }
}

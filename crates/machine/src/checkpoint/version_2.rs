//! Reads and writes the record of a checkpoint in formats 2 and 3, whose types are [frozen](super::frozen).
//!
//! Format 3 only adds variants, so one reader serves both.

use std::io;

use bincode::Options;
use juliet_plan::{self as plan, Page, Piece, Plan, Weight};
use serde::{Deserialize, Serialize};

use super::frozen::{self, Gate, Head, Operand, Source};

#[derive(Serialize, Deserialize)]
struct Record {
    head: Head,
    /// Each step with its instruction.
    plan: Vec<(Step, u32)>,
    stored: Vec<u64>,
    packed: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
enum Step {
    Load(Source),
    Keep(u64, Operand),
    Gate(Gate),
    Xor([Operand; 2]),
    Lift(Operand),
    Unlift(Operand),
    Cmux([Operand; 3]),
    Expand { word: u64, byte: u8 },
    Sibling(Operand, u8),
    LoadPacked(PackedSource),
    Pack(Vec<Operand>),
    PackedCmux(Operand, [Turned; 2]),
    Extract(Turned),
    // From format 3. Each weight comes after its word and its bit.
    Weigh { word_bits: u32, constant: u32, weights: Vec<(u64, u8, i32)> },
    Add([Operand; 2]),
    Digit(Vec<Operand>),
}

#[derive(Serialize, Deserialize)]
enum PackedSource {
    Page(Box<[u64; 16]>),
    Tape(u64),
    Stored(u64),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Turned {
    packed: Operand,
    by: u16,
}

/// Reads the record at the start of `body`, and leaves the rest there.
pub(super) fn read(body: &mut &[u8], word_bits: u32) -> Option<super::Record> {
    let Record { head, plan, stored, packed } = frozen::read(body)?;
    let mut record = super::Record { stored, packed, ..head.into_record(word_bits)? };
    for (step, instruction) in &plan {
        record.plan.push(step.into(), *instruction);
    }
    Some(record)
}

pub(super) fn write(head: Head, plan: &Plan, stored: Vec<u64>, packed: Vec<u64>) -> io::Result<Vec<u8>> {
    let plan = plan.steps().enumerate().map(|(index, step)| (step.into(), plan.instruction(index))).collect();
    bincode::DefaultOptions::new().serialize(&Record { head, plan, stored, packed }).map_err(io::Error::other)
}

impl From<&Step> for plan::Step {
    fn from(step: &Step) -> Self {
        let turned = |Turned { packed, by }| plan::Turned { packed: packed.into(), by };
        match *step {
            Step::Load(ref source) => Self::Load(source.into()),
            Step::Keep(id, bit) => Self::Keep(id, bit.into()),
            Step::Gate(ref gate) => Self::Gate(gate.into()),
            Step::Xor(bits) => Self::Xor(bits.map(Into::into)),
            Step::Lift(bit) => Self::Lift(bit.into()),
            Step::Unlift(selector) => Self::Unlift(selector.into()),
            Step::Cmux(operands) => Self::Cmux(operands.map(Into::into)),
            Step::Expand { word, byte } => Self::Expand { word, byte },
            Step::Sibling(expansion, bit) => Self::Sibling(expansion.into(), bit),
            Step::LoadPacked(ref source) => Self::LoadPacked(match *source {
                PackedSource::Page(ref words) => plan::PackedSource::Page(Box::new(Page(**words))),
                PackedSource::Tape(word) => plan::PackedSource::Tape(word),
                PackedSource::Stored(id) => plan::PackedSource::Stored(id),
            }),
            Step::Pack(ref bits) => Self::Pack(bits.iter().map(|&bit| bit.into()).collect()),
            Step::PackedCmux(selector, arms) => Self::PackedCmux(selector.into(), arms.map(turned)),
            Step::Extract(packed) => Self::Extract(turned(packed)),
            Step::Weigh { word_bits, constant, ref weights } => {
                let weights = weights.iter().map(|&(word, bit, value)| Weight { word, bit, value }).collect();
                Self::Weigh(Box::new(Piece { word_bits, constant, weights }))
            }
            Step::Add(sums) => Self::Add(sums.map(Into::into)),
            Step::Digit(ref operands) => {
                Self::Digit(operands.iter().map(|&operand| operand.into()).collect())
            }
        }
    }
}

impl From<&plan::Step> for Step {
    fn from(step: &plan::Step) -> Self {
        let turned = |plan::Turned { packed, by }| Turned { packed: packed.into(), by };
        match *step {
            plan::Step::Load(ref source) => Self::Load(source.into()),
            plan::Step::Keep(id, bit) => Self::Keep(id, bit.into()),
            plan::Step::Gate(ref gate) => Self::Gate(gate.into()),
            plan::Step::Xor(bits) => Self::Xor(bits.map(Into::into)),
            plan::Step::Lift(bit) => Self::Lift(bit.into()),
            plan::Step::Unlift(selector) => Self::Unlift(selector.into()),
            plan::Step::Cmux(operands) => Self::Cmux(operands.map(Into::into)),
            plan::Step::Expand { word, byte } => Self::Expand { word, byte },
            plan::Step::Sibling(expansion, bit) => Self::Sibling(expansion.into(), bit),
            plan::Step::LoadPacked(ref source) => Self::LoadPacked(match *source {
                plan::PackedSource::Page(ref page) => PackedSource::Page(Box::new(page.0)),
                plan::PackedSource::Tape(word) => PackedSource::Tape(word),
                plan::PackedSource::Stored(id) => PackedSource::Stored(id),
            }),
            plan::Step::Pack(ref bits) => Self::Pack(bits.iter().map(|&bit| bit.into()).collect()),
            plan::Step::PackedCmux(selector, arms) => Self::PackedCmux(selector.into(), arms.map(turned)),
            plan::Step::Extract(packed) => Self::Extract(turned(packed)),
            plan::Step::Weigh(ref piece) => {
                let weights =
                    piece.weights.iter().map(|weight| (weight.word, weight.bit, weight.value)).collect();
                Self::Weigh { word_bits: piece.word_bits, constant: piece.constant, weights }
            }
            plan::Step::Add(sums) => Self::Add(sums.map(Into::into)),
            plan::Step::Digit(ref operands) => {
                Self::Digit(operands.iter().map(|&operand| operand.into()).collect())
            }
        }
    }
}

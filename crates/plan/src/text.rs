//! The text form of a plan, for people and for tests. Nothing reads it back.

use crate::plan::Plan;
use crate::step::{GateStep, Operand, PackedSource, Step, Turned, ValueType};
use juliet_circuit::text::{Listing, joined};

impl Plan {
    /// Lists every step. A value's name is its step's index after a letter for its type.
    pub fn list(&self, listing: &mut Listing) {
        for (index, step) in self.steps().enumerate() {
            let operands = joined(step.operands().map(|operand| self.name(operand)));
            let text = match step {
                Step::Keep(id, _) => {
                    listing.line(self.instruction(index), format_args!("keep {operands} as {id}"));
                    continue;
                }
                Step::Load(source) => source.to_string(),
                Step::Gate(GateStep::Xor(_)) => format!("gate_xor {operands}"),
                Step::Gate(GateStep::And(_)) => format!("gate_and {operands}"),
                Step::Gate(GateStep::Mux(_)) => format!("gate_mux {operands}"),
                Step::Xor(_) => format!("xor {operands}"),
                Step::Lift(_) => format!("lift {operands}"),
                Step::Unlift(_) => format!("unlift {operands}"),
                Step::Cmux(_) => format!("cmux {operands}"),
                Step::Expand { word, byte } => format!("expand {word}, {byte}"),
                Step::Sibling(_, bit) => format!("sibling {operands}, {bit}"),
                Step::LoadPacked(PackedSource::Page(page)) => format!("page {page}"),
                Step::LoadPacked(PackedSource::Tape(word)) => format!("input {word}"),
                Step::LoadPacked(PackedSource::Stored(id)) => format!("stored {id}"),
                Step::Pack(_) => format!("pack {operands}"),
                Step::PackedCmux(selector, arms) => {
                    format!("cmux {}, {}", self.name(*selector), joined(arms.map(|arm| self.turned(arm))))
                }
                Step::Weigh(piece) => format!("weigh {piece}"),
                Step::Add(_) => format!("add {operands}"),
                Step::Digit(_) => format!("digit {operands}"),
                Step::Extract(packed) => format!("extract {}", self.turned(*packed)),
            };
            listing.line(self.instruction(index), format_args!("{} = {text}", self.name(Operand::of(index))));
        }
    }

    fn turned(&self, Turned { packed, by }: Turned) -> String {
        if by == 0 { self.name(packed) } else { format!("{}@{by}", self.name(packed)) }
    }

    fn name(&self, operand: Operand) -> String {
        let letter = match self.step(operand.step()).yields() {
            ValueType::Bit => 'b',
            ValueType::Selector => 's',
            ValueType::Packed => 'p',
            ValueType::Expansion => 'e',
            ValueType::Sum => 'n',
        };
        format!("{}{letter}{}", if operand.is_negated() { "!" } else { "" }, operand.step())
    }
}

//! The text form of a plan, for people and for tests. Nothing reads it back.

use crate::plan::Plan;
use crate::step::{GateStep, Operand, Step, ValueType};
use juliet_circuit::text::{Listing, joined, weighted_sum};

impl Plan {
    /// Lists every step. A value's name is its step's index after `b` for a bit, `s` for a selector or `c` for a count.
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
                Step::Count(count) => {
                    let named = count.map(|&selector| self.name(selector));
                    let rows = named.rows.iter().map(|row| (row.guard.clone(), row.terms.as_slice()));
                    let sum = weighted_sum(count.start, rows);
                    format!("count {}..{} of {sum}", count.first_digit, count.end_digit)
                }
                Step::Digit(_, place) => format!("digit {operands}, {place}"),
            };
            listing.line(self.instruction(index), format_args!("{} = {text}", self.name(Operand::of(index))));
        }
    }

    fn name(&self, operand: Operand) -> String {
        let letter = match self.step(operand.step()).yields() {
            ValueType::Bit => 'b',
            ValueType::Selector => 's',
            ValueType::Word { .. } => 'c',
        };
        format!("{}{letter}{}", if operand.is_negated() { "!" } else { "" }, operand.step())
    }
}

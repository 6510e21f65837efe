//! Warns where a word with a [`Mark`] is read as a number that it does not hold.

use juliet_jal::Operation;
use juliet_params::Sign::{self, Signed, Unsigned};

use super::Processor;
use super::marks::Operand;
use crate::WarningKind;
use crate::alu::Alu;
use crate::mark::{Doubt, Mark};
use crate::state::Value;

impl<A: Alu> Processor<'_, A> {
    /// Looks at the operands of an operation, of which at least one has a mark.
    pub(super) fn watch_operands(&mut self, operation: Operation, sign: Sign, [a, b]: [Operand<A::Word>; 2]) {
        use Operation::*;
        let half = 1i128 << (self.word_bits - 1);
        for (operand, other) in [(a, b), (b, a)] {
            let Some(Mark { doubt, .. }) = A::mark(operand.word) else { continue };
            let is_shifted = matches!(doubt, Doubt::ShiftedOut { .. });
            let beside = match self.get(other.slot) {
                Value::Plain(_) => self.meant(other, sign),
                Value::Encrypted(_) | Value::Reference(_) => None,
            };
            let reader = match operation {
                Less | LessOrEqual | Greater | GreaterOrEqual | LessSigned | LessOrEqualSigned
                | GreaterSigned | GreaterOrEqualSigned => match beside {
                    // These test the top bit, or whether any bit is left.
                    Some(bound) if sign == Unsigned && (half - 1..=half).contains(&bound) => continue,
                    Some(-1 | 0) if is_shifted => continue,
                    _ => "comparison",
                },
                Rem if is_shifted && beside.is_some_and(|divisor| divisor.count_ones() == 1) => continue,
                Div | DivSigned | Rem | RemSigned => "division",
                Min | MinSigned | Max | MaxSigned | Abs => "`min`, `max` or `abs`",
                MulHigh | MulHighSigned => "product",
                AddCarry | AddOverflow | SubCarry | SubOverflow | MulCarry | MulOverflow => "overflow test",
                // Shifting left and back picks out a field, unless the first shift left nothing.
                ShiftRight | ShiftRightSigned | ShiftRightWrapping => match A::mark(a.word) {
                    Some(Mark { doubt: Doubt::ShiftedOut { count, .. }, .. })
                        if u32::from(count) >= self.word_bits =>
                    {
                        return self.watch_reading(a.word, sign, "right shift");
                    }
                    _ => return,
                },
                _ => return,
            };
            self.watch_reading(operand.word, sign, reader);
        }
    }

    pub(super) fn watch_output(&mut self, word: A::Word, sign: Sign) {
        if !matches!(A::mark(word), Some(Mark { doubt: Doubt::ShiftedOut { may_be_output: true, .. }, .. })) {
            self.watch_reading(word, sign, "output");
        }
    }

    /// `reader` names what takes the word for a number of this sign.
    pub(super) fn watch_reading(&mut self, word: A::Word, sign: Sign, reader: &str) {
        let Some(mark) = A::mark(word).filter(|mark| sign == Unsigned || !mark.is_negative()) else { return };
        let (known, bits) = (A::reveal(word), self.word_bits);
        // A dry pass cannot tell whether a guard keeps the word away from here.
        if known.is_none() && !self.state.guards.is_empty() {
            return;
        }
        let line = self.context.program.line_of(mark.origin as usize).number();
        let (kind, hint) = match mark.doubt {
            Doubt::NegativePlaintext | Doubt::Negative => (
                WarningKind::NegativeAsUnsigned,
                "an `EncInt` is unsigned: keep the value in an `EncSigned`, or cast it with `(EncSigned)`; \
                 if its bits are meant, cast it with `(EncInt)`",
            ),
            Doubt::ZeroFilled => (
                WarningKind::NegativeAsUnsigned,
                "an `EncInt` is unsigned: write `(EncSigned) x >> n`, or `x >>> n` if its bits are meant",
            ),
            Doubt::ShiftedOut { .. } => (
                WarningKind::ShiftedOut,
                "raise the word size, or drop the bits on purpose with a mask or @SuppressWarnings(\"wrap\")",
            ),
        };
        self.warn(kind, Some(hint), || match (mark.doubt, known) {
            (Doubt::ShiftedOut { count, .. }, _) => format!(
                "this {reader} takes a number that lost bits: on line {line}, `<< {count}` pushed them out of {bits} bits"
            ),
            (Doubt::ZeroFilled, _) => {
                let takes = if known.is_some() { "takes" } else { "can take" };
                format!("this {reader} {takes} a negative number that `>>` filled with zeros on line {line}")
            }
            (_, Some(word)) => format!(
                "this {reader} takes the negative number {} from line {line} as the unsigned {word}",
                Signed.read(word, bits)
            ),
            (_, None) => format!("this {reader} can take a negative plaintext from line {line} as unsigned"),
        });
    }
}

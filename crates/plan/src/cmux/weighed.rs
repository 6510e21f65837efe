//! Emits the digits of a weighed part, from the lowest up.
//!
//! Digit `j` is the part doubled until that digit is at 1/2, less the lower digits. Each of those is taken off by a CMUX
//! between two constants, so no error but the tape's is ever multiplied. That one is greatest in the lowest digit, and
//! too great there for anything but a lift, which every digit below the last needs anyway.

use super::emitter::Emitter;
use super::writer::Lifted;
use crate::step::Operand;

/// A part that has been weighed.
pub(super) struct Weighed {
    sum: Operand,
    /// The total of its weights' magnitudes.
    norm: u64,
    digits: Vec<Operand>,
}

impl Emitter<'_> {
    /// Digit `place` of a part, with all that it takes that has not been written yet.
    pub(super) fn weighed_digit(&mut self, index: u32, place: u32) -> Operand {
        let (pieces, writer) = (&self.circuit.parts()[index as usize].pieces, &mut self.writer);
        let Weighed { sum, norm, digits } = self.weighed.entry(index).or_insert_with(|| Weighed {
            sum: writer.weigh(pieces),
            norm: pieces.iter().map(|piece| piece.norm()).sum(),
            digits: Vec::new(),
        });
        while digits.len() <= place as usize {
            let lower: Vec<Lifted> = digits.iter().map(|&digit| writer.lift(digit)).collect();
            digits.push(writer.digit(*sum, *norm, &lower));
        }
        digits[place as usize]
    }
}

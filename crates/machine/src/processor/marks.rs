//! Follows negative numbers and shifted-out bits from where they arise to where they are misread.
//!
//! Neither is a mistake in itself: `gain[i]` may go into an `EncSigned`, and `x << 1 | x >> 15` is a rotation.
//! So this is taint tracking. A word gets a [`Mark`] where it arises, moves and arithmetic carry the mark
//! along, and bitwise or wrapping instructions drop it, as they show that bits are meant. Only an instruction
//! that reads the word as a number warns, in `misreadings.rs`.
//!
//! A dry pass knows no encrypted value. It marks what stems from a negative plaintext, and drops a mark
//! wherever a secret could have made the word right.

use juliet_jal::Operation;
use juliet_params::Sign::{self, Signed, Unsigned};

use super::Processor;
use crate::alu::Alu;
use crate::code::Slot;
use crate::mark::{Doubt, Mark};
use crate::state::Value;

/// One hash in 2^12 is so near zero that it passes for a negative number.
const HASH_MARGIN_BITS: u32 = 12;

/// An operand of the encrypted ALU, and the slot that it came from.
#[derive(Clone, Copy)]
pub(super) struct Operand<W> {
    pub slot: Slot,
    pub word: W,
}

/// Whether the result can need a mark though no operand has one.
#[inline]
pub(super) fn raises_marks(operation: Operation) -> bool {
    use Operation::*;
    matches!(operation, Sub | SubSigned | Negate | ShiftLeft | ShiftLeftSigned)
}

impl<A: Alu> Processor<'_, A> {
    /// A mark from the current instruction, if the program asks for marks.
    #[inline]
    pub(super) fn raise(&self, doubt: Doubt) -> Option<Mark> {
        self.watches.then_some(Mark { doubt, origin: self.state.control.position as u32 })
    }

    /// A plaintext number as an encrypted word.
    #[inline(always)]
    pub(super) fn constant(&mut self, number: i128) -> A::Word {
        let word = self.alu.constant(number as u64);
        if number < 0 && number >= -1 << (self.word_bits - 1) && !self.looks_like_bits(number) {
            return A::marked(word, self.raise(Doubt::NegativePlaintext));
        }
        word
    }

    /// A plaintext that is no wider than a word can hold the upper half of the words only as negative numbers,
    /// so one far from zero is taken for a hash or a mask.
    fn looks_like_bits(&self, number: i128) -> bool {
        let bits = self.word_bits.saturating_sub(HASH_MARGIN_BITS).max(self.word_bits / 2);
        self.int_bits <= self.word_bits && number.unsigned_abs() >> bits != 0
    }

    /// What a lookup gave. In a table of hashes, even an entry near zero is one.
    pub(super) fn mark_entry(&self, word: A::Word, first: u64, length: usize) -> A::Word {
        let is_bits = |entry: &Value<A::Word>| match *entry {
            Value::Plain(plain) => self.looks_like_bits(self.signed(plain).into()),
            Value::Encrypted(_) | Value::Reference(_) => false,
        };
        let holds_bits = || self.state.memory.iter().skip(first as usize).take(length).any(is_bits);
        A::marked(word, A::mark(word).filter(|_| !holds_bits()).map(Mark::derived))
    }

    /// The mark of what an operation gave.
    #[inline(never)]
    pub(super) fn mark_result(
        &self,
        operation: Operation,
        operands @ [a, b]: [Operand<A::Word>; 2],
        result: A::Word,
    ) -> Option<Mark> {
        use Operation as Op;
        let (left, right) = (A::mark(a.word), A::mark(b.word));
        let mark = match operation {
            Op::Add | Op::AddSigned => self.mark_arithmetic(operands, result, i128::checked_add),
            Op::Sub | Op::SubSigned => self.mark_arithmetic(operands, result, i128::checked_sub),
            Op::Mul | Op::MulSigned => self.mark_arithmetic(operands, result, i128::checked_mul),
            Op::Negate => self.mark_arithmetic([a, a], result, |a, _| Some(-a)),
            Op::ShiftLeft => return self.mark_left_shift(operands, Unsigned),
            Op::ShiftLeftSigned => return self.mark_left_shift(operands, Signed),
            Op::ShiftRight => left.and_then(|mark| match mark.doubt {
                _ if self.shift_count(b) == Some(0) => Some(mark),
                Doubt::NegativePlaintext | Doubt::Negative => self.raise(Doubt::ZeroFilled),
                Doubt::ZeroFilled => Some(mark),
                Doubt::ShiftedOut { .. } => None,
            }),
            Op::ShiftRightSigned => left.filter(|mark| !matches!(mark.doubt, Doubt::ShiftedOut { .. })),
            Op::DivSigned | Op::RemSigned | Op::MulHighSigned | Op::MinSigned | Op::MaxSigned => {
                self.if_negative(result).and(left.or(right).filter(Mark::is_negative))
            }
            // No rotation shifts by more than K, so `a << 24 | b` at 16 bits has simply lost `a`.
            Op::Or | Op::Xor => [left, right].into_iter().flatten().find(
                |mark| matches!(mark.doubt, Doubt::ShiftedOut { count, .. } if u32::from(count) > self.word_bits),
            ),
            _ => None,
        };
        mark.map(Mark::derived)
    }

    #[inline]
    fn mark_arithmetic(
        &self,
        [a, b]: [Operand<A::Word>; 2],
        result: A::Word,
        exact: impl Fn(i128, i128) -> Option<i128>,
    ) -> Option<Mark> {
        let (left, right) = (A::mark(a.word), A::mark(b.word));
        let is_spoilt = |mark: &Mark| !mark.is_negative();
        left.filter(is_spoilt).or(right.filter(is_spoilt)).or_else(|| {
            let negative = self.if_negative(result)?;
            let is_meant = exact(self.meant(a, Unsigned)?, self.meant(b, Unsigned)?)? == negative;
            left.or(right).or(self.raise(Doubt::Negative)).filter(|_| is_meant)
        })
    }

    fn mark_left_shift(&self, [a, b]: [Operand<A::Word>; 2], sign: Sign) -> Option<Mark> {
        // The shift may push the zeros that `>>` brought in out again.
        let mark = A::mark(a.word).filter(|mark| mark.doubt != Doubt::ZeroFilled).map(Mark::derived);
        let (Some(number), Some(count)) = (self.meant(a, sign), self.shift_count(b)) else { return mark };
        let exact = number << count;
        if exact == if exact < 0 { Signed } else { sign }.read(exact as u64, self.word_bits) {
            return mark;
        }
        // A public count scales a number. A secret one, or K itself, asks for the word that the shift leaves.
        let may_be_output = count == self.word_bits || matches!(self.get(b.slot), Value::Encrypted(_));
        self.raise(Doubt::ShiftedOut { count: count as u8, may_be_output })
    }

    /// The number that an operand stands for, if that is known. A word with no mark is read with `sign`.
    #[inline]
    pub(super) fn meant(&self, Operand { slot, word }: Operand<A::Word>, sign: Sign) -> Option<i128> {
        if let Value::Plain(plain) = self.get(slot) {
            return Some(self.number(plain, self.bits_of(slot), sign));
        }
        let sign = if A::mark(word).is_some_and(|mark| mark.is_negative()) { Signed } else { sign };
        A::reveal(word).map(|bits| sign.read(bits, self.word_bits))
    }

    fn shift_count(&self, count: Operand<A::Word>) -> Option<u32> {
        self.meant(count, Unsigned).map(|count| count as u32 % self.word_bits.max(32))
    }

    /// The word as a signed number, if it is known to be below zero.
    #[inline]
    fn if_negative(&self, word: A::Word) -> Option<i128> {
        A::reveal(word).map(|bits| Signed.read(bits, self.word_bits)).filter(|&number| number < 0)
    }
}

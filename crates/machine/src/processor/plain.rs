//! The plaintext ALU.

use juliet_jal::Operation;
use juliet_params::Sign;

use super::encrypted::{compose, field_mask, insert_field};
use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::{Alu, Clear};
use crate::code::{Decoded, Slot};

impl<A: Alu> Processor<'_, A> {
    /// The common operations stand here for speed; the rest share the encrypted ALU's definitions.
    #[inline(always)]
    pub(super) fn compute(&self, operation: Operation, instruction: &Decoded) -> Step<u64> {
        use Operation as Op;
        let (a, b) = (self.plain(instruction.slots[1])?, self.plain(instruction.slots[2])?);
        let count = || b as u32 & (self.int_bits.max(32) - 1);
        let divisor =
            || if b & self.int_mask == 0 { fail(Cause::DivisionByZero) } else { Ok(b & self.int_mask) };
        let result = match operation {
            Op::Add | Op::AddSigned | Op::AddWrapping => a.wrapping_add(b),
            Op::Sub | Op::SubSigned | Op::SubWrapping => a.wrapping_sub(b),
            Op::Mul | Op::MulSigned | Op::MulWrapping => a.wrapping_mul(b),
            Op::Div => (a & self.int_mask) / divisor()?,
            Op::Rem => (a & self.int_mask) % divisor()?,
            Op::DivSigned => self.signed(a).wrapping_div(self.signed(divisor()?)) as u64,
            Op::RemSigned => self.signed(a).wrapping_rem(self.signed(divisor()?)) as u64,
            Op::Negate => a.wrapping_neg(),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Not => !a,
            Op::ShiftLeft | Op::ShiftLeftSigned | Op::ShiftLeftWrapping => a << count(),
            Op::ShiftRight | Op::ShiftRightWrapping => (a & self.int_mask) >> count(),
            Op::ShiftRightSigned => (self.signed(a) >> count()) as u64,
            Op::SignExtend => Sign::Signed.read(a, b as u32) as u64,
            Op::Equal | Op::EqualSigned => (a == b).into(),
            Op::NotEqual | Op::NotEqualSigned => (a != b).into(),
            Op::Less
            | Op::LessOrEqual
            | Op::Greater
            | Op::GreaterOrEqual
            | Op::LessSigned
            | Op::LessOrEqualSigned
            | Op::GreaterSigned
            | Op::GreaterOrEqualSigned => self.compare(operation, a, b).into(),
            _ => self.compute_rare(operation, instruction, a & self.int_mask, b & self.int_mask)?,
        };
        Ok(result & self.int_mask)
    }

    #[inline(always)]
    pub(super) fn compare(&self, test: Operation, a: u64, b: u64) -> bool {
        match test {
            Operation::Equal => a == b,
            Operation::NotEqual => a != b,
            Operation::Less => a < b,
            Operation::LessOrEqual => a <= b,
            Operation::Greater => a > b,
            Operation::GreaterOrEqual => a >= b,
            Operation::LessSigned => self.signed(a) < self.signed(b),
            Operation::LessOrEqualSigned => self.signed(a) <= self.signed(b),
            Operation::GreaterSigned => self.signed(a) > self.signed(b),
            Operation::GreaterOrEqualSigned => self.signed(a) >= self.signed(b),
            _ => unreachable!("the table has no such branch"),
        }
    }

    #[inline(never)]
    fn compute_rare(&self, operation: Operation, instruction: &Decoded, a: u64, b: u64) -> Step<u64> {
        let alu = &mut Clear { bits: self.int_bits, tape: Vec::new() };
        let [dest, .., last] = instruction.slots;
        Ok(match operation {
            Operation::ClearField => self.plain(dest)? & !field_mask(a, b),
            Operation::InsertField => {
                insert_field(alu, self.plain(dest)?.into(), a.into(), b, self.plain(last)?).bits
            }
            _ => compose(alu, operation, a.into(), b.into(), self.int_bits).bits,
        })
    }

    /// A place on a tape, which is negative only where plaintext words are signed.
    pub(super) fn quantity(&self, slot: Slot) -> Step<i128> {
        Ok(self.number(self.plain(slot)?, self.bits_of(slot), Sign::Unsigned))
    }
}

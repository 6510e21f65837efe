//! Reads operands, and holds a plaintext one beside an encrypted one to its range.

use juliet_params::Sign;

use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::code::Slot;
use crate::state::{PICK, Value};

/// What an encrypted instruction asks of a plaintext operand.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// Nothing: it is taken modulo 2^K.
    Wraps(Sign),
    /// That it lies in the range of the type.
    Within(Sign),
    /// That it fits K bits, signed or unsigned.
    Fits,
}

impl<A: Alu> Processor<'_, A> {
    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Value<A::Word> {
        self.state.registers[slot.index()]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: Slot, value: Value<A::Word>) {
        self.state.registers[slot.index()] = value;
    }

    #[inline(always)]
    pub(super) fn plain(&self, slot: Slot) -> Step<u64> {
        self.expect_plain(self.get(slot))
    }

    #[inline(always)]
    pub(super) fn expect_plain(&self, value: Value<A::Word>) -> Step<u64> {
        self.known(value).ok_or_else(|| self.not_plaintext())
    }

    /// The number or address, if the server knows it.
    #[inline(always)]
    pub(super) fn known(&self, value: Value<A::Word>) -> Option<u64> {
        match value {
            Value::Plain(plain) | Value::Reference(plain @ ..PICK) => Some(plain),
            Value::Encrypted(_) | Value::Reference(_) => None,
        }
    }

    #[cold]
    fn not_plaintext(&self) -> Box<Cause> {
        Box::new(Cause::NotPlaintext { instruction: self.mnemonic() })
    }

    /// A plaintext word as two's complement.
    #[inline(always)]
    pub(super) fn signed(&self, plain: u64) -> i64 {
        let unused = 64 - self.int_bits;
        (plain << unused) as i64 >> unused
    }

    /// The width that a plaintext value in this slot was cut to.
    #[inline]
    pub(super) fn bits_of(&self, slot: Slot) -> u32 {
        match slot.index().checked_sub(Slot::FIRST_CONSTANT) {
            Some(index) => self.context.program.code().constants[index].bits,
            None => self.int_bits,
        }
    }

    /// The number that a plaintext word stands for beside a word of this sign.
    #[inline]
    pub(super) fn number(&self, plain: u64, bits: u32, sign: Sign) -> i128 {
        self.plain_sign(sign).read(plain, bits)
    }

    #[inline]
    pub(super) fn plain_sign(&self, sign: Sign) -> Sign {
        if self.context.program.jal().header.signed { Sign::Signed } else { sign }
    }

    /// An operand of the encrypted ALU.
    #[inline]
    pub(super) fn word(&mut self, slot: Slot, rule: Rule) -> Step<A::Word> {
        match self.get(slot) {
            Value::Encrypted(word) => Ok(word),
            Value::Plain(plain) | Value::Reference(plain) => self.encode(plain, self.bits_of(slot), rule),
        }
    }

    /// A word of memory, as an operand of the encrypted ALU.
    #[inline]
    pub(super) fn word_at(&mut self, address: u64) -> Step<A::Word> {
        match self.load(address) {
            Value::Encrypted(word) => Ok(word),
            Value::Plain(plain) | Value::Reference(plain) => self.encode(plain, self.int_bits, Rule::Fits),
        }
    }

    /// A word that is zero exactly if the operand is, however wide that is.
    pub(super) fn condition(&mut self, slot: Slot) -> A::Word {
        match self.get(slot) {
            Value::Encrypted(word) => word,
            Value::Plain(plain) | Value::Reference(plain) => self.alu.constant((plain != 0).into()),
        }
    }

    #[inline]
    fn encode(&mut self, plain: u64, bits: u32, rule: Rule) -> Step<A::Word> {
        let half = 1i128 << (self.word_bits - 1);
        let (value, min, max) = match rule {
            Rule::Wraps(sign) => return Ok(self.constant(self.number(plain, bits, sign))),
            Rule::Within(sign @ Sign::Unsigned) => (self.number(plain, bits, sign), 0, 2 * half - 1),
            Rule::Within(sign @ Sign::Signed) => (self.number(plain, bits, sign), -half, half - 1),
            Rule::Fits => {
                (fitting(plain, bits, self.plain_sign(Sign::Unsigned), self.word_bits), -half, 2 * half - 1)
            }
        };
        if value < min || value > max {
            return fail(Cause::OperandOutOfRange { value, min, max });
        }
        Ok(self.constant(value))
    }
}

/// A plaintext word read with `sign`, or as a signed one if it would otherwise be too great for `word_bits`.
#[inline]
pub(super) fn fitting(plain: u64, bits: u32, sign: Sign, word_bits: u32) -> i128 {
    let value = sign.read(plain, bits);
    if value < 1 << word_bits { value } else { Sign::Signed.read(plain, bits) }
}

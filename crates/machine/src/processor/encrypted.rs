//! The encrypted ALU's instructions, as compositions of the graph's operations.

use juliet_circuit::{Binary, Unary};
use juliet_jal::{Operation, Reading};
use juliet_params::Sign::{Signed, Unsigned};
use juliet_params::{Sign, mask};

use super::marks::{Operand, raises_marks};
use super::operands::Rule;
use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::code::{Decoded, Slot};
use crate::state::Value;

impl<A: Alu> Processor<'_, A> {
    #[inline]
    pub(super) fn compute_encrypted(&mut self, operation: Operation, instruction: &Decoded) -> Step<A::Word> {
        use Operation as Op;
        let [dest, left, right, last] = instruction.slots;
        let sign = operation.sign();
        let (left_rule, right_rule) = match operation {
            Op::ClearField => {
                let kept = self.alu.constant(!field_mask(self.plain(left)?, self.plain(right)?));
                let word = self.word(dest, Rule::Wraps(sign))?;
                return Ok(self.alu.binary(Binary::And, word, kept));
            }
            Op::SignExtend => {
                let (word, width) = (self.word(left, Rule::Wraps(sign))?, self.plain(right)? as u32);
                return Ok(self.alu.unary(Unary::SignExtend(width), word));
            }
            Op::InsertField => {
                let (low, width) = (self.plain(right)?, self.plain(last)?);
                let (word, field) =
                    (self.word(dest, Rule::Wraps(sign))?, self.word(left, Rule::Wraps(sign))?);
                return Ok(insert_field(&mut self.alu, word, field, low, width));
            }
            Op::ShiftRight | Op::ShiftRightSigned | Op::ShiftRightWrapping => (Rule::Fits, Rule::Wraps(sign)),
            Op::Equal | Op::NotEqual if !self.context.program.jal().header.signed => (Rule::Fits, Rule::Fits),
            _ if operation.reading() == Reading::Bits => (Rule::Wraps(sign), Rule::Wraps(sign)),
            _ => (Rule::Within(sign), Rule::Within(sign)),
        };
        let (a, b) = (self.word(left, left_rule)?, self.word(right, right_rule)?);
        let wrapped = match operation {
            Op::Add | Op::AddSigned => self.watch_wrap(Binary::Add, sign, left, right),
            Op::Sub | Op::SubSigned => self.watch_wrap(Binary::Sub, sign, left, right),
            Op::Mul | Op::MulSigned => self.watch_wrap(Binary::Mul, sign, left, right),
            Op::Div | Op::DivSigned | Op::Rem | Op::RemSigned => match self.get(right) {
                Value::Plain(0) => return fail(Cause::DivisionByZero),
                _ => {
                    self.watch_divisor(b);
                    false
                }
            },
            _ => false,
        };
        let performed = match operation {
            Op::ShiftRightSigned if self.is_positive_plaintext(left) => Op::ShiftRight,
            _ => operation,
        };
        let result = compose(&mut self.alu, performed, a, b, self.word_bits);
        let is_marked = A::mark(a).is_some() || A::mark(b).is_some();
        if !is_marked && !raises_marks(operation) {
            return Ok(result);
        }
        let operands = [Operand { slot: left, word: a }, Operand { slot: right, word: b }];
        if is_marked && operation.reading() == Reading::Number {
            self.watch_operands(operation, sign, operands);
        }
        // A wrap has had its warning.
        Ok(A::marked(result, if wrapped { None } else { self.mark_result(operation, operands, result) }))
    }

    /// Such a plaintext may have bit K - 1 set, which is not its sign.
    fn is_positive_plaintext(&self, slot: Slot) -> bool {
        self.context.program.jal().header.signed
            && matches!(self.get(slot), Value::Plain(plain) if Signed.read(plain, self.bits_of(slot)) > 0)
    }

    pub(super) fn reveal(&mut self, dest: Slot, source: Slot, sign: Sign) -> Step {
        let plain = match self.get(source) {
            Value::Plain(plain) | Value::Reference(plain) => plain,
            Value::Encrypted(word) => {
                if self.int_bits > self.word_bits {
                    self.watch_reading(word, sign, "conversion to `int`");
                }
                let Some(word) = A::reveal(word) else { return fail(Cause::Reveal) };
                sign.read(word, self.word_bits) as u64 & self.int_mask
            }
        };
        self.set(dest, Value::Plain(plain));
        Ok(())
    }
}

/// Any operation but those on bit fields. One that takes a single operand ignores `b`.
#[inline]
pub(super) fn compose<A: Alu>(
    alu: &mut A,
    operation: Operation,
    a: A::Word,
    b: A::Word,
    bits: u32,
) -> A::Word {
    use Operation as Op;
    let sign = operation.sign();
    let (binary, a, b) = match operation {
        Op::Not => return alu.unary(Unary::Not, a),
        Op::ReverseBits => return alu.unary(Unary::ReverseBits, a),
        Op::ReverseBytes => return alu.unary(Unary::ReverseBytes, a),
        Op::CountOnes => return alu.unary(Unary::CountOnes, a),
        Op::And | Op::Nand => (Binary::And, a, b),
        Op::Or | Op::Nor => (Binary::Or, a, b),
        Op::OrNot => (Binary::Or, a, alu.unary(Unary::Not, b)),
        Op::Xor | Op::Xnor => (Binary::Xor, a, b),
        Op::ShiftLeft | Op::ShiftLeftSigned | Op::ShiftLeftWrapping => (Binary::ShiftLeft, a, b),
        Op::ShiftRight | Op::ShiftRightSigned | Op::ShiftRightWrapping => (Binary::ShiftRight(sign), a, b),
        Op::RotateLeft => (Binary::RotateLeft, a, b),
        Op::RotateRight => (Binary::RotateRight, a, b),
        Op::Add | Op::AddSigned | Op::AddWrapping | Op::AddNegative | Op::AddZero => (Binary::Add, a, b),
        Op::Sub | Op::SubSigned | Op::SubWrapping | Op::SubNegative => (Binary::Sub, a, b),
        Op::Mul | Op::MulSigned | Op::MulWrapping | Op::MulNegative | Op::MulZero => (Binary::Mul, a, b),
        Op::Negate | Op::Abs => (Binary::Sub, alu.constant(0), a),
        Op::MulHigh | Op::MulHighSigned => (Binary::MulHigh(sign), a, b),
        Op::Div | Op::DivSigned => (Binary::Div(sign), a, b),
        Op::Rem | Op::RemSigned => (Binary::Rem(sign), a, b),
        Op::Equal | Op::EqualSigned | Op::NotEqual | Op::NotEqualSigned | Op::SubZero => {
            (Binary::Equal, a, b)
        }
        Op::Less | Op::LessSigned | Op::GreaterOrEqual | Op::GreaterOrEqualSigned => {
            (Binary::Less(sign), a, b)
        }
        Op::Greater | Op::GreaterSigned | Op::LessOrEqual | Op::LessOrEqualSigned => {
            (Binary::Less(sign), b, a)
        }
        Op::Min | Op::MinSigned | Op::Max | Op::MaxSigned => (Binary::Less(sign), a, b),
        Op::AddCarry | Op::AddOverflow => (Binary::AddOverflows(sign), a, b),
        Op::SubCarry | Op::SubOverflow => (Binary::SubOverflows(sign), a, b),
        Op::MulCarry | Op::MulOverflow => (Binary::MulOverflows(sign), a, b),
        Op::ClearField | Op::InsertField | Op::SignExtend => {
            unreachable!("bit fields have operands of their own")
        }
    };
    let result = alu.binary(binary, a, b);
    match operation {
        Op::Nand | Op::Nor | Op::Xnor => alu.unary(Unary::Not, result),
        Op::NotEqual | Op::NotEqualSigned => with_constant(alu, Binary::Xor, result, 1),
        Op::LessOrEqual | Op::LessOrEqualSigned => with_constant(alu, Binary::Xor, result, 1),
        Op::GreaterOrEqual | Op::GreaterOrEqualSigned => with_constant(alu, Binary::Xor, result, 1),
        Op::AddZero | Op::MulZero => with_constant(alu, Binary::Equal, result, 0),
        Op::AddNegative | Op::SubNegative | Op::MulNegative => top_bit(alu, result, bits),
        Op::Min | Op::MinSigned => alu.select(result, a, b),
        Op::Max | Op::MaxSigned => alu.select(result, b, a),
        Op::Abs => {
            let negative = top_bit(alu, b, bits);
            alu.select(negative, result, b)
        }
        _ => result,
    }
}

pub(super) fn with_constant<A: Alu>(alu: &mut A, op: Binary, a: A::Word, constant: u64) -> A::Word {
    let constant = alu.constant(constant);
    alu.binary(op, a, constant)
}

fn top_bit<A: Alu>(alu: &mut A, word: A::Word, bits: u32) -> A::Word {
    with_constant(alu, Binary::ShiftRight(Unsigned), word, (bits - 1).into())
}

/// The assembler has checked that the field lies inside the word.
pub(super) fn field_mask(low: u64, width: u64) -> u64 {
    mask(width as u32) << low
}

pub(super) fn insert_field<A: Alu>(
    alu: &mut A,
    word: A::Word,
    field: A::Word,
    low: u64,
    width: u64,
) -> A::Word {
    let kept = with_constant(alu, Binary::And, word, !field_mask(low, width));
    let shifted = with_constant(alu, Binary::ShiftLeft, field, low);
    let placed = with_constant(alu, Binary::And, shifted, field_mask(low, width));
    alu.binary(Binary::Or, kept, placed)
}

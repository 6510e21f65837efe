//! The operations on encrypted words, and what each means in the clear.

use juliet_params::{Sign, mask};

/// An operation on one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Flips every bit.
    Not,
    /// Reverses the order of the bits.
    ReverseBits,
    /// Reverses the order of the bytes.
    ReverseBytes,
    /// Counts the set bits.
    CountOnes,
    /// Reads so many low bits, at least one, as a signed number.
    SignExtend(u32),
}

impl Unary {
    /// The result on a clear word of `width` bits.
    pub fn apply(self, a: u64, width: u32) -> u64 {
        match self {
            Self::Not => !a & mask(width),
            Self::ReverseBits => a.reverse_bits() >> (64 - width),
            Self::ReverseBytes => a.swap_bytes() >> (64 - width),
            Self::CountOnes => a.count_ones().into(),
            Self::SignExtend(bits) => Sign::Signed.read(a, bits) as u64 & mask(width),
        }
    }
}

/// An operation on two words. Tests give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Wrapping sum.
    Add,
    /// Wrapping difference.
    Sub,
    /// The low half of the product.
    Mul,
    /// The high half of the product.
    MulHigh(Sign),
    /// The quotient, rounded toward zero; all ones for a divisor of zero.
    Div(Sign),
    /// The remainder, with the dividend's sign; the dividend for a divisor of zero.
    Rem(Sign),
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Left shift by the count modulo 32, or modulo 64 for 64-bit words.
    ShiftLeft,
    /// Logical or arithmetic right shift, with the count taken as for `ShiftLeft`.
    ShiftRight(Sign),
    /// Left rotation by the count modulo the width.
    RotateLeft,
    /// Right rotation by the count modulo the width.
    RotateRight,
    /// Tests `a == b`.
    Equal,
    /// Tests `a < b`.
    Less(Sign),
    /// Tests whether the exact sum lies outside the type.
    AddOverflows(Sign),
    /// Tests whether the exact difference lies outside the type.
    SubOverflows(Sign),
    /// Tests whether the exact product lies outside the type.
    MulOverflows(Sign),
}

impl Binary {
    /// The result on clear words of `width` bits.
    #[inline(always)]
    pub fn apply(self, a: u64, b: u64, width: u32) -> u64 {
        let read = |sign: Sign| (sign.read(a, width), sign.read(b, width));
        let outside = |sign: Sign, exact: i128| u64::from(sign.read(exact as u64, width) != exact);
        let count = b as u32 & (shift_modulus(width) - 1);
        let turn = b as u32 & (width - 1);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh(sign) => (read(sign).0.wrapping_mul(read(sign).1) >> width) as u64,
            Self::Div(sign) => read(sign).0.checked_div(read(sign).1).unwrap_or(-1) as u64,
            Self::Rem(sign) => read(sign).0.checked_rem(read(sign).1).map_or(a, |rest| rest as u64),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << count,
            Self::ShiftRight(sign) => (read(sign).0 >> count) as u64,
            Self::RotateLeft => a << turn | a >> ((width - turn) & (width - 1)),
            Self::RotateRight => a >> turn | a << ((width - turn) & (width - 1)),
            Self::Equal => u64::from(a == b),
            Self::Less(sign) => u64::from(read(sign).0 < read(sign).1),
            Self::AddOverflows(sign) => outside(sign, read(sign).0 + read(sign).1),
            Self::SubOverflows(sign) => outside(sign, read(sign).0 - read(sign).1),
            Self::MulOverflows(sign) => outside(sign, read(sign).0.wrapping_mul(read(sign).1)),
        };
        result & mask(width)
    }

    /// Whether the order of the operands makes no difference.
    pub(crate) fn commutes(self) -> bool {
        use Binary::{Add, AddOverflows, And, Equal, Mul, MulHigh, MulOverflows, Or, Xor};
        matches!(self, Add | Mul | MulHigh(_) | And | Or | Xor | Equal | AddOverflows(_) | MulOverflows(_))
    }
}

/// Shift counts are taken modulo this, as in Java.
pub(crate) fn shift_modulus(width: u32) -> u32 {
    width.max(32)
}

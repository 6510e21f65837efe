//! Bounds on a word that is read as a signed number, which let a small negative number cost its true width.

use crate::operation::{Binary, Unary, shift_modulus};
use crate::range::Range;
use juliet_params::{Sign, mask};

/// The least and greatest signed numbers that a word may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The least.
    pub min: i64,
    /// The greatest.
    pub max: i64,
}

impl Bounds {
    /// Every signed number of so many bits.
    pub fn of_bits(bits: u32) -> Self {
        Self { min: i64::MIN >> (64 - bits), max: i64::MAX >> (64 - bits) }
    }

    /// Whether those numbers need a sign bit.
    pub fn sign(self) -> Sign {
        if self.min < 0 { Sign::Signed } else { Sign::Unsigned }
    }

    /// The fewest bits that hold them all, the sign included.
    pub fn bits(self) -> u32 {
        (self.signed_bits() - u32::from(self.min >= 0)).max(1)
    }

    /// The number in those low bits of `word`, in two's complement.
    pub fn read(self, word: u64) -> u64 {
        self.sign().read(word, self.bits()) as u64
    }

    /// The same, with a sign bit even where none is negative.
    pub(crate) fn signed_bits(self) -> u32 {
        let magnitude = |number: i64| 64 - (number ^ number >> 63).leading_zeros();
        magnitude(self.min).max(magnitude(self.max)) + 1
    }

    /// From `min` to `max`, unless a word would wrap between them.
    pub(crate) fn wrapping(min: i128, max: i128, width: u32) -> Self {
        let [low, high] = [min, max].map(|end| Sign::Signed.read(end as u64, width));
        match max.checked_sub(min) == Some(high - low) {
            true => Self { min: low as i64, max: high as i64 },
            false => Self::of_bits(width),
        }
    }

    pub(crate) fn of_range(range: Range, width: u32) -> Self {
        Self::wrapping(range.min.into(), range.max.into(), width)
    }

    pub(crate) fn as_range(self, width: u32) -> Range {
        match (self.min < 0) == (self.max < 0) {
            true => Range { min: self.min as u64 & mask(width), max: self.max as u64 & mask(width) },
            false => Range::up_to(mask(width)),
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What both allow. If that is nothing, no run gets there and any bounds will do.
    pub(crate) fn meet(self, other: Self) -> Self {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        if min <= max { Self { min, max } } else { self }
    }

    /// Those of two words, once it is known whether the first is less than the second.
    pub(crate) fn ordered(a: Self, b: Self, is_less: bool) -> [Self; 2] {
        let (low, high, gap) = if is_less { (a, b, 1) } else { (b, a, 0) };
        let below = low.meet(Self { min: i64::MIN, max: high.max.saturating_sub(gap) });
        let above = high.meet(Self { min: low.min.saturating_add(gap), max: i64::MAX });
        if is_less { [below, above] } else { [above, below] }
    }

    /// Those of the exact result of an operation that only grows or only falls with each operand.
    pub(crate) fn corners(a: Self, b: Self, exact: fn(i128, i128) -> i128) -> (i128, i128) {
        let all = [(a.min, b.min), (a.min, b.max), (a.max, b.min), (a.max, b.max)];
        let all = all.map(|(a, b)| exact(a.into(), b.into()));
        (all.into_iter().fold(i128::MAX, i128::min), all.into_iter().fold(i128::MIN, i128::max))
    }

    pub(crate) fn unary(op: Unary, a: Self, width: u32) -> Self {
        match op {
            Unary::Not => Self { min: !a.max, max: !a.min },
            Unary::SignExtend(bits) => Self::wrapping(a.min.into(), a.max.into(), bits),
            Unary::CountOnes | Unary::ReverseBits | Unary::ReverseBytes => Self::of_bits(width),
        }
    }

    /// What [`Range::binary`] cannot tell.
    pub(crate) fn binary(op: Binary, a: Self, b: Self, width: u32) -> Self {
        let (any, flag) = (Self::of_bits(width), |holds: bool| Self { min: holds.into(), max: holds.into() });
        let monotone = |exact| {
            let (min, max) = Self::corners(a, b, exact);
            Self::wrapping(min, max, width)
        };
        let never_overflows = |exact| {
            let (min, max) = Self::corners(a, b, exact);
            if min >= any.min.into() && max <= any.max.into() { flag(false) } else { any }
        };
        let is_count = b.min >= 0 && b.max < shift_modulus(width).into();
        let magnitude = |bounds: Self| i128::from(bounds.max).max(-i128::from(bounds.min));
        let may_be_zero = b.min <= 0 && b.max >= 0;
        match op {
            Binary::Add => monotone(|a, b| a + b),
            Binary::Sub => monotone(|a, b| a - b),
            Binary::Mul => monotone(|a, b| a * b),
            Binary::ShiftLeft if is_count => monotone(|a, b| a << b),
            Binary::ShiftRight(Sign::Signed) if is_count => monotone(|a, b| a >> b),
            Binary::ShiftRight(Sign::Signed) => a.union(flag(false)),
            Binary::Div(Sign::Signed) if !may_be_zero => monotone(|a, b| a / b),
            Binary::Div(Sign::Signed) => Self::wrapping(-magnitude(a).max(1), magnitude(a), width),
            Binary::Rem(Sign::Signed) => {
                let most = if may_be_zero { i128::MAX } else { magnitude(b) - 1 };
                Self::wrapping(i128::from(a.min).clamp(-most, 0), i128::from(a.max).clamp(0, most), width)
            }
            Binary::And | Binary::Or | Binary::Xor => Self::of_bits(a.union(b).signed_bits()),
            Binary::Less(Sign::Signed) if a.max < b.min || a.min >= b.max => flag(a.max < b.min),
            Binary::Equal if a.max < b.min || b.max < a.min => flag(false),
            Binary::AddOverflows(Sign::Signed) => never_overflows(|a, b| a + b),
            Binary::SubOverflows(Sign::Signed) => never_overflows(|a, b| a - b),
            Binary::MulOverflows(Sign::Signed) => never_overflows(|a, b| a * b),
            _ => any,
        }
    }
}

//! Bounds on the unsigned value of a word, which let flags and counters cost their true width.

use crate::operation::{Binary, Unary, shift_modulus};
use juliet_params::{Sign, mask};

/// The least and greatest values that a word may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub min: u64,
    pub max: u64,
}

impl Range {
    pub const FLAG: Self = Self::up_to(1);

    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub fn exactly(value: u64) -> Self {
        Self { min: value, max: value }
    }

    pub fn constant(self) -> Option<u64> {
        (self.min == self.max).then_some(self.min)
    }

    /// How many low bits may be set.
    pub fn bits(self) -> u32 {
        64 - self.max.leading_zeros()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What both allow, which must be something.
    pub fn meet(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn unary(op: Unary, a: Self, width: u32) -> Self {
        match op {
            Unary::Not => Self { min: mask(width) - a.max, max: mask(width) - a.min },
            Unary::CountOnes => Self::up_to(a.bits().into()),
            Unary::ReverseBits | Unary::ReverseBytes | Unary::SignExtend(_) => Self::up_to(mask(width)),
        }
    }

    pub fn binary(op: Binary, a: Self, b: Self, width: u32) -> Self {
        let any = Self::up_to(mask(width));
        let unwrapped = |min: Option<u64>, max: Option<u64>| match (min, max) {
            (Some(min), Some(max)) if max <= any.max => Self { min, max },
            _ => any,
        };
        let count = b.constant().map(|count| count % u64::from(shift_modulus(width)));
        match op {
            Binary::Add => unwrapped(a.min.checked_add(b.min), a.max.checked_add(b.max)),
            Binary::Sub => unwrapped(a.min.checked_sub(b.max), a.max.checked_sub(b.min)),
            Binary::Mul => unwrapped(a.min.checked_mul(b.min), a.max.checked_mul(b.max)),
            Binary::Div(Sign::Unsigned) => unwrapped(a.min.checked_div(b.max), a.max.checked_div(b.min)),
            Binary::Rem(Sign::Unsigned) if b.min > 0 => Self::up_to(a.max.min(b.max - 1)),
            Binary::Rem(Sign::Unsigned) => Self::up_to(a.max),
            Binary::And => Self::up_to(a.max.min(b.max)),
            Binary::Or => Self { min: a.min.max(b.min), max: mask(a.union(b).bits()) },
            Binary::Xor => Self::up_to(mask(a.union(b).bits())),
            Binary::ShiftLeft => count
                .map_or(any, |count| unwrapped(a.min.checked_mul(1 << count), a.max.checked_mul(1 << count))),
            Binary::ShiftRight(Sign::Unsigned) => {
                count.map_or(Self::up_to(a.max), |count| Self { min: a.min >> count, max: a.max >> count })
            }
            Binary::Less(Sign::Unsigned) if a.max < b.min => Self::exactly(1),
            Binary::Less(Sign::Unsigned) if a.min >= b.max => Self::exactly(0),
            Binary::Equal if a.max < b.min || b.max < a.min => Self::exactly(0),
            Binary::Equal
            | Binary::Less(_)
            | Binary::AddOverflows(_)
            | Binary::SubOverflows(_)
            | Binary::MulOverflows(_) => Self::FLAG,
            Binary::MulHigh(_)
            | Binary::Div(Sign::Signed)
            | Binary::Rem(Sign::Signed)
            | Binary::ShiftRight(Sign::Signed)
            | Binary::RotateLeft
            | Binary::RotateRight => any,
        }
    }
}

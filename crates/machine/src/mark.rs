//! What simulation and the dry pass remember of a word whose bits alone would mislead.

use std::num::NonZeroU64;

/// Why a word's bits may not be the number that the program means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// It is a negative plaintext, unchanged.
    NegativePlaintext,
    /// It is any other negative number.
    Negative,
    /// It was negative, and `>>` filled it with zeros.
    ZeroFilled,
    /// A left shift by `count` dropped some of its bits.
    ShiftedOut { count: u8, may_be_output: bool },
}

/// A doubt, with the position of the instruction that raised it.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub doubt: Doubt,
    pub origin: u32,
}

impl Mark {
    /// Whether the bits are right if they are read as signed.
    #[inline]
    pub fn is_negative(&self) -> bool {
        matches!(self.doubt, Doubt::NegativePlaintext | Doubt::Negative)
    }

    /// The mark of a word that was computed from this one.
    #[inline]
    pub fn derived(self) -> Self {
        let doubt = match self.doubt {
            Doubt::NegativePlaintext => Doubt::Negative,
            Doubt::ShiftedOut { count, .. } => Doubt::ShiftedOut { count, may_be_output: false },
            doubt => doubt,
        };
        Self { doubt, ..self }
    }
}

/// A word in the clear. Its mark is packed, so that it passes in two registers and a `Value` is no larger.
#[derive(Clone, Copy)]
pub(crate) struct ClearWord {
    pub bits: u64,
    /// From the lowest byte: 1, the kind of doubt or 0, its two fields, and the origin.
    mark: NonZeroU64,
}

impl ClearWord {
    #[inline(always)]
    pub fn mark(self) -> Option<Mark> {
        let packed = self.mark.get();
        let doubt = match (packed >> 8) as u8 {
            0 => return None,
            1 => Doubt::NegativePlaintext,
            2 => Doubt::Negative,
            3 => Doubt::ZeroFilled,
            _ => Doubt::ShiftedOut { count: (packed >> 16) as u8, may_be_output: packed >> 24 & 1 == 1 },
        };
        Some(Mark { doubt, origin: (packed >> 32) as u32 })
    }

    #[inline(always)]
    pub fn marked(self, mark: Option<Mark>) -> Self {
        let Some(Mark { doubt, origin }) = mark else { return self.bits.into() };
        let doubt = match doubt {
            Doubt::NegativePlaintext => 1,
            Doubt::Negative => 2,
            Doubt::ZeroFilled => 3,
            Doubt::ShiftedOut { count, may_be_output } => {
                4 | u64::from(count) << 8 | u64::from(may_be_output) << 16
            }
        };
        Self { mark: NonZeroU64::MIN | doubt << 8 | u64::from(origin) << 32, ..self }
    }
}

impl From<u64> for ClearWord {
    #[inline(always)]
    fn from(bits: u64) -> Self {
        Self { bits, mark: NonZeroU64::MIN }
    }
}

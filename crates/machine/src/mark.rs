//! What simulation and the dry pass remember of a word whose bits alone would mislead.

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

/// A word in the clear.
#[derive(Clone, Copy)]
pub(crate) struct ClearWord {
    pub bits: u64,
    pub mark: Option<Mark>,
}

impl From<u64> for ClearWord {
    #[inline(always)]
    fn from(bits: u64) -> Self {
        Self { bits, mark: None }
    }
}

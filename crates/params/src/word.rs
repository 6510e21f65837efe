//! The sizes of words, and how their bits are read as numbers.

use std::fmt;

/// The bits in an encrypted or a plaintext word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordSize(u32);

impl WordSize {
    /// Every size, narrowest first.
    pub const ALL: [Self; 4] = [Self(8), Self(16), Self(32), Self(64)];
    /// [`Self::ALL`], for a message.
    pub const CHOICES: &str = "8, 16, 32 or 64";
    /// That of an encrypted word, unless a program says otherwise.
    pub const DEFAULT: Self = Self(16);
    /// That of Java's `int`.
    pub const INT: Self = Self(32);
    /// The widest.
    pub const MAX: Self = Self(64);

    /// The size with so many bits, if there is one.
    pub fn new(bits: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|size| size.0 == bits)
    }

    /// The narrowest size of at least so many bits, or else the widest.
    pub fn holding(bits: usize) -> Self {
        Self::ALL.into_iter().find(|size| size.0 as usize >= bits).unwrap_or(Self::MAX)
    }

    /// Its bits, as text.
    pub fn name(self) -> &'static str {
        ["8", "16", "32", "64"][(self.0 / 8).ilog2() as usize]
    }

    /// Its bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.0
    }
}

impl fmt::Display for WordSize {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whether a word is read as unsigned or as two's complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// 0 to 2^K - 1.
    Unsigned,
    /// -2^(K-1) to 2^(K-1) - 1.
    Signed,
}

impl Sign {
    /// The number that the low `width` bits of `word` stand for.
    #[inline]
    pub fn read(self, word: u64, width: u32) -> i128 {
        match self {
            Self::Unsigned => i128::from(word & mask(width)),
            Self::Signed => i128::from((word << (64 - width)) as i64 >> (64 - width)),
        }
    }
}

/// A word whose low `width` bits are set.
#[inline]
pub fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

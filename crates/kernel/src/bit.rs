//! An encrypted bit: the constant coefficient of a GLWE ciphertext, at half the modulus.

use crate::ring::Glwe;
use juliet_params::cmux::{DEGREE, RANK};

/// The masks and the body's constant coefficient, out of 2^32. No other coefficient of the body matters.
#[derive(Clone)]
pub struct Bit(pub(crate) Box<[u32]>);

impl Bit {
    /// The words in a bit.
    pub const WORDS: usize = RANK * DEGREE + 1;
    const HALF: u32 = 1 << 31;

    /// A bit that anyone can read.
    pub fn constant(value: bool) -> Self {
        Self(vec![0; Self::WORDS].into()).flipped_if(value)
    }

    /// The bit with these words.
    pub fn from_words(words: Box<[u32]>) -> Self {
        assert_eq!(words.len(), Self::WORDS);
        Self(words)
    }

    /// The masks' coefficients, then the body's.
    pub fn words(&self) -> &[u32] {
        &self.0
    }

    /// This bit, negated if `flip` is set.
    pub fn flipped_if(mut self, flip: bool) -> Self {
        self.0[Self::WORDS - 1] ^= if flip { Self::HALF } else { 0 };
        self
    }

    /// Exclusive or.
    pub fn xor(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a.wrapping_add(*b)).collect())
    }

    pub(crate) fn front_of(glwe: &Glwe) -> Self {
        let mut bit = Self::constant(false);
        glwe.add_to_words(&mut bit.0);
        bit
    }

    /// Whether it has no mask, so that anyone can read it.
    pub(crate) fn is_constant(&self) -> bool {
        self.0[..Self::WORDS - 1].chunks(64).all(|words| words.iter().fold(0, |any, word| any | word) == 0)
    }

    pub(crate) fn body(&self) -> u32 {
        self.0[Self::WORDS - 1]
    }
}

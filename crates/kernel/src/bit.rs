//! An encrypted bit: the constant coefficient of a GLWE ciphertext, at half the modulus.

use crate::ring::{Glwe, to_word};
use crate::simd::widened;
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

    /// The bit in coefficient `index` of `glwe`.
    pub fn extract(glwe: &Glwe, index: usize) -> Self {
        Self::front_of(&glwe.shifted_down(index))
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
        Self::constant(false).plus_front_of(glwe)
    }

    pub(crate) fn plus_front_of(mut self, glwe: &Glwe) -> Self {
        widened(
            #[inline(always)]
            || {
                for (word, &value) in self.0.iter_mut().zip(glwe.coefficients()) {
                    *word = word.wrapping_add(to_word(value));
                }
            },
        );
        self
    }
}

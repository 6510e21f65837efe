//! Polynomials modulo `X^N + 1` over the torus, whose values are doubles taken modulo 1.

use crate::simd::{ROUNDER, widened};
use bytemuck_derive::{Pod, Zeroable};
use juliet_params::cmux::{DEGREE, RANK};

/// The mask polynomials, then the body.
pub(crate) const COMPONENTS: usize = RANK + 1;

/// A GLWE ciphertext out of 2^32.
pub(crate) type Words = [u32; COMPONENTS * DEGREE];

/// Coefficients need not be reduced, but stay small enough that only a few of their 53 bits are lost.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Polynomial(pub [f64; DEGREE]);

impl Polynomial {
    /// Sets the first coefficients from words out of 2^32.
    pub fn set_words(&mut self, words: &[u32]) {
        widened(
            #[inline(always)]
            || self.0.iter_mut().zip(words).for_each(|(value, &word)| *value = from_word(word)),
        );
    }

    /// Adds the first coefficients to words out of 2^32.
    pub fn add_to_words(&self, words: &mut [u32]) {
        widened(
            #[inline(always)]
            || {
                words
                    .iter_mut()
                    .zip(&self.0)
                    .for_each(|(word, &value)| *word = word.wrapping_add(to_word(value)))
            },
        );
    }

    /// Sets each coefficient to `combine(old, moved, kept)`, where `moved` is that of `source · X^exponent`
    /// and `kept` is that of `source`.
    #[inline(always)]
    pub fn combine_rotated(
        &mut self,
        source: &Self,
        exponent: usize,
        combine: impl Fn(f64, f64, f64) -> f64,
    ) {
        let shift = exponent % DEGREE;
        let sign = if exponent & DEGREE == 0 { 1.0 } else { -1.0 };
        let (straight, wrapped) = source.0.split_at(DEGREE - shift);
        widened(
            #[inline(always)]
            || {
                for (start, moved, sign) in [(0, wrapped, -sign), (shift, straight, sign)] {
                    for ((target, kept), moved) in
                        self.0[start..].iter_mut().zip(&source.0[start..]).zip(moved)
                    {
                        *target = combine(*target, sign * moved, *kept);
                    }
                }
            },
        );
    }
}

/// A GLWE ciphertext. Its phase is the body minus the sum of each mask polynomial times the key's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Glwe(pub(crate) [Polynomial; COMPONENTS]);

impl Glwe {
    /// A noiseless zero.
    pub fn zero() -> Box<Self> {
        Box::new(bytemuck::Zeroable::zeroed())
    }

    /// The ciphertext with these coefficients out of 2^64: the masks', then the body's.
    pub fn from_words(words: &[u64]) -> Box<Self> {
        assert_eq!(words.len(), COMPONENTS * DEGREE);
        let mut glwe = Self::zero();
        glwe.set_multiple(words, 1);
        glwe
    }

    /// Makes this `factor` times the ciphertext with these coefficients out of 2^64.
    pub(crate) fn set_multiple(&mut self, words: &[u64], factor: u64) {
        widened(
            #[inline(always)]
            || {
                for (value, word) in self.coefficients_mut().iter_mut().zip(words) {
                    *value = word.wrapping_mul(factor) as i64 as f64 * 0.5f64.powi(64);
                }
            },
        );
    }

    /// Sets the first coefficients from words out of 2^32.
    pub(crate) fn set_words(&mut self, words: &[u32]) {
        self.0
            .iter_mut()
            .zip(words.chunks(DEGREE))
            .for_each(|(polynomial, words)| polynomial.set_words(words));
    }

    /// Adds the first coefficients to words out of 2^32.
    pub(crate) fn add_to_words(&self, words: &mut [u32]) {
        self.0
            .iter()
            .zip(words.chunks_mut(DEGREE))
            .for_each(|(polynomial, words)| polynomial.add_to_words(words));
    }

    /// Reduces each coefficient modulo 1, then multiplies it by `factor`.
    pub(crate) fn scale(&mut self, factor: f64) {
        widened(
            #[inline(always)]
            || self.coefficients_mut().iter_mut().for_each(|value| *value = fraction(*value) * factor),
        );
    }

    /// Every coefficient, to be taken modulo 1: the masks', then the body's.
    pub fn coefficients(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }

    pub(crate) fn coefficients_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub(crate) fn body_mut(&mut self) -> &mut [f64; DEGREE] {
        &mut self.0[RANK].0
    }

    /// This ciphertext with coefficient `index` moved to the front.
    pub(crate) fn shifted_down(&self, index: usize) -> Box<Self> {
        let mut shifted = Self::zero();
        shifted.set_shifted_down(self, index);
        shifted
    }

    pub(crate) fn set_shifted_down(&mut self, source: &Self, index: usize) {
        self.combine_rotated(source, index.wrapping_neg(), |_, moved, _| moved);
    }

    #[inline(always)]
    pub(crate) fn combine_rotated(
        &mut self,
        source: &Self,
        exponent: usize,
        combine: impl Fn(f64, f64, f64) -> f64,
    ) {
        for (target, source) in self.0.iter_mut().zip(&source.0) {
            target.combine_rotated(source, exponent, &combine);
        }
    }
}

/// `value` modulo 1, from -1/2 to 1/2.
#[inline(always)]
pub(crate) fn fraction(value: f64) -> f64 {
    value - ((value + ROUNDER) - ROUNDER)
}

/// A torus value out of 2^32. The sum's last bit weighs 2^-32, so its low bits are the answer.
#[inline(always)]
pub(crate) fn to_word(value: f64) -> u32 {
    (value + ROUNDER / (1u64 << 32) as f64).to_bits() as u32
}

#[inline(always)]
pub(crate) fn from_word(word: u32) -> f64 {
    f64::from(word as i32) / (1u64 << 32) as f64
}

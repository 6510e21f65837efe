//! A weighted sum of the tape's bits, as an integer on the torus, and the digits that are read from it.

use crate::bit::Bit;
use crate::keys::Keys;
use crate::ring::COMPONENTS;
use crate::selector::Selector;
use crate::simd::widened;
use juliet_params::cmux::{DEGREE, RANK, SUM_BITS, TAPE_SCALE};

/// So many words of a mask stay in registers while all the weights of a block are added to them.
const STRIP: usize = 32;

/// An LWE ciphertext of a number modulo 2^[`SUM_BITS`], laid out like a [`Bit`] but out of 2^64.
pub struct Sum(Box<[u64]>);

impl Sum {
    /// A number that anyone can read.
    pub fn constant(value: u32) -> Self {
        let mut words = vec![0; Bit::WORDS];
        words[Bit::WORDS - 1] = u64::from(value).wrapping_mul(TAPE_SCALE);
        Self(words.into())
    }

    /// The total of two.
    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a.wrapping_add(*b)).collect())
    }

    /// Adds some coefficients of a block of tape, each times the weight beside it.
    pub fn add_weighted(&mut self, block: &[u64; COMPONENTS * DEGREE], weights: &[(usize, i32)]) {
        let times = |word: u64, weight: i32| word.wrapping_mul(i64::from(weight).cast_unsigned());
        let (masks, body) = self.0.split_at_mut(RANK * DEGREE);
        for &(coefficient, weight) in weights {
            body[0] = body[0].wrapping_add(times(block[RANK * DEGREE + coefficient], weight));
        }
        // Extracting a coefficient turns each mask `p`, which makes it a slice of `p, -p`.
        let mut unrolled = [0; 2 * DEGREE];
        for (sums, mask) in masks.chunks_exact_mut(DEGREE).zip(block.chunks_exact(DEGREE)) {
            widened(
                #[inline(always)]
                || {
                    unrolled[..DEGREE].copy_from_slice(mask);
                    unrolled[DEGREE..].iter_mut().zip(mask).for_each(|(to, word)| *to = word.wrapping_neg());
                    for (strip, sums) in sums.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
                        let mut totals = *sums;
                        for &(coefficient, weight) in weights {
                            let words = &unrolled[strip * STRIP + coefficient..][..STRIP];
                            for (total, &word) in totals.iter_mut().zip(words) {
                                *total = total.wrapping_add(times(word, weight));
                            }
                        }
                        *sums = totals;
                    }
                },
            );
        }
    }

    /// Its lowest `digits` digits, with the highest of them at half the modulus. With one, it is a true bit.
    pub fn lowest(&self, digits: u32) -> Bit {
        let top_half = |word: &u64| ((word << (SUM_BITS - digits)).wrapping_add(1 << 31) >> 32) as u32;
        Bit::from_words(self.0.iter().map(top_half).collect())
    }
}

impl Keys {
    /// The next digit of `sum` above those whose selectors are `lower`, from the lowest.
    pub fn digit(&self, sum: &Sum, lower: &[&Selector]) -> Bit {
        let mut rest = sum.lowest(lower.len() as u32 + 1);
        for (below, selector) in (1..).zip(lower.iter().rev()) {
            let mut without = rest.clone();
            without.0[Bit::WORDS - 1] = rest.body().wrapping_sub(1 << (31 - below));
            rest = self.cmux(selector, &without, &rest);
        }
        rest
    }
}

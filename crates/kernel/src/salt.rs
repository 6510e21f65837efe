//! A different encryption of zero for every operation.
//!
//! The error that a CMUX or a lift adds depends on its input's mask, so two with the same input would add
//! the same error, and a loop could pile it up in step. Adding a salt first makes each a new draw, as the
//! noise model assumes.

use crate::lanes::widened;
use crate::parameters::{DEGREE, SALTS};
use crate::ring::{COMPONENTS, Glwe, from_word, to_word};
use std::sync::atomic::{AtomicU64, Ordering};

/// A GLWE ciphertext out of 2^32.
pub(crate) type Words = [u32; COMPONENTS * DEGREE];

pub(crate) struct Salts {
    /// Each component `p` of each encryption as `p, -p, p`, so that any rotation of it is a slice.
    unrolled: Vec<[Vec<u32>; COMPONENTS]>,
    drawn: AtomicU64,
}

impl Salts {
    pub fn new(zero: impl Fn(usize) -> Box<Glwe>) -> Self {
        let unroll = |index| {
            zero(index).0.each_ref().map(|polynomial| {
                [1.0, -1.0, 1.0]
                    .iter()
                    .flat_map(|sign| polynomial.0.iter().map(move |c| to_word(sign * c)))
                    .collect()
            })
        };
        Self { unrolled: (0..SALTS).map(unroll).collect(), drawn: AtomicU64::new(0) }
    }

    /// The sum of the encryptions, rotated by the digits of a counter. It repeats after 2^33 draws.
    pub fn draw(&self) -> Words {
        let mut digits = self.drawn.fetch_add(1, Ordering::Relaxed);
        let mut salt = [0u32; COMPONENTS * DEGREE];
        for zero in &self.unrolled {
            let start = digits as usize % (2 * DEGREE);
            digits /= 2 * DEGREE as u64;
            for (words, unrolled) in salt.chunks_mut(DEGREE).zip(zero) {
                widened(
                    #[inline(always)]
                    || {
                        words
                            .iter_mut()
                            .zip(&unrolled[start..])
                            .for_each(|(word, add)| *word = word.wrapping_add(*add))
                    },
                );
            }
        }
        salt
    }
}

impl Glwe {
    pub(crate) fn set_words(&mut self, words: &[u32]) {
        widened(
            #[inline(always)]
            || {
                self.coefficients_mut()
                    .iter_mut()
                    .zip(words)
                    .for_each(|(value, &word)| *value = from_word(word))
            },
        );
    }
}

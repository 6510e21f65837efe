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

/// How many different salts there are.
const COUNT: u64 = (2 * DEGREE as u64).pow(SALTS as u32);

pub(crate) struct Salts {
    /// Each component `p` of each encryption as `p, -p, p`, so that any rotation of it is a slice.
    unrolled: Vec<[Vec<u32>; COMPONENTS]>,
    drawn: AtomicU64,
    /// The range of the counter that this process may use.
    first: AtomicU64,
    length: AtomicU64,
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
        let unrolled = (0..SALTS).map(unroll).collect();
        Self { unrolled, drawn: 0.into(), first: 0.into(), length: COUNT.into() }
    }

    /// Keeps to range `part` out of `parts` equal ones. Nothing may be drawing meanwhile.
    pub fn confine(&self, part: u64, parts: u64) {
        self.first.store(COUNT / parts * part, Ordering::Relaxed);
        self.length.store(COUNT / parts, Ordering::Relaxed);
    }

    /// The sum of the encryptions, rotated by the digits of a counter. It repeats after 2^33 draws, or
    /// after this process's share of them.
    pub fn draw(&self) -> Words {
        let drawn = self.drawn.fetch_add(1, Ordering::Relaxed);
        let mut digits = self.first.load(Ordering::Relaxed) + drawn % self.length.load(Ordering::Relaxed);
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

#[test]
fn processes_draw_different_salts_even_when_their_ranges_wrap() {
    let draws = |part, parts| {
        let salts = Salts::new(|index| {
            let mut glwe = Glwe::zero();
            glwe.0[index].0[0] = 0.25;
            glwe
        });
        salts.confine(part, parts);
        (0..8).map(|_| salts.draw()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        [0, 1, 2]
            .into_iter()
            .flat_map(|part| draws(part, 3))
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        24
    );
    let (first, second) = (draws(0, COUNT / 4), draws(1, COUNT / 4));
    assert!(first.len() == 4 && first.is_disjoint(&second));
}

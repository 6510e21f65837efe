//! From a bit to the exponents of a blind rotation: a switch to the small key, then to the modulus `2N`.

use crate::bit::Bit;
use crate::pages::Pages;
use crate::simd::widened;
use juliet_params::cmux::{DEGREE, RANK, SELECTOR, SMALL_DIMENSION, SWITCH_LEVELS};
use rayon::prelude::*;

/// A rotation reads this many adjacent coefficients: one for each level of a selector, and the fresh bit.
pub(crate) const SLOTS: usize = SELECTOR.levels + 1;
/// Rows are added up this many at a time, which saves loading and storing the sum.
const ROWS_AT_ONCE: usize = 4;
/// The mask coefficients whose rows stay in the cache while a whole batch reads them.
const STRETCH: usize = 8;

type Mask = [u16; SMALL_DIMENSION];

/// An LWE ciphertext modulo `2N` whose phase is a multiple of [`SLOTS`], and is below `N` for a 0.
#[derive(PartialEq, Eq)]
pub struct Exponents {
    /// The mask.
    pub mask: Mask,
    /// The body.
    pub body: u16,
}

pub(crate) struct SwitchKey {
    /// By mask coefficient, then by level from the least significant.
    masks: Pages<u16>,
    bodies: Vec<u16>,
}

impl SwitchKey {
    /// `row(index, mask)` fills in a row's mask and gives its body.
    pub fn new(row: impl Fn(usize, &mut Mask) -> u16 + Sync) -> Self {
        let mut masks = Pages::zeroed(RANK * DEGREE * SWITCH_LEVELS * SMALL_DIMENSION);
        let bodies = masks
            .as_chunks_mut()
            .0
            .par_iter_mut()
            .enumerate()
            .map(|(index, mask)| row(index, mask))
            .collect();
        Self { masks, bodies }
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Mask, u16)> {
        self.masks.as_chunks().0.iter().zip(self.bodies.iter().copied())
    }

    pub fn switch(&self, batch: &[Bit]) -> Vec<Exponents> {
        let start = |bit: &Bit| ([0; SMALL_DIMENSION], (bit.body().wrapping_add(1 << 15) >> 16) as u16);
        let mut sums: Vec<(Mask, u16)> = batch.iter().map(start).collect();
        let (mut added, mut subtracted) = (Vec::new(), Vec::new());
        for first in (0..RANK * DEGREE).step_by(STRETCH) {
            for (bit, (mask, body)) in batch.iter().zip(&mut sums) {
                added.clear();
                subtracted.clear();
                for index in first..first + STRETCH {
                    let (ones, minus_ones) = signed_digits(bit.0[index]);
                    subtracted.extend(set_bits(ones).map(|level| index * SWITCH_LEVELS + level));
                    added.extend(set_bits(minus_ones).map(|level| index * SWITCH_LEVELS + level));
                }
                self.accumulate(mask, body, &added, u16::wrapping_add);
                self.accumulate(mask, body, &subtracted, u16::wrapping_sub);
            }
        }
        sums.iter().map(|(mask, body)| switch_modulus(mask, *body)).collect()
    }

    fn accumulate(&self, mask: &mut Mask, body: &mut u16, rows: &[usize], apply: impl Fn(u16, u16) -> u16) {
        let masks: &[Mask] = self.masks.as_chunks().0;
        let (groups, rest) = rows.as_chunks::<ROWS_AT_ONCE>();
        widened(
            #[inline(always)]
            || {
                for group in groups {
                    let [a, b, c, d] = group.map(|row| &masks[row]);
                    for (i, sum) in mask.iter_mut().enumerate() {
                        *sum = apply(*sum, a[i].wrapping_add(b[i]).wrapping_add(c[i]).wrapping_add(d[i]));
                    }
                }
                for &row in rest {
                    mask.iter_mut().zip(&masks[row]).for_each(|(sum, &word)| *sum = apply(*sum, word));
                }
            },
        );
        *body = rows.iter().fold(*body, |sum, &row| apply(sum, self.bodies[row]));
    }
}

/// The places of the 1s and the -1s in the non-adjacent form of a word's top bits. Only a third of the digits
/// are not zero, which keeps both the work and the noise low.
fn signed_digits(word: u32) -> (u32, u32) {
    let dropped = 32 - SWITCH_LEVELS;
    let value = word.wrapping_add(1 << (dropped - 1)) as i32 >> dropped;
    ((((3 * value) & !value) >> 1) as u32, ((!(3 * value) & value) >> 1) as u32)
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

fn switch_modulus(mask: &Mask, body: u16) -> Exponents {
    const SHIFT: u32 = 16 - (2 * DEGREE).ilog2();
    const STEP: u16 = (SLOTS as u16) << SHIFT;
    let floor = |word: u16| word & !(STEP - 1);
    let mut drift = 0;
    let mask = mask.map(|word| {
        let rounded = floor(word.wrapping_add(STEP / 2));
        drift += i32::from(rounded.wrapping_sub(word) as i16);
        rounded >> SHIFT
    });
    // Key bits average 1/2, so half the drift is known, and cancelling it halves the variance.
    // A quarter turn centres each value of the bit in its half, and flooring keeps the halves equal.
    Exponents { mask, body: floor(body.wrapping_add((drift / 2) as u16).wrapping_add(1 << 14)) >> SHIFT }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_digits_give_back_the_rounded_word() {
        let dropped = 32 - SWITCH_LEVELS;
        for top in 0..1u32 << SWITCH_LEVELS {
            let (ones, minus_ones) = signed_digits((top << dropped).wrapping_sub(5));
            assert!((ones | minus_ones) < 1 << SWITCH_LEVELS);
            assert_eq!(ones.wrapping_sub(minus_ones) << dropped, top << dropped);
        }
    }
}

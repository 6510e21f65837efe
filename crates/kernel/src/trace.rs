//! The homomorphic trace, which keeps a ciphertext's constant coefficient and clears the rest.

use crate::product::{Entry, add_product, blank, matrix_len, set_row};
use crate::ring::{Glwe, fraction};
use crate::simd::widened;
use juliet_params::cmux::{DEGREE, RANK, TRACE, TRACE_STEPS};

const ROWS: usize = RANK * TRACE.levels;

/// For each automorphism, the matrix that returns to the original key.
pub(crate) struct TraceKey(pub Vec<Entry>);

impl TraceKey {
    pub fn new(row: impl Fn(usize) -> Box<Glwe>) -> Self {
        let mut matrices = blank(TRACE_STEPS * matrix_len(ROWS));
        for (step, matrix) in matrices.chunks_mut(matrix_len(ROWS)).enumerate() {
            (0..ROWS).for_each(|index| set_row(matrix, index, &row(step * ROWS + index)));
        }
        Self(matrices)
    }

    /// Each step halves the ciphertext and adds its image. Halving leaves stray halves in the phase, which
    /// vanish only because all the larger powers come afterwards.
    pub fn keep_constants(&self, batch: &mut [Box<Glwe>]) {
        let mut image = Glwe::zero();
        for (step, matrix) in self.0.chunks(matrix_len(ROWS)).enumerate() {
            for glwe in batch.iter_mut() {
                widened(
                    #[inline(always)]
                    || glwe.coefficients_mut().iter_mut().for_each(|value| *value = fraction(*value) / 2.0),
                );
                for (image, polynomial) in image.0.iter_mut().zip(&glwe.0) {
                    substitute(&mut image.0, &polynomial.0, (2 << step) + 1);
                }
                let [a, b, body] = &image.0;
                glwe.0[RANK].combine_rotated(body, 0, |value, image, _| value + image);
                add_product(glwe, &[(a, TRACE), (b, TRACE)], matrix, &[]);
            }
        }
    }
}

/// `image(X) = polynomial(X^power)`, for an odd power.
fn substitute(image: &mut [f64; DEGREE], polynomial: &[f64; DEGREE], power: usize) {
    for (index, coefficient) in polynomial.iter().enumerate() {
        let exponent = index * power;
        let sign = ((exponent / DEGREE) as u64) << 63;
        image[exponent % DEGREE] = f64::from_bits(coefficient.to_bits() ^ sign);
    }
}

//! Automorphisms of a ciphertext, and the homomorphic trace that they make up.
//!
//! Step `i` maps `X` to `X^(2^(i + 1) + 1)`. Among the coefficients at multiples of `DEGREE >> (i + 1)`, it keeps
//! those at even multiples and negates those at odd ones. It moves the other coefficients about.

use crate::product::{Entry, blank, matrix_len, set_row, with_product};
use crate::ring::{Glwe, fraction};
use crate::simd::widened;
use juliet_params::cmux::{DEGREE, RANK, TRACE, TRACE_STEPS};
use std::ops::Range;

const ROWS: usize = RANK * TRACE.levels;
/// A key switch reads its masks to one part in this.
const PRECISION: f64 = (1u64 << (TRACE.base_log * TRACE.levels as u32)) as f64;
/// This many adjacent coefficients share one correction, which leaves under 1% more variance than one each.
const RUN: usize = 8;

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

    /// Averages each ciphertext with its image, for each of `steps`. From step `i` to the last, that keeps the
    /// coefficients at multiples of `DEGREE >> i` and clears the rest. Halving leaves stray halves in the phase,
    /// which vanish only because all the larger powers come afterwards.
    pub fn average(&self, batch: &mut [Glwe], steps: Range<usize>) {
        for step in steps {
            for glwe in batch.iter_mut() {
                glwe.scale(0.5);
                self.add_image(glwe, step);
            }
        }
    }

    /// Adds to a ciphertext its image under `step`, which a key switch brings back under the same key.
    pub fn add_image(&self, glwe: &mut Glwe, step: usize) {
        let power = (2 << step) + 1;
        with_product(|product, [image, centred]| {
            centre(&mut centred.0, glwe);
            substitute(&mut image.0, &centred.0, power);
            glwe.0[RANK].combine_rotated(image, 0, |value, image, _| value + image);
            for mask in &glwe.0[..RANK] {
                substitute(&mut image.0, &mask.0, power);
                product.push_digits(image, TRACE);
            }
            product.multiply(&self.0[step * matrix_len(ROWS)..][..matrix_len(ROWS)], &[]);
            product.add_to(glwe);
        });
    }
}

/// Writes the body of `glwe`, less the known part of the error that a key switch will make by rounding the masks.
/// Key bits average 1/2, so that part is half of what is dropped times the polynomial of all ones: a running sum.
/// It is half of the variance, and lies at the frequencies that a CMUX magnifies most.
fn centre(centred: &mut [f64; DEGREE], glwe: &Glwe) {
    let [a, b, body] = &glwe.0;
    widened(
        #[inline(always)]
        || {
            for ((dropped, a), b) in centred.iter_mut().zip(&a.0).zip(&b.0) {
                *dropped = fraction(a * PRECISION) + fraction(b * PRECISION);
            }
            let mut sums = [0.0; DEGREE / RUN];
            for (sum, [a, b, c, d, e, f, g, h]) in sums.iter_mut().zip(centred.as_chunks::<RUN>().0) {
                *sum = ((a + e) + (c + g)) + ((b + f) + (d + h));
            }
            let mut running = -sums.iter().sum::<f64>() / 2.0;
            let runs = centred.as_chunks_mut::<RUN>().0.iter_mut().zip(body.0.as_chunks::<RUN>().0);
            for ((centred, body), sum) in runs.zip(sums) {
                let correction = (running + sum / 2.0) / PRECISION;
                for place in 0..RUN {
                    centred[place] = body[place] - correction;
                }
                running += sum;
            }
        },
    );
}

/// `image(X) = polynomial(X^power)`, for an odd power.
fn substitute(image: &mut [f64; DEGREE], polynomial: &[f64; DEGREE], power: usize) {
    for (index, coefficient) in polynomial.iter().enumerate() {
        let exponent = index * power;
        let sign = ((exponent / DEGREE) as u64) << 63;
        image[exponent % DEGREE] = f64::from_bits(coefficient.to_bits() ^ sign);
    }
}

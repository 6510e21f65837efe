//! Blind rotation, a batch at a time so that the key is read from memory once for all of it.

use crate::pages::Pages;
use crate::product::{Entry, matrix_len, set_row, with_product};
use crate::ring::{COMPONENTS, Glwe};
use crate::switch::Exponents;
use juliet_params::cmux::{ROTATION, SMALL_DIMENSION};
use rayon::prelude::*;

const ROWS: usize = COMPONENTS * ROTATION.levels;

/// One matrix for each bit of the small key.
pub(crate) struct RotationKey(pub Pages<Entry>);

impl RotationKey {
    pub fn new(row: impl Fn(usize) -> Box<Glwe> + Sync) -> Self {
        let mut matrices = Pages::zeroed(SMALL_DIMENSION * matrix_len(ROWS));
        matrices.par_chunks_mut(matrix_len(ROWS)).enumerate().for_each(|(bit, matrix)| {
            (0..ROWS).for_each(|index| set_row(matrix, index, &row(bit * ROWS + index)));
        });
        Self(matrices)
    }

    /// `table / X^phase` for each of `batch`.
    pub fn rotate(&self, table: &Glwe, batch: &[Exponents]) -> Vec<Box<Glwe>> {
        let mut rotated: Vec<_> = batch.iter().map(|input| table.shifted_down(input.body.into())).collect();
        let mut matrices = self.0.chunks(matrix_len(ROWS)).enumerate().peekable();
        while let Some((bit, matrix)) = matrices.next() {
            let next = matrices.peek().map_or(&[][..], |&(_, next)| next);
            let mut upcoming = next.chunks(matrix.len().div_ceil(batch.len().max(1)));
            for (glwe, input) in rotated.iter_mut().zip(batch) {
                with_product(|product, [change, _]| {
                    for polynomial in &glwe.0 {
                        change.combine_rotated(polynomial, input.mask[bit].into(), |_, moved, kept| {
                            moved - kept
                        });
                        product.push_digits(change, ROTATION);
                    }
                    product.multiply(matrix, upcoming.next().unwrap_or_default());
                    product.add_to(glwe);
                });
            }
        }
        rotated
    }
}

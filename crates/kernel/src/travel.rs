//! Selectors as bytes, for the other processes that share a run.

use crate::bit::Bit;
use crate::parameters::SELECTOR;
use crate::product::{blank, matrix_len};
use crate::ring::COMPONENTS;
use crate::selector::Selector;

impl Selector {
    /// Appends the selector exactly, in this processor's byte order. No file holds this form.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(bytemuck::cast_slice(&self.matrix));
        out.extend_from_slice(bytemuck::cast_slice(self.bit.words()));
    }

    /// The selector that [`Self::write`] wrote.
    pub fn read(bytes: &[u8]) -> Self {
        let (mut matrix, mut bit) = (blank(matrix_len(COMPONENTS * SELECTOR.levels)), Bit::constant(false));
        let (matrix_bytes, bit_bytes) = bytes.split_at(size_of_val(matrix.as_slice()));
        bytemuck::cast_slice_mut(&mut matrix).copy_from_slice(matrix_bytes);
        bytemuck::cast_slice_mut(&mut bit.0).copy_from_slice(bit_bytes);
        Self { matrix, bit }
    }
}

//! A polynomial of public bits: a page of a table, or what a count rotates.

use juliet_params::cmux::DEGREE;
use serde::{Deserialize, Serialize};

/// One bit for each coefficient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Page(pub [u64; DEGREE / 64]);

impl Page {
    /// The page with `bit(index)` at each coefficient.
    pub fn from_fn(bit: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| {
            (0..64).map(|place| u64::from(bit(64 * word + place)) << place).sum()
        }))
    }

    /// The bit at coefficient `index`, modulo [`DEGREE`].
    pub fn get(&self, index: usize) -> bool {
        self.0[index % DEGREE / 64] >> (index % 64) & 1 == 1
    }

    /// Sets the bit at coefficient `index`.
    pub fn set(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }
}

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

    /// As a function of the coefficient's index: its binary digit at `place`.
    pub fn digit(place: u32) -> Self {
        Self(std::array::from_fn(|word| match place.checked_sub(6) {
            Some(high) => (word as u64 >> high & 1).wrapping_neg(),
            None => !(u64::MAX / ((1 << (1 << place)) + 1)),
        }))
    }

    /// The digits of the index that it depends on, as a mask.
    pub fn support(&self) -> u32 {
        let depends_on = |place: u32| match place.checked_sub(6) {
            Some(high) => (0..self.0.len()).any(|word| self.0[word] != self.0[word ^ 1 << high]),
            None => self.0.iter().any(|word| (word << (1 << place) ^ word) & Self::digit(place).0[0] != 0),
        };
        (0..DEGREE.ilog2()).map(|place| u32::from(depends_on(place)) << place).sum()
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

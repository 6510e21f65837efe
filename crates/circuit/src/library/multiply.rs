//! Products, as sums of the products of their bits.

use super::{Builder, Sum, signed_len};
use crate::bit_graph::Wire;
use juliet_params::Sign;

/// A factor with no more unknown bits than this selects copies of the other, which is cheaper than counting.
pub(crate) const NARROW_FACTOR: u32 = 2;

impl Builder {
    /// Adds `coefficient · a · b` to `sum`.
    pub fn add_product(&mut self, sum: &mut Sum, sign: Sign, a: &[Wire], b: &[Wire], coefficient: u128) {
        let (a, b) = (weighted(a, sign), weighted(b, sign));
        let unknown = |word: &[(Wire, u128)]| word.iter().filter(|(bit, _)| bit.value().is_none()).count();
        let narrow = unknown(&a).min(unknown(&b)) <= NARROW_FACTOR as usize;
        for (i, &(x, x_weight)) in a.iter().enumerate() {
            for &(y, y_weight) in b.iter().take((sum.width as usize).saturating_sub(i)) {
                let weight = coefficient.wrapping_mul(x_weight).wrapping_mul(y_weight);
                if narrow {
                    sum.add_bit(self.circuit.and(x, y), weight);
                } else {
                    sum.add_pair(x, y, weight);
                }
            }
        }
    }

    /// Both halves of the product.
    pub fn wide_product(&mut self, sign: Sign, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        let mut sum = Sum::new(2 * a.len() as u32, 0);
        self.add_product(&mut sum, sign, a, b, 1);
        self.add_up(&sum)
    }

    /// Whether a product does not fit its low half.
    pub fn product_overflows(&mut self, sign: Sign, wide: &[Wire]) -> Wire {
        let (low, high) = wide.split_at(wide.len() / 2);
        let extension = if sign == Sign::Signed { low[low.len() - 1] } else { Wire::FALSE };
        !self.equal(high, &vec![extension; high.len()])
    }
}

/// Each bit with its weight. The copies of the highest are one.
fn weighted(word: &[Wire], sign: Sign) -> Vec<(Wire, u128)> {
    let top = signed_len(word) - 1;
    let beyond: u128 = if sign == Sign::Signed { 0 } else { 1 << word.len() };
    let weight = |place: usize| if place == top { beyond.wrapping_sub(1 << top) } else { 1u128 << place };
    (0..=top).map(|place| (word[place], weight(place))).collect()
}

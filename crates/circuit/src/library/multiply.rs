//! Products, as sums of the products of their bits.

use super::{Builder, Sum};
use crate::bit_graph::Wire;
use juliet_params::Sign;

/// A factor with no more unknown bits than this selects copies of the other, which is cheaper than counting.
pub(crate) const NARROW_FACTOR: u32 = 2;

impl Builder {
    /// Adds `coefficient · a · b` to `sum`.
    pub fn add_product(&mut self, sum: &mut Sum, sign: Sign, a: &[Wire], b: &[Wire], coefficient: u128) {
        let unknown = |word: &[Wire]| word.iter().filter(|bit| bit.value().is_none()).count();
        let narrow = unknown(a).min(unknown(b)) <= NARROW_FACTOR as usize;
        let scaled = |weight: u128, place: usize| {
            let negative = sign == Sign::Signed && place + 1 == a.len();
            (if negative { weight.wrapping_neg() } else { weight }) << place
        };
        for (i, &x) in a.iter().enumerate() {
            for (j, &y) in b.iter().enumerate().take((sum.width as usize).saturating_sub(i)) {
                let weight = scaled(scaled(coefficient, i), j);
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

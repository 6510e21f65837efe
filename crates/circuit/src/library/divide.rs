//! Division and remainder. A divisor of zero gives all ones and leaves the dividend.

use super::{Builder, Sum, constant, extended, negated, resized, signed_len, significant};
use crate::bit_graph::Wire;
use juliet_params::Sign;

const NARROW_STEPS: usize = 16;

impl Builder {
    /// The quotient and the remainder.
    pub fn divide(&mut self, sign: Sign, a: &[Wire], b: &[Wire]) -> [Vec<Wire>; 2] {
        if sign == Sign::Unsigned {
            return self.divide_unsigned(a, b);
        }
        let width = a.len();
        let (a, b) = (&a[..signed_len(a)], &b[..signed_len(b)]);
        let (a_negative, b_negative) = (a[a.len() - 1], b[b.len() - 1]);
        // The quotient of the least number by -1 takes one more bit.
        let narrow = width.min(a.len() + 1);
        let (a_size, b_size) = (self.negate_if(a_negative, a), self.negate_if(b_negative, b));
        let [quotient, remainder] = self.divide_unsigned(&resized(&a_size, narrow), &b_size);
        let (signs_differ, b_nonzero) = (self.circuit.xor(a_negative, b_negative), self.any(b));
        let negative = self.circuit.and(signs_differ, b_nonzero);
        let quotient =
            match constant(b).filter(|divisor| divisor.is_power_of_two() && b_negative == Wire::FALSE) {
                Some(divisor) => self.shift_toward_zero(a, divisor.ilog2() as usize),
                None => self.negate_if(negative, &quotient),
            };
        let remainder = resized(&remainder, narrow.min(significant(&remainder).len() + 1));
        [quotient, self.negate_if(a_negative, &remainder)].map(|part| extended(&part, Sign::Signed, width))
    }

    /// A shift rounds down, so a negative number that loses a set bit gains 1. That is one carry chain in place of two.
    fn shift_toward_zero(&mut self, a: &[Wire], count: usize) -> Vec<Wire> {
        let (lost, kept) = a.split_at(count.min(a.len() - 1));
        let lost = if count < a.len() { self.any(lost) } else { Wire::TRUE };
        let carry = self.circuit.and(kept[kept.len() - 1], lost);
        self.add(kept, &vec![Wire::FALSE; kept.len()], carry).sum
    }

    fn divide_unsigned(&mut self, a: &[Wire], b: &[Wire]) -> [Vec<Wire>; 2] {
        let width = a.len();
        let (a, b) = (significant(a), significant(b));
        // A reciprocal has far more gates, but about two selectors for each bit of `a`.
        let selectors = |count: usize| self.style.costs.selector * count as u64;
        let long_cost = selectors(b.len() * a.len().saturating_sub(b.len()));
        let reciprocal_pays = a.len() < 64 && selectors(2 * a.len() + 4) < long_cost;
        let parts = match constant(b) {
            Some(divisor) if reciprocal_pays && !divisor.is_power_of_two() => self.by_reciprocal(a, divisor),
            _ => self.long_division(a, b, width),
        };
        parts.map(|part| resized(&part, width))
    }

    /// Restoring division, with the remainder only as wide as it can be at each step.
    fn long_division(&mut self, a: &[Wire], b: &[Wire], width: usize) -> [Vec<Wire>; 2] {
        // Every step reads the whole divisor, and the early, narrow ones then select with no lift of their own.
        b.iter().chain(a.iter().rev().take(NARROW_STEPS)).for_each(|&bit| self.circuit.mark_hub(bit));
        let by_zero = !self.any(b);
        let mut quotient = vec![by_zero; width];
        let mut remainder = Vec::new();
        let kept = constant(b).filter(|divisor| divisor.is_power_of_two()).map_or(b.len(), |_| b.len() - 1);
        for (place, &next) in a.iter().enumerate().rev() {
            remainder.insert(0, next);
            // Carries are made of the first operand's bits, so the divisor goes first.
            let difference = self.add(&negated(&resized(b, remainder.len())), &remainder, Wire::TRUE);
            let too_wide = self.any(b.get(remainder.len()..).unwrap_or(&[]));
            quotient[place] = self.circuit.and(difference.carry_out(), !too_wide);
            remainder = self.select(quotient[place], &difference.sum, &remainder);
            remainder.truncate(kept);
        }
        for &bit in &a[remainder.len()..] {
            remainder.push(self.circuit.and(by_zero, bit));
        }
        [quotient, remainder]
    }

    /// Multiplies by a reciprocal that is rounded up by too little to change any quotient.
    fn by_reciprocal(&mut self, a: &[Wire], divisor: u128) -> [Vec<Wire>; 2] {
        let (dividend_bits, divisor_bits) = (a.len() as u32, divisor.ilog2() + 1);
        let largest = (1u128 << dividend_bits) - 1;
        let excess = |point: u32| (1u128 << point).next_multiple_of(divisor) - (1 << point);
        let longest = dividend_bits + divisor_bits;
        let point =
            (divisor_bits..longest).find(|&point| excess(point) * largest < 1 << point).unwrap_or(longest);
        let mut scaled = Sum::new(point + (largest / divisor).ilog2() + 1, 0);
        scaled.add_word(a, (1u128 << point).div_ceil(divisor));
        let quotient = self.add_up(&scaled).split_off(point as usize);

        let mut rest = Sum::new(divisor_bits, 0);
        rest.add_word(a, 1);
        rest.add_word(&quotient, divisor.wrapping_neg());
        let remainder = self.add_up(&rest);
        [quotient, remainder]
    }
}

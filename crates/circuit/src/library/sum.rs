//! Many-operand sums of weighted bits and of products of two bits, and the choice of how to add them up.

use super::Builder;
use crate::bit_graph::Wire;
use juliet_params::cmux::COUNTER_BITS;
use std::collections::{BTreeMap, BTreeSet};

/// A counter usually settles about this many columns, and carries about this many bits into the next group.
const TYPICAL_GROUP_COLUMNS: u32 = 6;
const TYPICAL_GROUP_CARRIES: usize = 3;

/// `constant + Σ weight · (guard & bit)`, modulo 2^`width`, for a width of up to 128.
pub(crate) struct Sum {
    pub(super) width: u32,
    pub(super) constant: u128,
    /// By guard, which is true for a lone bit, and bit. Neither is negated, so that equal terms merge.
    weights: BTreeMap<(Wire, Wire), u128>,
}

/// `weight · (guard & bit)`.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub guard: Wire,
    pub bit: Wire,
    pub weight: u128,
}

impl Term {
    pub fn lone(bit: Wire, weight: u128) -> Self {
        Self { guard: Wire::TRUE, bit, weight }
    }
}

impl Sum {
    pub fn new(width: u32, constant: u128) -> Self {
        Self { width, constant, weights: BTreeMap::new() }
    }

    pub fn add_bit(&mut self, bit: Wire, weight: u128) {
        self.add_pair(Wire::TRUE, bit, weight);
    }

    pub fn add_word(&mut self, word: &[Wire], coefficient: u128) {
        word.iter().enumerate().for_each(|(place, &bit)| self.add_bit(bit, coefficient << place));
    }

    /// Adds `weight · (a & b)`.
    pub(super) fn add_pair(&mut self, a: Wire, b: Wire, weight: u128) {
        match (a.min(b), a.max(b)) {
            (a, b) if a == Wire::FALSE || a == !b || self.cut(weight) == 0 => {}
            (_, Wire::TRUE) => self.constant = self.constant.wrapping_add(weight),
            (a, b) if a == b => self.add_bit(a, weight),
            (a, b) if b.is_negated() => self.add_complement(a, b, weight),
            (a, b) if a.is_negated() && a != Wire::TRUE => self.add_complement(b, a, weight),
            pair => {
                let total = self.weights.entry(pair).or_default();
                *total = total.wrapping_add(weight);
            }
        }
    }

    /// `a & b` is `a - (a & !b)`.
    fn add_complement(&mut self, a: Wire, b: Wire, weight: u128) {
        self.add_bit(a, weight);
        self.add_pair(a, !b, weight.wrapping_neg());
    }

    pub(super) fn cut(&self, weight: u128) -> u128 {
        weight & u128::MAX.checked_shr(128 - self.width).unwrap_or(0)
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        let term = |(&(guard, bit), &weight)| Term { guard, bit, weight: self.cut(weight) };
        self.weights.iter().map(term).filter(|term| term.weight != 0)
    }

    /// The non-adjacent form of `weight`: the fewest places, each with whether it is subtracted.
    pub(super) fn signed_digits(&self, mut weight: u128) -> impl Iterator<Item = (usize, bool)> + '_ {
        std::iter::from_fn(move || {
            let place = Some(self.cut(weight)).filter(|&rest| rest != 0)?.trailing_zeros();
            let subtract = self.cut(weight) >> place & 2 != 0;
            weight = if subtract { weight.wrapping_add(1 << place) } else { weight - (1 << place) };
            Some((place as usize, subtract))
        })
    }
}

impl Builder {
    /// The bits of `sum`.
    pub fn add_up(&mut self, sum: &Sum) -> Vec<Wire> {
        match self.style.counters {
            Some(limits) if self.counting_pays(sum) => self.count_up(sum, limits),
            _ => self.compress(sum),
        }
    }

    /// Compares the new selectors that each way needs. Adders need one for each bit that they remove;
    /// counters need one for each distinct bit, and a few for the carries between groups of columns.
    fn counting_pays(&self, sum: &Sum) -> bool {
        let mut heights = vec![0usize; sum.width as usize];
        let mut new_selectors = BTreeSet::new();
        // The top column carries nowhere, so it is free either way.
        for term in sum.terms().filter(|term| term.weight.trailing_zeros() + 1 < sum.width) {
            if term.guard != Wire::TRUE {
                return true;
            }
            sum.signed_digits(term.weight).for_each(|(place, _)| heights[place] += 1);
            if !self.selectors.contains(&term.bit) {
                new_selectors.insert(term.bit);
            }
        }
        heights.pop();
        if new_selectors.is_empty() && heights.iter().all(|&height| height <= 2) {
            return false;
        }
        let adders: usize = heights.iter().map(|height| height.saturating_sub(1)).sum();
        let groups = sum.width.saturating_sub(COUNTER_BITS).div_ceil(TYPICAL_GROUP_COLUMNS) as usize;
        new_selectors.len() + groups * TYPICAL_GROUP_CARRIES < adders
    }
}

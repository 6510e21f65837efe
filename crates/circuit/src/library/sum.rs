//! Many-operand sums of weighted bits and of products of two bits, and the choice of how to add them up.

use super::{Builder, Summing};
use crate::bit_graph::{Gate, Wire};
use juliet_params::Work;
use juliet_params::cmux::COUNTER_BITS;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A counter usually settles about this many columns, and carries about this many bits into the next group.
const TYPICAL_GROUP_COLUMNS: u32 = 6;
const TYPICAL_GROUP_CARRIES: u64 = 3;
/// A term is counted about this many times, for its groups of columns and for the digits that one table has room for.
pub(super) const TYPICAL_PASSES: u64 = 2;
/// A bit that this many terms are joined to guards them.
const LEAST_GUARDED: usize = 3;

/// `constant + Σ weight · (guard & bit)`, modulo 2^`width`, for a width of up to 128.
pub(crate) struct Sum {
    pub(super) width: u32,
    pub(super) constant: u128,
    /// By guard, which is true for a lone bit, and bit. Negations are taken out where equal terms may then merge.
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
            pair => self.add_term(pair, weight),
        }
    }

    fn add_term(&mut self, guard_and_bit: (Wire, Wire), weight: u128) {
        let total = self.weights.entry(guard_and_bit).or_default();
        *total = total.wrapping_add(weight);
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

    /// The terms below the top column, which carries nowhere and so is free in any form.
    fn carrying_terms(&self) -> impl Iterator<Item = Term> + '_ {
        self.terms().filter(|term| term.weight.trailing_zeros() + 1 < self.width)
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
        if self.style.summing == Summing::Cheaper {
            let guarded = self.with_guards(sum);
            if self.price_of_counting(&guarded) < self.price_of_adders(sum) {
                return self.count_up(&guarded);
            }
        }
        self.compress(sum)
    }

    /// `sum`, where the terms `g & x`, `g & y`, … have become a row of `x`, `y`, … under the guard `g`. A guard selects
    /// once for its whole row, so of a product's two bits it is the dearer.
    fn with_guards(&mut self, sum: &Sum) -> Sum {
        let Self { circuit, prices, .. } = self;
        let factors = |term: &Term| match circuit.gates()[term.bit.gate()] {
            Gate::And(a, b) if term.guard == Wire::TRUE => Some([a, b]),
            _ => None,
        };
        let mut joined: FxHashMap<Wire, usize> = FxHashMap::default();
        sum.terms()
            .filter_map(|term| factors(&term))
            .flatten()
            .for_each(|bit| *joined.entry(bit).or_default() += 1);
        let mut is_dearer = |a, b| prices.cmuxes(circuit, b) == 1 && prices.cmuxes(circuit, a) > 1;
        let mut guarded = Sum::new(sum.width, sum.constant);
        for term in sum.terms() {
            let key = match factors(&term).map(|[a, b]| if joined[&a] > joined[&b] { (a, b) } else { (b, a) })
            {
                Some((guard, bit)) if joined[&guard] >= LEAST_GUARDED => (guard, bit),
                _ if term.guard != Wire::TRUE && is_dearer(term.bit, term.guard) => (term.bit, term.guard),
                _ => (term.guard, term.bit),
            };
            guarded.add_term(key, term.weight);
        }
        guarded
    }

    /// Counters need a selector for each distinct bit, and a few for the carries between groups of columns.
    fn price_of_counting(&mut self, sum: &Sum) -> Work {
        let (costs, mut uses) = (self.style.costs, FxHashMap::<Wire, u64>::default());
        for term in sum.carrying_terms() {
            *uses.entry(term.bit.positive()).or_default() += TYPICAL_PASSES;
            uses.entry(term.guard.positive()).or_insert(TYPICAL_PASSES);
        }
        let price = |(bit, uses): (Wire, u64)| {
            let unlifted = costs.mux * self.prices.cmuxes(&self.circuit, bit) * uses;
            unlifted.min(costs.selector + costs.mux * uses)
        };
        let groups = sum.width.saturating_sub(COUNTER_BITS).div_ceil(TYPICAL_GROUP_COLUMNS);
        uses.into_iter().map(price).sum::<Work>() + costs.selector * TYPICAL_GROUP_CARRIES * groups.into()
    }

    /// Adders need a selector for each bit that they remove, unless the whole sum has a narrow decision diagram.
    fn price_of_adders(&mut self, sum: &Sum) -> Work {
        let costs = self.style.costs;
        let (mut heights, mut cmuxes, mut span) = (vec![0u64; sum.width as usize], 0, 0);
        for term in sum.carrying_terms() {
            if term.guard != Wire::TRUE {
                return Work::ENDLESS;
            }
            let places: Vec<_> = sum.signed_digits(term.weight).map(|(place, _)| place).collect();
            places.iter().for_each(|&place| heights[place] += 1);
            span = span.max(places[places.len() - 1] - places[0]);
            cmuxes += self.prices.cmuxes(&self.circuit, term.bit);
        }
        heights.pop();
        let tallest = heights.iter().copied().max().unwrap_or(0);
        if tallest <= 2 && span == 0 {
            return Work::FREE;
        }
        // A diagram remembers the carry, and each bit from its lowest column to its highest.
        let states = tallest << span.min(10);
        let lifts = heights.iter().map(|height| height.saturating_sub(1)).sum();
        (costs.selector * lifts).min(costs.mux * cmuxes * states * 2)
    }
}

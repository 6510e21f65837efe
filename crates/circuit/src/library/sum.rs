//! Many-operand sums of weighted bits and of products of two bits, and the choice of how to add them up.

use super::Builder;
use super::branches::join_siblings;
use crate::bit_graph::{Gate, Wire};
use crate::counter::{Addend, TYPICAL_PASSES};
use juliet_params::cmux::COUNTER_BITS;
use juliet_params::{Sign, Work};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A counter usually settles about this many columns, and carries about this many bits into the next group.
const TYPICAL_GROUP_COLUMNS: u32 = 6;
const TYPICAL_GROUP_CARRIES: u64 = 3;
/// A bit that this many terms are joined to guards them.
const LEAST_GUARDED: usize = 3;
/// Adders hold all their operands at once, and a count takes each as it comes. So more bits than these are counted.
pub(crate) const MOST_HELD_BITS: u32 = 2048;

/// `constant + Σ weight · (guard & bit)`, modulo 2^`width`, for a width of up to 128.
#[derive(Clone)]
pub(crate) struct Sum {
    pub(super) width: u32,
    pub(super) constant: u128,
    /// By guard, which is true for a lone bit, and bit. Negations are taken out where equal terms may then merge.
    weights: BTreeMap<(Wire, Wire), u128>,
    /// Further addends.
    choices: Vec<Chosen>,
}

/// A multiple of a word, which can be had from its bits or from the choices that make it.
#[derive(Clone)]
pub(crate) struct Chosen {
    pub word: Vec<Wire>,
    pub coefficient: u128,
    /// The multiple.
    pub addend: Addend<u128>,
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
        Self { width, constant, weights: BTreeMap::new(), choices: Vec::new() }
    }

    pub fn add_bit(&mut self, bit: Wire, weight: u128) {
        self.add_pair(Wire::TRUE, bit, weight);
    }

    pub fn add_word(&mut self, word: &[Wire], coefficient: u128) {
        word.iter().enumerate().for_each(|(place, &bit)| self.add_bit(bit, coefficient << place));
    }

    pub fn add_chosen(&mut self, chosen: Chosen) {
        self.choices.push(chosen);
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

    /// The fewest bits that hold every value of the sum, and whether to read them as signed, if they are fewer than it has.
    fn true_width(&self) -> Option<(u32, Sign)> {
        // With more bits than these the bounds could overflow.
        let unused = 128u32.checked_sub(self.width).filter(|unused| (32..128).contains(unused))?;
        let signed = |weight: u128| (weight << unused).cast_signed() >> unused;
        let terms = self.terms().map(|term| (signed(term.weight).min(0), signed(term.weight).max(0)));
        let parts = terms.chain(self.choices.iter().map(|choice| choice.addend.bounds(&signed)));
        let start = signed(self.constant);
        let (least, most) = parts.fold((start, start), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        let bits = |value: i128| 128 - value.max(0).leading_zeros();
        let width =
            if least < 0 { (1 + bits(most.max(!least)), Sign::Signed) } else { (bits(most), Sign::Unsigned) };
        (width.0 < self.width).then_some(width)
    }

    /// Takes out the chosen words that are to `drive` a count, as trees, and adds the others by their bits.
    fn take_trees(&mut self, mut drive: impl FnMut(&Chosen) -> bool) -> Vec<Addend<u128>> {
        let mut trees = Vec::new();
        for chosen in std::mem::take(&mut self.choices) {
            match drive(&chosen) {
                true => trees.push(chosen.addend.map(&|weight| self.cut(weight))),
                false => self.add_word(&chosen.word, chosen.coefficient),
            }
        }
        trees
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

/// About how often each bit selects in a count.
#[derive(Default)]
struct Uses(FxHashMap<Wire, u64>);

impl Uses {
    /// A choice is made again in each group of columns, where a term is mostly in one.
    fn add_choices(&mut self, addend: &Addend<u128>, width: u32) {
        addend.terms.iter().for_each(|(bit, _)| *self.0.entry(bit.positive()).or_default() += TYPICAL_PASSES);
        for (bit, arms) in &addend.choices {
            *self.0.entry(bit.positive()).or_default() += TYPICAL_PASSES * (1 + lower_groups(width));
            arms.iter().for_each(|arm| self.add_choices(arm, width));
        }
    }
}

/// About how many groups of columns a count has below its last.
fn lower_groups(width: u32) -> u64 {
    width.saturating_sub(COUNTER_BITS).div_ceil(TYPICAL_GROUP_COLUMNS).into()
}

impl Builder {
    /// The bits of `sum`.
    pub fn add_up(&mut self, sum: &Sum) -> Vec<Wire> {
        let (width, sign) = sum.true_width().unwrap_or((sum.width, Sign::Unsigned));
        let mut bits = self.add_up_all(Sum { width, ..sum.clone() });
        let extension = if sign == Sign::Signed { bits[bits.len() - 1] } else { Wire::FALSE };
        bits.resize(sum.width as usize, extension);
        bits
    }

    fn add_up_all(&mut self, mut sum: Sum) -> Vec<Wire> {
        let (mut plain, width) = (sum.clone(), sum.width);
        plain.take_trees(|_| false);
        let adders =
            if self.style.costs.selectors_dominate() { self.price_of_adders(&plain) } else { Work::FREE };
        if adders > Work::FREE {
            let trees = sum.take_trees(|chosen| self.is_cheaper_chosen(chosen, width));
            let trees = join_siblings(&self.circuit, &mut sum, trees);
            let guarded = self.with_guards(&sum);
            if self.price_of_counting(&guarded, &trees) < adders {
                return self.count_up(&guarded, trees);
            }
        }
        self.compress(&plain)
    }

    /// Whether the choices that make a word drive a count for less than its bits do.
    fn is_cheaper_chosen(&mut self, chosen: &Chosen, width: u32) -> bool {
        let mut by_choices = Uses::default();
        by_choices.add_choices(&chosen.addend, width);
        let bits = chosen.word.iter().take(width as usize).filter(|bit| bit.value().is_none());
        let by_bits = Uses(bits.map(|bit| (bit.positive(), TYPICAL_PASSES)).collect());
        self.price_of_uses(by_choices) < self.price_of_uses(by_bits)
    }

    fn price_of_uses(&mut self, Uses(uses): Uses) -> Work {
        let costs = self.style.costs;
        let price = |(bit, uses): (Wire, u64)| {
            let unlifted = costs.mux * self.prices.cmuxes(&self.circuit, bit) * uses;
            unlifted.min(costs.selector + costs.mux * uses)
        };
        uses.into_iter().map(price).sum()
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
    fn price_of_counting(&mut self, sum: &Sum, trees: &[Addend<u128>]) -> Work {
        let mut uses = Uses::default();
        for term in sum.carrying_terms() {
            *uses.0.entry(term.bit.positive()).or_default() += TYPICAL_PASSES;
            uses.0.entry(term.guard.positive()).or_insert(TYPICAL_PASSES);
        }
        trees.iter().for_each(|tree| uses.add_choices(tree, sum.width));
        self.price_of_uses(uses) + self.style.costs.selector * TYPICAL_GROUP_CARRIES * lower_groups(sum.width)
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
        if heights.iter().sum::<u64>() > MOST_HELD_BITS.into() {
            return Work::ENDLESS;
        }
        // A diagram remembers the carry, and each bit from its lowest column to its highest.
        let states = tallest << span.min(10);
        let lifts = heights.iter().map(|height| height.saturating_sub(1)).sum();
        (costs.selector * lifts).min(costs.mux * cmuxes * states * 2)
    }
}

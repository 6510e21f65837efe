//! Adds up a sum with counters, a group of columns at a time, so that only carries between groups are new bits.
//!
//! A full adder costs a new selector, and a sum needs one for every bit that it removes. A *counter* needs none
//! beyond its terms': it is a blind rotation of a table by GGSW bits. Each term rotates the table by its weight if its
//! bit is set, for one CMUX, and the table's entries spell the digits of the total. A term that is the product of two
//! bits is counted under a *guard*: the row's terms rotate a copy, and the guard selects between copy and original.
//!
//! The table has 2^10 entries, so a wide sum is done like long addition, from the lowest column:
//!
//! 1. Take the widest group of columns whose terms cannot add up to 2^10, and count each term's part in that group.
//! 2. The count's digits inside the group are bits of the result. Those above it are carries, and join the terms.
//! 3. The last group may overflow, as the sum is taken modulo its width anyway.
//!
//! Where even a narrow group overflows a counter or has too many terms for one, they are dealt to several
//! counters. All their digits then become terms, far fewer than before, and the same columns are tried again.

use super::sum::Term;
use super::{Builder, Sum, resized};
use crate::bit_graph::{Counter, Row, Wire};
use juliet_params::cmux::COUNTER_BITS;
use std::collections::BTreeMap;

/// The columns in a group that is too tall for one counter.
const TALL_GROUP: u32 = 4;
/// The terms and guards of one counter. Much more would be too noisy, and the planner would split it into a chain.
const MOST_STEPS: usize = 1400;

/// A counter being filled.
#[derive(Default)]
struct Tally {
    counter: Counter,
    largest: u32,
    steps: usize,
}

/// The columns `first..end` of a sum.
#[derive(Clone, Copy)]
struct Group {
    first: u32,
    end: u32,
    /// Whether what overflows a counter would overflow the sum too.
    wraps: bool,
}

impl Group {
    fn part(self, weight: u128) -> u16 {
        (weight >> self.first) as u16 & ((1 << (self.end - self.first)) - 1)
    }

    fn above(self, weight: u128) -> u128 {
        weight & u128::MAX.checked_shl(self.end).unwrap_or(0)
    }
}

impl Builder {
    pub(super) fn count_up(&mut self, sum: &Sum) -> Vec<Wire> {
        let width = sum.width;
        let (mut terms, mut constant) = without_negative_weights(sum);
        let mut top = Wire::FALSE;
        let mut bits = Vec::new();
        while bits.len() < width as usize {
            // The top column carries nowhere, so its terms need no counter.
            for term in terms.extract_if(.., |term| term.weight == 1 << (width - 1)) {
                let bit = self.circuit.and(term.guard, term.bit);
                top = self.circuit.xor(top, bit);
            }
            let first = bits.len() as u32;
            let (group, tallies) = widest_group(&terms, constant, first, width);
            terms.iter_mut().for_each(|term| term.weight = group.above(term.weight));
            terms.retain(|term| term.weight != 0);
            constant = group.above(constant);
            let alone = tallies.len() == 1;
            for tally in tallies {
                let mut digits = self.read_tally(tally, width - first);
                let settled = if alone { (group.end - first) as usize } else { 0 };
                bits.extend(resized(&digits, settled));
                digits.drain(..settled.min(digits.len()));
                for (place, digit) in (first + settled as u32..).zip(digits) {
                    terms.push(Term::lone(digit, 1 << place));
                }
            }
        }
        if let Some(last) = bits.last_mut() {
            *last = self.circuit.xor(*last, top);
        }
        bits
    }

    fn read_tally(&mut self, tally: Tally, room: u32) -> Vec<Wire> {
        let digits = room.min(32 - tally.largest.leading_zeros());
        if tally.counter.rows.is_empty() {
            return (0..digits).map(|place| Wire::constant(tally.counter.start >> place & 1 == 1)).collect();
        }
        self.expect_counted(tally.counter.rows.iter().flat_map(Row::bits));
        self.circuit.count(tally.counter, digits)
    }
}

/// The terms and constant of `sum`, with `-w · b` restated as `w · !b - w`, which fills fewer columns.
fn without_negative_weights(sum: &Sum) -> (Vec<Term>, u128) {
    let is_negative = |weight: u128| sum.cut(weight.wrapping_neg()).count_ones() < weight.count_ones();
    let flipped = |term: Term| Term { bit: !term.bit, weight: sum.cut(term.weight.wrapping_neg()), ..term };
    let mut lone: BTreeMap<Wire, u128> = BTreeMap::new();
    let mut terms = Vec::new();
    for term in sum.terms() {
        let mut add_lone = |bit| {
            let total = lone.entry(bit).or_default();
            *total = sum.cut(total.wrapping_add(term.weight));
        };
        if term.guard == Wire::TRUE {
            add_lone(term.bit);
        } else if is_negative(term.weight) {
            add_lone(term.guard);
            terms.push(flipped(term));
        } else {
            terms.push(term);
        }
    }
    let mut constant = sum.constant;
    for (bit, weight) in lone.into_iter().filter(|&(_, weight)| weight != 0) {
        let term = Term::lone(bit, weight);
        if is_negative(weight) {
            constant = constant.wrapping_add(weight);
        }
        terms.push(if is_negative(weight) { flipped(term) } else { term });
    }
    (terms, sum.cut(constant))
}

/// The widest group from `first` that one counter holds, or else a group shared among several.
fn widest_group(terms: &[Term], constant: u128, first: u32, width: u32) -> (Group, Vec<Tally>) {
    let wraps = width - first <= COUNTER_BITS;
    // The last group may wrap, so it takes a full counter's columns and leaves the others narrow.
    let widest = if wraps { width } else { (first + COUNTER_BITS - 1).min(width - COUNTER_BITS) };
    let filled = |end| {
        let group = Group { first, end, wraps };
        (group, fill(terms, constant, group))
    };
    let narrowest = widest.min(first + 3);
    let mut groups = (narrowest..=widest).rev().map(filled);
    groups
        .find(|(_, tallies)| tallies.len() == 1)
        .unwrap_or_else(|| filled(if wraps { width } else { widest.min(first + TALL_GROUP) }))
}

/// Deals the terms' parts in `group` out to as few counters as will hold them.
fn fill(terms: &[Term], constant: u128, group: Group) -> Vec<Tally> {
    let mut full = Vec::new();
    let mut tally = Tally::default();
    tally.counter.start = group.part(constant);
    tally.largest = tally.counter.start.into();
    for term in terms.iter().filter(|term| group.part(term.weight) != 0) {
        let weight = group.part(term.weight);
        let guard = Some(term.guard).filter(|&guard| guard != Wire::TRUE);
        let overflows = !group.wraps && tally.largest + u32::from(weight) >= 1 << COUNTER_BITS;
        if overflows || tally.steps + 2 > MOST_STEPS {
            full.push(std::mem::take(&mut tally));
        }
        tally.add(guard, term.bit, weight);
    }
    full.push(tally);
    full
}

impl Tally {
    fn add(&mut self, guard: Option<Wire>, bit: Wire, weight: u16) {
        self.largest += u32::from(weight);
        self.steps += 1;
        match self.counter.rows.last_mut() {
            Some(row) if row.guard == guard => row.terms.push((bit, weight)),
            _ => {
                self.steps += usize::from(guard.is_some());
                self.counter.rows.push(Row { guard, terms: vec![(bit, weight)] });
            }
        }
    }
}

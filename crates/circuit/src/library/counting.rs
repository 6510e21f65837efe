//! Adds up a sum with counters, a group of columns at a time, so that only carries between groups are new bits.
//!
//! A full adder costs a new selector, and a sum needs one for every bit that it removes. A *counter* needs none
//! beyond its terms': it is a blind rotation of a table by GGSW bits. Each term rotates the table by its weight if its
//! bit is set, for one CMUX, and the table's entries spell the digits of the total. A choice between addends rotates a
//! copy for each, and selects between the copies. So a product's rows, a filtered sum and a decision tree lift nothing.
//!
//! The table has 2^10 entries, so a wide sum is done like long addition, from the lowest column:
//!
//! 1. Take the widest group of columns whose terms span fewer than 2^10 values, and count each term's part in it.
//! 2. The count's digits inside the group are bits of the result. Those above it are carries, and join the terms.
//! 3. The last group may overflow, as the sum is taken modulo its width anyway.
//!
//! Where even a narrow group overflows a counter, the sum is *tall*. Its rows are then dealt to several counters, in
//! groups of the width that costs least for each column. All their digits become terms, far fewer than before, and the
//! same columns are tried again.

use super::sum::{Sum, Term};
use super::{Builder, resized};
use crate::bit_graph::Wire;
use crate::counter::{Addend, Counter, Row, TYPICAL_PASSES};
use juliet_params::Work;
use juliet_params::cmux::COUNTER_BITS;

/// A sum is tall where one counter cannot take so many columns.
const NARROW_GROUP: u32 = 3;
/// The selectors of a sum with more terms than these are too many to hold until its end.
const LONG_SUM_TERMS: usize = 1024;
/// The bits of one counter. It is a chain, so a longer one would leave threads idle.
const MOST_BITS: usize = 1 << 14;
/// About the CMUXes in a row after which the planner refreshes a count, by lifting its digits.
const CMUXES_IN_A_LINK: u64 = 2000;
/// Unguarded terms make rows of this many, each of which is counted as soon as its bits are there.
const LONE_TERMS_IN_A_ROW: usize = 8;

/// What is still to be added.
struct Rest<'a> {
    sum: &'a Sum,
    constant: u128,
    /// Those of one guard are adjacent.
    terms: Vec<Term>,
    choices: Vec<Addend<u128>>,
}

/// The columns `first..end` of a sum, and the counters that would take the rest's part in them.
struct Group {
    first: u32,
    end: u32,
    tallies: Vec<Tally>,
}

/// A counter being filled.
#[derive(Default)]
struct Tally {
    rows: Vec<Addend<i32>>,
    /// The least value of the rows' sum, which the counter leaves out.
    least: i128,
    /// How far above that the sum can be.
    span: i128,
    bits: usize,
}

impl Builder {
    /// The bits of the terms of `sum` plus `choices`.
    pub(super) fn count_up(&mut self, sum: &Sum, choices: Vec<Addend<u128>>) -> Vec<Wire> {
        let mut rest = Rest { sum, constant: sum.constant, terms: sum.terms().collect(), choices };
        let (mut bits, mut top) = (Vec::new(), Wire::FALSE);
        while bits.len() < sum.width as usize {
            let parity = self.take_top_column(&mut rest);
            top = self.circuit.xor(top, parity);
            let first = bits.len() as u32;
            let group = self.next_group(&rest, first);
            if group.tallies.len() > 1 {
                self.shorten(&mut rest, group);
                continue;
            }
            let settled = (group.end - first) as usize;
            let digits = self.count_group(&mut rest, group).concat();
            bits.extend(resized(&digits, settled));
            rest.terms.extend(as_terms(first, digits).skip(settled));
        }
        if let Some(last) = bits.last_mut() {
            *last = self.circuit.xor(*last, top);
        }
        bits
    }

    /// The top column carries nowhere, so its own terms need only their parity. Gates for that come at the sum's end,
    /// so in a long sum a count of its own takes the products of two selectors.
    fn take_top_column(&mut self, rest: &mut Rest) -> Wire {
        let (is_long, weight) = (rest.terms.len() > LONG_SUM_TERMS, 1 << (rest.sum.width - 1));
        let (mut parity, mut rows) = (Wire::FALSE, Vec::new());
        for Term { guard, bit, .. } in rest.terms.extract_if(.., |term| term.weight == weight) {
            if is_long && guard != Wire::TRUE && self.prices.cmuxes(&self.circuit, bit) == 1 {
                rows.push(Addend::choice(guard, Addend::of_terms(vec![(bit, 1)]), Addend::default()));
            } else {
                let bit = self.circuit.and(guard, bit);
                parity = self.circuit.xor(parity, bit);
            }
        }
        let counted = (!rows.is_empty()).then(|| self.count(Counter::new(0, rows.into_iter()), 1)[0]);
        self.circuit.xor(parity, counted.unwrap_or(Wire::FALSE))
    }

    /// Replaces the terms of the tall columns, from those of `group` up, by the digits of their counts.
    fn shorten(&mut self, rest: &mut Rest, mut group: Group) {
        let mut counted = Vec::new();
        loop {
            let (first, end) = (group.first, group.end);
            counted
                .extend(self.count_group(rest, group).into_iter().flat_map(|digits| as_terms(first, digits)));
            match (end < rest.sum.width).then(|| self.next_group(rest, end)) {
                Some(next) if next.tallies.len() > 1 => group = next,
                _ => return rest.terms.extend(counted),
            }
        }
    }

    /// The widest group from `first` that one counter holds, unless that is so narrow that others may cost less.
    fn next_group(&mut self, rest: &Rest, first: u32) -> Group {
        let width = rest.sum.width;
        // The last group may wrap, so it takes a full counter's columns and leaves the others narrow.
        let widest = if width - first <= COUNTER_BITS {
            width
        } else {
            (first + COUNTER_BITS - 1).min(width - COUNTER_BITS)
        };
        let narrow = if widest == width { width } else { widest.min(first + NARROW_GROUP) };
        let alone = |end| rest.group(first, end).filter(|group| group.tallies.len() == 1 || end == width);
        if let Some(group) = (narrow..=widest).map_while(alone).last() {
            return group;
        }
        let groups =
            (first + 1..=widest.min(first + 2 * NARROW_GROUP)).filter_map(|end| rest.group(first, end));
        let by_column =
            |group: &Group| self.price_of_group(group).in_units_of(Work::CMUX * (group.end - first).into());
        groups.min_by_key(by_column).expect("no row overflows a counter in one column")
    }

    fn price_of_group(&mut self, group: &Group) -> Work {
        let settled = if group.tallies.len() == 1 { group.end - group.first } else { 0 };
        let price = |tally: &Tally| {
            let mut cmuxes = 0;
            for row in &tally.rows {
                row.each_bit(&mut |bit| cmuxes += self.prices.selection(&self.circuit, bit));
            }
            let digits = digits_of(tally.span);
            let lifts =
                u64::from(digits.saturating_sub(settled)) + u64::from(digits) * (cmuxes / CMUXES_IN_A_LINK);
            Work::CMUX * TYPICAL_PASSES * cmuxes + Work::LIFT * lifts
        };
        group.tallies.iter().map(price).sum()
    }

    /// Takes the part in `group` out of `rest`, and gives the digits of each of its counters.
    fn count_group(&mut self, rest: &mut Rest, group: Group) -> Vec<Vec<Wire>> {
        let (sum, Group { first, end, tallies }) = (rest.sum, group);
        let above = |weight| split(sum, weight, first, end).1;
        rest.terms.iter_mut().for_each(|term| term.weight = above(term.weight));
        rest.terms.retain(|term| term.weight != 0);
        rest.choices.iter_mut().for_each(|choice| *choice = choice.map(&above));
        rest.choices.retain(|choice| *choice != Addend::default());
        let least: i128 = tallies.iter().map(|tally| tally.least).sum();
        rest.constant = sum.cut(rest.constant.wrapping_add((least as u128) << first));
        // A lone counter settles its columns, so it takes the constant's too.
        let start = if tallies.len() == 1 { rest.constant >> first & ((1 << (end - first)) - 1) } else { 0 };
        rest.constant -= start << first;

        let read = |tally: Tally| {
            let digits = digits_of(tally.span + start as i128).min(sum.width - first);
            if tally.bits == 0 {
                return (0..digits).map(|place| Wire::constant(start >> place & 1 == 1)).collect();
            }
            let turn = |weight: i128| weight.rem_euclid(1 << COUNTER_BITS) as u16;
            let rows = tally.rows.iter().map(|row| row.map(&|weight| turn(weight.into())));
            let counter = Counter::new(turn(start as i128 - tally.least), rows);
            self.count(counter, digits)
        };
        tallies.into_iter().map(read).collect()
    }

    fn count(&mut self, counter: Counter, digits: u32) -> Vec<Wire> {
        self.expect_counted(counter.bits.iter().copied());
        let cmuxes: u64 = counter.bits.iter().map(|&bit| self.prices.selection(&self.circuit, bit)).sum();
        self.circuit.count(counter, digits, (TYPICAL_PASSES * cmuxes) as usize)
    }
}

impl Rest<'_> {
    /// Deals the rows' parts in the columns `first..end` out to as few counters as will hold them, unless a row is
    /// too much for one.
    fn group(&self, first: u32, end: u32) -> Option<Group> {
        let part = |weight| split(self.sum, weight, first, end).0;
        let is_within = |term: &&Term| term.weight.trailing_zeros() < end;
        let terms: Vec<_> = self.terms.iter().filter(is_within).collect();
        let rows = terms.chunk_by(|a, b| a.guard == b.guard).flat_map(|row| {
            row.chunks(if row[0].guard == Wire::TRUE { LONE_TERMS_IN_A_ROW } else { Row::MOST_HEIGHT - 1 })
        });
        let addend = |row: &[&Term]| {
            let terms = row.iter().map(|term| (term.bit, part(term.weight))).collect();
            Addend::choice(row[0].guard, Addend::of_terms(terms), Addend::default())
        };

        // The constant's part may join a counter.
        let room = if end == self.sum.width { i128::MAX } else { (1 << COUNTER_BITS) - (1 << (end - first)) };
        let (mut tallies, mut tally) = (Vec::new(), Tally::default());
        for row in rows.map(addend).chain(self.choices.iter().map(|choice| choice.map(&part))) {
            let ((least, most), mut bits) = (row.bounds(&i128::from), 0);
            row.each_bit(&mut |_| bits += 1);
            if most - least > room {
                return None;
            }
            if tally.span + most - least > room || tally.bits + bits > MOST_BITS {
                tallies.push(std::mem::take(&mut tally));
            }
            (tally.least, tally.span, tally.bits) =
                (tally.least + least, tally.span + most - least, tally.bits + bits);
            tally.rows.push(row);
        }
        tallies.push(tally);
        Some(Group { first, end, tallies })
    }
}

/// The part of `weight` in the columns `first..end`, and what that leaves above them. The part is negative where that
/// leaves nothing, or where it is the smaller and something is left either way.
fn split(sum: &Sum, weight: u128, first: u32, end: u32) -> (i32, u128) {
    let (modulus, part) = (1 << (end - first), (weight >> first) as i32 & ((1 << (end - first)) - 1));
    let above = sum.cut(weight - ((part as u128) << first));
    if part == 0 || above == 0 {
        return (part, above);
    }
    let borrowed = sum.cut(above.wrapping_add(1 << end));
    let is_negative = weight >> (sum.width - 1) == 1;
    if borrowed == 0 || 2 * part + i32::from(is_negative) > modulus {
        (part - modulus, borrowed)
    } else {
        (part, above)
    }
}

fn digits_of(greatest: i128) -> u32 {
    (128 - greatest.leading_zeros()).min(COUNTER_BITS)
}

fn as_terms(first: u32, digits: Vec<Wire>) -> impl Iterator<Item = Term> {
    (first..).zip(digits).map(|(place, digit)| Term::lone(digit, 1 << place))
}

//! A count: a sum of small secret numbers, made by turning tables, and the passes that read functions of its total.
//!
//! A count modulo `2^d` leaves each total `1024 / 2^d` coefficients of a table, so one table may not hold all that is
//! read of it. Each further table is a *pass* over all the rows. A pass has more room if its readings ignore the total's
//! lowest digits: those are read from another pass and lifted, and they *turn it back* to a multiple of their modulus.

use crate::bit_graph::Wire;
use crate::page::Page;
use juliet_params::Work;
use juliet_params::cmux::{COUNTER_BITS, DEGREE};
use std::cmp::Reverse;

/// A count takes about this many passes.
pub const TYPICAL_PASSES: u64 = 2;
/// One table has room for all digits of a count that has no more than these.
const DIGITS_IN_ONE_PASS: u32 = 7;

/// A secret number: the sum of its parts, with weights of type `W`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Addend<W> {
    /// What it always adds.
    pub constant: W,
    /// Bits, with what each adds when set.
    pub terms: Vec<(Wire, W)>,
    /// Each adds `bit ? arms[0] : arms[1]`. Where the second arm is zero, the bit is the *guard* of the first.
    pub choices: Vec<(Wire, [Self; 2])>,
}

impl<W: Copy + Default + Eq> Addend<W> {
    pub(crate) fn of_terms(terms: Vec<(Wire, W)>) -> Self {
        Self { terms, ..Self::default() }
    }

    pub(crate) fn choice(bit: Wire, if_true: Self, if_false: Self) -> Self {
        match bit.value() {
            Some(true) => if_true,
            None if if_true != if_false => {
                Self { choices: vec![(bit, [if_true, if_false])], ..Self::default() }
            }
            _ => if_false,
        }
    }

    /// The same choices with other weights, less the parts that then add nothing.
    pub(crate) fn map<V: Copy + Default + Eq>(&self, weigh: &impl Fn(W) -> V) -> Addend<V> {
        let terms = self.terms.iter().map(|&(bit, weight)| (bit, weigh(weight)));
        let choices =
            self.choices.iter().map(|(bit, arms)| (*bit, arms.each_ref().map(|arm| arm.map(weigh))));
        Addend {
            constant: weigh(self.constant),
            terms: terms.filter(|term| term.1 != V::default()).collect(),
            choices: choices.filter(|(_, arms)| arms.iter().any(|arm| *arm != Addend::default())).collect(),
        }
    }

    /// Its least and greatest values, where `read` gives the number that a weight stands for.
    pub(crate) fn bounds(&self, read: &impl Fn(W) -> i128) -> (i128, i128) {
        let terms = self.terms.iter().map(|&(_, weight)| (read(weight).min(0), read(weight).max(0)));
        let choices = self.choices.iter().map(|(_, arms)| {
            let [a, b] = arms.each_ref().map(|arm| arm.bounds(read));
            (a.0.min(b.0), a.1.max(b.1))
        });
        let start = read(self.constant);
        terms.chain(choices).fold((start, start), |sum, part| (sum.0 + part.0, sum.1 + part.1))
    }

    /// The most selections in a row.
    pub(crate) fn height(&self) -> usize {
        self.terms.len()
            + self.choices.iter().map(|(_, [a, b])| 1 + a.height().max(b.height())).sum::<usize>()
    }

    /// Visits each bit that selects, as often as it does.
    pub fn each_bit(&self, visit: &mut impl FnMut(Wire)) {
        self.terms.iter().for_each(|&(bit, _)| visit(bit));
        for (bit, arms) in &self.choices {
            arms.iter().for_each(|arm| arm.each_bit(visit));
            visit(*bit);
        }
    }
}

impl Addend<u16> {
    /// Visits each bit that selects with the union of the weights that it decides on, and gives the union of all.
    fn each_use(&self, visit: &mut impl FnMut(Wire, u16)) -> u16 {
        let mut all = self.constant;
        for &(bit, weight) in &self.terms {
            visit(bit, weight);
            all |= weight;
        }
        for (bit, arms) in &self.choices {
            let weights = arms[0].each_use(visit) | arms[1].each_use(visit);
            visit(*bit, weights);
            all |= weights;
        }
        all
    }
}

/// An addend of a [`Counter`], with few enough selections in a row to be safe on any selectors.
#[derive(Clone, Debug)]
pub struct Row {
    /// What it adds.
    pub addend: Addend<u16>,
    /// The last gate that it reads.
    pub latest: usize,
}

impl Row {
    /// The most selections in a row.
    pub(crate) const MOST_HEIGHT: usize = 128;
}

/// A sum modulo 2^[`COUNTER_BITS`].
#[derive(Clone, Debug)]
pub struct Counter {
    /// The constant term.
    pub start: u16,
    /// The other terms, in the order of their latest gates.
    pub rows: Vec<Row>,
    /// The bits that the rows read, as often as they do.
    pub bits: Vec<Wire>,
}

impl Counter {
    pub(crate) fn new(start: u16, addends: impl Iterator<Item = Addend<u16>>) -> Self {
        let mut bits = Vec::new();
        let row = |addend: Addend<u16>| {
            let first = bits.len();
            addend.each_bit(&mut |bit| bits.push(bit));
            Row { addend, latest: bits[first..].iter().map(|bit| bit.gate()).max().unwrap_or(0) }
        };
        let mut rows: Vec<_> = addends.map(row).collect();
        rows.sort_by_key(|row| row.latest);
        Self { start, rows, bits }
    }

    /// Visits each bit that selects with the number of `passes` in which it does.
    pub fn each_demand(&self, passes: &[Pass], mut visit: impl FnMut(Wire, u64)) {
        let turned = |weights: u16| passes.iter().filter(|pass| pass.turn(weights) != 0).count() as u64;
        for row in &self.rows {
            row.addend.each_use(&mut |bit, weights| visit(bit, turned(weights)));
        }
    }

    /// The cheapest passes that give `readings`, and their price. The digits in the mask `lifted` are lifted anyway,
    /// and `cmuxes` is the size of a selection by a bit.
    pub fn passes(
        &self,
        readings: &[Page],
        lifted: u32,
        mut cmuxes: impl FnMut(Wire) -> u64,
    ) -> (Vec<Pass>, Work) {
        let mut by_lowest_digit = [0; COUNTER_BITS as usize + 1];
        for row in &self.rows {
            row.addend.each_use(&mut |bit, weights| {
                by_lowest_digit[weights.trailing_zeros().min(COUNTER_BITS) as usize] += cmuxes(bit);
            });
        }
        let priced = |cleared: u32| {
            let passes = Pass::all_for(readings, cleared)?;
            let turns: u64 = passes.iter().flat_map(|pass| &by_lowest_digit[..pass.digits as usize]).sum();
            // One more stands for the wait, as the high digits then come a lift later.
            let lifts = (!lifted & ((1 << cleared) - 1)).count_ones() + u32::from(cleared > 0);
            Some((passes, Work::CMUX * turns + Work::LIFT * lifts.into()))
        };
        let options = (0..=COUNTER_BITS - DIGITS_IN_ONE_PASS).filter_map(priced);
        options.min_by_key(|&(_, price)| price).expect("passes that are not turned back can read anything")
    }
}

/// One table of a count.
#[derive(Clone, Debug)]
pub struct Pass {
    /// It counts modulo two to this power.
    pub digits: u32,
    /// The low digits by which it is turned back at the end.
    pub cleared: u32,
    /// The functions of the total that then lie at its front.
    pub readings: Vec<Page>,
}

impl Pass {
    /// The fewest that give `readings`, unless a wide one depends on the `cleared` digits.
    fn all_for(readings: &[Page], cleared: u32) -> Option<Vec<Self>> {
        let low_digits = (0..cleared).map(Page::digit);
        let mut readings: Vec<_> =
            readings.iter().copied().chain(low_digits).map(|page| (page.support(), page)).collect();
        readings.sort_unstable_by_key(|&(support, page)| (Reverse(support), page.0));
        readings.dedup();
        let mut passes: Vec<Self> = Vec::new();
        for (support, page) in readings {
            let (digits, ignored) = (32 - support.leading_zeros(), support.trailing_zeros());
            let own = Self {
                digits,
                cleared: if digits > DIGITS_IN_ONE_PASS { cleared } else { 0 },
                readings: vec![page],
            };
            match passes.last_mut() {
                Some(pass) if pass.readings.len() < pass.room() && pass.cleared <= ignored => {
                    pass.readings.push(page)
                }
                _ if own.cleared <= ignored => passes.push(own),
                _ => return None,
            }
        }
        Some(passes)
    }

    fn room(&self) -> usize {
        DEGREE >> (self.digits - self.cleared)
    }

    /// How far a weight turns the table. One that only reaches higher digits does not.
    pub fn turn(&self, weight: u16) -> usize {
        (usize::from(weight) << (COUNTER_BITS - self.digits)) % DEGREE
    }

    /// The table, with the readings of a total of zero at its front.
    pub fn table(&self) -> Page {
        let room = self.room().ilog2();
        Page::from_fn(|index| {
            let reading = self.readings.get(index & ((1 << room) - 1));
            reading.is_some_and(|reading| reading.get(index >> room << self.cleared))
        })
    }
}

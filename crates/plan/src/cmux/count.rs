//! Emits a count: a blind rotation of a table of digits, by selectors.
//!
//! Each term turns the table by its weight if it is set. A row under a guard turns a copy, and the guard selects between
//! copy and original. A count modulo `2^d` leaves each total `1024 / 2^d` coefficients to spell its digits in, so
//! the high digits of a wide count take *passes* of their own, each with another table.

use super::emitter::{Emitter, Made};
use super::writer::Selector;
use crate::step::{Operand, PackedSource, Turned};
use juliet_circuit::{Counter, Gate, Page, Wire};
use juliet_params::cmux::COUNTER_BITS;
use std::ops::Range;

/// A count that is too noisy is split into a chain. Its links have more terms than this, or they would gain nothing.
const SHORTEST_LINK: usize = 3 * COUNTER_BITS as usize;

#[derive(Clone, Copy)]
enum Counted {
    Gate(Wire),
    /// A digit of the previous link.
    Digit(Operand),
}

#[derive(Clone, Copy)]
struct Term {
    guard: Option<Wire>,
    bit: Counted,
    weight: u16,
}

/// The digits that one table yields.
#[derive(Clone)]
struct Pass(Range<u32>);

impl Pass {
    /// The fewest that yield the digits set in `wanted`.
    fn all_for(mut wanted: u32) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let end = wanted.checked_ilog2()? + 1;
            let first = end.saturating_sub(1 << (COUNTER_BITS - end));
            wanted &= (1 << first) - 1;
            Some(Self(first..end))
        })
    }

    /// How far a term turns the table. Those that only reach higher digits do not.
    fn turn(&self, weight: u16) -> usize {
        (usize::from(weight) % (1 << self.0.end)) << (COUNTER_BITS - self.0.end)
    }

    fn table(&self, start: u16) -> Page {
        let room = 1 << (COUNTER_BITS - self.0.end);
        Page::from_fn(|index| {
            let (total, digit) = (index / room + usize::from(start), self.0.start as usize + index % room);
            digit < self.0.end as usize && total >> digit & 1 == 1
        })
    }
}

/// Each bit with how often it selects, when the digits up to `top` are wanted.
pub(super) fn demands(counter: &Counter, top: u32) -> impl Iterator<Item = (Wire, u64)> + '_ {
    let passes =
        move |weight: u16| Pass::all_for((2 << top) - 1).filter(|pass| pass.turn(weight) != 0).count() as u64;
    counter.rows.iter().flat_map(move |row| {
        let guard =
            row.guard.map(|guard| (guard, passes(row.terms.iter().fold(0, |all, term| all | term.1))));
        row.terms.iter().map(move |&(bit, weight)| (bit, passes(weight))).chain(guard)
    })
}

impl Emitter<'_> {
    /// Makes the needed digits of a counter, whose gates start at `first_gate`.
    pub(super) fn count(&mut self, counter: u32, first_gate: usize) {
        let gates = &self.circuit.gates()[first_gate..];
        let digits =
            gates.iter().take_while(|gate| matches!(gate, Gate::Digit { counter: of, .. } if *of == counter));
        let wanted =
            (0..digits.count()).map(|place| u32::from(self.cover.needed[first_gate + place]) << place).sum();
        let counter = &self.circuit.counters()[counter as usize];
        let terms = counter.rows.iter().flat_map(|row| {
            row.terms.iter().map(|&(bit, weight)| Term { guard: row.guard, bit: Counted::Gate(bit), weight })
        });
        for (place, digit) in self.digits(counter.start, terms.collect(), wanted) {
            self.made[first_gate + place as usize] = Made::Lane(digit, false);
        }
    }

    /// At least the digits set in `wanted`, each with its place.
    fn digits(&mut self, mut start: u16, mut terms: Vec<Term>, wanted: u32) -> Vec<(u32, Turned)> {
        loop {
            let safe_terms = match self.rotate(start, &terms, wanted) {
                Ok(digits) => return digits,
                Err(safe_terms) => safe_terms,
            };
            if safe_terms < SHORTEST_LINK {
                // So few terms are too noisy only through deep diagrams.
                for term in terms.iter().take(SHORTEST_LINK) {
                    let bit = if let Counted::Gate(bit) = term.bit { Some(bit) } else { None };
                    bit.into_iter().chain(term.guard).for_each(|bit| self.insist_on_selector(bit));
                }
                continue;
            }
            let head = terms.drain(..safe_terms * 7 / 8).collect();
            let carried = self.digits(std::mem::take(&mut start), head, (2 << wanted.ilog2()) - 1);
            let term = |(place, digit): (u32, Turned)| Term {
                guard: None,
                bit: Counted::Digit(self.writer.extract(digit)),
                weight: 1 << place,
            };
            terms.splice(..0, carried.into_iter().map(term).collect::<Vec<_>>());
        }
    }

    /// All passes go abreast, so that each selector is used at once. The error is how many terms were safe.
    fn rotate(&mut self, start: u16, terms: &[Term], wanted: u32) -> Result<Vec<(u32, Turned)>, usize> {
        let load =
            |pass: Pass| (self.writer.load_packed(PackedSource::Page(Box::new(pass.table(start)))), pass);
        let (mut tables, mut safe_terms): (Vec<_>, usize) = (Pass::all_for(wanted).map(load).collect(), 0);
        for row in terms.chunk_by(|a, b| a.guard == b.guard) {
            let before = tables.clone();
            for term in row {
                for (table, pass) in tables.iter_mut().filter(|(_, pass)| pass.turn(term.weight) != 0) {
                    let arms = [table.further(pass.turn(term.weight)), *table];
                    let turned = match term.bit {
                        Counted::Gate(bit) => self.select(bit, arms),
                        Counted::Digit(digit) => {
                            let selector = Selector::Lifted(self.writer.lift(digit));
                            self.writer.packed_cmux(selector, arms)
                        }
                    };
                    *table = turned.ok_or(safe_terms)?;
                }
                safe_terms += 1;
            }
            let Some(guard) = row[0].guard else { continue };
            for ((table, _), (before, _)) in tables.iter_mut().zip(before) {
                *table = self.select(guard, [*table, before]).ok_or(safe_terms - 1)?;
            }
        }
        let digits = |(table, Pass(places)): (Turned, Pass)| {
            places.zip(0..).map(move |(place, at)| (place, table.further(at)))
        };
        Ok(tables.into_iter().flat_map(digits).collect())
    }
}

//! Emits a count: a blind rotation of tables, by selectors.
//!
//! Each term turns a table by its weight if it is set, and a choice selects between tables that its arms have turned.
//! All passes go abreast, so that each selector is used at once. So do all long counts: each takes a row as soon as the
//! row's bits are there. A selector that many sums read is then made once and let go, however many rows they have.
//!
//! A packed ciphertext cannot be refreshed. So a count that grows too noisy is a chain of *links*: the digits of one are
//! lifted, and start the next.

use super::emitter::{Emitter, Made};
use super::writer::{Lifted, Selector};
use crate::step::{PackedSource, Turned};
use juliet_circuit::{Addend, Counter, Page, Pass};
use juliet_params::cmux::{COUNTER_BITS, DEGREE};

/// A count of fewer bits waits for its own gate, since its tables would take more memory than they spare.
const LEAST_BITS_ABREAST: usize = 48;
/// A link has more bits than this, or it would gain nothing.
const SHORTEST_LINK: usize = 3 * COUNTER_BITS as usize;

/// A count that the cover needs, and how far it has come.
pub(super) struct Count<'a> {
    pub gate: usize,
    counter: &'a Counter,
    /// The gates that read it, each with its function.
    readings: Vec<(usize, Page)>,
    passes: Vec<Pass>,
    /// The digits of the previous link, if there is one.
    carried: Option<Vec<Lifted>>,
    /// The rows in this link so far.
    first_row: usize,
    next_row: usize,
    /// One for each pass, or none before the link has begun.
    tables: Vec<Turned>,
}

impl<'a> Count<'a> {
    pub fn new(gate: usize, counter: &'a Counter, readings: Vec<(usize, Page)>, passes: Vec<Pass>) -> Self {
        Self { gate, counter, readings, passes, carried: None, first_row: 0, next_row: 0, tables: Vec::new() }
    }

    /// The gates after which it has rows to take, before its own.
    pub fn turns(&self) -> impl Iterator<Item = usize> + use<'a> {
        let rows =
            if self.counter.bits.len() < LEAST_BITS_ABREAST { &[] } else { self.counter.rows.as_slice() };
        rows.chunk_by(|a, b| a.latest == b.latest).map(|rows| rows[0].latest)
    }

    /// The digits of the total that its readings depend on.
    fn digits(&self) -> impl Iterator<Item = Page> + use<> {
        (0..self.passes[0].digits).map(Page::digit)
    }

    /// The pass that has `reading`, and its place there.
    fn find(&self, reading: Page) -> Option<(usize, usize)> {
        let place = |pass: &Pass| pass.readings.iter().position(|&other| other == reading);
        self.passes.iter().enumerate().find_map(|(index, pass)| Some((index, place(pass)?)))
    }
}

impl Emitter<'_> {
    /// Takes the rows of `count` that read nothing after `gate`. At its own gate that is all, and its readings are made.
    pub(super) fn advance(&mut self, count: &mut Count, gate: usize) {
        self.writer.instruction = self.circuit.instruction(count.gate);
        while let Some(row) = count.counter.rows.get(count.next_row).filter(|row| row.latest <= gate) {
            if count.tables.is_empty() {
                count.tables = self.first_tables(count);
            }
            let mut tables = count.tables.clone();
            let is_turned = self.turn(&count.passes, &mut tables, &row.addend).is_some();
            // Turning back comes last, and must be safe too.
            let has_room = |(table, pass): (&Turned, &Pass)| {
                self.writer.noise(table.packed).has_room_for(pass.cleared as u16, pass.cleared.min(1) as u16)
            };
            if is_turned && tables.iter().zip(&count.passes).all(has_room) {
                (count.tables, count.next_row) = (tables, count.next_row + 1);
            } else {
                self.make_room(count);
            }
        }
        if gate == count.gate {
            self.read(count);
        }
    }

    /// Ends the link, or else readies it to be made again in a form that can go on or end.
    fn make_room(&mut self, count: &mut Count) {
        let mut bits = Vec::new();
        for row in &count.counter.rows[count.first_row..count.next_row] {
            row.addend.each_bit(&mut |bit| bits.push(bit));
        }
        let is_short = bits.len() < SHORTEST_LINK;
        count.counter.rows[count.next_row].addend.each_bit(&mut |bit| bits.push(bit));
        if is_short && bits.iter().any(|bit| !self.cover.is_selector[bit.gate()]) {
            // So few bits are too noisy only through deep diagrams.
            bits.into_iter().for_each(|bit| self.insist_on_selector(bit));
        } else if count.digits().any(|digit| count.find(digit).is_none()) {
            let all: Vec<_> = count.digits().chain(count.readings.iter().map(|reading| reading.1)).collect();
            count.passes = count.counter.passes(&all, u32::MAX, |_| 1).0;
        } else {
            assert!(count.next_row > count.first_row, "one row on selectors is safe");
            self.turn_back(count);
            count.carried = Some(count.digits().map(|digit| self.lift_reading(count, digit)).collect());
            count.first_row = count.next_row;
        }
        (count.next_row, count.tables) = (count.first_row, Vec::new());
    }

    fn first_tables(&mut self, count: &Count) -> Vec<Turned> {
        let first = |pass: &Pass| {
            let table = self.writer.load_packed(PackedSource::Page(Box::new(pass.table())));
            match &count.carried {
                Some(digits) => self.turned_by(table, digits, |place| pass.turn(1 << place)),
                None => table.further(pass.turn(count.counter.start)),
            }
        };
        count.passes.iter().map(first).collect()
    }

    /// Nothing, if that would be unsafe.
    fn turn(&mut self, passes: &[Pass], tables: &mut [Turned], addend: &Addend<u16>) -> Option<()> {
        for &(bit, weight) in &addend.terms {
            for (table, pass) in tables.iter_mut().zip(passes) {
                *table = self.select(bit, [table.further(pass.turn(weight)), *table])?;
            }
        }
        for (bit, arms) in &addend.choices {
            let mut others = tables.to_vec();
            self.turn(passes, tables, &arms[0])?;
            self.turn(passes, &mut others, &arms[1])?;
            for (table, other) in tables.iter_mut().zip(others) {
                *table = self.select(*bit, [*table, other])?;
            }
        }
        tables
            .iter_mut()
            .zip(passes)
            .for_each(|(table, pass)| *table = table.further(pass.turn(addend.constant)));
        Some(())
    }

    fn read(&mut self, count: &mut Count) {
        self.turn_back(count);
        for &(gate, function) in &count.readings {
            let (pass, place) = count.find(function).expect("the passes have every reading");
            self.made[gate] = Made::Lane(count.tables[pass].further(place), false);
        }
    }

    fn turn_back(&mut self, count: &mut Count) {
        let cleared = count.passes.iter().map(|pass| pass.cleared).max().unwrap_or(0);
        let digits: Vec<_> = (0..cleared).map(|place| self.lift_reading(count, Page::digit(place))).collect();
        for (table, pass) in count.tables.iter_mut().zip(&count.passes) {
            *table = self
                .turned_by(*table, &digits[..pass.cleared as usize], |place| DEGREE - pass.turn(1 << place));
        }
    }

    fn lift_reading(&mut self, count: &Count, reading: Page) -> Lifted {
        let (pass, place) = count.find(reading).expect("the passes have the digits that are lifted");
        let bit = self.writer.extract(count.tables[pass].further(place));
        self.writer.lift(bit)
    }

    /// `table`, turned by `turn(place)` for each of `digits` that is set. It has room for that.
    fn turned_by(&mut self, table: Turned, digits: &[Lifted], turn: impl Fn(usize) -> usize) -> Turned {
        let turns = digits.iter().enumerate().filter(|&(place, _)| turn(place) != 0);
        turns.fold(table, |table, (place, &digit)| {
            let turned =
                self.writer.packed_cmux(Selector::Lifted(digit), [table.further(turn(place)), table]);
            turned.expect("a CMUX for each digit is safe")
        })
    }
}

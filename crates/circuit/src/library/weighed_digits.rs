//! Replaces a sum's terms from the tape by the digits of their [parts](crate::weighing), where that is cheaper.
//!
//! Weighing takes a lift for each digit of each part, however many terms there are, and those digits are then selectors.
//! Counting takes a selector and some CMUXes for each term, and lifts for carries that grow with the columns' height.

use super::{Builder, Sum};
use crate::bit_graph::{Gate, Wire};
use crate::settled::{BitSource, TapeBit};
use crate::weighing::{Field, Part, TapeSum, split};
use juliet_params::cmux::{COUNTER_BITS, SIBLINGS};
use juliet_params::{Sign, Work};
use std::sync::Arc;

/// What a counted bit of the tape takes once its byte is expanded: its selector, and the last group of columns.
const COUNTED_TERM_CMUXES: u64 = 6;
/// Each digit waits for the last, so the lifts of a window's first long sums fill no batch and no second thread. They
/// are priced at so many fourths. Those of later ones run beside them.
const FIRST_LIFTS_FOURTHS: [u64; 2] = [6, 5];

impl Builder {
    /// Notes that so many long sums come from earlier windows. If those fill the threads, none runs alone.
    pub fn expect_long_sums(&mut self, count: usize) {
        self.long_sums = if count > FIRST_LIFTS_FOURTHS.len() { count } else { 0 };
    }

    /// Adds each of `deferred`, times the coefficient beside it, to `sum`, and weighs the terms from the tape if that pays.
    pub fn weigh_tape_terms(&mut self, sum: &mut Sum, deferred: &[(Arc<TapeSum>, u64)], word_bits: u32) {
        let (mut loose, mut fields, mut others) = (Vec::new(), Vec::new(), Heights::new(sum.width));
        for term in sum.terms() {
            match self.circuit.gates()[term.bit.gate()] {
                Gate::Source(BitSource::Tape(TapeBit::Word { word, bit }))
                    if term.guard == Wire::TRUE && !term.bit.is_negated() && self.tape.contains(word) =>
                {
                    fields.push(Field { word, first: bit as u8, bits: 1, weight: term.weight as u64 });
                    loose.push(term);
                }
                _ => others.add(term.weight as u64),
            }
        }
        for &(ref addend, coefficient) in deferred {
            let scaled = |field: &Field| Field { weight: field.weight.wrapping_mul(coefficient), ..*field };
            fields.extend(addend.fields().iter().map(scaled));
            sum.add_bit(Wire::TRUE, addend.constant().wrapping_mul(coefficient).into());
        }
        if fields.is_empty() || sum.width == 0 {
            return;
        }
        loose.iter().for_each(|term| sum.add_bit(term.bit, term.weight.wrapping_neg()));
        let from_tape = TapeSum::new(word_bits, 0, fields);
        let (mut all, constant) = (others.clone(), sum.constant as u64);
        let (mut bytes, mut latest) = (0, None);
        for term in from_tape.terms().filter(|term| sum.cut(term.weight.into()) != 0) {
            let byte = Some((term.word, usize::from(term.bit) / SIBLINGS));
            bytes += u64::from(std::mem::replace(&mut latest, byte) != byte);
            all.add(term.weight);
        }
        let counting = Work::EXPANSION * bytes + Work::CMUX * all.cmuxes().saturating_sub(others.cmuxes());
        let parts = (counting > Work::LIFT).then(|| split(from_tape.terms(), constant, sum.width, word_bits));
        let fourths = FIRST_LIFTS_FOURTHS.get(self.long_sums).copied().unwrap_or(4);
        self.long_sums += usize::from(counting > Work::LIFT * COUNTER_BITS.into());
        match parts.filter(|parts| parts.iter().map(|part| price(part, fourths)).sum::<Work>() < counting) {
            Some(parts) => {
                sum.constant = 0;
                parts.into_iter().for_each(|part| self.add_digits(sum, part));
            }
            None => {
                for term in from_tape.terms() {
                    let bit = TapeBit::Word { word: term.word, bit: term.bit.into() };
                    sum.add_bit(self.circuit.source(BitSource::Tape(bit)), term.weight.into());
                }
            }
        }
    }

    fn add_digits(&mut self, sum: &mut Sum, part: Part) {
        let shift = part.shift;
        if let Some(value) = part.as_constant() {
            return sum.add_bit(Wire::TRUE, u128::from(value) << shift);
        }
        for (column, digit) in (shift..).zip(self.circuit.weigh(part)) {
            self.circuit.align(digit, column as usize);
            sum.add_bit(digit, 1 << column);
        }
    }
}

fn price(part: &Part, fourths: u64) -> Work {
    let lifts = if part.as_constant().is_some() { 0 } else { u64::from(part.digits) - 1 };
    let in_cmuxes = (Work::LIFT * lifts).in_units_of(Work::CMUX) * fourths / 4;
    part.work() + Work::CMUX * (in_cmuxes + lifts * (lifts + 1) / 2)
}

/// The shape of a sum, for a guess at what counting it costs.
#[derive(Clone)]
struct Heights {
    terms: u64,
    /// How many weights have a digit in each column.
    columns: Vec<u64>,
}

impl Heights {
    fn new(width: u32) -> Self {
        Self { terms: 0, columns: vec![0; width as usize] }
    }

    fn add(&mut self, weight: u64) {
        let mut rest = Sign::Signed.read(weight, self.columns.len().max(1) as u32).unsigned_abs();
        self.terms += u64::from(rest != 0);
        while rest != 0 {
            self.columns[rest.trailing_zeros() as usize] += 1;
            rest &= rest - 1;
        }
    }

    /// Columns of height 2^h leave a counter room for 10 - h of them, and carry h bits out of it. Those that are taller
    /// still take several counters. The last columns may wrap, and carry nothing. The factors are fitted to plans.
    fn cmuxes(&self) -> u64 {
        let (lift, digits) = (Work::LIFT.in_units_of(Work::CMUX), u64::from(COUNTER_BITS));
        let reach = (0..).zip(&self.columns).filter(|&(_, &height)| height > 0);
        let reach = reach.map(|(column, height)| column + height.ilog2() as usize + 2).max().unwrap_or(0);
        let carrying = reach.min(self.columns.len()).saturating_sub(COUNTER_BITS as usize);
        let column = |&height: &u64| match u64::from(height.max(1).ilog2()) {
            carried @ ..7 => lift * carried * 3 / 2 / (digits - carried) + height,
            _ => lift * 2 + lift * height / 100 + height,
        };
        self.terms * COUNTED_TERM_CMUXES + self.columns[..carrying].iter().map(column).sum::<u64>()
    }
}

//! The graph of bits, with constants folded and equal gates shared.

use crate::counter::Counter;
use crate::entries::Entries;
use crate::page::Page;
use crate::settled::BitSource;
use crate::weighing::Part;
use juliet_params::cmux::COUNTER_BITS;
use rustc_hash::FxHashMap;
use std::ops::{Not, Range};

/// The output of a gate, or its negation, which is free on every engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    /// The constant 0.
    pub const FALSE: Self = Self(0);
    /// The constant 1.
    pub const TRUE: Self = Self(1);

    /// The constant `value`.
    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    /// The index of the gate in [`BitGraph::gates`].
    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether this is the negation of the gate's output.
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The value, if it is a constant.
    pub fn value(self) -> Option<bool> {
        (self.gate() == 0).then_some(self.is_negated())
    }

    /// This bit, negated if `negate` is set.
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    /// The output of gate `index`.
    pub fn of(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    pub(crate) fn positive(self) -> Self {
        Self(self.0 & !1)
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// One node of a [`BitGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// A bit that needs no work. The only constant is gate 0, which is false.
    Source(BitSource),
    /// Exclusive or.
    Xor(Wire, Wire),
    /// Conjunction.
    And(Wire, Wire),
    /// `[selector, if_true, if_false]`.
    Mux([Wire; 3]),
    /// The total of a counter, by its index in [`BitGraph::counters`]. It is no bit, and only readings read it.
    Count(u32),
    /// A function of a count's total, such as one of its binary digits.
    Reading {
        /// The count's gate.
        count: Wire,
        /// Its index in [`BitGraph::functions`].
        function: u32,
    },
    /// A bit of a public table's entry. The bits of one table are adjacent gates, lowest first.
    Entry {
        /// The index in [`BitGraph::tables`].
        table: u32,
        /// Which bit.
        place: u32,
    },
    /// A binary digit of a weighed part. Reading the next one makes a selector of it.
    Weighed {
        /// The index in [`BitGraph::parts`].
        part: u32,
        /// Which digit.
        place: u32,
    },
}

impl Gate {
    /// The bits that it reads, unless it reads them through a counter or a table.
    pub fn operands(self) -> impl Iterator<Item = Wire> + Clone {
        let (bits, count) = match self {
            Self::Weighed { .. } => ([Wire::FALSE; 3], 0),
            Self::Source(_) | Self::Count(_) | Self::Reading { .. } | Self::Entry { .. } => {
                ([Wire::FALSE; 3], 0)
            }
            Self::Xor(a, b) | Self::And(a, b) => ([a, b, Wire::FALSE], 2),
            Self::Mux(bits) => (bits, 3),
        };
        bits.into_iter().take(count)
    }

    /// Whether both are bits of one table's entry.
    pub fn is_part_with(self, other: Self) -> bool {
        matches!((self, other), (Self::Entry { table: a, .. }, Self::Entry { table: b, .. }) if a == b)
    }
}

/// Public entries, one of which is read at a secret address.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its bits, lowest first.
    pub address: Vec<Wire>,
    /// What it holds.
    pub entries: Entries,
    /// Whether each entry stands for the word of the private tape with that number, counted from 1.
    pub is_of_tape: bool,
    /// The bits of the widest entry.
    pub bits: u32,
}

/// A note that some gates choose between two words, so that an engine may choose the whole word at once.
#[derive(Clone, Debug)]
pub struct Selection {
    /// What they select by.
    pub selector: Wire,
    /// `[if_true, if_false]`.
    pub arms: [Vec<Wire>; 2],
    /// The word that results.
    pub chosen: Vec<Wire>,
    /// The gates that were made for it.
    pub gates: Range<usize>,
}

impl Selection {
    /// A narrower choice is not worth a note.
    pub const LEAST_GATES: usize = 4;
}

/// Gates in an order where operands come first.
#[derive(Debug)]
pub struct BitGraph {
    gates: Vec<Gate>,
    instructions: Vec<u32>,
    columns: Vec<Option<u8>>,
    counters: Vec<Counter>,
    counted_cmuxes: usize,
    functions: Vec<Page>,
    tables: Vec<Table>,
    parts: Vec<Part>,
    selections: Vec<Selection>,
    hubs: Vec<Wire>,
    known: FxHashMap<Gate, Wire>,
    instruction: u32,
}

impl Default for BitGraph {
    fn default() -> Self {
        let gates = vec![Gate::Source(BitSource::Constant(false))];
        Self {
            gates,
            instructions: vec![0],
            columns: vec![None],
            counters: Vec::new(),
            counted_cmuxes: 0,
            functions: (0..COUNTER_BITS).map(Page::digit).collect(),
            tables: Vec::new(),
            parts: Vec::new(),
            selections: Vec::new(),
            hubs: Vec::new(),
            known: FxHashMap::default(),
            instruction: 0,
        }
    }
}

impl BitGraph {
    /// Every gate, live or not.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// Its gates, and about the steps of its counts. Planning takes memory in proportion.
    pub fn size(&self) -> usize {
        self.gates.len() + self.counted_cmuxes
    }

    /// The counters that [`Gate::Count`] names.
    pub fn counters(&self) -> &[Counter] {
        &self.counters
    }

    /// The functions that [`Gate::Reading`] names, each with its value for every total. The digits come first.
    pub fn functions(&self) -> &[Page] {
        &self.functions
    }

    /// The tables that [`Gate::Entry`] names.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The parts that [`Gate::Weighed`] names.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The choices between words, in the gates' order.
    pub fn selections(&self) -> &[Selection] {
        &self.selections
    }

    /// The column of the first sum or comparison that a gate feeds. Bits of one column belong together in a diagram.
    pub fn column(&self, gate: usize) -> Option<u8> {
        self.columns[gate]
    }

    /// Bits from which many selectors are derived, so that an engine does well to prepare them for selecting.
    pub fn hubs(&self) -> &[Wire] {
        &self.hubs
    }

    /// The instruction that first needed a gate.
    pub fn instruction(&self, gate: usize) -> u32 {
        self.instructions[gate]
    }

    /// Sets the instruction of the gates made from now on.
    pub fn set_instruction(&mut self, instruction: u32) {
        self.instruction = instruction;
    }

    /// The bits that `gate` reads, those of its counter or table included.
    pub fn inputs(&self, gate: Gate) -> impl Iterator<Item = Wire> + '_ {
        let (others, count): (&[Wire], _) = match gate {
            Gate::Count(counter) => (&self.counters[counter as usize].bits, None),
            Gate::Reading { count, .. } => (&[], Some(count)),
            Gate::Entry { table, .. } => (&self.tables[table as usize].address, None),
            _ => (&[], None),
        };
        gate.operands().chain(others.iter().copied()).chain(count)
    }

    /// Which gates `outputs` depend on.
    pub fn live(&self, outputs: impl IntoIterator<Item = Wire>) -> Vec<bool> {
        let mut live = vec![false; self.gates.len()];
        outputs.into_iter().for_each(|bit| live[bit.gate()] = true);
        let mut latest = self.gates[0];
        for (index, &gate) in self.gates.iter().enumerate().rev() {
            if live[index] && !gate.is_part_with(std::mem::replace(&mut latest, gate)) {
                self.inputs(gate).for_each(|bit| live[bit.gate()] = true);
            }
        }
        live
    }

    /// A bit that needs no work.
    pub fn source(&mut self, source: BitSource) -> Wire {
        match source {
            BitSource::Constant(value) => Wire::constant(value),
            _ => self.share(Gate::Source(source)),
        }
    }

    /// `a ^ b`.
    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.positive().min(b.positive()), a.positive().max(b.positive()));
        let result = match self.gates[b.gate()] {
            _ if a == b => Wire::FALSE,
            _ if a == Wire::FALSE => b,
            Gate::Xor(x, y) if x == a => y,
            Gate::Xor(x, y) if y == a => x,
            _ => self.share(Gate::Xor(a, b)),
        };
        result.negated_if(negate)
    }

    /// `a & b`.
    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::TRUE, b) => b,
            (a, b) if a == Wire::FALSE || a == !b => Wire::FALSE,
            (a, b) if a == b => a,
            (a, b) => self.share(Gate::And(a, b)),
        }
    }

    /// `a | b`.
    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    /// `selector ? if_true : if_false`.
    pub fn mux(&mut self, selector: Wire, if_true: Wire, if_false: Wire) -> Wire {
        if selector.is_negated() {
            return self.mux(!selector, if_false, if_true);
        }
        let knowing = |arm: Wire, selector_value: bool| {
            if arm.positive() == selector { Wire::constant(selector_value != arm.is_negated()) } else { arm }
        };
        match (knowing(if_true, true), knowing(if_false, false)) {
            _ if selector == Wire::FALSE => if_false,
            (a, b) if a == b => a,
            (a, b) if a == !b => self.xor(selector, b),
            (Wire::TRUE, b) => self.or(selector, b),
            (Wire::FALSE, b) => self.and(!selector, b),
            (a, Wire::TRUE) => self.or(!selector, a),
            (a, Wire::FALSE) => self.and(selector, a),
            (a, b) => {
                let negate = a.is_negated();
                self.share(Gate::Mux([selector, a.positive(), b.negated_if(negate)])).negated_if(negate)
            }
        }
    }

    /// The low `digits` bits of a count that takes about so many `cmuxes`.
    pub(crate) fn count(&mut self, counter: Counter, digits: u32, cmuxes: usize) -> Vec<Wire> {
        self.counted_cmuxes += cmuxes;
        self.counters.push(counter);
        let count = self.share(Gate::Count(self.counters.len() as u32 - 1));
        (0..digits).map(|function| self.share(Gate::Reading { count, function })).collect()
    }

    /// Has `gate`, which is this `function` of the total of `count`, read from that count. No gate may be added after.
    pub(crate) fn read_from_count(&mut self, gate: usize, count: Wire, function: Page) {
        self.gates[gate] = Gate::Reading { count, function: self.functions.len() as u32 };
        self.functions.push(function);
    }

    /// The bits of a table's entry.
    pub(crate) fn read_table(&mut self, table: Table) -> Vec<Wire> {
        let (bits, index) = (table.bits, self.tables.len() as u32);
        self.tables.push(table);
        (0..bits).map(|place| self.share(Gate::Entry { table: index, place })).collect()
    }

    /// The digits of a part.
    pub(crate) fn weigh(&mut self, part: Part) -> Vec<Wire> {
        let (digits, index) = (part.digits, self.parts.len() as u32);
        self.parts.push(part);
        (0..digits).map(|place| self.share(Gate::Weighed { part: index, place })).collect()
    }

    /// `selector ? if_true : if_false`, for words.
    pub(crate) fn select(&mut self, selector: Wire, if_true: &[Wire], if_false: &[Wire]) -> Vec<Wire> {
        let first = self.gates.len();
        let chosen: Vec<_> = if_true.iter().zip(if_false).map(|(&a, &b)| self.mux(selector, a, b)).collect();
        let gates = first..self.gates.len();
        // Among constants, many bits of a word may be the same few gates.
        let is_secret = |bit: &&Wire| gates.contains(&bit.gate());
        if gates.len() >= 2 && chosen.iter().filter(is_secret).count() >= Selection::LEAST_GATES {
            let arms = [if_true, if_false].map(|arm| arm[..chosen.len()].to_vec());
            self.selections.push(Selection { selector, arms, chosen: chosen.clone(), gates });
        }
        chosen
    }

    /// Puts `bit` in a column, with all the data that it stems from and that has none yet.
    pub(crate) fn align(&mut self, bit: Wire, column: usize) {
        let mut pending = vec![bit];
        while let Some(next) = pending.pop() {
            if self.columns[next.gate()].is_none() {
                self.columns[next.gate()] = Some(column as u8);
                let gate = self.gates[next.gate()];
                pending.extend(gate.operands().skip(matches!(gate, Gate::Mux(_)).into()));
            }
        }
    }

    pub(crate) fn mark_hub(&mut self, bit: Wire) {
        if bit.value().is_none() {
            self.hubs.push(bit);
        }
    }

    fn share(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.instructions.push(self.instruction);
            self.columns.push(None);
            Wire::of(self.gates.len() - 1)
        })
    }
}

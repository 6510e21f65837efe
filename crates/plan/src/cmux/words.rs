//! Chooses between whole words with one CMUX, where packing them costs less than it saves.
//!
//! A word of the tape, a constant and the result of an earlier choice are packed already. Any other word takes about
//! a CMUX a bit to pack, which pays only if it is selected through a diagram, or many times, as a cell is by several reads at secret indexes.

use super::diagram::Leaves;
use super::emitter::{Emitter, Made};
use super::functions::expandable_bit;
use super::variables::Form;
use crate::step::{PackedSource, Turned};
use juliet_circuit::{BitGraph, Page, Selection, Wire};
use juliet_params::cmux::{SIBLINGS, lane};
use rustc_hash::FxHashMap;

pub(super) struct PackedWords<'a> {
    /// A lane whose gate is dead may hold anything.
    packed: FxHashMap<&'a [Wire], Turned>,
    /// How many choices each word is an arm of.
    choices: FxHashMap<&'a [Wire], usize>,
}

impl<'a> PackedWords<'a> {
    pub fn new(circuit: &'a BitGraph, needed: &[bool]) -> Self {
        let mut choices = FxHashMap::<&[Wire], usize>::default();
        for selection in
            circuit.selections().iter().filter(|selection| needed[selection.gates.clone()].contains(&true))
        {
            selection.arms.iter().for_each(|arm| *choices.entry(arm).or_default() += 1);
        }
        Self { packed: FxHashMap::default(), choices }
    }
}

impl<'a> Emitter<'a> {
    /// If it does nothing, the gates are then made one by one.
    pub(super) fn select_word(&mut self, selection: &'a Selection) {
        let Selection { selector, ref arms, ref chosen, ref gates } = *selection;
        let is_written = |gate: &usize| self.cover.needed[*gate] && self.cover.forms[*gate] != Form::Diagram;
        let lanes = gates
            .clone()
            .filter(is_written)
            .filter(|&gate| {
                self.cover.choice(self.circuit, gate).is_some_and(|(by, _)| by.gate() == selector.gate())
            })
            .count();
        // Gates that cancel can leave a bit of the result alive and its arms dead, and a dead arm's lane holds anything.
        let is_whole =
            |place| !self.matters(chosen[place]) || arms.iter().all(|arm| self.matters(arm[place]));
        if lanes < 2 || !(0..chosen.len()).all(is_whole) {
            return;
        }
        let cmuxes = match self.cover.functions.built(selector.gate()) {
            Some(root) if !self.cover.is_selector[selector.gate()] => {
                self.cover.functions.diagrams.walk(root, Leaves::Arms, usize::MAX, |_| false).len()
            }
            _ => 1,
        };
        let height = self.height(selector);
        let cmuxes = cmuxes.max(height.into());
        let mut packed = arms.each_ref().map(|arm| self.packed_already(arm, height));
        let mut packing = 0;
        for (arm, _) in arms.iter().zip(packed).filter(|(_, packed)| packed.is_none()) {
            if arm.iter().any(|&bit| self.matters(bit) && !self.is_made(bit)) {
                return;
            }
            packing += (arm.len() - 1) / self.words.choices[arm.as_slice()];
        }
        // The next choice then finds one of its two arms packed.
        let spared = if self.words.choices.contains_key(chosen.as_slice()) { lanes / 2 } else { 0 };
        if packing + cmuxes >= lanes * cmuxes + spared {
            return;
        }
        for (arm, packed) in arms.iter().zip(&mut packed) {
            *packed = packed.or_else(|| Some(self.pack(arm, height)));
        }
        let Some(word) = packed[0].zip(packed[1]).and_then(|arms| self.select(selector, arms.into())) else {
            return;
        };
        self.words.packed.insert(chosen, word);
        for (place, bit) in chosen.iter().enumerate().filter(|(_, bit)| gates.contains(&bit.gate())) {
            self.made[bit.gate()] = Made::Lane(word.further(lane(place)), bit.is_negated());
        }
    }

    fn packed_already(&mut self, word: &[Wire], room: u16) -> Option<Turned> {
        if let Some(&packed) = self.words.packed.get(word) {
            return self
                .writer
                .noise(packed.packed)
                .has_room_for(room + 1, room.min(SIBLINGS as u16))
                .then_some(packed);
        }
        let of_tape = |(place, bit): (usize, &Wire)| {
            let (index, at) = expandable_bit(self.circuit.gates()[bit.gate()], self.tape)?;
            (at as usize == place && !bit.is_negated()).then_some(index)
        };
        let mut indexes = word.iter().enumerate().map(of_tape);
        let source = if word.iter().all(|bit| bit.value().is_some()) {
            let mut page = Page::default();
            (0..word.len())
                .filter(|&place| word[place] == Wire::TRUE)
                .for_each(|place| page.set(lane(place)));
            PackedSource::Page(Box::new(page))
        } else {
            PackedSource::Tape(indexes.next()?.filter(|&first| indexes.all(|index| index == Some(first)))?)
        };
        Some(self.writer.load_packed(source))
    }

    fn matters(&self, bit: Wire) -> bool {
        self.readers.live[bit.gate()] || bit.value().is_some()
    }

    fn pack(&mut self, word: &'a [Wire], room: u16) -> Turned {
        let bit = |&bit: &Wire| {
            let bit = self.bit(if self.matters(bit) { bit } else { Wire::FALSE });
            self.writer.with_room(bit, room + 1)
        };
        let bits: Vec<_> = word.iter().map(bit).collect();
        *self.words.packed.entry(word).insert_entry(self.writer.pack(&bits)).get()
    }
}

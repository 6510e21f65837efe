//! Under `.mixed`, references that a secret has chosen.
//!
//! A *pick* is an encrypted index with the references that it chooses among, which may be older picks. It lies on the heap. A
//! load through it reads every object that it may name and selects; a store writes to each under a condition.
//!
//! A pick remembers the fields that were read through it. Otherwise `if (row.pay > best.pay) best = row;` would read all
//! the earlier rows again for each new one.

use std::collections::BTreeMap;

use juliet_circuit::Binary;
use rustc_hash::FxHashMap;

use super::encrypted::with_constant;
use super::{Processor, Step};
use crate::alu::Alu;
use crate::state::{PICK, Value};

// The words of a pick. `NOTES` starts a list of what was read through it, and the references follow `COUNT`.
const INDEX: u64 = 0;
const NOTES: u64 = 1;
const COUNT: u64 = 2;

// The words of a note.
const NOTE_KEY: u64 = 0;
const NOTE_EPOCH: u64 = 1;
const NOTE_VALUE: u64 = 2;
const NOTE_NEXT: u64 = 3;

/// The key of a note is the offset of a field, or this.
const IS_NULL: u64 = u64::MAX;

/// What an object gives, or nothing if it cannot be the real one without an exception.
type Found<W> = Option<Value<W>>;

impl<A: Alu> Processor<'_, A> {
    /// Whether two values are surely equal.
    pub(super) fn is_same(a: Value<A::Word>, b: Value<A::Word>) -> bool {
        match (a, b) {
            (Value::Plain(a), Value::Plain(b)) | (Value::Reference(a), Value::Reference(b)) => a == b,
            (Value::Encrypted(a), Value::Encrypted(b)) => A::is_same(a, b),
            _ => false,
        }
    }

    /// `flag ? if_true : if_false`, of numbers or references.
    pub(super) fn choose(
        &mut self,
        flag: Value<A::Word>,
        if_true: Value<A::Word>,
        if_false: Value<A::Word>,
    ) -> Step<Value<A::Word>> {
        match flag {
            Value::Encrypted(flag) => self.choose_among(flag, &[if_false, if_true], Index::Flag),
            Value::Plain(0) => Ok(if_false),
            _ => Ok(if_true),
        }
    }

    pub(super) fn choose_among(
        &mut self,
        index: A::Word,
        values: &[Value<A::Word>],
        kind: Index,
    ) -> Step<Value<A::Word>> {
        let first = values.first().copied().unwrap_or(Value::ZERO);
        if values.iter().all(|&value| Self::is_same(value, first)) {
            return Ok(first);
        }
        if values.iter().any(|value| matches!(value, Value::Reference(_))) {
            return self.new_pick(index, values, kind);
        }
        if let (Index::Flag, &[if_false, if_true]) = (kind, values) {
            let (if_true, if_false) = (self.word_of(if_true), self.word_of(if_false));
            return Ok(Value::Encrypted(self.alu.select(index, if_true, if_false)));
        }
        let public =
            values.iter().map(|value| if let Value::Plain(plain) = *value { Some(plain) } else { None });
        Ok(Value::Encrypted(self.alu.public_lookup(index, public).unwrap_or_else(|| {
            let entries: Vec<_> = values.iter().map(|&value| self.word_of(value)).collect();
            self.alu.lookup(index, &entries)
        })))
    }

    fn new_pick(&mut self, index: A::Word, values: &[Value<A::Word>], kind: Index) -> Step<Value<A::Word>> {
        let pick = self.allocate(COUNT + 1 + values.len() as u64)?;
        self.state.mixed.newest_pick = pick;
        self.write(pick + INDEX, Value::Encrypted(index))?;
        self.write(pick + COUNT, Value::Plain(if kind == Index::Flag { 0 } else { values.len() as u64 }))?;
        for (address, &value) in (pick + COUNT + 1..).zip(values) {
            // A word that is dead on one path may hold a number there.
            self.write(address, if let Value::Reference(_) = value { value } else { Value::ZERO })?;
        }
        Ok(Value::Reference(PICK | pick))
    }

    /// The references of a pick, each 0, an address or an older pick. A count of 0 stands for two, chosen by a flag.
    fn choices(&mut self, pick: u64) -> Step<(Vec<u64>, Index)> {
        let (count, kind) = match self.expect_plain(self.glance((pick ^ PICK) + COUNT))? {
            0 => (2, Index::Flag),
            count => (count, Index::Number),
        };
        let first = (pick ^ PICK) + COUNT + 1;
        self.check_room(first.saturating_add(count), 0)?;
        self.state.control.steps += count;
        let choices = (first..first + count).map(|address| address_of(self.glance(address)));
        // A program that wrote over the pick could make it name itself.
        Ok((choices.map(|choice| if choice < pick { choice } else { 0 }).collect(), kind))
    }

    fn index_of(&mut self, pick: u64) -> A::Word {
        let index = self.load((pick ^ PICK) + INDEX);
        self.word_of(index)
    }

    /// What `find` gives for the real one among the addresses that `reference` may be. With a key, the picks remember it.
    pub(super) fn through(
        &mut self,
        reference: Value<A::Word>,
        key: Option<u64>,
        mut find: impl FnMut(&mut Self, u64) -> Step<Found<A::Word>>,
    ) -> Step<Value<A::Word>> {
        let root = address_of(reference);
        let (mut found, mut pending) = (FxHashMap::default(), vec![root]);
        while let Some(&address) = pending.last() {
            if found.contains_key(&address) {
                pending.pop();
            } else if address < PICK {
                found.insert(address, find(self, address)?);
            } else if let Some(noted) = key.and_then(|key| self.noted(address, key)) {
                found.insert(address, Some(noted));
            } else {
                let ((choices, kind), height) = (self.choices(address)?, pending.len());
                pending.extend(choices.iter().filter(|choice| !found.contains_key(choice)));
                if pending.len() > height {
                    continue;
                }
                let Some(any) = choices.iter().find_map(|choice| found[choice]) else {
                    found.insert(address, None);
                    continue;
                };
                let values: Vec<_> = choices.iter().map(|choice| found[choice].unwrap_or(any)).collect();
                let index = self.index_of(address);
                let value = self.choose_among(index, &values, kind)?;
                key.map_or(Ok(()), |key| self.note(address, key, value))?;
                found.insert(address, Some(value));
            }
        }
        Ok(found[&root].unwrap_or(Value::ZERO))
    }

    fn find_note(&self, pick: u64, key: u64) -> Option<u64> {
        let link = |address| self.known(self.glance(address)).filter(|&note| note != 0 && note < PICK);
        let next = |&note: &u64| link(note + NOTE_NEXT).filter(|&older| older < note);
        std::iter::successors(link((pick ^ PICK) + NOTES), next)
            .find(|note| self.known(self.glance(note + NOTE_KEY)) == Some(key))
    }

    fn noted(&mut self, pick: u64, key: u64) -> Found<A::Word> {
        let note = self.find_note(pick, key)?;
        // An object's tag and an array's length never change.
        let is_fresh = matches!(key, 0 | IS_NULL)
            || self.known(self.glance(note + NOTE_EPOCH)) == Some(self.state.mixed.epoch);
        is_fresh.then(|| self.load(note + NOTE_VALUE))
    }

    fn note(&mut self, pick: u64, key: u64, value: Value<A::Word>) -> Step {
        let note = match self.find_note(pick, key) {
            Some(note) => note,
            None => {
                let (note, list) = (self.allocate(NOTE_NEXT + 1)?, (pick ^ PICK) + NOTES);
                self.write(note + NOTE_KEY, Value::Plain(key))?;
                self.write(note + NOTE_NEXT, self.glance(list))?;
                self.write(list, Value::Plain(note))?;
                note
            }
        };
        self.write(note + NOTE_EPOCH, Value::Plain(self.state.mixed.epoch))?;
        self.write(note + NOTE_VALUE, value)
    }

    /// Each address that `reference` may be, with the flag that says whether it is. The only one has none.
    pub(super) fn candidates(&mut self, reference: Value<A::Word>) -> Step<BTreeMap<u64, Option<A::Word>>> {
        let mut flags = BTreeMap::from([(address_of(reference), None)]);
        // A pick is newer than those that it names, so its flag is complete when its turn comes.
        while let Some(newest) = flags.last_entry().filter(|newest| *newest.key() >= PICK) {
            let (pick, outer) = newest.remove_entry();
            let ((choices, kind), index) = (self.choices(pick)?, self.index_of(pick));
            for (number, choice) in (0..).zip(choices) {
                let is_chosen = match (kind, number) {
                    (Index::Flag, 1) => index,
                    (Index::Flag, _) => with_constant(&mut self.alu, Binary::Xor, index, 1),
                    (Index::Number, _) => with_constant(&mut self.alu, Binary::Equal, index, number),
                };
                let flag = self.both(outer, Some(is_chosen));
                let earlier = flags.get(&choice).copied().flatten();
                flags.insert(
                    choice,
                    earlier.zip(flag).map(|(a, b)| self.alu.binary(Binary::Or, a, b)).or(flag),
                );
            }
        }
        Ok(flags)
    }

    /// `a == b`, where at least one is a pick.
    pub(super) fn are_same(&mut self, a: Value<A::Word>, b: Value<A::Word>) -> Step<Value<A::Word>> {
        let (picked, other) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        if let Some(other) = self.known(other) {
            let key = (other == 0).then_some(IS_NULL);
            return self.through(picked, key, |_, address| Ok(Some(Value::Plain((address == other).into()))));
        }
        let flags = self.candidates(other)?;
        let is_other = |address| {
            flags.get(&address).map_or(Value::ZERO, |flag| flag.map_or(Value::Plain(1), Value::Encrypted))
        };
        self.through(picked, None, |_, address| Ok(Some(is_other(address))))
    }
}

/// What the word is that chooses among values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Index {
    /// 0 or 1.
    Flag,
    /// One outside the values has had its exception.
    Number,
}

pub(super) fn address_of<W>(reference: Value<W>) -> u64 {
    if let Value::Reference(address) = reference { address } else { 0 }
}

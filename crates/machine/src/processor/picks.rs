//! Under `.mixed`, references that a secret has chosen, and memory that is reached through secrets.
//!
//! A *pick* is an encrypted index with the references that it chooses among, which may be older picks. It lies on the heap. A
//! load through it reads every object that it may name and selects; a store writes to each under a condition.
//!
//! A pick remembers the fields that were read through it. Otherwise `if (row.pay > best.pay) best = row;` would read all
//! the earlier rows again for each new one.

use std::collections::BTreeMap;
use std::ops::Range;

use juliet_circuit::Binary;
use juliet_jal::{Opcode, Operation};
use rustc_hash::FxHashMap;

use super::encrypted::with_constant;
use super::{Processor, Step};
use crate::Cause;
use crate::alu::Alu;
use crate::code::{Decoded, Slot};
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
    pub(super) fn choose(&mut self, flag: Value<A::Word>, if_true: Value<A::Word>, if_false: Value<A::Word>) -> Step<Value<A::Word>> {
        match flag {
            Value::Encrypted(flag) => self.choose_among(flag, &[if_false, if_true], Index::Flag),
            Value::Plain(0) => Ok(if_false),
            _ => Ok(if_true),
        }
    }

    fn choose_among(&mut self, index: A::Word, values: &[Value<A::Word>], kind: Index) -> Step<Value<A::Word>> {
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
        let public = values.iter().map(|value| if let Value::Plain(plain) = *value { Some(plain) } else { None });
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
    fn through(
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
        std::iter::successors(link((pick ^ PICK) + NOTES), next).find(|note| self.known(self.glance(note + NOTE_KEY)) == Some(key))
    }

    fn noted(&mut self, pick: u64, key: u64) -> Found<A::Word> {
        let note = self.find_note(pick, key)?;
        // An object's tag and an array's length never change.
        let is_fresh = matches!(key, 0 | IS_NULL) || self.known(self.glance(note + NOTE_EPOCH)) == Some(self.state.mixed.epoch);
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
    fn candidates(&mut self, reference: Value<A::Word>) -> Step<BTreeMap<u64, Option<A::Word>>> {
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
                flags.insert(choice, earlier.zip(flag).map(|(a, b)| self.alu.binary(Binary::Or, a, b)).or(flag));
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
        let is_other = |address| flags.get(&address).map_or(Value::ZERO, |flag| flag.map_or(Value::Plain(1), Value::Encrypted));
        self.through(picked, None, |_, address| Ok(Some(is_other(address))))
    }

    pub(super) fn check_not_null(&mut self, reference: Value<A::Word>) -> Step {
        let is_null = self.apply(Operation::Equal, reference, Value::ZERO)?;
        self.throw_if(is_null, Cause::Null)
    }

    pub(super) fn load_field(&mut self, object: Value<A::Word>, offset: u64) -> Step<Value<A::Word>> {
        self.through(object, Some(offset), |this, object| Ok((object != 0).then(|| this.load(object.wrapping_add(offset)))))
    }

    pub(super) fn length(&mut self, array: Value<A::Word>) -> Step<Value<A::Word>> {
        self.check_not_null(array)?;
        self.load_field(array, 0)
    }

    /// The addresses of an array's elements. Null has none.
    fn elements(&self, array: u64) -> Step<Range<u64>> {
        let length = if array == 0 { 0 } else { self.expect_plain(self.glance(array))? };
        self.check_room(array.saturating_add(length), 1)?;
        Ok(array + 1..array + 1 + length)
    }

    fn check_index(&mut self, array: Value<A::Word>, index: Value<A::Word>) -> Step {
        let length = self.length(array)?;
        let is_outside = self.apply(Operation::GreaterOrEqual, index, length)?;
        let [index, length] = [index, length].map(|value| self.known(value).unwrap_or(0));
        self.throw_if(is_outside, Cause::IndexOutOfRange { index: self.signed(index), length })
    }

    pub(super) fn load_element(&mut self, array: Value<A::Word>, index: Value<A::Word>) -> Step<Value<A::Word>> {
        self.check_index(array, index)?;
        self.through(array, None, |this, array| {
            let mut elements = this.elements(array)?;
            let Value::Encrypted(index) = index else {
                return Ok(elements.nth(position_of(index)).map(|address| this.load(address)));
            };
            let values = this.load_all(elements);
            (!values.is_empty()).then(|| this.choose_among(index, &values, Index::Number)).transpose()
        })
    }

    fn load_all(&mut self, addresses: Range<u64>) -> Vec<Value<A::Word>> {
        self.state.control.steps += addresses.end - addresses.start;
        addresses.map(|address| self.load(address)).collect()
    }

    /// `sw` or `swx`.
    #[inline(never)]
    pub(super) fn store_mixed(&mut self, instruction: &Decoded) -> Step {
        let [value, b, c] = [0, 1, 2].map(|operand| self.get(instruction.slots[operand]));
        let is_field = instruction.opcode == Opcode::Store;
        let (reference, index) = if is_field { (c, b) } else { (b, c) };
        if self.known(reference).is_some() && self.known(index).is_some() {
            let [_, b, c, _] = instruction.slots;
            let address = if is_field { self.address(b, c)? } else { self.element(b, c)? };
            let is_picked = (1..self.state.mixed.newest_pick).contains(&address_of(reference));
            self.state.mixed.epoch = self.state.mixed.epoch.wrapping_add((is_field && is_picked).into());
            return self.store_if(None, address, value);
        }
        self.alu.attribute_to(self.state.control.position);
        if is_field {
            self.state.mixed.epoch = self.state.mixed.epoch.wrapping_add(1);
        } else {
            self.check_index(reference, index)?;
        }
        for (object, flag) in self.candidates(reference)?.into_iter().filter(|&(object, _)| object != 0) {
            let address = match index {
                _ if is_field => Some(object.saturating_add(self.expect_plain(index)?).min(PICK)),
                Value::Encrypted(index) => self.store_at_secret(flag, object, index, value).map(|()| None)?,
                _ => self.elements(object)?.nth(position_of(index)),
            };
            address.map_or(Ok(()), |address| self.store_if(flag, address, value))?;
        }
        self.pause_if_full();
        Ok(())
    }

    /// Stores if the running path is the real one, and `flag` holds.
    fn store_if(&mut self, flag: Option<A::Word>, address: u64, value: Value<A::Word>) -> Step {
        if self.state.mixed.parked.is_empty() && flag.is_none() {
            return self.write(address, value);
        }
        self.alu.attribute_to(self.state.control.position);
        let is_running = self.is_running(address);
        let value = match self.both(is_running, flag) {
            Some(flag) => {
                let old = self.load(address);
                self.choose(Value::Encrypted(flag), value, old)?
            }
            None => value,
        };
        self.pause_if_full();
        self.write(address, value)
    }

    fn store_at_secret(&mut self, flag: Option<A::Word>, array: u64, index: A::Word, value: Value<A::Word>) -> Step {
        let elements = self.elements(array)?;
        let old = self.load_all(elements.clone());
        let is_public = |value| self.known(value).is_some();
        if is_public(value) && old.iter().all(|&cell| Self::is_same(cell, value)) {
            return Ok(());
        }
        if old.iter().chain([&value]).any(|cell| matches!(cell, Value::Reference(_))) {
            return (0..).zip(elements).try_for_each(|(number, address)| {
                let is_hit = with_constant(&mut self.alu, Binary::Equal, index, number);
                let flag = self.both(flag, Some(is_hit));
                self.store_if(flag, address, value)
            });
        }
        let is_running = self.is_running(array);
        let guard = self.both(is_running, flag).unwrap_or_else(|| self.alu.constant(1));
        let (value, mut cells) = (self.word_of(value), Vec::from_iter(old.into_iter().map(|cell| self.word_of(cell))));
        self.alu.store(guard, index, value, &mut cells);
        elements.zip(cells).try_for_each(|(address, word)| self.write(address, Value::Encrypted(word)))
    }

    /// Leaves out of a pick the objects that a test of their class has ruled out, whose fields lie elsewhere.
    pub(super) fn narrow(&mut self, dest: Slot, source: Slot, low: Slot, high: Slot) -> Step {
        let tags = self.plain(low)?..self.plain(high)?;
        let narrowed = self.through(self.get(source), None, |this, object| {
            let is_tagged = this.known(this.glance(object)).is_some_and(|tag| tags.contains(&tag));
            Ok(if object == 0 { Some(Value::ZERO) } else { is_tagged.then_some(Value::Reference(object)) })
        })?;
        self.set(dest, narrowed);
        Ok(())
    }

    pub(super) fn capacity(&mut self, dest: Slot, array: Slot) -> Step {
        let mut greatest = 0;
        self.through(self.get(array), None, |this, array| {
            let elements = this.elements(array)?;
            greatest = greatest.max(elements.end - elements.start);
            Ok(None)
        })?;
        self.set(dest, Value::Plain(greatest));
        Ok(())
    }
}

/// What the word is that chooses among values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Index {
    /// 0 or 1.
    Flag,
    /// One outside the values has had its exception.
    Number,
}

fn address_of<W>(reference: Value<W>) -> u64 {
    if let Value::Reference(address) = reference { address } else { 0 }
}

fn position_of<W>(index: Value<W>) -> usize {
    if let Value::Plain(index) = index { usize::try_from(index).unwrap_or(usize::MAX) } else { usize::MAX }
}

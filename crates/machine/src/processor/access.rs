//! Under `.mixed`, fields and elements that are reached through a pick, at a secret index or on a path that may not be real.

use std::ops::Range;

use juliet_circuit::Binary;
use juliet_jal::{Opcode, Operation};

use super::encrypted::with_constant;
use super::picks::{Index, address_of};
use super::{Processor, Step};
use crate::Cause;
use crate::alu::Alu;
use crate::code::{Decoded, Slot};
use crate::state::{PICK, Value};

impl<A: Alu> Processor<'_, A> {
    pub(super) fn check_not_null(&mut self, reference: Value<A::Word>) -> Step {
        let is_null = self.apply(Operation::Equal, reference, Value::ZERO)?;
        self.throw_if(is_null, Cause::Null)
    }

    pub(super) fn load_field(&mut self, object: Value<A::Word>, offset: u64) -> Step<Value<A::Word>> {
        self.through(object, Some(offset), |this, object| {
            Ok((object != 0).then(|| this.load(object.wrapping_add(offset))))
        })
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

    pub(super) fn load_element(
        &mut self,
        array: Value<A::Word>,
        index: Value<A::Word>,
    ) -> Step<Value<A::Word>> {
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

    fn store_at_secret(
        &mut self,
        flag: Option<A::Word>,
        array: u64,
        index: A::Word,
        value: Value<A::Word>,
    ) -> Step {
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
        let (value, mut cells) =
            (self.word_of(value), Vec::from_iter(old.into_iter().map(|cell| self.word_of(cell))));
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
        let (array, mut greatest) = (self.get(array), 0);
        let mut measure = |this: &mut Self, array| {
            let elements = this.elements(array)?;
            greatest = greatest.max(elements.end - elements.start);
            Ok(None)
        };
        match self.known(array) {
            Some(address) => drop(measure(self, address)?),
            None => drop(self.through(array, None, measure)?),
        }
        self.set(dest, Value::Plain(greatest));
        Ok(())
    }
}

fn position_of<W>(index: Value<W>) -> usize {
    if let Value::Plain(index) = index { usize::try_from(index).unwrap_or(usize::MAX) } else { usize::MAX }
}

//! Memory, the heap, arrays and the stack.

use std::ops::Range;

use juliet_params::Sign;

use super::operands::{Rule, fitting};
use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::code::Slot;
use crate::state::Value;

impl<A: Alu> Processor<'_, A> {
    /// Checks that memory may reach up to `end` beside a stack of `stack` words.
    #[inline(always)]
    pub(super) fn check_room(&self, end: u64, stack: u64) -> Step {
        let limit = self.context.machine.limits.memory_words;
        if end.checked_add(stack).is_some_and(|words| words <= limit) { Ok(()) } else { self.no_room() }
    }

    #[cold]
    fn no_room<T>(&self) -> Step<T> {
        fail(Cause::MemoryLimit(self.context.machine.limits.memory_words))
    }

    #[inline(always)]
    fn memory_end(&self) -> u64 {
        self.state.control.heap_end.max(self.state.memory.len() as u64)
    }

    #[inline(always)]
    pub(super) fn address(&self, offset: Slot, base: Slot) -> Step<u64> {
        let address = self.plain(base)?.wrapping_add(self.plain(offset)?);
        if (address as i64) < 0 {
            return fail(Cause::NegativeAddress(address as i64));
        }
        self.check_room(address, 1).map(|()| address)
    }

    #[inline(always)]
    pub(super) fn load(&mut self, address: u64) -> Value<A::Word> {
        let value = self.glance(address);
        if let Value::Encrypted(_) = value {
            self.alu.note_read(address as usize, self.state.control.steps);
        }
        value
    }

    /// Reads a word that must be plaintext.
    #[inline(always)]
    pub(super) fn glance(&self, address: u64) -> Value<A::Word> {
        match self.state.memory.get(address as usize) {
            Some(&value) => value,
            None => Value::ZERO,
        }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, address: u64, value: Value<A::Word>) -> Step {
        if address >= self.state.memory.len() as u64 {
            self.grow(address + 1)?;
        }
        self.state.memory[address as usize] = value;
        Ok(())
    }

    #[inline(never)]
    fn grow(&mut self, end: u64) -> Step {
        self.check_room(end, self.state.stack.len() as u64)?;
        if extend(&mut self.state.memory, end) { Ok(()) } else { self.no_room() }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: u64, source: Slot) -> Step {
        match self.guard_over(address) {
            None => self.write(address, self.get(source)),
            Some(_) => self.store_guarded(address, source),
        }
    }

    #[inline(never)]
    fn store_guarded(&mut self, address: u64, source: Slot) -> Step {
        if let (Value::Plain(_), Value::Plain(_)) = (self.get(source), self.load(address)) {
            return self.observable();
        }
        self.alu.attribute_to(self.state.control.position);
        self.store_encrypted(address, source)?;
        self.pause_if_full();
        Ok(())
    }

    pub(super) fn store_encrypted(&mut self, address: u64, source: Slot) -> Step {
        let mut word = self.word(source, Rule::Fits)?;
        if let Some(guard) = self.guard_over(address) {
            let old = self.word_at(address)?;
            word = self.alu.select(guard, word, old);
        }
        self.write(address, Value::Encrypted(word))
    }

    pub(super) fn allocate_words(&mut self, dest: Slot, size: Slot) -> Step {
        let address = self.allocate(self.size(size)?)?;
        self.set(dest, self.new_reference(address));
        Ok(())
    }

    pub(super) fn allocate_array(&mut self, dest: Slot, length: Slot) -> Step {
        let length = self.size(length)?;
        let address = self.allocate(length + 1)?;
        self.set(dest, self.new_reference(address));
        self.write(address, Value::Plain(length))
    }

    fn new_reference(&self, address: u64) -> Value<A::Word> {
        if self.is_mixed { Value::Reference(address) } else { Value::Plain(address) }
    }

    fn size(&self, slot: Slot) -> Step<u64> {
        let size = Sign::Signed.read(self.plain(slot)?, self.bits_of(slot)) as i64;
        u64::try_from(size).or_else(|_| fail(Cause::NegativeSize(size)))
    }

    pub(super) fn allocate(&mut self, words: u64) -> Step<u64> {
        // Even an empty object has an address of its own.
        let start = self.state.control.heap_end;
        let end = start.saturating_add(words.max(1));
        self.check_room(end, self.state.stack.len() as u64)?;
        self.state.control.heap_end = end;
        let written = self.state.memory.len().min(end as usize);
        self.state.memory[written.min(start as usize)..written].fill(Value::ZERO);
        Ok(start)
    }

    #[inline(always)]
    pub(super) fn reference(&self, slot: Slot) -> Step<u64> {
        match self.plain(slot)? {
            0 => fail(Cause::Null),
            address => Ok(address),
        }
    }

    /// The address of an array's first element, and its length.
    #[inline(always)]
    pub(super) fn array(&self, slot: Slot) -> Step<(u64, u64)> {
        let address = self.reference(slot)?;
        let length = self.expect_plain(self.glance(address))?;
        self.check_room(address.saturating_add(length), 1)?;
        Ok((address + 1, length))
    }

    #[inline(always)]
    pub(super) fn element(&self, array: Slot, index: Slot) -> Step<u64> {
        let ((first, length), index) = (self.array(array)?, self.signed(self.plain(index)?));
        if (index as u64) < length {
            Ok(first + index as u64)
        } else {
            fail(Cause::IndexOutOfRange { index, length })
        }
    }

    pub(super) fn lookup(&mut self, dest: Slot, array: Slot, index: Slot, sign: Sign) -> Step {
        let (cells, index) = self.reach(array, index, sign)?;
        let (first, length) = (cells.start, (cells.end - cells.start) as usize);
        let word = match self.public_lookup(index, cells.clone()) {
            Some(word) => word,
            None => {
                let entries = self.words_at(cells)?;
                self.alu.lookup(index, &entries)
            }
        };
        self.set(dest, Value::Encrypted(self.mark_entry(word, first, length)));
        Ok(())
    }

    pub(super) fn update(&mut self, value: Slot, array: Slot, index: Slot, sign: Sign) -> Step {
        let value = self.word(value, Rule::Fits)?;
        let (addresses, index) = self.reach(array, index, sign)?;
        let (first, mut cells) = (addresses.start, self.words_at(addresses)?);
        let guard = self.guard_over(first - 1).unwrap_or_else(|| self.alu.constant(1));
        self.alu.store(guard, index, value, &mut cells);
        (first..).zip(cells).try_for_each(|(address, word)| self.write(address, Value::Encrypted(word)))
    }

    /// The addresses of the elements that an encrypted index can reach, and that index.
    fn reach(&mut self, array: Slot, index: Slot, sign: Sign) -> Step<(Range<u64>, A::Word)> {
        let ((first, length), index) = (self.array(array)?, self.word(index, Rule::Fits)?);
        self.watch_index(index, sign, length);
        let index_bits = self.word_bits - u32::from(sign == Sign::Signed);
        let reach = length.min(1u64.checked_shl(index_bits).unwrap_or(u64::MAX));
        self.state.control.steps += reach;
        Ok((first..first + reach, index))
    }

    fn words_at(&mut self, addresses: Range<u64>) -> Step<Vec<A::Word>> {
        let mut words = Vec::new();
        if words.try_reserve_exact((addresses.end - addresses.start) as usize).is_err() {
            return self.no_room();
        }
        for address in addresses {
            words.push(self.word_at(address)?);
        }
        Ok(words)
    }

    /// A dry pass has met any entry that does not fit a word.
    fn public_lookup(&mut self, index: A::Word, addresses: Range<u64>) -> Option<A::Word> {
        let (memory, bits) = (&self.state.memory, self.int_bits);
        let (sign, word_bits) = (self.plain_sign(Sign::Unsigned), self.word_bits);
        let entry = |address: u64| match memory.get(address as usize).copied().unwrap_or(Value::ZERO) {
            Value::Plain(plain) => Some(fitting(plain, bits, sign, word_bits) as u64),
            Value::Encrypted(_) | Value::Reference(_) => None,
        };
        self.alu.public_lookup(index, addresses.map(entry))
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: Value<A::Word>) -> Step {
        self.check_room(self.memory_end(), self.state.stack.len() as u64 + 1)?;
        self.state.stack.push(value);
        Ok(())
    }

    #[inline]
    pub(super) fn enter(&mut self, words: u64) -> Step {
        let height = self.state.stack.len() as u64 + words;
        self.check_room(self.memory_end(), height)?;
        self.state.control.steps += words;
        if extend(&mut self.state.stack, height) { Ok(()) } else { self.no_room() }
    }

    /// The height of the stack without its top `words`.
    #[inline(always)]
    pub(super) fn below_top(&self, words: u64) -> Step<usize> {
        match (self.state.stack.len() as u64).checked_sub(words) {
            Some(height) => Ok(height as usize),
            None => fail(Cause::StackUnderflow),
        }
    }
}

/// Adds zeros up to `length`, unless the limit was raised past what the system will give.
#[inline]
fn extend<W: Copy>(values: &mut Vec<Value<W>>, length: u64) -> bool {
    let Ok(length) = usize::try_from(length) else { return false };
    let granted = values.try_reserve(length - values.len()).is_ok();
    if granted {
        values.resize(length, Value::ZERO);
    }
    granted
}

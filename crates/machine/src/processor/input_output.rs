//! Tape reads, outputs and stopping: all that the server can observe.

use juliet_params::{Sign, mask};

use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::code::Slot;
use crate::state::{Printed, Value};

impl<A: Alu> Processor<'_, A> {
    pub(super) fn read_public(&mut self, dest: Slot) -> Step {
        self.state.control.public_cursor =
            self.fetch_public(dest, self.state.control.public_cursor.into())? + 1;
        Ok(())
    }

    pub(super) fn read_private(&mut self, dest: Slot) -> Step {
        self.state.control.private_cursor =
            self.fetch_private(dest, self.state.control.private_cursor.into())? + 1;
        Ok(())
    }

    pub(super) fn seek_public(&mut self, dest: Slot, index: Slot) -> Step {
        let index = self.fetch_public(dest, self.quantity(index)?)?;
        self.public_sought.insert(index);
        Ok(())
    }

    pub(super) fn seek_private(&mut self, dest: Slot, index: Slot) -> Step {
        let index = self.fetch_private(dest, self.quantity(index)?)?;
        self.private_sought.insert(index);
        // A cost report has no tape whose length would bound this record.
        let limit = self.context.machine.limits.memory_words;
        if self.private_sought.blocks() as u64 > limit { fail(Cause::MemoryLimit(limit)) } else { Ok(()) }
    }

    fn fetch_public(&mut self, dest: Slot, index: i128) -> Step<u64> {
        self.expect_no_guard()?;
        let machine = self.context.machine;
        let index = machine.public_layout.check(index)?;
        self.set(dest, Value::Plain(machine.public_words[index as usize]));
        Ok(index)
    }

    fn fetch_private(&mut self, dest: Slot, index: i128) -> Step<u64> {
        self.expect_no_guard()?;
        let index = self.context.private.check(index)?;
        let word = match self.context.private.enciphered_part(index) {
            Some(part) => self.alu.enciphered_input(part, index, self.state.control.steps),
            None => self.alu.input(index),
        };
        let mark = A::mark(word).and_then(|mark| self.raise(mark.doubt));
        self.set(dest, Value::Encrypted(A::marked(word, mark)));
        Ok(index)
    }

    pub(super) fn print(&mut self, source: Slot, sign: Sign) -> Step {
        if let Value::Encrypted(word) = self.get(source) {
            self.watch_output(word, sign);
        }
        self.output(match sign {
            Sign::Unsigned => Printed::Unsigned(self.get(source)),
            Sign::Signed => Printed::Signed(self.get(source)),
        })?;
        if self.context.machine.keeps_outputs {
            self.state.printed.push(Printed::Kept(self.as_word(self.get(source), sign)?));
        }
        Ok(())
    }

    /// An output as a word of K bits.
    fn as_word(&self, output: Value<A::Word>, sign: Sign) -> Step<Value<A::Word>> {
        let (Value::Plain(plain) | Value::Reference(plain)) = output else { return Ok(output) };
        let (value, bits) = (sign.read(plain, self.int_bits), self.word_bits);
        if !(-1 << (bits - 1)..1 << bits).contains(&value) {
            return fail(Cause::TooWideToKeep { value, bits });
        }
        Ok(Value::Plain(value as u64 & mask(bits)))
    }

    pub(super) fn output(&mut self, printed: Printed<A::Word>) -> Step {
        self.expect_no_guard()?;
        let limit = self.context.machine.limits.outputs;
        if self.state.control.outputs >= limit {
            return fail(Cause::OutputLimit(limit));
        }
        self.state.control.outputs += 1;
        self.state.printed.push(printed);
        Ok(())
    }

    pub(super) fn answer(&mut self, source: Slot, sign: Sign) -> Step {
        self.print(source, sign)?;
        self.halt()
    }

    pub(super) fn answer_if(&mut self, source: Slot, condition: Slot) -> Step {
        if self.plain(condition)? != 0 { self.answer(source, Sign::Unsigned) } else { Ok(()) }
    }

    pub(super) fn halt(&mut self) -> Step {
        self.expect_no_guard()?;
        self.state.control.halted = true;
        self.pause_at = 0;
        Ok(())
    }
}

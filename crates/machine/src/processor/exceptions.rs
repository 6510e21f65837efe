//! Under `.mixed`, exceptions that the server cannot see.
//!
//! There is no handler but the outermost, so nothing that follows an exception matters. The first one's number is kept in a
//! word, and the run goes on as though it had not happened.

use juliet_circuit::Binary;

use super::encrypted::with_constant;
use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::code::Slot;
use crate::exception::{Exceptions, Reason};
use crate::state::Value;

impl<A: Alu> Processor<'_, A> {
    /// Ends the running path, and gives the position of the one that takes its place.
    #[inline(never)]
    pub(super) fn throw(&mut self, reason: Reason) -> Step<usize> {
        let (program, position) = (self.context.program, self.state.control.position);
        self.alu.attribute_to(position);
        self.record(None, reason)?;
        self.pause_if_full();
        let mixed = &mut self.state.mixed;
        match mixed.parked.pop().map(|parked| parked.path).or_else(|| mixed.handler.take()) {
            Some(path) => self.resume(path),
            None => fail(Cause::Trap(Exceptions::text(program, position, reason).to_owned())),
        }
    }

    /// Fails with `cause` if a flag is surely set. If it is secret, the exception for that cause is too.
    pub(super) fn throw_if(&mut self, flag: Value<A::Word>, cause: Cause) -> Step {
        match (flag, Reason::of(&cause)) {
            (Value::Plain(0), _) => Ok(()),
            (Value::Encrypted(flag), Some(reason)) => self.record(Some(flag), reason),
            _ => fail(cause),
        }
    }

    pub(super) fn catch(&mut self, dest: Slot) -> Step {
        self.expect_no_guard()?;
        self.set(dest, Value::Plain(1));
        let handler = self.path_to(self.state.control.position + 1, self.state.stack.len() as u64)?;
        self.state.mixed.handler = Some(handler);
        self.set(dest, Value::ZERO);
        Ok(())
    }

    /// Notes that the current instruction throws if its path is the real one and `condition` holds.
    fn record(&mut self, condition: Option<A::Word>, reason: Reason) -> Step {
        let number = self.context.program.code().exceptions.number(self.state.control.position, reason);
        let (number, is_running) = (Value::Plain(number.unwrap_or(0)), self.is_running(0));
        let (thrown, exception) = (self.state.mixed.thrown, self.state.mixed.exception);
        (self.state.mixed.thrown, self.state.mixed.exception) =
            match (self.both(is_running, condition), thrown) {
                (None, _) => (Value::Plain(1), self.choose(thrown, exception, number)?),
                (Some(_), Value::Plain(1)) => (thrown, exception),
                (Some(throws), _) => {
                    let thrown = self.word_of(thrown);
                    let is_clean = with_constant(&mut self.alu, Binary::Xor, thrown, 1);
                    let is_first = Value::Encrypted(self.alu.binary(Binary::And, is_clean, throws));
                    (
                        Value::Encrypted(self.alu.binary(Binary::Or, thrown, throws)),
                        self.choose(is_first, number, exception)?,
                    )
                }
            };
        Ok(())
    }
}

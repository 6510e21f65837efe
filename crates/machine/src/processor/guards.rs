//! The stack of encrypted guards.

use juliet_circuit::Binary;
use juliet_jal::Operation;

use super::encrypted::{compose, with_constant};
use super::operands::Rule;
use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::code::Slot;
use crate::state::{Guard, Value};

impl<A: Alu> Processor<'_, A> {
    pub(super) fn open_guard(&mut self, condition: Slot) -> Step {
        self.check_depth(self.state.guards.len())?;
        let (condition, zero) = (self.condition(condition), self.alu.constant(0));
        let condition = compose(&mut self.alu, Operation::NotEqual, condition, zero, self.word_bits);
        self.push_guard(condition, false);
        Ok(())
    }

    pub(super) fn invert_guard(&mut self) -> Step {
        let guard = self.close_guard()?;
        if guard.in_else {
            return fail(Cause::UnmatchedGuard);
        }
        let condition = with_constant(&mut self.alu, Binary::Xor, guard.condition, 1);
        self.push_guard(condition, true);
        Ok(())
    }

    pub(super) fn close_guard(&mut self) -> Step<Guard<A::Word>> {
        match self.state.guards.pop() {
            Some(guard) if guard.call_depth == self.call_depth() => Ok(guard),
            _ => fail(Cause::UnmatchedGuard),
        }
    }

    fn push_guard(&mut self, condition: A::Word, in_else: bool) {
        let outer = self.state.guards.last();
        let chosen = outer.map_or(condition, |outer| self.alu.binary(Binary::And, outer.chosen, condition));
        let (heap_start, call_depth) = (self.state.control.heap_end, self.call_depth());
        self.state.guards.push(Guard { condition, chosen, heap_start, call_depth, in_else });
    }

    pub(super) fn guarded_move(&mut self, dest: Slot, source: Slot) -> Step {
        let mut word = self.word(source, Rule::Fits)?;
        if let Some(&Guard { chosen, .. }) = self.state.guards.last() {
            let old = self.word(dest, Rule::Fits)?;
            word = self.alu.select(chosen, word, old);
        }
        self.set(dest, Value::Encrypted(word));
        Ok(())
    }

    /// The condition of a write to this address, if it has one.
    #[inline(always)]
    pub(super) fn guard_over(&self, address: u64) -> Option<A::Word> {
        let guard = self.state.guards.last()?;
        (!(guard.heap_start..self.state.control.heap_end).contains(&address)).then_some(guard.chosen)
    }

    pub(super) fn expect_no_guard(&self) -> Step {
        if self.state.guards.is_empty() && self.state.mixed.parked.is_empty() {
            Ok(())
        } else {
            self.observable()
        }
    }

    #[cold]
    pub(super) fn observable<T>(&self) -> Step<T> {
        fail(Cause::ObservableUnderGuard { instruction: self.mnemonic() })
    }
}

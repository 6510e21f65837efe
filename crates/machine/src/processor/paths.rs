//! Under `.mixed`, runs both ways of a branch on a secret, and merges them again.
//!
//! This is symbolic execution with state merging, as bounded model checkers do it. One path runs and the others are
//! parked, each at a `join`. Of the paths in a call, the one that stands earliest in the code runs first, so none can
//! pass a `join` before all that lead there have arrived. Registers and the stack are merged there by selections. Memory is
//! shared, and a store takes effect only if its path is the real one.
//!
//! The parked paths are a decision list: the real one is the first whose `is_passed` is 0, or else the running one. So each
//! condition is relative to those before it, and `if (a) return 1; if (b) return 2; return 3;` gives `a ? 1 : b ? 2 : 3`.

use juliet_circuit::Binary;
use juliet_jal::{Opcode, Operation, Register};

use super::encrypted::with_constant;
use super::{Processor, Step, fail};
use crate::Cause;
use crate::alu::Alu;
use crate::state::{Parked, Path, Value};

/// A path has so many of the numbered registers to itself.
const REGISTERS: usize = 32;

/// Past so many in one call, paths that wait at the same place are merged, so that a long search takes little memory.
const MOST_PARKED: usize = 64;

impl<A: Alu> Processor<'_, A> {
    /// A branch to `target`. Of its two ways, the one that lies later in the code is parked.
    pub(super) fn fork(
        &mut self,
        test: Operation,
        a: Value<A::Word>,
        b: Value<A::Word>,
        target: usize,
        next: usize,
    ) -> Step<usize> {
        let (test, early, late) =
            if target < next { (test, target, next) } else { (opposite(test), next, target) };
        let is_passed = match self.apply(test, a, b)? {
            Value::Encrypted(word) => word,
            known => return Ok(if self.known(known) == Some(0) { late } else { early }),
        };
        let path = self.path_to_join(late)?;
        self.park(path, is_passed);
        let depth = self.call_depth();
        let own = self.state.mixed.parked.iter().rev().take_while(|parked| parked.path.call_depth == depth);
        if own.count() > MOST_PARKED {
            let gathered = self.gather(late)?;
            self.state.mixed.parked.push(gathered);
        }
        Ok(early)
    }

    #[inline(never)]
    pub(super) fn join(&mut self, next: usize) -> Step<usize> {
        let (here, depth) = (next - 1, self.call_depth());
        let own = self.state.mixed.parked.iter().rev().take_while(|parked| parked.path.call_depth == depth);
        let Some(first) = own.map(|parked| parked.path.position).min().filter(|&first| first <= here) else {
            return Ok(next);
        };
        self.alu.attribute_to(here);
        let running = self.path_to_join(here)?;
        let position = if first == here {
            let waiting = self.take(here);
            let merged = self.merge(&waiting, running)?;
            self.resume(merged)? + 1
        } else {
            let Parked { path, is_passed, .. } = self.gather(first)?;
            let is_passed = with_constant(&mut self.alu, Binary::Xor, is_passed, 1);
            self.park(running, is_passed);
            self.resume(path)?
        };
        self.pause_if_full();
        Ok(position)
    }

    pub(super) fn latest_parking(&self) -> u64 {
        self.state.mixed.parked.iter().map(|parked| parked.step).max().unwrap_or(0)
    }

    /// Whether the running path is the real one, if it may not be. A path that was parked before `address` was
    /// allocated cannot tell what happens there, so it is left out.
    pub(super) fn is_running(&mut self, address: u64) -> Option<A::Word> {
        let parked = &self.state.mixed.parked;
        let first = parked.iter().position(|parked| parked.heap_end > address)?;
        parked[first..]
            .iter()
            .map(|parked| parked.is_passed)
            .reduce(|a, b| self.alu.binary(Binary::And, a, b))
    }

    /// The running path, as it would stand at `position` with so many words of the stack its own.
    pub(super) fn path_to(&self, position: usize, stack_words: u64) -> Step<Path<A::Word>> {
        let registers = &self.state.registers[Register::nth(0).index()..][..REGISTERS];
        let values = [registers, &self.state.stack[self.below_top(stack_words)?..]].concat();
        Ok(Path {
            position,
            call_depth: self.call_depth(),
            stack_height: self.state.stack.len() as u64,
            values,
        })
    }

    /// Makes a path the running one, and gives its position. It may lie in a call around this one.
    pub(super) fn resume(&mut self, path: Path<A::Word>) -> Step<usize> {
        let state = &mut self.state;
        let Some((registers, stack)) = path.values.split_at_checked(REGISTERS) else {
            return fail(Cause::UnmatchedPath);
        };
        let kept =
            (path.stack_height as usize).checked_sub(stack.len()).filter(|&kept| kept <= state.stack.len());
        let Some(kept) = kept else { return fail(Cause::UnmatchedPath) };
        state.registers[Register::nth(0).index()..][..REGISTERS].copy_from_slice(registers);
        state.stack.truncate(kept);
        state.stack.extend(stack);
        state.control.returns.truncate(path.call_depth as usize);
        Ok(path.position)
    }

    fn path_to_join(&self, position: usize) -> Step<Path<A::Word>> {
        let join =
            self.context.program.code().instructions.get(position).filter(|join| join.opcode == Opcode::Join);
        let Some(&[dead, stack_words, ..]) = join.map(|join| &join.slots) else {
            return fail(Cause::UnmatchedPath);
        };
        let (dead, mut path) = (self.plain(dead)?, self.path_to(position, self.plain(stack_words)?)?);
        for register in (0..REGISTERS).filter(|register| dead >> register & 1 == 1) {
            path.values[register] = Value::ZERO;
        }
        Ok(path)
    }

    fn park(&mut self, path: Path<A::Word>, is_passed: A::Word) {
        let control = &mut self.state.control;
        control.steps += path.values.len() as u64 / REGISTERS as u64;
        self.state.mixed.parked.push(Parked {
            path,
            is_passed,
            heap_end: control.heap_end,
            step: control.steps,
        });
    }

    /// Takes the paths of this call that wait at `position` out of the list. Those behind them must then exclude them.
    fn take(&mut self, position: usize) -> Vec<Parked<A::Word>> {
        let (depth, list) = (self.call_depth(), &mut self.state.mixed.parked);
        let own = list.iter().rev().take_while(|parked| parked.path.call_depth == depth).count();
        let (mut taken, mut pending, mut all_passed) = (Vec::new(), 0, None);
        for mut parked in list.split_off(list.len() - own) {
            if parked.path.position == position {
                taken.push(parked);
                continue;
            }
            for before in &taken[std::mem::replace(&mut pending, taken.len())..] {
                all_passed = self.both(all_passed, Some(before.is_passed));
            }
            if let Some(all_passed) = all_passed {
                let is_real = with_constant(&mut self.alu, Binary::Xor, parked.is_passed, 1);
                let is_real = self.alu.binary(Binary::And, all_passed, is_real);
                parked.is_passed = with_constant(&mut self.alu, Binary::Xor, is_real, 1);
            }
            self.state.mixed.parked.push(parked);
        }
        taken
    }

    /// The same paths, merged into one that may stand last in the list.
    fn gather(&mut self, position: usize) -> Step<Parked<A::Word>> {
        let taken = self.take(position);
        let (last, before) = taken.split_last().expect("a path waits there");
        let flags = taken.iter().map(|parked| parked.is_passed);
        Ok(Parked {
            is_passed: flags.reduce(|a, b| self.alu.binary(Binary::And, a, b)).unwrap_or(last.is_passed),
            heap_end: taken.iter().map(|parked| parked.heap_end).fold(0, u64::max),
            step: taken.iter().map(|parked| parked.step).fold(0, u64::max),
            path: self.merge(before, last.path.clone())?,
        })
    }

    /// Each value of the first of `waiting` that is not passed, or else that of `path`.
    fn merge(&mut self, waiting: &[Parked<A::Word>], mut path: Path<A::Word>) -> Step<Path<A::Word>> {
        let shape = |path: &Path<A::Word>| (path.stack_height, path.values.len());
        if waiting.iter().any(|parked| shape(&parked.path) != shape(&path)) {
            return fail(Cause::UnmatchedPath);
        }
        for (index, value) in path.values.iter_mut().enumerate() {
            // A dead word of the stack may hold a number on one path and a reference on another. How many picks
            // that takes must not depend on which numbers an ALU knows to be equal.
            let is_reference = |value: Value<A::Word>| matches!(value, Value::Reference(_));
            let is_pick =
                is_reference(*value) || waiting.iter().any(|parked| is_reference(parked.path.values[index]));
            let of = |parked: &Parked<A::Word>| match parked.path.values[index] {
                value if is_pick && !is_reference(value) => Value::ZERO,
                value => value,
            };
            // Neighbours with the same value share one selection, so that `a && b` selects by a conjunction.
            for alike in waiting.chunk_by(|a, b| Self::is_same(of(a), of(b))).rev() {
                let other = of(&alike[0]);
                if !Self::is_same(*value, other) {
                    let flags = alike.iter().map(|parked| parked.is_passed);
                    let all_passed = flags.reduce(|a, b| self.alu.binary(Binary::And, a, b));
                    *value = self.choose(all_passed.map_or(Value::ZERO, Value::Encrypted), *value, other)?;
                }
            }
        }
        Ok(path)
    }
}

fn opposite(test: Operation) -> Operation {
    use Operation::*;
    let pairs = [
        (Equal, NotEqual),
        (Less, GreaterOrEqual),
        (Greater, LessOrEqual),
        (LessSigned, GreaterOrEqualSigned),
        (GreaterSigned, LessOrEqualSigned),
    ];
    let other = |(a, b)| (a == test).then_some(b).or((b == test).then_some(a));
    pairs.into_iter().find_map(other).expect("the table has no other branch")
}

//! Makes a plan fit a memory budget, by holding fewer selectors and making them again.
//!
//! This is register allocation with rematerialisation. A selector is 28 times the size of its bit, so the bit is
//! kept, or the tape read again. All uses are known, so the one to let go is that whose next use is furthest
//! off (Belady's rule), once the distance is weighed against the price of making it again.
//!
//! The noise model holds for the new plan: it takes a selector and its remake for one family, and errors through one
//! family weigh more than those through two.

use crate::plan::Plan;
use crate::step::{Operand, Step, ValueType};
use juliet_params::cmux::SELECTOR_BYTES;
use std::collections::BTreeSet;

/// A lift is about this many times as dear to make again, for its size, as what comes from the tape.
const LIFT_DEARER: usize = 30;

/// The work needs more memory than the budget allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the ciphertexts need {needed_bytes} bytes of memory")]
pub struct OverBudget {
    /// What it needs.
    pub needed_bytes: u64,
    /// The instruction at which it needs it.
    pub instruction: u32,
}

impl Plan {
    /// A plan with the same results whose ciphertexts fit in `memory_bytes`, beside `stored_bytes` of others.
    pub fn fitted(self, memory_bytes: u64, stored_bytes: u64) -> Result<Self, OverBudget> {
        let (mut tighter, mut most_selectors) = (None, (memory_bytes / SELECTOR_BYTES) as usize);
        loop {
            let (peak, instruction) = tighter.as_ref().unwrap_or(&self).peak();
            let needed_bytes = peak + stored_bytes;
            if needed_bytes <= memory_bytes {
                return Ok(tighter.unwrap_or(self));
            }
            most_selectors = most_selectors * 2 / 3;
            if most_selectors == 0 || self.steps().all(|step| step.yields() != ValueType::Selector) {
                return Err(OverBudget { needed_bytes, instruction });
            }
            tighter = Some(holding_at_most(&self, most_selectors));
        }
    }
}

/// Emits each load where it is read, and each selector where it is read and no longer held.
fn holding_at_most(plan: &Plan, most_selectors: usize) -> Plan {
    let bytes = |step: usize| plan.step(step).yields().bytes();
    // For each selector or expansion, the steps that have yet to need it, the next one last.
    let mut readers = vec![Vec::new(); plan.steps().len()];
    for (index, step) in plan.steps().enumerate().rev().filter(|(_, step)| !is_remade(step)) {
        bulky_operands(plan, step).for_each(|read| readers[read].push(index));
    }

    let mut copy = Copy { from: plan, to: Plan::new(plan.engine()), moved: vec![None; readers.len()] };
    let (mut from_tape, mut lifted, mut held_bytes) = (BTreeSet::new(), BTreeSet::new(), 0);
    for (index, step) in plan.steps().enumerate().filter(|(_, step)| !is_remade(step)) {
        copy.emit(index);
        for read in bulky_operands(plan, step) {
            let by_next_use = if plan.step(read).bootstraps() > 0 { &mut lifted } else { &mut from_tape };
            held_bytes -= if by_next_use.remove(&(index, read)) { bytes(read) } else { 0 };
            readers[read].pop();
            if let (Some(&next_use), Some(_)) = (readers[read].last(), copy.moved[read]) {
                by_next_use.insert((next_use, read));
                held_bytes += bytes(read);
            }
        }
        // The next step may have to make a selector.
        while held_bytes + SELECTOR_BYTES > most_selectors as u64 * SELECTOR_BYTES {
            let wait =
                |held: &BTreeSet<(usize, usize)>| held.last().map_or(0, |&(next_use, _)| next_use - index);
            let held =
                if wait(&lifted) > LIFT_DEARER * wait(&from_tape) { &mut lifted } else { &mut from_tape };
            let Some((_, furthest)) = held.pop_last() else { break };
            (copy.moved[furthest], held_bytes) = (None, held_bytes - bytes(furthest));
        }
    }
    copy.to
}

fn is_load(step: &Step) -> bool {
    matches!(step, Step::Load(_) | Step::LoadPacked(_))
}

fn is_remade(step: &Step) -> bool {
    is_load(step) || matches!(step.yields(), ValueType::Selector | ValueType::Expansion)
}

/// The selectors that `step` reads, and the expansions that would make them again.
fn bulky_operands(plan: &Plan, step: &Step) -> impl Iterator<Item = usize> {
    let selectors =
        step.operands().map(Operand::step).filter(|&read| plan.step(read).yields() == ValueType::Selector);
    selectors
        .flat_map(|selector| match plan.step(selector) {
            Step::Sibling(expansion, _) => [Some(selector), Some(expansion.step())],
            _ => [Some(selector), None],
        })
        .flatten()
}

/// A plan that is being written out again.
struct Copy<'a> {
    from: &'a Plan,
    to: Plan,
    /// Where the latest copy of each step is, if that is still held.
    moved: Vec<Option<usize>>,
}

impl Copy<'_> {
    fn emit(&mut self, index: usize) {
        let (from, step) = (self.from, self.from.step(index));
        for read in step.operands().map(Operand::step) {
            if self.moved[read].is_none() || is_load(from.step(read)) {
                self.emit(read);
            }
        }
        let step = step.renumbered(|read| self.moved[read].expect("operands come first"));
        self.moved[index] = Some(self.to.push(step, from.instruction(index)).step());
    }
}

//! Makes a plan fit a memory budget, by holding fewer selectors and lifting their bits again.
//!
//! This is register allocation with rematerialisation. A selector is 28 times the size of its bit, so the bit is
//! kept and the selector made again. All uses are known, so the one to let go is that whose next use is furthest
//! off (Belady's rule), which gives the fewest lifts.
//!
//! The noise model holds for the new plan: it takes both lifts of a bit for one selector, and errors through one
//! selector weigh more than those through two.

use crate::plan::Plan;
use crate::step::{Operand, Step, ValueType};
use juliet_params::cmux::SELECTOR_BYTES;
use std::collections::BTreeSet;

/// However small the budget, a count may hold this many selectors at once.
pub(crate) const LEAST_COUNT_SELECTORS: usize = 48;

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

/// Emits each load where it is read, and each lift where it is read and no longer held.
fn holding_at_most(plan: &Plan, most_selectors: usize) -> Plan {
    let is_lift = |step: &usize| plan.step(*step).yields() == ValueType::Selector;
    let selectors_of =
        |step: &Step| step.operands().map(Operand::step).filter(is_lift).collect::<BTreeSet<_>>();
    // For each lift, the steps that have yet to read it, the next one last.
    let mut readers = vec![Vec::new(); plan.steps().len()];
    for (index, step) in plan.steps().enumerate().rev() {
        selectors_of(step).into_iter().for_each(|lift| readers[lift].push(index));
    }

    let mut copy = Copy { from: plan, to: Plan::new(plan.engine()), moved: vec![0; readers.len()] };
    let mut held_by_next_use = BTreeSet::new();
    for (index, step) in plan.steps().enumerate() {
        if matches!(step, Step::Load(_)) || is_lift(&index) {
            continue;
        }
        let selectors = selectors_of(step);
        for &lift in &selectors {
            if !held_by_next_use.remove(&(index, lift)) {
                copy.emit(lift);
            }
        }
        while held_by_next_use.len() > most_selectors.saturating_sub(selectors.len()) {
            held_by_next_use.pop_last();
        }
        copy.emit(index);
        for lift in selectors {
            readers[lift].pop();
            held_by_next_use.extend(readers[lift].last().map(|&next_use| (next_use, lift)));
        }
    }
    copy.to
}

/// A plan that is being written out again.
struct Copy<'a> {
    from: &'a Plan,
    to: Plan,
    /// Where the latest copy of each step is.
    moved: Vec<usize>,
}

impl Copy<'_> {
    fn emit(&mut self, index: usize) {
        let (from, step) = (self.from, self.from.step(index));
        let loads =
            step.operands().map(Operand::step).filter(|&read| matches!(from.step(read), Step::Load(_)));
        loads.for_each(|load| self.emit(load));
        self.moved[index] =
            self.to.push(step.renumbered(|read| self.moved[read]), from.instruction(index)).step();
    }
}

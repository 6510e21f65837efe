//! Makes a plan fit a memory budget, by holding fewer selectors and making them again.
//!
//! This is register allocation with rematerialisation. A selector is 28 times the size of its bit, so the bit is
//! kept, or the tape read again. All uses are known, so the one to let go is that whose next use is furthest
//! off (Belady's rule), once the distance is weighed against the price of making it again. At each step selectors get
//! the room that the other values leave, so the price rises with no jump as the budget falls.
//!
//! Those other values cannot be let go, and only another [order](crate::order) of the steps holds fewer of them.
//!
//! The noise model holds for the new plan: it takes a selector and its remake for one family, and errors through one
//! family weigh more than those through two.

use crate::order::by_demand;
use crate::plan::Plan;
use crate::step::{Operand, Step, ValueType};
use juliet_params::Work;
use juliet_params::cmux::{EXPANSION_BYTES, SELECTOR_BYTES};
use std::collections::BTreeSet;

/// Up to one part in this many of the selectors' room is left free, so that threads can work ahead in it.
const SPARE_SHARE: u64 = 8;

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
        let excess = (self.peak_bytes() + stored_bytes).saturating_sub(memory_bytes);
        if excess == 0 {
            return Ok(self);
        }
        let fit = |order: Vec<usize>| {
            let plan = within(&self, order, memory_bytes.saturating_sub(stored_bytes), excess);
            let (peak, instruction) = plan.peak();
            let needed_bytes = peak + stored_bytes;
            if needed_bytes <= memory_bytes {
                Ok(plan)
            } else {
                Err(OverBudget { needed_bytes, instruction })
            }
        };
        // The written order keeps more bootstraps abreast, which is worth a sixteenth of the work.
        let is_as_good = |written: &Self, other: &Self| written.work() * 15 <= other.work() * 16;
        match fit((0..self.steps().len()).collect()) {
            Ok(written) if is_as_good(&written, &self) => Ok(written),
            written => match (written, fit(by_demand(&self))) {
                (Ok(written), Ok(other)) => Ok(if is_as_good(&written, &other) { written } else { other }),
                (Ok(plan), Err(_)) | (Err(_), Ok(plan)) => Ok(plan),
                (Err(one), Err(other)) => {
                    Err(if other.needed_bytes < one.needed_bytes { other } else { one })
                }
            },
        }
    }
}

/// Emits the steps in `order`, each load where it is read, and each selector where it is read and no longer held.
/// The room left spare is no more than the `excess` of the plan as it was, so that it too starts from nothing.
fn within(plan: &Plan, mut order: Vec<usize>, room: u64, excess: u64) -> Plan {
    order.retain(|&index| !is_remade(plan.step(index)));
    let mut copy = Copy { from: plan, to: Plan::new(plan.engine()), moved: vec![None; plan.steps().len()] };
    let mut held = Held::default();
    let mut next_uses = next_uses(plan, &order);
    for (now, (&index, pinned)) in order.iter().zip(pinned_bytes(plan, &order)).enumerate() {
        let mut in_use = 0;
        for (selector, expansion) in bulky_operands(plan, index) {
            [selector].into_iter().chain(expansion).for_each(|read| held.remove(plan, now, read));
            let is_at_hand = |read: usize| copy.moved[read].is_some();
            let expands = expansion.is_some_and(|expansion| is_at_hand(expansion) || !is_at_hand(selector));
            in_use += SELECTOR_BYTES + if expands { EXPANSION_BYTES } else { 0 };
        }
        let free = room.saturating_sub(pinned + in_use);
        while held.bytes > free - excess.min(free / SPARE_SHARE) {
            copy.moved[held.let_go(now)] = None;
        }
        copy.emit(index);
        for read in bulky_steps(plan, index) {
            let next_use = next_uses.pop().flatten().filter(|_| copy.moved[read].is_some());
            next_use.into_iter().for_each(|next_use| held.insert(plan, next_use as usize, read));
        }
    }
    copy.to
}

/// The selectors and expansions that wait for their next use.
#[derive(Default)]
struct Held {
    /// The next use and the step, for each of [`Self::KINDS`].
    by_next_use: [BTreeSet<(usize, usize)>; 3],
    bytes: u64,
}

impl Held {
    /// The size of a lifted selector, an expansion and a sibling, and the price of making each again.
    const KINDS: [(u64, Work); 3] =
        [(SELECTOR_BYTES, Work::LIFT), (EXPANSION_BYTES, Work::EXPANSION), (SELECTOR_BYTES, Work::SIBLING)];

    fn kind(step: &Step) -> usize {
        match step {
            Step::Expand { .. } => 1,
            Step::Sibling(..) => 2,
            _ => 0,
        }
    }

    fn insert(&mut self, plan: &Plan, next_use: usize, index: usize) {
        let kind = Self::kind(plan.step(index));
        if self.by_next_use[kind].insert((next_use, index)) {
            self.bytes += Self::KINDS[kind].0;
        }
    }

    fn remove(&mut self, plan: &Plan, next_use: usize, index: usize) {
        let kind = Self::kind(plan.step(index));
        if self.by_next_use[kind].remove(&(next_use, index)) {
            self.bytes -= Self::KINDS[kind].0;
        }
    }

    /// Gives up the one that frees the most memory, for the longest, for its price.
    fn let_go(&mut self, now: usize) -> usize {
        let gain = |&kind: &usize| {
            let (bytes, price) = Self::KINDS[kind];
            let furthest = self.by_next_use[kind].last();
            furthest.map(|&(next_use, _)| (next_use - now) as u64 * bytes / price.in_units_of(Work::CMUX))
        };
        let kind = (0..Self::KINDS.len()).max_by_key(gain).expect("there are kinds");
        self.bytes -= Self::KINDS[kind].0;
        self.by_next_use[kind].pop_last().expect("something is held").1
    }
}

/// For each turn of `order`, the memory of the values that cannot be let go. A lifted bit is among them for as long as
/// its selector might be made again.
fn pinned_bytes(plan: &Plan, order: &[usize]) -> Vec<u64> {
    let bytes = |index: usize| plan.step(index).yields().bytes();
    let (mut is_live, mut live_bytes) = (vec![false; plan.steps().len()], 0);
    let mut pinned = vec![0; order.len()];
    for (&index, pinned) in order.iter().zip(&mut pinned).rev() {
        let mut passing = 0;
        for read in plan.step(index).operands().map(Operand::step) {
            let read = if let Step::Lift(bit) = plan.step(read) { bit.step() } else { read };
            if is_load(plan.step(read)) {
                passing += bytes(read);
            } else if !is_remade(plan.step(read)) && !std::mem::replace(&mut is_live[read], true) {
                live_bytes += bytes(read);
            }
        }
        if is_live[index] {
            live_bytes -= bytes(index);
        }
        *pinned = live_bytes + passing + bytes(index);
    }
    // What no step reads, as what is kept, stays to the end.
    let mut kept = 0;
    for (&index, pinned) in order.iter().zip(&mut pinned) {
        *pinned += kept;
        kept += if is_live[index] { 0 } else { bytes(index) };
    }
    pinned
}

/// For each of the [`bulky_steps`] of each turn of `order`, the turn that next needs it. The first comes last.
fn next_uses(plan: &Plan, order: &[usize]) -> Vec<Option<u32>> {
    let (mut next_use, mut next_uses) = (vec![None; plan.steps().len()], Vec::new());
    for (now, &index) in order.iter().enumerate().rev() {
        let first = next_uses.len();
        next_uses.extend(bulky_steps(plan, index).map(|read| next_use[read]));
        next_uses[first..].reverse();
        bulky_steps(plan, index).for_each(|read| next_use[read] = Some(now as u32));
    }
    next_uses
}

fn is_load(step: &Step) -> bool {
    matches!(step, Step::Load(_) | Step::LoadPacked(_))
}

fn is_remade(step: &Step) -> bool {
    is_load(step) || matches!(step.yields(), ValueType::Selector | ValueType::Expansion)
}

/// Each selector that a step reads, and the expansion that would make it again.
fn bulky_operands(plan: &Plan, index: usize) -> impl Iterator<Item = (usize, Option<usize>)> {
    plan.step(index).operands().filter_map(|read| match plan.step(read.step()) {
        Step::Sibling(expansion, _) => Some((read.step(), Some(expansion.step()))),
        step => (step.yields() == ValueType::Selector).then_some((read.step(), None)),
    })
}

fn bulky_steps(plan: &Plan, index: usize) -> impl Iterator<Item = usize> {
    bulky_operands(plan, index).flat_map(|(selector, expansion)| [selector].into_iter().chain(expansion))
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
        let first = self.to.steps().len();
        for read in step.operands().map(Operand::step) {
            // A load that the step reads twice is made once. Nothing would read the first copy, or free it.
            if self.moved[read].is_none_or(|copy| copy < first && is_load(from.step(read))) {
                self.emit(read);
            }
        }
        let step = step.renumbered(|read| self.moved[read].expect("operands come first"));
        self.moved[index] = Some(self.to.push(step, from.instruction(index)).step());
    }
}

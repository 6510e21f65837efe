//! Chooses the rank of each step, in one pass over the plan.
//!
//! A lift has no rank until its first user is placed, and then the two go together: to the rank where the
//! values that must be fetched, and the work already given out, cost least. Balancing in the plan's order
//! keeps the ranks abreast, which the memory budget needs. Lastly each lift settles on the least busy of the
//! ranks that use its selector, so a selector with users on one rank never moves.

use crate::placement::{Shape, add_once, is_free};
use juliet_params::cmux::SELECTOR_BYTES;
use juliet_params::{BIT_BYTES, Costs};
use juliet_plan::{Plan, Step, ValueType};

/// What fetching a bit is taken to cost, waiting included. A selector costs more by its size.
const BIT_PRICE: f64 = 1e-4;
const SELECTOR_PRICE: f64 = BIT_PRICE * (SELECTOR_BYTES / BIT_BYTES) as f64;
/// Work counts double on a rank that is this many bootstraps a thread busier.
const BALANCE: f64 = 8.0;
/// Work stays on a rank until that is ahead by this many bootstraps, or half its threads if that is more.
/// Neighbours in a plan mostly read each other, and make a batch together.
const STAY: f64 = 2.0;

struct Placer<'a> {
    plan: &'a Plan,
    shape: &'a Shape,
    bootstrap_seconds: f64,
    homes: Vec<Option<usize>>,
    /// The ranks that read each value. Those of a selector leave out its `Unlift`.
    users: Vec<Vec<usize>>,
    /// How many steps that have yet to be placed read each value.
    readers_left: Vec<u32>,
    /// The seconds of work that each rank has.
    loads: Vec<f64>,
    previous: usize,
}

pub(crate) fn homes(
    plan: &Plan,
    shape: &Shape,
    holder: impl Fn(usize) -> Option<usize>,
) -> Vec<Option<usize>> {
    let steps = plan.steps().len();
    let mut placer = Placer {
        plan,
        shape,
        bootstrap_seconds: Costs::of(plan.engine()).bootstrap.typical_seconds(),
        homes: (0..steps).map(&holder).collect(),
        users: vec![Vec::new(); steps],
        readers_left: vec![0; steps],
        loads: vec![0.0; shape.threads.len()],
        previous: 0,
    };
    for step in plan.steps().filter(|step| !matches!(step, Step::Unlift(_))) {
        distinct_operands(step).into_iter().for_each(|operand| placer.readers_left[operand] += 1);
    }
    (0..steps).for_each(|index| placer.visit(index));
    for (index, step) in plan.steps().enumerate() {
        match step {
            _ if placer.is_selector(index) && holder(index).is_none() => placer.settle_lift(index),
            Step::Unlift(lift) => placer.homes[index] = placer.homes[lift.step()],
            _ => {}
        }
    }
    placer.homes
}

fn distinct_operands(step: &Step) -> Vec<usize> {
    let mut operands: Vec<_> = step.operands().map(|operand| operand.step()).collect();
    operands.sort_unstable();
    operands.dedup();
    operands
}

impl Placer<'_> {
    fn visit(&mut self, index: usize) {
        match self.plan.step(index) {
            step if is_free(self.plan, step) => {}
            Step::Unlift(_) => {}
            Step::Lift(bit) => self.place_unlift(bit.step()),
            Step::Digit(count, _) => self.homes[index] = self.homes[count.step()],
            // The store is the leader's.
            Step::Load(_) => self.homes[index] = Some(0),
            Step::Keep(_, bit) => {
                self.place_unlift(bit.step());
                self.homes[index] = Some(0);
            }
            step => {
                let operands = distinct_operands(step);
                operands.iter().for_each(|&operand| self.place_unlift(operand));
                let is_new = |&&operand: &&usize| self.is_selector(operand) && self.homes[operand].is_none();
                let group: Vec<_> = operands.iter().filter(is_new).copied().chain([index]).collect();
                self.place(&group);
            }
        }
    }

    /// An `Unlift` goes with its lift, which must now have a rank.
    fn place_unlift(&mut self, index: usize) {
        if let Step::Unlift(lift) = self.plan.step(index) {
            if self.homes[lift.step()].is_none() {
                self.place(&[lift.step()]);
            }
            self.homes[index] = self.homes[lift.step()];
        }
    }

    fn place(&mut self, group: &[usize]) {
        let work: f64 = group.iter().map(|&index| self.seconds(index)).sum();
        let operands: Vec<_> =
            group.iter().flat_map(|&index| distinct_operands(self.plan.step(index))).collect();
        let mut costs: Vec<_> = (0..self.loads.len()).map(|rank| self.crowding(rank, work)).collect();
        for &operand in &operands {
            let Some(home) = self.homes[operand] else { continue };
            // A selector serves the later users on its new rank too.
            let sharers = (f64::from(self.readers_left[operand]) / costs.len() as f64).max(1.0);
            let price = if self.is_selector(operand) { SELECTOR_PRICE / sharers } else { BIT_PRICE };
            let others = self.users[operand].iter().copied().filter(|&rank| rank != home);
            others.chain([home]).for_each(|rank| costs[rank] -= price);
        }
        let rank = (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);

        group.iter().for_each(|&index| self.homes[index] = Some(rank));
        self.loads[rank] += work;
        self.previous = rank;
        for operand in operands {
            let is_there = self.homes[operand] == Some(rank) || self.users[operand].contains(&rank);
            if self.is_selector(operand) && !is_there && self.shape.lifts_again(rank) {
                self.loads[rank] += self.seconds(operand);
            }
            self.readers_left[operand] -= 1;
            add_once(&mut self.users[operand], rank);
        }
    }

    /// What it costs to give `work` to a rank, for how busy that is.
    fn crowding(&self, rank: usize, work: f64) -> f64 {
        let threads = self.shape.threads[rank] as f64;
        let grace = if rank == self.previous { STAY.max(threads / 2.0) } else { 0.0 };
        work * ((self.loads[rank] + work / 2.0) / self.bootstrap_seconds - grace) / threads / BALANCE
    }

    fn settle_lift(&mut self, index: usize) {
        let before = *self.homes[index].get_or_insert(0);
        let users = &self.users[index];
        if users.contains(&before) && self.shape.lifts_again(before) {
            return;
        }
        let seconds = self.seconds(index);
        self.loads[before] -= seconds;
        let busy = |rank: usize| (self.loads[rank] + seconds) / self.shape.threads[rank] as f64;
        let home = users.iter().copied().min_by(|&a, &b| busy(a).total_cmp(&busy(b))).unwrap_or(before);
        self.loads[home] += seconds;
        self.homes[index] = Some(home);
    }

    fn is_selector(&self, index: usize) -> bool {
        self.plan.step(index).yields() == ValueType::Selector
    }

    fn seconds(&self, index: usize) -> f64 {
        self.plan.step(index).work(self.plan.engine()).typical_seconds()
    }
}

//! Chooses the rank of each step, in one pass over the plan's [strands](crate::strands).
//!
//! A lift has no rank until its first user is placed, and then the two go together: to the rank where the
//! values that must be fetched or made again, and the work already given out, cost least. Balancing in the plan's
//! order keeps the ranks abreast, which the memory budget needs. Lastly each lift settles on the least busy of the
//! ranks that use its selector, so a selector with users on one rank never moves.

use crate::placement::{Shape, add_once, is_local};
use crate::strands::strands;
use juliet_params::cmux::SELECTOR_BYTES;
use juliet_params::{BIT_BYTES, Costs, Work};
use juliet_plan::{Plan, Step};

/// What fetching a bit or a packed word is taken to cost, waiting included. A selector costs more by its size.
const BIT_PRICE: f64 = 1e-4;
const SELECTOR_PRICE: f64 = BIT_PRICE * (SELECTOR_BYTES / BIT_BYTES) as f64;
/// Work is dealt out in grains of a bootstrap, or smaller ones if each thread would get fewer than this.
const LEAST_GRAINS: u64 = 32;
/// In CMUXes. A grain takes no less time than a value takes from one rank to another.
const SMALLEST_GRAIN: u64 = 100;
/// Work counts double on a rank that is this many grains a thread busier.
const BALANCE: f64 = 8.0;
/// Work stays on a rank until that is ahead by this many grains, or half its threads if that is more.
/// Neighbours in a plan mostly read each other, and make a batch together.
const STAY: f64 = 2.0;

struct Placer<'a> {
    plan: &'a Plan,
    shape: &'a Shape,
    grain_seconds: f64,
    homes: Vec<Option<usize>>,
    /// The ranks that read each value. Those of a selector leave out its `Unlift`.
    users: Vec<Vec<usize>>,
    /// How many strands that have yet to be placed read each value.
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
    let (steps, threads) = (plan.steps().len(), shape.threads.iter().sum::<usize>() as u64);
    let share = plan.work().in_units_of(Work::CMUX * (LEAST_GRAINS * threads));
    let grain = (Work::CMUX * share.max(SMALLEST_GRAIN)).min(Costs::of(plan.engine()).bootstrap);
    let mut placer = Placer {
        plan,
        shape,
        grain_seconds: grain.typical_seconds(),
        homes: (0..steps).map(&holder).collect(),
        users: vec![Vec::new(); steps],
        readers_left: vec![0; steps],
        loads: vec![0.0; shape.threads.len()],
        previous: 0,
    };
    let is_member = |index| match plan.step(index) {
        Step::Lift(_) | Step::Unlift(_) | Step::Load(_) | Step::LoadPacked(_) | Step::Keep(..) => false,
        step => !is_local(plan, step),
    };
    let strands = strands(plan, is_member, grain);
    for strand in &strands {
        placer.operands(strand).into_iter().for_each(|operand| placer.readers_left[operand] += 1);
    }
    strands.iter().enumerate().for_each(|(index, strand)| placer.visit(index, strand));
    for (index, step) in plan.steps().enumerate() {
        match step {
            Step::Lift(_) if holder(index).is_none() => placer.settle_lift(index),
            Step::Unlift(lift) => placer.homes[index] = placer.homes[lift.step()],
            _ => {}
        }
    }
    placer.homes
}

impl Placer<'_> {
    /// `strand` is the one that ends at this step, if any does.
    fn visit(&mut self, index: usize, strand: &[usize]) {
        match self.plan.step(index) {
            Step::Lift(bit) => self.place_unlift(bit.step()),
            // The store is the leader's.
            step @ (Step::Load(_) | Step::LoadPacked(_)) if !is_local(self.plan, step) => {
                self.homes[index] = Some(0);
            }
            Step::Keep(_, bit) => {
                self.place_unlift(bit.step());
                self.homes[index] = Some(0);
            }
            _ if strand.is_empty() => {}
            _ => {
                let operands = self.operands(strand);
                operands.iter().for_each(|&operand| self.place_unlift(operand));
                let is_new = |&&operand: &&usize| self.is_lift(operand) && self.homes[operand].is_none();
                let group: Vec<_> = operands.iter().filter(is_new).chain(strand).copied().collect();
                self.place(&group);
                operands.into_iter().for_each(|operand| self.readers_left[operand] -= 1);
            }
        }
    }

    /// What these steps read, and the expansions of the siblings among that.
    fn operands(&self, steps: &[usize]) -> Vec<usize> {
        let mut operands = Vec::new();
        for operand in steps.iter().flat_map(|&step| self.plan.step(step).operands()) {
            operands.push(operand.step());
            if let Step::Sibling(expansion, _) = self.plan.step(operand.step()) {
                operands.push(expansion.step());
            }
        }
        operands.sort_unstable();
        operands.dedup();
        operands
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
        let operands = self.operands(group);
        let own: f64 = group.iter().map(|&index| self.seconds(index)).sum();
        let is_new = |&&operand: &&usize| self.is_local(operand) && self.users[operand].is_empty();
        let work = own + operands.iter().filter(is_new).map(|&operand| self.seconds(operand)).sum::<f64>();
        let mut costs: Vec<_> = (0..self.loads.len()).map(|rank| self.crowding(rank, work)).collect();
        for &operand in &operands {
            // A selector serves the later users on its new rank too.
            let sharers = (f64::from(self.readers_left[operand]) / costs.len() as f64).max(1.0);
            let price = match self.homes[operand] {
                Some(_) if self.is_lift(operand) => SELECTOR_PRICE / sharers,
                None if self.is_local(operand) => self.seconds(operand) / sharers,
                _ => BIT_PRICE,
            };
            let others =
                self.users[operand].iter().copied().filter(|&rank| Some(rank) != self.homes[operand]);
            others.chain(self.homes[operand]).for_each(|rank| costs[rank] -= price);
        }
        let rank = (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);

        group.iter().for_each(|&index| self.homes[index] = Some(rank));
        self.loads[rank] += own;
        self.previous = rank;
        for operand in operands {
            let is_there = self.homes[operand] == Some(rank) || self.users[operand].contains(&rank);
            if !is_there && (self.is_local(operand) || self.is_lift(operand) && self.shape.lifts_again(rank))
            {
                self.loads[rank] += self.seconds(operand);
            }
            add_once(&mut self.users[operand], rank);
        }
    }

    /// What it costs to give `work` to a rank, for how busy that is.
    fn crowding(&self, rank: usize, work: f64) -> f64 {
        let threads = self.shape.threads[rank] as f64;
        let grace = if rank == self.previous { STAY.max(threads / 2.0) } else { 0.0 };
        work * ((self.loads[rank] + work / 2.0) / self.grain_seconds - grace) / threads / BALANCE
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

    fn is_lift(&self, index: usize) -> bool {
        matches!(self.plan.step(index), Step::Lift(_))
    }

    fn is_local(&self, index: usize) -> bool {
        is_local(self.plan, self.plan.step(index))
    }

    fn seconds(&self, index: usize) -> f64 {
        self.plan.step(index).work(self.plan.engine()).typical_seconds()
    }
}

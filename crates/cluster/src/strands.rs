//! Groups the steps of a plan into *strands*, each of which goes to one rank whole.
//!
//! A CMUX takes less time than a message does, so placing steps one by one would either scatter a chain or never leave
//! the first rank. In the plan's order, each step therefore joins the strands of its operands, by union-find, while
//! together they stay under a grain. That cuts a tree into subtrees. A chain of packed CMUXes can use only one thread,
//! so it grows past the grain, and takes in the short branches that leave it and come back.

use juliet_params::Work;
use juliet_plan::{Plan, Step, ValueType};

struct Forest {
    /// A strand's root is its latest step.
    parents: Vec<usize>,
    /// At each root, the strand's work and that of the selectors that it is the first to use.
    work: Vec<Work>,
    /// At each root, a step of another strand that this one branches from.
    stems: Vec<Option<usize>>,
}

impl Forest {
    fn root(&mut self, mut step: usize) -> usize {
        while self.parents[step] != step {
            self.parents[step] = self.parents[self.parents[step]];
            step = self.parents[step];
        }
        step
    }
}

/// At the last step of each strand, all of its steps. Only those that `is_member` are in one.
pub(crate) fn strands(plan: &Plan, is_member: impl Fn(usize) -> bool, grain: Work) -> Vec<Vec<usize>> {
    let steps = plan.steps().len();
    let work = plan.steps().map(|step| step.work(plan.engine())).collect();
    let mut forest = Forest { parents: (0..steps).collect(), work, stems: vec![None; steps] };
    for (index, step) in plan.steps().enumerate() {
        let mut roots = Vec::new();
        for operand in step.operands().map(|operand| operand.step()) {
            if matches!(plan.step(operand).yields(), ValueType::Selector | ValueType::Expansion) {
                let unclaimed = std::mem::take(&mut forest.work[operand]);
                forest.work[index] += unclaimed;
            } else if is_member(index) && is_member(operand) {
                roots.push(forest.root(operand));
            }
        }
        roots.sort_unstable();
        roots.dedup();
        if roots.iter().map(|&root| forest.work[root]).sum::<Work>() + forest.work[index] > grain {
            // Only one reader carries a chain on, or all that branch from it would share its rank.
            let is_carried_on = |&root: &usize| match step {
                Step::PackedCmux(_, arms) => arms.iter().any(|arm| arm.packed.step() == root),
                _ => matches!(step, Step::Extract(_)),
            };
            let heaviest = roots.iter().copied().max_by_key(|&root| forest.work[root]);
            let mut branches = roots.clone();
            branches.retain(|&root| {
                Some(root) != heaviest
                    && forest.work[root] <= grain
                    && forest.stems[root].map(|stem| forest.root(stem)) == heaviest
            });
            if heaviest.is_some_and(|root| is_carried_on(&root) || !branches.is_empty()) {
                roots = branches.into_iter().chain(heaviest).collect();
            } else {
                (forest.stems[index], roots) = (heaviest, Vec::new());
            }
        }
        for root in roots {
            let joined = forest.work[root];
            forest.parents[root] = index;
            forest.stems[index] = forest.stems[index].or(forest.stems[root]);
            forest.work[index] += joined;
        }
    }
    let mut strands = vec![Vec::new(); steps];
    (0..steps).filter(|&step| is_member(step)).for_each(|step| strands[forest.root(step)].push(step));
    strands
}

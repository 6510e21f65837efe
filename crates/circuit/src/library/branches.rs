//! Rebuilds the tree of conditions behind a sum's guards.
//!
//! Updates inside nested conditions reach a sum as separate terms, each guarded by the conjunction along its path. Two
//! whose guards are `p & c` and `p & !c` are one choice by `c` under the guard `p`, and so on up to the root. Each
//! condition then selects once, and the sum's bounds know that only one leaf counts.

use super::Sum;
use crate::bit_graph::{BitGraph, Gate, Wire};
use crate::counter::{Addend, Row};
use rustc_hash::FxHashMap;

type Tree = Addend<u128>;

/// Joins the siblings among the lone terms of `sum` and among `choices`. A lone term that is joined leaves `sum`.
pub(super) fn join_siblings(circuit: &BitGraph, sum: &mut Sum, choices: Vec<Tree>) -> Vec<Tree> {
    let mut forest = Forest { circuit, open: Vec::new(), by_factors: FxHashMap::default() };
    let mut whole = Vec::new();
    for choice in choices {
        match &choice.choices[..] {
            [(guard, [arm, other])]
                if *other == Tree::default() && choice.terms.is_empty() && choice.constant == 0 =>
            {
                forest.add(*guard, arm.clone(), false)
            }
            _ => whole.push(choice),
        }
    }
    let is_conjunction = |bit: Wire| matches!(circuit.gates()[bit.gate()], Gate::And(..));
    for term in
        sum.terms().filter(|term| term.guard == Wire::TRUE && is_conjunction(term.bit)).collect::<Vec<_>>()
    {
        sum.add_bit(term.bit, term.weight.wrapping_neg());
        forest.add(term.bit, Tree { constant: term.weight, ..Tree::default() }, true);
    }
    for Branch { guard, addend, is_lone } in forest.open.into_iter().flatten() {
        match is_lone {
            true => sum.add_bit(guard, addend.constant),
            false => whole.push(Tree::choice(guard, addend, Tree::default())),
        }
    }
    whole
}

struct Branch {
    guard: Wire,
    addend: Tree,
    is_lone: bool,
}

struct Forest<'a> {
    circuit: &'a BitGraph,
    /// The branches so far, less those that have met their siblings.
    open: Vec<Option<Branch>>,
    /// The latest branch whose guard is the conjunction of a path and a condition.
    by_factors: FxHashMap<(Wire, Wire), usize>,
}

impl Forest<'_> {
    fn add(&mut self, mut guard: Wire, mut addend: Tree, mut is_lone: bool) {
        while addend.height() < Row::MOST_HEIGHT - 1
            && let Some((path, condition, sibling)) = self.take_sibling(guard)
        {
            (guard, addend, is_lone) = (path, Tree::choice(condition, addend, sibling), false);
        }
        self.by_factors.extend(self.factors(guard).map(|factors| (factors, self.open.len())));
        self.open.push(Some(Branch { guard, addend, is_lone }));
    }

    /// The ways to read `guard` as a path and a last condition.
    fn factors(&self, guard: Wire) -> impl Iterator<Item = (Wire, Wire)> + use<> {
        let pairs = match self.circuit.gates()[guard.gate()] {
            Gate::And(a, b) if !guard.is_negated() => Some([(a, b), (b, a)]),
            _ => None,
        };
        pairs.into_iter().flatten().chain([(Wire::TRUE, guard)])
    }

    fn take_sibling(&mut self, guard: Wire) -> Option<(Wire, Wire, Tree)> {
        self.factors(guard).find_map(|(path, condition)| {
            let sibling = &mut self.open[*self.by_factors.get(&(path, !condition))?];
            let sibling = sibling.take_if(|sibling| sibling.addend.height() < Row::MOST_HEIGHT - 1)?;
            Some((path, condition, sibling.addend))
        })
    }
}

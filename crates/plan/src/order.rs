//! Another order for a plan's steps, which may hold fewer values at once.
//!
//! A plan is written in the program's order, so a loop that fills an array has all its cells in memory before the next
//! loop folds them. Evaluation on demand, depth first from the results, makes each cell only when the fold reads it.
//! As in Sethi and Ullman's order for trees, the operand with the most behind it goes first.

use crate::plan::Plan;
use crate::step::{Operand, Step};

/// Every step, operands first.
pub(crate) fn by_demand(plan: &Plan) -> Vec<usize> {
    let count = plan.steps().len();
    let (mut depths, mut unlifts) = (vec![0_u32; count], vec![None; count]);
    for (index, step) in plan.steps().enumerate() {
        depths[index] = step.operands().map(|read| depths[read.step()] + 1).max().unwrap_or(0);
        if let Step::Unlift(selector) = step {
            unlifts[selector.step()] = Some(index as u32);
        }
    }
    let (mut order, mut is_placed) = (Vec::with_capacity(count), vec![false; count]);
    let results = plan.reads().into_iter().enumerate().filter(|&(_, reads)| reads == 0);
    let mut pending: Vec<_> = results.map(|(index, _)| index).rev().collect();
    while let Some(&index) = pending.last() {
        let waiting = pending.len();
        pending.extend(plan.step(index).operands().map(Operand::step).filter(|&read| !is_placed[read]));
        pending[waiting..].sort_unstable_by_key(|&read| (depths[read], usize::MAX - read));
        if pending.len() == waiting {
            pending.pop();
            if !std::mem::replace(&mut is_placed[index], true) {
                order.push(index);
                // Left until its first reader, it might take a lift of its own.
                pending.extend(unlifts[index].map(|unlift| unlift as usize));
            }
        }
    }
    order
}

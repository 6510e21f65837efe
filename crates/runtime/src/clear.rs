//! An engine on clear bits: the oracle for every rewrite, with no cryptography.

use crate::engine::{Engine, Polar};
use juliet_plan::{Count, EngineKind, GateStep};

/// Runs plans of either kind on `bool`s.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClearEngine;

impl Engine for ClearEngine {
    type Bit = bool;
    type Selector = bool;

    fn runs(&self, _: EngineKind) -> bool {
        true
    }

    fn batch_size(&self) -> usize {
        8
    }

    fn constant(&self, value: bool) -> bool {
        value
    }

    fn not(&self, bit: &bool) -> bool {
        !bit
    }

    fn gates(&self, batch: &[GateStep<&bool>]) -> Vec<bool> {
        let evaluate = |gate: &GateStep<&bool>| match *gate {
            GateStep::Xor([a, b]) => a ^ b,
            GateStep::And([a, b]) => a & b,
            GateStep::Mux([selector, if_true, if_false]) => self.cmux(selector, if_true, if_false),
        };
        batch.iter().map(evaluate).collect()
    }

    fn xor(&self, a: &bool, b: &bool) -> bool {
        a ^ b
    }

    fn lift(&self, batch: &[&bool]) -> Vec<bool> {
        batch.iter().map(|&&bit| bit).collect()
    }

    fn unlift(&self, selector: &bool) -> bool {
        *selector
    }

    fn cmux(&self, selector: &bool, if_true: &bool, if_false: &bool) -> bool {
        if *selector { *if_true } else { *if_false }
    }

    fn count(&self, count: &Count<Polar<'_, bool>>) -> Vec<bool> {
        let is_set = |bit: &Polar<'_, bool>| *bit.selector != bit.negated;
        let rows = count.rows.iter().filter(|row| row.guard.as_ref().is_none_or(is_set));
        let terms = rows.flat_map(|row| &row.terms).filter(|(bit, _)| is_set(bit));
        let total = terms.fold(count.start, |total, (_, weight)| total.wrapping_add(*weight));
        (count.first_digit..count.end_digit).map(|digit| total >> digit & 1 == 1).collect()
    }
}

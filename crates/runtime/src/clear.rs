//! An engine on clear bits: the oracle for every rewrite, with no cryptography.

use crate::engine::{Engine, EngineFailure, GateSteps, Literal, SelectorSteps};
use juliet_plan::{Count, GateStep};

/// Runs plans of either kind on `bool`s.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClearEngine;

impl Engine for ClearEngine {
    type Bit = bool;
    type Selector = bool;
    const SAVED_BIT_BYTES: usize = 1;

    fn gate_steps(&self) -> Option<&dyn GateSteps<bool>> {
        Some(self)
    }

    fn selector_steps(&self) -> Option<&dyn SelectorSteps<bool, bool>> {
        Some(self)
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

    fn write_bit(&self, bit: &bool, out: &mut Vec<u8>) {
        out.push((*bit).into());
    }

    fn read_bit(&self, bytes: &[u8]) -> bool {
        bytes[0] != 0
    }
}

impl GateSteps<bool> for ClearEngine {
    fn gates(&self, batch: &[GateStep<&bool>]) -> Vec<bool> {
        let evaluate = |gate: &GateStep<&bool>| match *gate {
            GateStep::Xor([a, b]) => a ^ b,
            GateStep::And([a, b]) => a & b,
            GateStep::Mux([selector, if_true, if_false]) => self.cmux(selector, if_true, if_false),
        };
        batch.iter().map(evaluate).collect()
    }
}

impl SelectorSteps<bool, bool> for ClearEngine {
    fn xor(&self, a: &bool, b: &bool) -> bool {
        a ^ b
    }

    fn lift(&self, batch: &[&bool]) -> Result<Vec<bool>, EngineFailure> {
        Ok(batch.iter().map(|&&bit| bit).collect())
    }

    fn unlift(&self, selector: &bool) -> bool {
        *selector
    }

    fn cmux(&self, selector: &bool, if_true: &bool, if_false: &bool) -> bool {
        if *selector { *if_true } else { *if_false }
    }

    fn count(&self, count: &Count<Literal<'_, bool>>) -> Vec<bool> {
        let is_set = |bit: &Literal<'_, bool>| *bit.selector != bit.negated;
        let rows = count.rows.iter().filter(|row| row.guard.as_ref().is_none_or(is_set));
        let terms = rows.flat_map(|row| &row.terms).filter(|(bit, _)| is_set(bit));
        let total = terms.fold(count.start, |total, (_, weight)| total.wrapping_add(*weight));
        (count.first_digit..count.end_digit).map(|digit| total >> digit & 1 == 1).collect()
    }

    fn write_selector(&self, selector: &bool, out: &mut Vec<u8>) {
        self.write_bit(selector, out);
    }

    fn read_selector(&self, bytes: &[u8]) -> bool {
        self.read_bit(bytes)
    }
}

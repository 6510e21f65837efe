//! Turns a half-run plan into a plan for the rest, which needs nothing but plain bits in the store.

use crate::engine::{Engine, selector_steps};
use crate::store::Store;
use crate::value::Value;
use juliet_plan::{BitSource, Operand, Plan, Step};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Ids from here up hold what a pause broke off. A planner never reaches them.
const FIRST_PAUSED_ID: u64 = 1 << 63;

/// A pause stores the value of step `i` under this id plus `i`.
pub fn first_paused_id<B>(store: &Store<B>) -> u64 {
    store.iter().next_back().map_or(0, |(id, _)| id.saturating_add(1)).max(FIRST_PAUSED_ID)
}

pub(crate) fn remainder<E: Engine>(
    engine: &E,
    plan: &Plan,
    is_done: impl Fn(usize) -> bool,
    values: &[Option<Value<E>>],
    store: &mut Store<E::Bit>,
) -> Plan {
    let first_id = first_paused_id(store);
    let mut rest = Plan::new(plan.engine());
    let mut moved = vec![0; values.len()];
    for (index, step) in plan.steps().enumerate() {
        let (instruction, id) = (plan.instruction(index), first_id.saturating_add(index as u64));
        let mut saved = |bit: Arc<E::Bit>| {
            store.share(id, bit);
            Step::Load(BitSource::Stored(id))
        };
        let step = match (step, &values[index]) {
            (Step::Load(_), _) => step.clone(),
            (Step::Keep(..), Some(_)) | (_, Some(Value::Word(_))) => continue,
            (_, Some(Value::Bit(bit))) => saved(bit.clone()),
            (_, Some(Value::Selector(selector))) => {
                let bit = rest.push(saved(Arc::new(selector_steps(engine).unlift(selector))), instruction);
                store.hold(id, selector.clone());
                Step::Lift(bit)
            }
            (_, Some(Value::Unlifted(bit))) => Step::Lift(rest.push(saved(bit.clone()), instruction)),
            _ if is_done(index) => continue,
            (&Step::Digit(count, place), None) => match &values[count.step()] {
                Some(Value::Word(digits)) => saved(Arc::new(digits[usize::from(place)].clone())),
                _ => step.renumbered(|operand| moved[operand]),
            },
            (_, None) => step.renumbered(|operand| moved[operand]),
        };
        moved[index] = rest.push(step, instruction).step();
    }
    let rest = rest.pruned();
    let loaded: BTreeSet<_> =
        (0..rest.steps().len()).filter_map(|step| stored_id(&rest, Operand::of(step))).collect();
    store.retain(|id| id < FIRST_PAUSED_ID || loaded.contains(&id));
    store.lifted.retain(|id, _| loaded.contains(id));
    rest
}

/// The selector that `step` would make, if a pause in this process left it behind.
pub(crate) fn held_selector<E: Engine>(
    plan: &Plan,
    step: &Step,
    store: &Store<E::Bit>,
) -> Option<Arc<E::Selector>> {
    store.lifted.get(&lifted_id(plan, step)?)?.clone().downcast().ok()
}

/// The id of the stored bit that `step` lifts, if it lifts one.
pub fn lifted_id(plan: &Plan, step: &Step) -> Option<u64> {
    let &Step::Lift(bit) = step else { return None };
    stored_id(plan, bit)
}

fn stored_id(plan: &Plan, bit: Operand) -> Option<u64> {
    if let Step::Load(BitSource::Stored(id)) = *plan.step(bit.step()) { Some(id) } else { None }
}

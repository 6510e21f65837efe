//! Plans a bit graph for the `cmux` engine, in three walks.
//!
//! [`variables`] goes forward, and finds where decision diagrams can stand in for lifts. [`cover`] goes back from the
//! outputs, and settles what is computed and what is lifted. [`emitter`] goes forward again and has [`writer`] put
//! down the steps, with a refresh wherever noise demands one. Only the last bears on the failure bound.
//! The walks are greedy, and [`strategy`] tries them with several settings.

mod count;
mod cover;
mod diagram;
mod edges;
mod emitter;
mod functions;
mod readers;
mod strategy;
mod table;
mod tape_table;
mod variables;
mod weighed;
mod words;
mod writer;

use crate::fit::OverBudget;
use crate::noise::Noise;
use crate::plan::Plan;
use cover::Cover;
use emitter::Emitter;
use juliet_circuit::{BitGraph, Expandable, Wire};
use juliet_params::{Costs, EngineKind};
use readers::Readers;
use rustc_hash::FxHashMap;
use strategy::{Attempt, Strategy};
use writer::{Draft, Writer};

/// The price of a lift, in the unit of diagrams.
const LIFT: u32 = Costs::of(EngineKind::Cmux).selector_in_cmuxes() as u32;

/// What one window tells the next.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// The noise of the stored bits. One that is missing comes from a checkpoint.
    pub stored: FxHashMap<u64, Noise>,
    families: u64,
}

/// A plan that keeps each of `outputs` under its id, as `fit` makes it for the memory budget.
pub(crate) fn plan(
    circuit: &BitGraph,
    outputs: &[(u64, Wire)],
    tape: &Expandable,
    history: &mut History,
    fit: impl Fn(Plan) -> Result<Plan, OverBudget>,
) -> Result<Plan, OverBudget> {
    let bits = || outputs.iter().map(|&(_, bit)| bit);
    let readers = Readers::of(circuit, circuit.live(bits()));
    let flags = readers.live_gates().filter(|&gate| readers.is_control(gate)).count();
    let best = strategy::cheapest(flags, |strategy| {
        let cover = Cover::of(circuit, &readers, bits(), tape, strategy);
        let nodes = cover.functions.diagrams.len();
        let draft =
            Emitter::new(circuit, &readers, tape, cover, Writer::new(history, tape), strategy).emit(outputs);
        let (work, gates_and_steps) = (draft.plan.work(), circuit.gates().len() + draft.plan.steps().len());
        let draft = fit(draft.plan).map(|plan| Draft { plan, ..draft });
        let is_cramped = !draft.as_ref().is_ok_and(|draft| draft.plan.work() == work);
        Attempt { draft, is_cramped, nodes, gates_and_steps }
    })?;
    history.stored.extend(best.kept);
    history.families = best.families;
    Ok(best.plan)
}

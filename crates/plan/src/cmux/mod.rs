//! Plans a bit graph for the `cmux` engine, in three walks.
//!
//! [`variables`] goes forward, and finds where decision diagrams can stand in for lifts. [`cover`] goes back from the
//! outputs, and settles what is computed and what is lifted. [`emitter`] goes forward again and has [`writer`] put
//! down the steps, with a refresh wherever noise demands one. Only the last bears on the failure bound.
//!
//! The walks are greedy, and no one setting of them suits all programs. So while a plan is dear enough to be worth the
//! time, it is made again with one setting changed, and the cheaper of the two is kept.

mod count;
mod cover;
mod diagram;
mod edges;
mod emitter;
mod functions;
mod readers;
mod table;
mod variables;
mod words;
mod writer;

use crate::noise::Noise;
use crate::plan::Plan;
use cover::Cover;
use emitter::Emitter;
use juliet_circuit::{BitGraph, Expandable, Wire};
use juliet_params::{Costs, EngineKind, Work};
use readers::Readers;
use rustc_hash::FxHashMap;
use writer::Writer;

/// The price of a lift, in the unit of diagrams.
const LIFT: u32 = Costs::of(EngineKind::Cmux).selector_in_cmuxes() as u32;

/// Planning is given this many nodes, gates and steps for each CMUX of work. Each takes about a fiftieth of the time.
const EFFORT_PER_CMUX: u64 = 2;

/// The settings of the greedy walks.
#[derive(Clone, Copy)]
struct Strategy {
    /// The most new nodes that one gate's diagram may take.
    growth: u32,
    /// The most CMUXes that all selections through one bit's diagram may add.
    selections: u32,
    /// Whether `a` and `b` are both cut where `a ^ b` must select. It takes two lifts for one, but what follows from
    /// them then has small diagrams.
    cuts_both: bool,
    /// About how many times its weight a bit brings back when the sums that take it in meet again.
    spread: u16,
}

impl Strategy {
    const FIRST: Self = Self { growth: 400, selections: 300, cuts_both: false, spread: 6 };
    const CHANGES: [fn(Self) -> Self; 4] = [
        |strategy| Self { spread: 3, ..strategy },
        |strategy| Self { cuts_both: true, ..strategy },
        |strategy| Self { growth: 150, selections: 100, ..strategy },
        |strategy| Self { growth: 16, selections: 50, ..strategy },
    ];
}

/// What one window tells the next.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// The noise of the stored bits. One that is missing comes from a checkpoint.
    pub stored: FxHashMap<u64, Noise>,
    families: u64,
}

/// A plan that keeps each of `outputs` under its id.
pub(crate) fn plan(
    circuit: &BitGraph,
    outputs: &[(u64, Wire)],
    tape: &Expandable,
    history: &mut History,
) -> Plan {
    let bits = || outputs.iter().map(|&(_, bit)| bit);
    let readers = Readers::of(circuit, circuit.live(bits()));
    let attempt = |strategy: Strategy| {
        let cover = Cover::of(circuit, &readers, bits(), tape, strategy);
        let nodes = cover.functions.diagrams.len();
        let draft =
            Emitter::new(circuit, &readers, tape, cover, Writer::new(history), strategy.spread).emit(outputs);
        let effort = (circuit.gates().len() + nodes + draft.plan.steps().len()) as u64;
        (draft, effort)
    };
    let (mut strategy, (mut best, effort)) = (Strategy::FIRST, attempt(Strategy::FIRST));
    let attempts = (Work::LIFT * best.plan.bootstraps()).in_units_of(Work::CMUX) * EFFORT_PER_CMUX / effort;
    for change in Strategy::CHANGES.into_iter().take(attempts.saturating_sub(1) as usize) {
        let (draft, _) = attempt(change(strategy));
        if draft.plan.work() < best.plan.work() {
            (strategy, best) = (change(strategy), draft);
        }
    }
    history.stored.extend(best.kept);
    history.families = best.families;
    best.plan
}

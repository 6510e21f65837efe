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
use juliet_params::{Costs, EngineKind, Work};
use readers::Readers;
use rustc_hash::FxHashMap;
use writer::{Draft, Writer};

/// The price of a lift, in the unit of diagrams.
const LIFT: u32 = Costs::of(EngineKind::Cmux).selector_in_cmuxes() as u32;

/// Planning is given the effort of this many diagram nodes for each CMUX that the lifts cost. That is a twentieth of
/// their time on two threads.
const EFFORT_PER_CMUX: u64 = 8;
/// The effort of a gate or a step, in nodes.
const STEP_EFFORT: usize = 6;

/// The settings of the greedy walks.
#[derive(Clone, Copy)]
struct Strategy {
    /// The most new nodes that one gate's diagram may take.
    growth: u32,
    /// The most CMUXes that all selections through one bit's diagram may add.
    selections: u32,
    /// The most that all selections by a bit may take, for a bit further up to be cut in its place.
    detour: u32,
    /// Whether words may be chosen between whole, which holds them twice over.
    packs_words: bool,
    /// Whether `a` and `b` are both cut where `a ^ b` must select. It takes two lifts for one, but what follows from
    /// them then has small diagrams.
    cuts_both: bool,
    /// About how many times its weight a bit brings back when the sums that take it in meet again.
    spread: u16,
}

impl Strategy {
    const FIRST: Self =
        Self { growth: 400, selections: 300, detour: 48, packs_words: true, cuts_both: false, spread: 6 };
    /// Next to no diagrams, which holds the least and adds the least noise.
    const LEAN: Self = Self { growth: 8, selections: 0, detour: 0, packs_words: false, ..Self::FIRST };
    /// Each gives nothing where the plan so far shows that it cannot help.
    const CHANGES: [fn(Self, &Draft) -> Option<Self>; 3] = [
        |strategy, draft| (draft.refreshes > 0).then_some(Self { spread: 3, ..strategy }),
        |strategy, _| Some(Self { growth: 150, selections: 100, ..strategy }),
        |strategy, _| Some(Self { cuts_both: true, ..strategy }),
    ];
}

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
    let attempt = |strategy: Strategy| {
        let cover = Cover::of(circuit, &readers, bits(), tape, strategy);
        let nodes = cover.functions.diagrams.len();
        let draft =
            Emitter::new(circuit, &readers, tape, cover, Writer::new(history), strategy).emit(outputs);
        let effort = (nodes + STEP_EFFORT * (circuit.gates().len() + draft.plan.steps().len())) as u64;
        let work = draft.plan.work();
        let fitted = fit(draft.plan).map(|plan| Draft { plan, ..draft });
        let is_cramped = !fitted.as_ref().is_ok_and(|draft| draft.plan.work() == work);
        (fitted, effort, is_cramped)
    };
    let price = |draft: &Result<Draft, _>| draft.as_ref().map_or(Work::ENDLESS, |draft| draft.plan.work());

    let (mut strategy, (mut best, mut spent, is_cramped)) = (Strategy::FIRST, attempt(Strategy::FIRST));
    let (lifts, steps) =
        best.as_ref().map_or((0, 0), |draft| (draft.plan.bootstraps(), draft.plan.steps().len()));
    // The lean strategy builds next to no nodes. Its effort is set aside first, as it is the guard against a bad cover.
    let lean_effort = (STEP_EFFORT * (circuit.gates().len() + steps)) as u64;
    let allowed = (lifts * u64::from(LIFT) * EFFORT_PER_CMUX).saturating_sub(lean_effort);
    let (tries_lean, mut latest) = (is_cramped || lean_effort <= allowed, spent);
    for change in Strategy::CHANGES.into_iter().filter(|_| !is_cramped) {
        let changed = best.as_ref().ok().and_then(|draft| change(strategy, draft));
        let Some(changed) = changed.filter(|_| spent + latest / 2 <= allowed) else { continue };
        let draft;
        (draft, latest, _) = attempt(changed);
        spent += latest;
        if price(&draft) < price(&best) {
            (strategy, best) = (changed, draft);
        }
    }
    if tries_lean {
        let (lean, ..) = attempt(Strategy { spread: strategy.spread, ..Strategy::LEAN });
        if best.is_err() || price(&lean) < price(&best) {
            best = lean;
        }
    }
    let best = best?;
    history.stored.extend(best.kept);
    history.families = best.families;
    Ok(best.plan)
}

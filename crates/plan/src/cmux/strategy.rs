//! The settings of the planner's greedy walks, and the search among them.
//!
//! No one setting suits all programs. So while a plan is dear enough to be worth the time, it is made again with one
//! setting changed, and the cheaper of the two is kept.

use super::LIFT;
use super::writer::Draft;
use crate::fit::OverBudget;
use juliet_params::Work;

/// Planning is given the effort of this many diagram nodes for each CMUX that the lifts cost. That is a twentieth of
/// their time on two threads.
const EFFORT_PER_CMUX: u64 = 8;
/// The effort of a gate or a step, in nodes.
const STEP_EFFORT: u64 = 6;

/// The settings of the greedy walks.
#[derive(Clone, Copy)]
pub(super) struct Strategy {
    /// The most new nodes that one gate's diagram may take.
    pub growth: u32,
    /// The most CMUXes that all selections through one bit's diagram may add.
    pub selections: u32,
    /// The most that all selections by a bit may take, for a bit further up to be cut in its place.
    pub detour: u32,
    /// Whether words may be chosen between whole, which holds them twice over.
    pub packs_words: bool,
    /// Whether long counts take their rows as they come, which holds their tables all the while.
    pub counts_abreast: bool,
    /// Whether `a` and `b` are both cut where `a ^ b` must select. It takes two lifts for one, but what follows from
    /// them then has small diagrams.
    pub cuts_both: bool,
    /// About how many times its weight a bit brings back when the sums that take it in meet again.
    pub spread: u16,
    /// After so many flags, diagrams start afresh from the words as they then are.
    pub flags: u32,
}

impl Strategy {
    const FIRST: Self = Self {
        growth: 400,
        selections: 300,
        detour: 48,
        packs_words: true,
        counts_abreast: true,
        cuts_both: false,
        spread: 6,
        flags: u32::MAX,
    };
    /// A word that is chosen again and again has a diagram that grows until each of its bits is cut on its own. It is
    /// cheaper to lift all such words together from time to time.
    const FORGETFUL: Self = Self { flags: 40, ..Self::FIRST };
    /// Next to no diagrams, which holds the least and adds the least noise.
    const LEAN: Self = Self {
        growth: 8,
        selections: 0,
        detour: 0,
        packs_words: false,
        counts_abreast: false,
        ..Self::FIRST
    };
    /// Each gives nothing where the plan so far shows that it cannot help.
    const CHANGES: [fn(Self, &Draft) -> Option<Self>; 3] = [
        |strategy, draft| (draft.refreshes > 0).then_some(Self { spread: 3, ..strategy }),
        |strategy, _| Some(Self { growth: 150, selections: 100, ..strategy }),
        |strategy, _| Some(Self { cuts_both: true, ..strategy }),
    ];
}

/// What came of one strategy.
pub(super) struct Attempt {
    /// The plan, as it was fitted to the memory budget.
    pub draft: Result<Draft, OverBudget>,
    /// Whether fitting it added work, or failed.
    pub is_cramped: bool,
    /// The diagram nodes that it built.
    pub nodes: usize,
    pub gates_and_steps: usize,
}

impl Attempt {
    fn price(&self) -> Work {
        self.draft.as_ref().map_or(Work::ENDLESS, |draft| draft.plan.work())
    }

    /// That of a strategy which builds next to no nodes.
    fn least_effort(&self) -> u64 {
        STEP_EFFORT * self.gates_and_steps as u64
    }

    fn effort(&self) -> u64 {
        self.least_effort() + self.nodes as u64
    }
}

/// The cheapest plan of the strategies that are worth trying, where so many `flags` choose between words.
pub(super) fn cheapest(flags: usize, attempt: impl Fn(Strategy) -> Attempt) -> Result<Draft, OverBudget> {
    let (mut strategy, mut best) = (Strategy::FIRST, attempt(Strategy::FIRST));
    if flags > 2 * Strategy::FORGETFUL.flags as usize && best.nodes > best.gates_and_steps {
        let next = attempt(Strategy::FORGETFUL);
        if next.price() < best.price() {
            (strategy, best) = (Strategy::FORGETFUL, next);
        }
    }
    let lifts = best.draft.as_ref().map_or(0, |draft| draft.plan.bootstraps());
    // The lean strategy's effort is set aside first, as it is the guard against a bad cover.
    let allowed = (lifts * u64::from(LIFT) * EFFORT_PER_CMUX).saturating_sub(best.least_effort());
    let (is_cramped, tries_lean) = (best.is_cramped, best.is_cramped || best.least_effort() <= allowed);
    let (mut spent, mut latest) = (best.effort(), best.effort());
    for change in Strategy::CHANGES.into_iter().filter(|_| !is_cramped) {
        let changed = best.draft.as_ref().ok().and_then(|draft| change(strategy, draft));
        let Some(changed) = changed.filter(|_| spent + latest / 2 <= allowed) else { continue };
        let next = attempt(changed);
        (spent, latest) = (spent + next.effort(), next.effort());
        if next.price() < best.price() {
            (strategy, best) = (changed, next);
        }
    }
    if tries_lean {
        let lean = attempt(Strategy { spread: strategy.spread, ..Strategy::LEAN });
        if best.draft.is_err() || lean.price() < best.price() {
            best = lean;
        }
    }
    best.draft
}

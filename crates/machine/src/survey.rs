//! Plans a run to its end before any of it is evaluated, to learn its totals and meet any refusal early.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use juliet_params::{BIT_BYTES, Work};
use juliet_plan::{PackedSource, Plan, Settled, Step};
use juliet_runtime::{Timings, estimate_seconds};

use crate::snapshot::Snapshot;
use crate::windows::{Planning, Window, Windows};
use crate::{Cause, Error};

/// About the most memory that plans may take while they wait to run. Later windows are planned again in their turn.
const KEPT_PLAN_BYTES: u64 = 32 << 20;

/// What some steps cost.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub bootstraps: u64,
    pub work: Work,
}

/// The work of all windows together.
#[derive(Default)]
pub(crate) struct Totals {
    pub windows: u64,
    pub bootstraps: u64,
    pub bootstrap_depth: u64,
    pub cmuxes: u64,
    pub expansions: u64,
    pub work: Work,
    pub peak_bytes: u64,
    /// What a run would spend on planning.
    pub planning_seconds: f64,
    /// What it would spend on evaluating, if there are timings.
    pub expected_seconds: f64,
    pub by_instruction: BTreeMap<u32, Tally>,
}

impl Totals {
    fn add(&mut self, plan: &Plan) {
        self.windows += 1;
        self.bootstraps += plan.bootstraps();
        self.cmuxes += plan.cmuxes();
        self.expansions += expansions(plan);
        for (index, step) in plan.steps().enumerate() {
            let work = step.work(plan.engine());
            self.work += work;
            if work > Work::FREE {
                let tally = self.by_instruction.entry(plan.instruction(index)).or_default();
                tally.bootstraps += step.bootstraps();
                tally.work += work;
            }
        }
    }

    fn add_weighing(&mut self, snapshot: &Snapshot, makers: &[u32]) {
        for (index, sum) in snapshot.printed_sums() {
            self.work += sum.work();
            self.by_instruction.entry(makers[index]).or_default().work += sum.work();
        }
    }
}

pub(crate) fn expansions(plan: &Plan) -> u64 {
    plan.steps().filter(|step| matches!(step, Step::Expand { .. })).count() as u64
}

/// What planning a run to its end has found.
pub(crate) struct Survey<'a> {
    pub totals: Totals,
    /// The size of window that fits the memory budget.
    pub most_instructions: u64,
    /// The plans of the first windows, each with the run as it stands after that window.
    pub planned: VecDeque<(Plan, Windows<'a>)>,
}

/// Plans every window from `start` on. While one is over the budget, and smaller ones help, it tries those.
pub(crate) fn survey<'a>(
    planning: Planning<'a>,
    start: &Snapshot,
    timings: Option<&Timings>,
) -> Result<Survey<'a>, Error> {
    let (mut most_instructions, mut least_needed) = (planning.context.machine.window_instructions, u64::MAX);
    loop {
        let mut windows = Windows::new(planning, start.clone(), most_instructions);
        let mut survey = Survey { totals: Totals::default(), most_instructions, planned: VecDeque::new() };
        let Err(error) = survey.add_all(&mut windows, planning.target.threads, timings) else {
            return Ok(survey);
        };
        // Once what the program holds nearly fills the budget, ever smaller windows only put off the refusal.
        let crowded = windows.carried_bits * BIT_BYTES > planning.target.memory_bytes / 8 * 7;
        match &error {
            Error::Fault(fault) if windows.instructions > 1 && !crowded => match *fault.cause() {
                Cause::OverBudget { needed_bytes, .. } if needed_bytes < least_needed => {
                    least_needed = needed_bytes
                }
                _ => return Err(error),
            },
            _ => return Err(error),
        }
        most_instructions = windows.instructions.div_ceil(4);
    }
}

impl<'a> Survey<'a> {
    fn add_all(
        &mut self,
        windows: &mut Windows<'a>,
        threads: usize,
        timings: Option<&Timings>,
    ) -> Result<(), Error> {
        let (totals, mut kept_bytes) = (&mut self.totals, 0);
        while !windows.halted() {
            let started = Instant::now();
            let Window { plan, makers, .. } = windows.advance()?;
            let seconds = started.elapsed().as_secs_f64();
            windows.context.machine.poll()?;
            totals.add(&plan);
            totals.add_weighing(&windows.snapshot, &makers);
            totals.planning_seconds += seconds;
            if let Some(timings) = timings {
                totals.expected_seconds +=
                    estimate_seconds(&plan, timings, threads) + windows.packing_seconds(timings, threads);
            }
            kept_bytes += bytes_to_keep(&plan, windows);
            if kept_bytes <= KEPT_PLAN_BYTES || (totals.windows == 1 && windows.halted()) {
                self.planned.push_back((plan, windows.clone()));
            } else {
                totals.planning_seconds += seconds;
            }
        }
        totals.bootstrap_depth = windows.planner.bootstrap_depth();
        totals.peak_bytes = windows.planner.peak_bytes();
        Ok(())
    }
}

/// Roughly: a step, a page, a weight, a word of the processor, and a carried bit with its noise.
fn bytes_to_keep(plan: &Plan, windows: &Windows) -> u64 {
    let Snapshot { state, words, .. } = &windows.snapshot;
    let values = state.registers.len() + state.memory.len() + state.stack.len() + state.printed.len();
    let control = state.guards.len() + state.control.returns.len();
    let bits = words.len() * windows.context.program.word_bits() as usize;
    let pages = plan.steps().filter(|step| matches!(step, Step::LoadPacked(PackedSource::Page(_)))).count();
    let weights =
        plan.steps().map(|step| if let Step::Weigh(piece) = step { piece.weights.len() } else { 0 });
    let fields = words.iter().map(|word| if let Settled::Sum(sum) = word { sum.fields().len() } else { 0 });
    (24 * weights.chain(fields).sum::<usize>()
        + 32 * plan.steps().len()
        + 128 * pages
        + 16 * (values + control)
        + 128 * bits) as u64
}

//! Records and plans a program's encrypted work one window at a time, so that memory does not grow with it.

use std::collections::BTreeMap;
use std::time::Instant;

use juliet_circuit::{Graph, Settled, Source};
use juliet_cluster::Projection;
use juliet_plan::{OverBudget, Plan, Planner, Target};
use juliet_runtime::{Timings, estimate_seconds};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::alu::Recorder;
use crate::evaluate::BITS_PER_BLOCK;
use crate::keystream::Keystream;
use crate::liveness::LastReads;
use crate::processor::{Processor, Setting};
use crate::state::{State, Value};
use crate::{Cause, Error, Fault};

/// A processor at the end of a window. Its serialised form is part of the checkpoint format.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parked {
    /// Its encrypted words are indexes into `words`.
    pub state: State<u32>,
    /// Where each lies once the window's plan has run.
    pub words: Vec<Settled>,
    pub next_stored: u64,
    /// Likewise indexes. It only saves work, so a checkpoint does without.
    #[serde(skip)]
    pub keystream: Keystream<u32>,
}

impl Parked {
    pub fn start(program: &juliet_jal::Program) -> Self {
        Self {
            state: State::start(program),
            words: Vec::new(),
            next_stored: 0,
            keystream: Keystream::default(),
        }
    }

    /// This processor once its outputs are in the result, with no trace of the words that only they held.
    pub fn without_outputs(&self) -> Self {
        let (mut state, mut words) = (self.state.clone(), Vec::new());
        state.printed.clear();
        let state = state.map(|index| {
            words.push(self.words[index as usize].clone());
            words.len() as u32 - 1
        });
        Self { state, words, next_stored: self.next_stored, keystream: Keystream::default() }
    }

    /// The stored bits that the processor can still reach.
    pub fn live_bits(&self) -> FxHashSet<u64> {
        let held = self.state.words().chain(self.keystream.words());
        let sources = held.flat_map(|index| match &self.words[index as usize] {
            Settled::Bits(sources) => sources.as_slice(),
            Settled::Constant(_) | Settled::Input(_) => &[],
        });
        sources.filter_map(|&source| if let Source::Stored(id) = source { Some(id) } else { None }).collect()
    }
}

pub(crate) struct Window {
    pub graph: Graph,
    pub plan: Plan,
}

/// What the windows of a run are planned from.
#[derive(Clone, Copy)]
pub(crate) struct Planning<'a> {
    pub setting: Setting<'a>,
    pub target: Target,
    pub last_reads: &'a LastReads,
}

pub(crate) struct Windows<'a> {
    setting: Setting<'a>,
    last_reads: &'a LastReads,
    planner: Planner,
    most_instructions: u64,
    /// How many instructions the latest window took.
    instructions: u64,
    /// How many ciphertexts it started with.
    carried_bits: u64,
    pub parked: Parked,
}

impl<'a> Windows<'a> {
    pub fn new(planning: Planning<'a>, parked: Parked, most_instructions: u64) -> Self {
        let Planning { setting, target, last_reads } = planning;
        let planner = Planner::resume(target, parked.live_bits().len() as u64, parked.next_stored);
        Self { setting, last_reads, planner, most_instructions, instructions: 0, carried_bits: 0, parked }
    }

    pub fn halted(&self) -> bool {
        self.parked.state.control.halted
    }

    /// Drops the outputs of the last window, and records and plans the next.
    pub fn advance(&mut self) -> Result<Window, Error> {
        let program = self.setting.program;
        self.parked.state.printed = Vec::new();
        self.carried_bits = self.parked.live_bits().len() as u64;
        let Parked { state, words, keystream, .. } =
            std::mem::replace(&mut self.parked, Parked::start(program.jal()));
        let (mut graph, mut carried) = (Graph::new(program.word_bits()), vec![None; words.len()]);
        let mut carry = |index: u32| {
            *carried[index as usize].get_or_insert_with(|| graph.settled(&words[index as usize]))
        };
        let (state, keystream) = (state.map(&mut carry), keystream.map(carry));
        let end = self.setting.machine.window_end.and_then(|name| {
            program
                .jal()
                .labels
                .iter()
                .find(|label| label.name == name)
                .map(|label| (label.position as usize, false))
        });
        let recorder =
            Recorder { graph, keystream, instructions: 0, most_instructions: self.most_instructions, end };
        let mut processor = Processor::new(self.setting, recorder, state);
        match processor.run() {
            // A cancellation only ends the window early, which leaves a state that can be saved.
            Ok(()) | Err(Error::Cancelled) => {}
            Err(error) => return Err(error),
        }
        let (Recorder { graph, mut keystream, instructions, .. }, mut state) = processor.finish();
        self.last_reads.sweep(&mut state);
        keystream.sweep(
            self.last_reads,
            state.control.steps,
            graph.width(),
            self.setting.machine.memory_bytes,
        );
        self.instructions = instructions;

        let (mut roots, mut indexes) = (Vec::new(), FxHashMap::default());
        let mut root = |word| {
            *indexes.entry(word).or_insert_with(|| {
                roots.push(word);
                roots.len() as u32 - 1
            })
        };
        let (state, keystream) = (state.map(&mut root), keystream.map(root));
        let (plan, words) =
            self.planner.window(&graph, &roots).map_err(|over| refusal(self.setting, over))?;
        self.parked = Parked { state, words, next_stored: self.planner.next_stored(), keystream };
        Ok(Window { graph, plan })
    }
}

pub(crate) fn refusal(setting: Setting, OverBudget { needed_bytes, line }: OverBudget) -> Fault {
    let cause = Cause::OverBudget { needed_bytes, budget_bytes: setting.machine.memory_bytes };
    Fault::new(Box::new(cause), setting.program.locate(line as usize))
}

/// The work of all windows together.
#[derive(Default)]
pub(crate) struct Totals {
    pub windows: u64,
    pub bootstraps: u64,
    pub bootstrap_depth: u64,
    pub cmuxes: u64,
    pub peak_bytes: u64,
    pub planning_seconds: f64,
    pub expected_seconds: f64,
    pub projection: Projection,
    pub bootstraps_by_instruction: BTreeMap<u32, u64>,
}

/// What planning a run to its end has found.
pub(crate) struct Survey<'a> {
    pub totals: Totals,
    /// The size of window that fits the memory budget.
    pub most_instructions: u64,
    /// The whole run, if it is one window, so that it need not be planned again.
    pub only: Option<(Window, Windows<'a>)>,
}

/// Plans every window from `start` on. While one is over the budget, and smaller ones help, it tries those.
pub(crate) fn survey<'a>(
    planning: Planning<'a>,
    start: &Parked,
    timings: Option<&Timings>,
) -> Result<Survey<'a>, Error> {
    let target = planning.target;
    let (mut most_instructions, mut least_needed) = (planning.setting.machine.window_instructions, u64::MAX);
    loop {
        let mut windows = Windows::new(planning, start.clone(), most_instructions);
        let error = match add_up(&mut windows, target.threads, timings) {
            Ok((totals, last)) => {
                let only = last.filter(|_| totals.windows == 1).map(|window| (window, windows));
                return Ok(Survey { totals, most_instructions, only });
            }
            Err(error) => error,
        };
        // Once what the program holds nearly fills the budget, ever smaller windows only put off the refusal.
        let crowded = windows.carried_bits * juliet_plan::BIT_BYTES > target.memory_bytes / 8 * 7;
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

fn add_up(
    windows: &mut Windows,
    threads: usize,
    timings: Option<&Timings>,
) -> Result<(Totals, Option<Window>), Error> {
    let (mut totals, mut last) = (Totals::default(), None);
    while !windows.halted() {
        let started = Instant::now();
        let plan = &last.insert(windows.advance()?).plan;
        totals.planning_seconds += started.elapsed().as_secs_f64();
        windows.setting.machine.poll()?;
        totals.windows += 1;
        totals.bootstraps += plan.bootstraps();
        totals.cmuxes += plan.cmuxes();
        if let Some(timings) = timings {
            let seconds = estimate_seconds(plan, timings, threads);
            let packing = packing_seconds(windows, timings, threads);
            totals.expected_seconds += seconds + packing;
            if let Some(shape) = &windows.setting.machine.projected {
                totals.projection.add(plan, shape, timings, seconds);
                // Rank 0 packs alone.
                totals.projection.extra_seconds +=
                    packing_seconds(windows, timings, shape.threads[0]) - packing;
            }
            for (instruction, bootstraps) in plan.bootstraps_by_line() {
                *totals.bootstraps_by_instruction.entry(instruction).or_default() += bootstraps;
            }
        }
    }
    totals.bootstrap_depth = windows.planner.bootstrap_depth();
    totals.peak_bytes = windows.planner.peak_bytes();
    Ok((totals, last))
}

/// The time to put the latest window's outputs into the result, a block to a thread.
fn packing_seconds(windows: &Windows, timings: &Timings, threads: usize) -> f64 {
    let (mut bits, mut from_tape) = (0, 0);
    for printed in &windows.parked.state.printed {
        if let (_, Value::Encrypted(index)) = printed.parts() {
            let sources = windows.parked.words[index as usize].sources(windows.setting.program.word_bits());
            bits += sources.len();
            from_tape += sources.iter().filter(|source| matches!(source, Source::Tape { .. })).count();
        }
    }
    let packing = (bits / threads).max(bits.min(BITS_PER_BLOCK)) as f64 * timings.pack;
    packing + (from_tape / threads) as f64 * timings.load
}

//! Runs the windows of a program one after another, with progress, checkpoints and cancellation.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use juliet_circuit::{Settled, Sign};
use juliet_fhe::server::Computed;
use juliet_plan::{EngineKind, Plan};
use juliet_runtime::{Control, Outcome, Store, fetch};
use rayon::prelude::*;

use crate::checkpoint::{self, Identity, Work};
use crate::cluster::{Cluster, ClusterStats};
use crate::medium::{Bit, Medium};
use crate::processor::Setting;
use crate::rehearsal::{rehearse, rehearse_from};
use crate::state::{Printed, Value, output};
use crate::windows::{Parked, Planning, Survey, Windows, refusal, survey};
use crate::{Error, Warning};

/// A thread packs this many bits of the result at a time.
pub(crate) const BITS_PER_BLOCK: usize = 1024;

/// How far an encrypted run has come, in bootstraps. A resumed run counts only those that were left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Those finished.
    pub done: u64,
    /// Those of the whole run.
    pub total: u64,
}

/// What an encrypted run took. A resumed run counts only the work that was left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The engine.
    pub engine: EngineKind,
    /// The threads of the pool.
    pub threads: usize,
    /// Every blind rotation.
    pub bootstraps: u64,
    /// The most bootstrapped steps that had to run one after the other.
    pub bootstrap_depth: u64,
    /// The CMUXes outside bootstraps.
    pub cmuxes: u64,
    /// The steps of the whole program, as [`Limits::steps`](crate::Limits::steps) counts them.
    pub steps: u64,
    /// The pieces that the work was planned and run in.
    pub windows: u64,
    /// The memory that the ciphertexts needed. Threads use some more, within the budget, to work ahead.
    pub peak_bytes: u64,
    /// All work from loaded keys and tapes to the finished result.
    pub evaluate_seconds: f64,
    /// The part of that spent on plaintext instructions, recording and planning.
    pub planning_seconds: f64,
    /// Whether it went on from a checkpoint.
    pub resumed: bool,
    #[doc(hidden)]
    pub cluster: Option<ClusterStats>,
}

pub(crate) fn evaluate<M: Medium>(
    setting: Setting,
    medium: &M,
) -> Result<(M::Results, Vec<Warning>, Stats), Error> {
    let (started, machine) = (Instant::now(), setting.machine);
    let identity = machine.checkpoints.as_ref().map(|checkpoints| checkpoints.identity(machine, medium));
    let saved = machine.checkpoints.as_ref().and_then(|checkpoints| checkpoints.saved);
    let (program, parked, unfinished, work) = match saved.zip(identity.as_ref()) {
        Some((file, identity)) => checkpoint::restore(file, identity, setting, medium)?,
        None => {
            let work = Work { store: machine.first_store(medium)?, results: medium.no_results() };
            (machine.program.clone(), machine.start(), Plan::new(medium.kind()), work)
        }
    };
    let setting = Setting { program: &program, ..setting };
    let threads = medium.cluster().map_or_else(rayon::current_num_threads, Cluster::threads);
    let target = machine.target(medium.kind(), threads);

    let planning_started = Instant::now();
    let mut rehearsal = rehearse(setting)?;
    if saved.is_some() {
        // The release that saved the state may have counted its steps differently.
        rehearsal.last_reads = rehearse_from(setting, parked.state.clone().map(drop))?.last_reads;
    }
    // The saved plan was made for the budget of an earlier attempt.
    let stored_bytes = work.store.iter().len() as u64 * juliet_plan::BIT_BYTES;
    let unfinished =
        unfinished.fitted(machine.memory_bytes, stored_bytes).map_err(|over| refusal(setting, over))?;
    let planning = Planning { setting, target, last_reads: &rehearsal.last_reads };
    let Survey { totals, most_instructions, mut only } = survey(planning, &parked, None)?;
    let mut planning_time = planning_started.elapsed();
    let mut stats = Stats {
        engine: target.engine,
        threads: target.threads,
        bootstraps: 0,
        bootstrap_depth: unfinished.bootstrap_depth() + totals.bootstrap_depth,
        cmuxes: unfinished.cmuxes() + totals.cmuxes,
        steps: rehearsal.steps,
        windows: u64::from(saved.is_some()) + totals.windows,
        peak_bytes: (unfinished.peak_bytes() + stored_bytes).max(totals.peak_bytes),
        evaluate_seconds: 0.0,
        planning_seconds: 0.0,
        resumed: saved.is_some(),
        cluster: None,
    };

    let progress = Mutex::new(Progress { done: 0, total: unfinished.bootstraps() + totals.bootstraps });
    let mut driver = Driver { setting, medium, identity, work, progress, saved_at: Instant::now() };
    driver.report(0);
    let mut windows = Windows::new(planning, parked, most_instructions);
    if stats.resumed {
        driver.complete(unfinished, &mut windows.parked)?;
    }
    while !windows.halted() {
        let planning_started = Instant::now();
        let window;
        (window, windows) = match only.take() {
            Some(planned) => planned,
            None => (windows.advance()?, windows),
        };
        planning_time += planning_started.elapsed();
        medium.observe(&mut driver.work.results, &window);
        driver.complete(window.plan, &mut windows.parked)?;
    }

    if machine.checkpoints.as_ref().is_some_and(|checkpoints| checkpoints.saves_finished) {
        // The result matters more than a copy of it.
        driver.save(&Plan::new(target.engine), &windows.parked.without_outputs()).ok();
    }
    machine.leave_stack(medium, &windows.parked, &tape(setting, medium), &driver.work.store);
    stats.bootstraps = driver.progress.into_inner().unwrap_or_else(PoisonError::into_inner).done;
    stats.cluster = medium.cluster().map(Cluster::stats);
    (stats.evaluate_seconds, stats.planning_seconds) =
        (started.elapsed().as_secs_f64(), planning_time.as_secs_f64());
    Ok((driver.work.results, [rehearsal.public_warnings, rehearsal.private_warnings].concat(), stats))
}

struct Driver<'a, M: Medium> {
    setting: Setting<'a>,
    medium: &'a M,
    identity: Option<Identity>,
    work: Work<M>,
    progress: Mutex<Progress>,
    saved_at: Instant,
}

impl<M: Medium> Driver<'_, M> {
    /// Runs a window's plan, moves its outputs into the result, and frees what is then dead.
    fn complete(&mut self, mut plan: Plan, parked: &mut Parked) -> Result<(), Error> {
        let machine = self.setting.machine;
        loop {
            if machine.is_cancelled() {
                self.save(&plan, parked)?;
                return Err(Error::Cancelled);
            }
            if self.saved_at.elapsed() >= self.interval() {
                self.save(&plan, parked)?;
            }
            match self.execute(&plan) {
                Outcome::Finished => break,
                Outcome::Paused(rest) => plan = rest,
                Outcome::Failed(failure, rest) => {
                    // The failure matters more than a failure to save the work before it.
                    self.save(&rest, parked).ok();
                    return Err(Error::Engine(failure.0));
                }
            }
        }
        let printed = std::mem::take(&mut parked.state.printed);
        // Outputs are copied to be packed, so the budget bounds how many blocks go at once.
        let room = machine.memory_bytes / 8 / (BITS_PER_BLOCK as u64 * juliet_plan::BIT_BYTES);
        let blocks = room.clamp(1, rayon::current_num_threads() as u64) as usize;
        let words_per_append = blocks * BITS_PER_BLOCK / self.setting.program.word_bits() as usize;
        for group in printed.chunks(words_per_append) {
            let outputs = computed(self.setting, self.medium, &self.work.store, &parked.words, group);
            self.medium.append(&mut self.work.results, outputs);
        }
        let live = parked.live_bits();
        self.work.store.retain(|id| live.contains(&id));
        Ok(())
    }

    fn interval(&self) -> Duration {
        self.setting.machine.checkpoints.as_ref().map_or(Duration::MAX, |checkpoints| checkpoints.interval)
    }

    fn execute(&mut self, plan: &Plan) -> Outcome {
        let (setting, medium, progress) = (self.setting, self.medium, &self.progress);
        let (saved_at, interval) = (self.saved_at, self.interval());
        let control = Control {
            memory_bytes: setting.machine.memory_bytes,
            on_bootstraps: &|count| report(setting, progress, count),
            should_pause: &|| setting.machine.is_cancelled() || saved_at.elapsed() >= interval,
        };
        medium.execute(plan, &tape(setting, medium), &mut self.work.store, &control)
    }

    fn report(&self, bootstraps: u64) {
        report(self.setting, &self.progress, bootstraps);
    }

    fn save(&mut self, plan: &Plan, parked: &Parked) -> Result<(), Error> {
        if let Some((checkpoints, identity)) =
            self.setting.machine.checkpoints.as_ref().zip(self.identity.as_ref())
        {
            let file =
                checkpoint::save(identity, self.setting.program, parked, plan, &self.work, self.medium);
            file.and_then(|file| (checkpoints.sink)(&file)).map_err(Error::Save)?;
        }
        self.saved_at = Instant::now();
        Ok(())
    }
}

fn report(setting: Setting, progress: &Mutex<Progress>, bootstraps: u64) {
    let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
    progress.done += bootstraps;
    // The ranks of a cluster may repeat lifts.
    progress.total = progress.total.max(progress.done);
    if let Some(callback) = &setting.machine.progress {
        callback(*progress);
    }
}

fn tape<'a, M: Medium>(setting: Setting<'a>, medium: &'a M) -> impl Fn(u64, u32) -> Bit<M> + Sync + 'a {
    move |word, bit| {
        let (part, word) = setting.private.find(word);
        medium.tape_bit(part, word, bit)
    }
}

fn computed<M: Medium>(
    setting: Setting,
    medium: &M,
    store: &Store<Bit<M>>,
    words: &[Settled],
    printed: &[Printed<u32>],
) -> Vec<Computed<Bit<M>>> {
    let tape = tape(setting, medium);
    let bits = |index: u32| {
        let sources = words[index as usize].sources(setting.program.word_bits());
        sources.into_par_iter().map(|source| fetch(medium.engine(), source, &tape, store)).collect()
    };
    let compute = |printed: &Printed<u32>| match printed.parts() {
        (sign, Value::Plain(plain)) => Computed::Plain(output(sign, plain, setting.program.int_bits())),
        (Sign::Unsigned, Value::Encrypted(index)) => Computed::Unsigned(bits(index)),
        (Sign::Signed, Value::Encrypted(index)) => Computed::Signed(bits(index)),
    };
    printed.iter().map(compute).collect()
}

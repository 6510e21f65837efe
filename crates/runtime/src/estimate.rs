//! Predicts how long a plan takes, by replaying the scheduler against measured times.

use crate::clear::{ClearEngine, ClearInput};
use crate::execute::{Control, capacity, execute};
use crate::schedule::{Job, Schedule};
use crate::store::Store;
use juliet_params::{EngineKind, Work};
use juliet_plan::{BitSource, PackedSource, Plan, Step, ValueType};

/// About the memory that an engine has ready. Each further page costs a fault.
const READY_BYTES: u64 = 12 << 20;
/// A selector is taken to have left the caches once this much else has been made or fetched.
const CACHE_BYTES: u64 = 16 << 20;

/// What an engine's steps take on this machine, in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// The engine's batch size.
    pub batch_size: usize,
    /// What a batch takes however small it is, mostly to stream the key from memory.
    pub batch: f64,
    /// What each bootstrap adds to a batch.
    pub bootstrap: f64,
    /// One CMUX, of bits or packed.
    pub cmux: f64,
    /// Loading a bit of the tape, or a packed word.
    pub load: f64,
    /// Loading a page of public bits.
    pub page: f64,
    /// Expanding a byte of the tape.
    pub expand: f64,
    /// Making one selector from an expanded byte.
    pub sibling: f64,
    /// Weighing bits of the tape, for each CMUX that it is priced at.
    pub weigh: f64,
    /// What each bit after the first adds to a [`Step::Pack`].
    pub pack: f64,
    /// What a block of the result takes to pack however few bits it has. That is no part of a plan.
    pub result_block: f64,
    /// What each bit adds to a block of the result.
    pub result_bit: f64,
    /// Any other step.
    pub light: f64,
    /// What scheduling adds to every step.
    pub scheduling: f64,
    /// What a CMUX takes more if its selector is in no cache.
    pub cache_miss: f64,
    /// What a byte of memory takes when it is first touched.
    pub fresh_byte: f64,
}

impl Timings {
    /// What a step takes, apart from its batch and from how it finds memory.
    pub fn of(&self, step: &Step) -> f64 {
        self.scheduling
            + match step {
                Step::Lift(_) | Step::Gate(_) => step.bootstraps() as f64 * self.bootstrap,
                Step::Cmux(_) | Step::PackedCmux(..) => self.cmux,
                Step::Load(BitSource::Tape(_)) | Step::LoadPacked(PackedSource::Tape(_)) => self.load,
                Step::LoadPacked(PackedSource::Page(_)) => self.page,
                Step::Expand { .. } => self.expand,
                Step::Sibling(..) => self.sibling,
                Step::Pack(bits) => self.light + (bits.len() - 1) as f64 * self.pack,
                Step::Load(_) | Step::LoadPacked(_) | Step::Keep(..) => self.light,
                Step::Weigh(piece) => self.of_weighing(piece.work()),
                Step::Digit(_) => self.light + step.cmuxes() as f64 * self.cmux,
                Step::Add(_) | Step::Xor(_) | Step::Unlift(_) | Step::Extract(_) => self.light,
            }
    }

    /// What so much weighing takes.
    pub fn of_weighing(&self, work: Work) -> f64 {
        work.in_units_of(Work::CMUX) as f64 * self.weigh
    }
}

/// The seconds that `plan` should take on `threads` threads.
pub fn estimate_seconds(plan: &Plan, timings: &Timings, threads: usize) -> f64 {
    let threads = threads.max(1);
    let mut schedule = Schedule::new(plan, capacity(plan, threads, timings.batch_size, u64::MAX));
    let mut running: Vec<(f64, Job)> = Vec::new();
    let (mut now, mut touched_bytes) = (0.0, READY_BYTES);
    let mut cache = Cache { traffic: 0, last_used: vec![0; plan.steps().len()] };
    loop {
        while running.len() < threads
            && let Some(job) = schedule.take()
        {
            let work: f64 = job.steps().iter().map(|&step| timings.of(plan.step(step))).sum();
            let misses: u32 = job.steps().iter().map(|&step| cache.misses(plan, step)).sum();
            let fresh_bytes = schedule.bytes().saturating_sub(touched_bytes);
            touched_bytes += fresh_bytes;
            let memory = f64::from(misses) * timings.cache_miss + fresh_bytes as f64 * timings.fresh_byte;
            let end = now + work + memory + if let Job::Batch(_) = job { timings.batch } else { 0.0 };
            running.insert(running.partition_point(|&(other, _)| other > end), (end, job));
        }
        let Some((end, job)) = running.pop() else { return now };
        now = end;
        schedule.finish(&job, |_| {});
    }
}

/// Which selectors are still in a cache. The other values are too small to push them out.
struct Cache {
    /// The bytes of selectors and expansions that have come in.
    traffic: u64,
    /// For each step, the traffic when its result was last touched.
    last_used: Vec<u64>,
}

impl Cache {
    /// Runs a step, and counts the selectors that it has to fetch.
    fn misses(&mut self, plan: &Plan, index: usize) -> u32 {
        let mut misses = 0;
        let step = plan.step(index);
        for read in step.operands().map(|read| read.step()) {
            if step.cmuxes() > 0 && plan.step(read).yields() == ValueType::Selector {
                if self.traffic - self.last_used[read] > CACHE_BYTES {
                    misses += 1;
                    self.traffic += ValueType::Selector.bytes();
                }
                self.last_used[read] = self.traffic;
            }
        }
        if matches!(step.yields(), ValueType::Selector | ValueType::Expansion) {
            self.traffic += step.yields().bytes();
            self.last_used[index] = self.traffic;
        }
        misses
    }
}

/// Schedules so many steps that do next to nothing, for [`Timings::scheduling`] to be measured by.
pub fn schedule_idle_steps(steps: usize) {
    let mut plan = Plan::new(EngineKind::Cmux);
    let mut bit = plan.push(Step::Load(BitSource::Constant(false)), 0);
    (2..steps).for_each(|_| bit = plan.push(Step::Xor([bit, !bit]), 0));
    plan.push(Step::Keep(0, bit), 0);
    let control = Control { memory_bytes: u64::MAX, on_gain: &|_| {}, should_pause: &|| false };
    execute(
        &ClearEngine,
        &plan,
        &ClearInput { word_bits: 8, read: |_| false },
        &mut Store::default(),
        &control,
    );
}

//! Predicts how long a plan takes, by replaying the scheduler against measured times.

use crate::execute::capacity;
use crate::schedule::{Job, Schedule};
use juliet_params::Work;
use juliet_plan::{BitSource, PackedSource, Plan, Step};

/// What an engine's steps take on this machine, in seconds.
#[derive(Clone, Copy, Debug)]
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
}

impl Timings {
    /// What a step takes, apart from its batch.
    pub fn of(&self, step: &Step) -> f64 {
        match step {
            Step::Lift(_) | Step::Gate(_) => step.bootstraps() as f64 * self.bootstrap,
            Step::Cmux(_) | Step::PackedCmux(..) => self.cmux,
            Step::Load(BitSource::Tape(_)) | Step::LoadPacked(PackedSource::Tape(_)) => self.load,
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
    let mut now = 0.0;
    loop {
        while running.len() < threads
            && let Some(job) = schedule.take()
        {
            let work: f64 = job.steps().iter().map(|&step| timings.of(plan.step(step))).sum();
            let end = now + work + if let Job::Batch(_) = job { timings.batch } else { 0.0 };
            running.insert(running.partition_point(|&(other, _)| other > end), (end, job));
        }
        let Some((end, job)) = running.pop() else { return now };
        now = end;
        schedule.finish(&job, |_| {});
    }
}

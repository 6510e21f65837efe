//! Predicts how long a plan takes, by replaying the scheduler against measured times.

use crate::execute::capacity;
use crate::schedule::{Job, Schedule};
use juliet_plan::{BitSource, Plan, Step};

/// What an engine's steps take on this machine, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timings {
    /// The engine's batch size.
    pub batch_size: usize,
    /// What a batch takes however small it is, mostly to stream the key from memory.
    pub batch: f64,
    /// What each bootstrap adds to a batch.
    pub bootstrap: f64,
    /// One CMUX.
    pub cmux: f64,
    /// Loading a bit of the tape.
    pub load: f64,
    /// Packing a bit of the result, which is no part of a plan.
    pub pack: f64,
    /// Any other step.
    pub light: f64,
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
            let steps = job.steps().iter().map(|&step| plan.step(step));
            let work = steps.map(|step| {
                step.bootstraps() as f64 * timings.bootstrap + step.cmuxes() as f64 * timings.cmux
            });
            let overhead = match job {
                Job::Batch(_) => timings.batch,
                Job::Light(step) if matches!(plan.step(step), Step::Load(BitSource::Tape(_))) => timings.load,
                Job::Light(_) => timings.light,
            };
            let seconds = work.sum::<f64>() + overhead;
            let end = now + seconds;
            running.insert(running.partition_point(|&(other, _)| other > end), (end, job));
        }
        let Some((end, job)) = running.pop() else { return now };
        now = end;
        schedule.finish(&job, |_| {});
    }
}

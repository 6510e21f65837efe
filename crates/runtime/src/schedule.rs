//! Decides what runs next. It holds no ciphertexts, so a time estimate can replay it.
//!
//! Steps are admitted in the plan's order while they fit the memory budget and the threads want more work.
//! Among admitted steps whose operands are ready, the one that starts the longest path goes first.

use juliet_plan::{Plan, Step};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Admission stops once each thread has this many batches to choose from,
const BATCHES_AHEAD: usize = 2;
/// or once this many steps that take no bootstrap are ready.
const LIGHT_STEPS_AHEAD: usize = 32;

/// What a thread does next.
pub(crate) enum Job {
    /// A step without a bootstrap.
    Light(usize),
    /// Bootstrapped steps, to run together.
    Batch(Vec<usize>),
}

impl Job {
    pub fn steps(&self) -> &[usize] {
        match self {
            Self::Light(step) => std::slice::from_ref(step),
            Self::Batch(steps) => steps,
        }
    }
}

/// The resources to schedule for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub threads: usize,
    pub batch_size: usize,
    pub memory_bytes: u64,
}

pub(crate) struct Schedule<'a> {
    plan: &'a Plan,
    capacity: Capacity,
    heights: Vec<u32>,
    /// The readers of step `i` are `readers[reader_starts[i]..reader_starts[i + 1]]`.
    readers: Vec<u32>,
    reader_starts: Vec<u32>,
    missing_operands: Vec<u32>,
    unfinished_readers: Vec<u32>,
    done: Vec<bool>,
    admitted: usize,
    /// Admitted and not done.
    open: usize,
    /// Held or set aside for the results of admitted steps.
    bytes: u64,
    light: BinaryHeap<Reverse<usize>>,
    heavy: BinaryHeap<(u32, Reverse<usize>)>,
    batches_running: usize,
    heavy_running: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(plan: &'a Plan, capacity: Capacity) -> Self {
        let reads = plan.reads();
        let mut reader_starts = vec![0; reads.len() + 1];
        reads
            .iter()
            .enumerate()
            .for_each(|(step, count)| reader_starts[step + 1] = reader_starts[step] + count);
        let mut readers = vec![0; reader_starts[reads.len()] as usize];
        let mut next_free = reader_starts.clone();
        for (reader, step) in (0..).zip(plan.steps()) {
            for operand in step.operands() {
                readers[next_free[operand.step()] as usize] = reader;
                next_free[operand.step()] += 1;
            }
        }
        let mut schedule = Self {
            plan,
            capacity,
            heights: plan.heights(),
            readers,
            reader_starts,
            missing_operands: plan.steps().map(|step| step.operands().count() as u32).collect(),
            done: vec![false; reads.len()],
            unfinished_readers: reads,
            admitted: 0,
            open: 0,
            bytes: 0,
            light: BinaryHeap::new(),
            heavy: BinaryHeap::new(),
            batches_running: 0,
            heavy_running: 0,
        };
        schedule.admit();
        schedule
    }

    pub fn is_done(&self, step: usize) -> bool {
        self.done[step]
    }

    pub fn is_finished(&self) -> bool {
        self.open == 0
    }

    /// How many steps could start now.
    pub fn ready(&self) -> usize {
        self.light.len() + self.heavy.len()
    }

    /// Light steps go first: they free memory, and they uncover bootstraps that fill a batch.
    pub fn take(&mut self) -> Option<Job> {
        self.take_light().or_else(|| self.take_batch())
    }

    pub fn has_light(&self) -> bool {
        !self.light.is_empty()
    }

    pub fn take_light(&mut self) -> Option<Job> {
        self.light.pop().map(|Reverse(step)| Job::Light(step))
    }

    /// Whether a lane should start on what is ready. While light steps may still uncover more bootstraps,
    /// only an idle device takes less than a full batch.
    pub fn batch_is_due(&self, light_running: usize) -> bool {
        let more_may_come = light_running > 0 || self.has_light();
        let enough = if more_may_come && self.batches_running > 0 { self.capacity.batch_size } else { 1 };
        self.heavy.len() >= enough
    }

    pub fn take_batch(&mut self) -> Option<Job> {
        let Capacity { threads, batch_size, .. } = self.capacity;
        // A fair share of what is ready and of what the other threads have, on average, still to do.
        let free_threads = threads.saturating_sub(self.batches_running).max(1);
        let share = self
            .heavy
            .len()
            .div_ceil(free_threads)
            .min((self.heavy.len() + self.heavy_running).div_ceil(threads));
        let size = share.div_ceil(share.div_ceil(batch_size).max(1));
        let batch: Vec<_> =
            std::iter::from_fn(|| self.heavy.pop()).take(size).map(|(_, step)| step.0).collect();
        if batch.is_empty() {
            return None;
        }
        self.batches_running += 1;
        self.heavy_running += batch.len();
        self.admit();
        Some(Job::Batch(batch))
    }

    /// Records that `job` has run, and calls `free` on each step whose result has had its last use.
    pub fn finish(&mut self, job: &Job, mut free: impl FnMut(usize)) {
        if let Job::Batch(steps) = job {
            self.batches_running -= 1;
            self.heavy_running -= steps.len();
        }
        for &step in job.steps() {
            self.done[step] = true;
            self.open -= 1;
            for operand in self.plan.step(step).operands().map(|operand| operand.step()) {
                self.unfinished_readers[operand] -= 1;
                if self.unfinished_readers[operand] == 0 {
                    self.bytes -= self.plan.step(operand).bytes();
                    free(operand);
                }
            }
            for index in self.reader_starts[step]..self.reader_starts[step + 1] {
                let reader = self.readers[index as usize] as usize;
                self.missing_operands[reader] -= 1;
                if self.missing_operands[reader] == 0 && reader < self.admitted {
                    self.make_ready(reader);
                }
            }
        }
        self.admit();
    }

    fn admit(&mut self) {
        let Capacity { threads, batch_size, memory_bytes } = self.capacity;
        while self.admitted < self.done.len() {
            let step = self.admitted;
            let bytes = self.bytes + self.plan.step(step).bytes();
            let wanted = self.heavy.len() < BATCHES_AHEAD * threads * batch_size
                && self.light.len() < LIGHT_STEPS_AHEAD;
            // With nothing else open the next step always goes ahead, so the budget cannot stall a run.
            if self.open > 0 && (!wanted || bytes > memory_bytes) {
                return;
            }
            (self.admitted, self.open, self.bytes) = (step + 1, self.open + 1, bytes);
            if self.missing_operands[step] == 0 {
                self.make_ready(step);
            }
        }
    }

    fn make_ready(&mut self, step: usize) {
        match self.plan.step(step) {
            Step::Lift(_) | Step::Gate(_) => self.heavy.push((self.heights[step], Reverse(step))),
            _ => self.light.push(Reverse(step)),
        }
    }
}

//! Runs a plan whose batches go to a device: some threads wait for batches while others do the light steps.
//!
//! All of them block, so they are started here and not taken from rayon, whose pool only says how many may compute.
//! The calling thread is one of them, so that one thread of a host's pool is held until the plan ends.

use crate::engine::{Engine, EngineFailure};
use crate::execute::{Run, State};
use crate::schedule::Capacity;
use juliet_params::cmux::SELECTOR_BYTES;
use juliet_plan::Plan;
use std::sync::{Condvar, PoisonError};
use std::thread;

/// Each queue may set aside room for this many batches: one in flight, two to choose from, and their readers.
const LOOKAHEAD_BATCHES: usize = 4;

pub(crate) fn capacity(plan: &Plan, queues: usize, batch_size: usize, room: u64) -> Capacity {
    let useful = plan.peak_bytes() + (LOOKAHEAD_BATCHES * queues * batch_size) as u64 * SELECTOR_BYTES;
    Capacity { threads: queues, batch_size, memory_bytes: room.min(useful) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Queue,
    Worker,
}

struct Crew<'run, 'a, 'plan, E: Engine> {
    run: &'run Run<'a, 'plan, E>,
    /// Where the idle threads of each role wait.
    idle: [Condvar; 2],
}

/// Returns once the plan has finished, paused or failed, and no batch is in flight.
pub(crate) fn work<E: Engine>(run: &Run<'_, '_, E>, queues: usize, workers: usize) {
    let crew = &Crew { run, idle: Default::default() };
    thread::scope(|scope| {
        let roles =
            std::iter::repeat_n(Role::Queue, queues).chain(std::iter::repeat_n(Role::Worker, workers - 1));
        for role in roles {
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, move || crew.serve(role)) {
                drop(run.fail(EngineFailure(format!("a thread cannot be started: {error}"))));
                break;
            }
        }
        crew.serve(Role::Worker);
    });
}

impl<E: Engine> Crew<'_, '_, '_, E> {
    fn serve(&self, role: Role) {
        let _leaving = Leaving(self);
        let mut state = self.run.lock();
        while !state.paused && !state.schedule.is_finished() {
            let job = match role {
                Role::Worker => state.schedule.take_light(),
                Role::Queue if state.schedule.batch_is_due(state.workers) => state.schedule.take_batch(),
                Role::Queue => None,
            };
            let computing = usize::from(role == Role::Worker && job.is_some());
            state.workers += computing;
            self.wake_for(&state);
            let Some(job) = job else {
                state = self.idle[role as usize].wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let tasks = self.run.tasks(&state, &job);
            drop(state);
            state = self.run.complete(&job, tasks);
            state.workers -= computing;
        }
    }

    /// Wakes one thread of each role that has work, which in turn wakes the next.
    fn wake_for(&self, state: &State<'_, E>) {
        if state.schedule.has_light() {
            self.idle[Role::Worker as usize].notify_one();
        }
        if state.schedule.batch_is_due(state.workers) {
            self.idle[Role::Queue as usize].notify_one();
        }
    }
}

/// When one thread leaves, even by a panic in the caller's code, all do.
struct Leaving<'crew, 'run, 'a, 'plan, E: Engine>(&'crew Crew<'run, 'a, 'plan, E>);

impl<E: Engine> Drop for Leaving<'_, '_, '_, '_, E> {
    fn drop(&mut self) {
        self.0.run.lock().paused = true;
        self.0.idle.iter().for_each(Condvar::notify_all);
    }
}

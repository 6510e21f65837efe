//! Where a run's plans are evaluated: on this processor, on a device, or on a cluster.

use juliet_plan::Plan;
use juliet_runtime::{Control, Engine, EngineFailure, Outcome, Store, Tape};

use crate::server::{Job, with_evaluator};
use crate::{EncryptedTape, EvaluationKey};

/// A place that evaluates plans. Each method's default is that of [`ThisProcessor`].
pub trait Executor: Sync {
    /// Readies the place for a run on this key and these tapes, and gives `run` the engine to use there.
    fn host<J: Job>(
        &self,
        key: &EvaluationKey,
        _tapes: &[&EncryptedTape],
        run: J,
    ) -> Result<J::Output, EngineFailure> {
        Ok(with_evaluator(key, run))
    }

    /// Where its bootstraps run, for statistics.
    fn device(&self) -> String {
        "cpu".to_owned()
    }

    /// The threads that a plan is made for. It is asked within [`Self::host`].
    fn threads(&self) -> usize {
        rayon::current_num_threads()
    }

    /// Evaluates one plan, within [`Self::host`].
    fn execute<E: Engine>(
        &self,
        engine: &E,
        plan: &Plan,
        tape: &dyn Tape<E>,
        store: &mut Store<E>,
        control: &Control,
    ) -> Outcome {
        juliet_runtime::execute(engine, plan, tape, store, control)
    }
}

/// The current rayon pool.
pub struct ThisProcessor;

impl Executor for ThisProcessor {}

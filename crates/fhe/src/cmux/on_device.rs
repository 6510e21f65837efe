//! The `cmux` engine with its lifts on a device, and all other steps on the CPU.

use juliet_gpu::{DeviceError, Gpu, Lifter};
use juliet_kernel::{Bit, Keys, Selector};
use juliet_runtime::EngineFailure;

use super::evaluator::{CmuxEvaluator, Lifts};

pub struct OnDevice<'a> {
    keys: &'a Keys,
    lifter: Lifter<'a>,
}

pub fn evaluator<'a>(gpu: &'a Gpu, keys: &'a Keys) -> Result<CmuxEvaluator<OnDevice<'a>>, EngineFailure> {
    Ok(CmuxEvaluator(OnDevice { keys, lifter: Lifter::new(gpu, keys).map_err(failure)? }))
}

fn failure(error: DeviceError) -> EngineFailure {
    EngineFailure(error.to_string())
}

impl Lifts for OnDevice<'_> {
    fn keys(&self) -> &Keys {
        self.keys
    }

    fn batch_size(&self) -> usize {
        self.lifter.batch_size()
    }

    fn queues(&self) -> usize {
        self.lifter.queues()
    }

    fn lift_batch(&self, batch: &[&Bit]) -> Result<Vec<Selector>, EngineFailure> {
        self.lifter.lift(batch).map_err(failure)
    }
}

//! The `cmux` engine with its lifts on a device, and all other steps on the CPU.

use juliet_gpu::{DeviceError, Gpu, Lifter};
use juliet_kernel::{Bit, Selector};
use juliet_plan::{Count, EngineKind};
use juliet_runtime::{Engine, EngineFailure, Polar};

use super::evaluator::CmuxEvaluator;
use crate::scheme::{Evaluator, Sealer};

pub struct OnDevice<'a> {
    cpu: &'a CmuxEvaluator,
    lifter: Lifter<'a>,
}

impl<'a> OnDevice<'a> {
    pub fn new(gpu: &'a Gpu, cpu: &'a CmuxEvaluator) -> Result<Self, DeviceError> {
        Ok(Self { cpu, lifter: Lifter::new(gpu, &cpu.0)? })
    }
}

impl Engine for OnDevice<'_> {
    type Bit = Bit;
    type Selector = Selector;

    fn runs(&self, kind: EngineKind) -> bool {
        self.cpu.runs(kind)
    }

    fn batch_size(&self) -> usize {
        self.lifter.batch_size()
    }

    fn lanes(&self) -> usize {
        self.lifter.lanes()
    }

    fn constant(&self, value: bool) -> Bit {
        self.cpu.constant(value)
    }

    fn not(&self, bit: &Bit) -> Bit {
        self.cpu.not(bit)
    }

    fn xor(&self, a: &Bit, b: &Bit) -> Bit {
        self.cpu.xor(a, b)
    }

    fn try_lift(&self, batch: &[&Bit]) -> Result<Vec<Selector>, EngineFailure> {
        self.lifter.lift(batch).map_err(|error| EngineFailure(error.to_string()))
    }

    fn unlift(&self, selector: &Selector) -> Bit {
        self.cpu.unlift(selector)
    }

    fn cmux(&self, selector: &Selector, if_true: &Bit, if_false: &Bit) -> Bit {
        self.cpu.cmux(selector, if_true, if_false)
    }

    fn count(&self, count: &Count<Polar<'_, Selector>>) -> Vec<Bit> {
        self.cpu.count(count)
    }
}

impl Evaluator for OnDevice<'_> {
    const BIT_BYTES: usize = CmuxEvaluator::BIT_BYTES;

    fn tape_bit(&self, sealer: Sealer, tape: &[u8], index: usize) -> Bit {
        self.cpu.tape_bit(sealer, tape, index)
    }

    fn pack(&self, bits: &[Bit]) -> Vec<u8> {
        self.cpu.pack(bits)
    }

    fn save(&self, bit: &Bit, out: &mut Vec<u8>) {
        self.cpu.save(bit, out);
    }

    fn restore(&self, bytes: &[u8]) -> Bit {
        self.cpu.restore(bytes)
    }
}

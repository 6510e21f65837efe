//! A list of steps, and what it costs.

use crate::step::{Count, Operand, Step};
use crate::target::EngineKind;
use juliet_circuit::{COUNTER_BITS, Source};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Steps in an order where operands come first, each with its source line. Checkpoints hold this type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    engine: EngineKind,
    steps: Vec<(Step, u32)>,
}

/// A plan from a file asks for something that is not there.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("step {0} of its plan is malformed")]
pub struct MalformedPlan(usize);

impl Plan {
    /// A plan with no steps.
    pub fn new(engine: EngineKind) -> Self {
        Self { engine, steps: Vec::new() }
    }

    /// Appends a step.
    pub fn push(&mut self, step: Step, line: u32) -> Operand {
        self.steps.push((step, line));
        Operand::of(self.steps.len() - 1)
    }

    /// The engine that can run it.
    pub fn engine(&self) -> EngineKind {
        self.engine
    }

    /// Every step, in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &Step> + ExactSizeIterator {
        self.steps.iter().map(|(step, _)| step)
    }

    /// The step at `index`.
    pub fn step(&self, index: usize) -> &Step {
        &self.steps[index].0
    }

    /// The source line of the step at `index`.
    pub fn line(&self, index: usize) -> u32 {
        self.steps[index].1
    }

    /// Every blind rotation.
    pub fn bootstraps(&self) -> u64 {
        self.steps().map(Step::bootstraps).sum()
    }

    /// Every CMUX outside a bootstrap.
    pub fn cmuxes(&self) -> u64 {
        self.steps().map(Step::cmuxes).sum()
    }

    /// The most bootstrapped steps that must run one after the other.
    pub fn bootstrap_depth(&self) -> u64 {
        self.heights().into_iter().max().unwrap_or(0).into()
    }

    /// For each step, the most bootstrapped steps on a path that starts with it.
    pub fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.steps.len()];
        for (index, step) in self.steps().enumerate().rev() {
            heights[index] += u32::from(step.bootstraps() > 0);
            for operand in step.operands() {
                heights[operand.step()] = heights[operand.step()].max(heights[index]);
            }
        }
        heights
    }

    /// For each step, how many operands name it.
    pub fn reads(&self) -> Vec<u32> {
        let mut reads = vec![0; self.steps.len()];
        self.steps().flat_map(Step::operands).for_each(|operand| reads[operand.step()] += 1);
        reads
    }

    /// The bootstraps that each source line asks for.
    pub fn bootstraps_by_line(&self) -> BTreeMap<u32, u64> {
        let mut by_line = BTreeMap::new();
        for (step, line) in self.steps.iter().filter(|(step, _)| step.bootstraps() > 0) {
            *by_line.entry(*line).or_default() += step.bootstraps();
        }
        by_line
    }

    /// The most memory that its ciphertexts take when the steps run in order.
    pub fn peak_bytes(&self) -> u64 {
        self.peak().0
    }

    /// [`Self::peak_bytes`], and the line that reaches it.
    pub(crate) fn peak(&self) -> (u64, u32) {
        let mut reads = self.reads();
        let (mut bytes, mut peak) = (0, (0, 0));
        for (step, line) in &self.steps {
            bytes += step.bytes();
            peak = peak.max((bytes, *line));
            for operand in step.operands() {
                reads[operand.step()] -= 1;
                if reads[operand.step()] == 0 {
                    bytes -= self.step(operand.step()).bytes();
                }
            }
        }
        peak
    }

    /// This plan without the steps that nothing kept depends on.
    pub fn pruned(self) -> Self {
        let mut live: Vec<_> = self.steps().map(|step| matches!(step, Step::Keep(..))).collect();
        for (index, step) in self.steps().enumerate().rev() {
            if live[index] {
                step.operands().for_each(|operand| live[operand.step()] = true);
            }
        }
        let mut pruned = Self::new(self.engine);
        let mut moved = Vec::with_capacity(live.len());
        for ((step, line), live) in self.steps.into_iter().zip(live) {
            moved.push(pruned.steps.len());
            if live {
                pruned.push(step.renumbered(|index| moved[index]), line);
            }
        }
        pruned
    }

    /// Vets a plan that was read from a file: `engine` can run it, and all that it loads `exists`.
    pub fn check(&self, engine: EngineKind, exists: impl Fn(Source) -> bool) -> Result<(), MalformedPlan> {
        if engine != self.engine {
            return Err(MalformedPlan(0));
        }
        let malformed = (0..self.steps.len()).find(|&index| !self.is_sound(index, &exists));
        malformed.map_or(Ok(()), |index| Err(MalformedPlan(index)))
    }

    fn is_sound(&self, index: usize, exists: impl Fn(Source) -> bool) -> bool {
        let step = self.step(index);
        let of = |operand: &Operand| self.step(operand.step());
        let is_bit =
            |operand: &Operand| !matches!(of(operand), Step::Keep(..) | Step::Lift(_) | Step::Count(_));
        let is_selector = |operand: &Operand| matches!(of(operand), Step::Lift(_));
        step.operands().all(|operand| operand.step() < index)
            && match step {
                Step::Load(source) => matches!(source, Source::Constant(_)) || exists(*source),
                Step::Keep(_, bit) => is_bit(bit),
                Step::Gate(_) => self.engine == EngineKind::Gates && step.operands().all(|bit| is_bit(&bit)),
                _ if self.engine != EngineKind::Cmux => false,
                Step::Xor(bits) => bits.iter().all(is_bit),
                Step::Lift(bit) => is_bit(bit),
                Step::Unlift(selector) => is_selector(selector),
                Step::Cmux([selector, arms @ ..]) => is_selector(selector) && arms.iter().all(is_bit),
                Step::Count(count) => {
                    u32::from(count.end_digit) <= COUNTER_BITS
                        && count.digits() <= Count::<Operand>::room(count.end_digit)
                        && count.selectors().all(is_selector)
                }
                Step::Digit(count, place) => {
                    matches!(of(count), Step::Count(c) if usize::from(*place) < c.digits())
                }
            }
    }
}

//! Holds a device to the CPU and to the noise model, under a key that is made for the purpose and then dropped.

use std::time::Instant;

use juliet_gpu::{DeviceError, Gpu, Lifter, Stages};
use juliet_kernel::{Bit, Exponents, Selector};
use juliet_params::cmux::{DEGREE, SELECTOR};
use juliet_params::noise::{BOOTSTRAPPED_DEVIATION, CMUX_VARIANCE};
use rayon::prelude::*;

use super::evaluator::CmuxEvaluator;
use super::secret::Secret;
use super::{Cmux, input};
use crate::randomness::Random;
use crate::scheme::{Scheme, Sealed, Sealer};

/// Enough to show a device that computes wrongly.
const QUICK_LIFTS: usize = 4;
/// A thorough check lifts this many batches, and then times as many again.
const THOROUGH_BATCHES: usize = 8;
/// The CPU repeats at most this many of the device's lifts,
const CPU_LIFTS: usize = 512;
/// and this many rotations of a batch, each of which gives a thousand samples.
const CPU_ROTATIONS: usize = 4;
/// Both transforms round, in different places, so a rotation's variance may differ by up to this factor.
const ROTATION_TOLERANCE: f64 = 1.25;
const CMUXES_PER_SELECTOR: usize = 16;

type Times = Vec<(&'static str, f64)>;

/// What a device that passed its check showed.
#[derive(Debug)]
pub struct DeviceReport {
    /// The lifts that were checked.
    pub lifts: usize,
    /// The noise of each kind of result.
    pub noise: Vec<NoiseReport>,
    /// The lifts in a full batch.
    pub batch_size: usize,
    /// The seconds that a full batch spends in each stage, with the device to itself.
    pub stages: Times,
    /// The seconds that a batch of one takes.
    pub latency: f64,
    /// With every queue busy, transfers included.
    pub lifts_per_second: f64,
}

/// Variances, as fractions of the modulus.
#[derive(Debug)]
pub struct NoiseReport {
    /// What was measured.
    pub what: &'static str,
    /// On the device.
    pub device: f64,
    /// On the CPU.
    pub cpu: f64,
    /// The most that passes, for so many samples.
    pub limit: f64,
}

pub fn quick(gpu: &Gpu) -> Result<(), DeviceError> {
    let trial = Trial::new();
    trial.check(gpu, &Lifter::new(gpu, &trial.cpu.0)?, QUICK_LIFTS).map(drop)
}

pub fn thorough(gpu: &Gpu) -> Result<DeviceReport, DeviceError> {
    let trial = Trial::new();
    let lifter = Lifter::new(gpu, &trial.cpu.0)?;
    let (batch_size, queues) = (lifter.batch_size(), lifter.queues());
    let lifts = THOROUGH_BATCHES * batch_size;
    let (noise, stages) = trial.check(gpu, &lifter, lifts)?;

    let batch = vec![&trial.arms[0]; batch_size];
    let started = Instant::now();
    lifter.lift(&batch[..1])?;
    let latency = started.elapsed().as_secs_f64();

    let started = Instant::now();
    let keep_busy = || (0..THOROUGH_BATCHES / queues).try_for_each(|_| lifter.lift(&batch).map(drop));
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(queues).build().map_err(|error| gpu.failure(error))?;
    pool.broadcast(|_| keep_busy()).into_iter().collect::<Result<(), _>>()?;
    let lifts_per_second =
        (THOROUGH_BATCHES / queues * queues * batch_size) as f64 / started.elapsed().as_secs_f64();
    Ok(DeviceReport { lifts, noise, batch_size, stages, latency, lifts_per_second })
}

struct Trial {
    secret: Secret,
    cpu: CmuxEvaluator,
    /// A 0 and a 1.
    arms: [Bit; 2],
}

/// Errors that were measured on one processor.
#[derive(Default)]
struct Errors {
    rotation: Vec<f64>,
    bit: Vec<f64>,
    cmux: Vec<f64>,
}

impl Trial {
    fn new() -> Self {
        let secret = Secret::fresh();
        let (cpu, tape) = (
            Cmux::evaluator(&Cmux::evaluation_key(&secret, &mut Random::fresh())),
            Cmux::encrypt(&secret, &[false, true]),
        );
        let tape = Sealed { layout: input::layout(Sealer::Secret), bytes: &tape };
        Self { arms: [0, 1].map(|index| input::bit(tape, index)), secret, cpu }
    }

    /// Also gives the times of the last batch.
    fn check(
        &self,
        gpu: &Gpu,
        lifter: &Lifter,
        lifts: usize,
    ) -> Result<(Vec<NoiseReport>, Times), DeviceError> {
        let wrong = |what: String| gpu.failure(format!("it does not compute as the CPU does: {what}"));
        let (keys, values) = (&self.cpu.0, (0..lifts).map(|index| index % 2 == 1).collect::<Vec<_>>());
        let (mut device, mut cpu, mut times) = (Errors::default(), Errors::default(), Vec::new());
        for values in values.chunks(lifter.batch_size()) {
            let salted: Vec<_> =
                values.iter().map(|&value| keys.salted(&self.arms[usize::from(value)])).collect();
            let Stages { exponents, rotated, selectors, seconds } = lifter.stages(&salted)?;
            if exponents != keys.switch_salted(&salted) {
                return Err(wrong("its key switch gives other numbers".into()));
            }
            let repeated = &exponents[..values.len().min(CPU_LIFTS - cpu.bit.len())];
            let on_cpu: Vec<_> = repeated.par_chunks(2).flat_map(|batch| keys.rotate(batch)).collect();
            for ((exponents, on_device), on_cpu) in
                exponents.iter().zip(&rotated).zip(&on_cpu).take(CPU_ROTATIONS)
            {
                device.rotation.extend(self.rotation_errors(exponents, on_device));
                cpu.rotation.extend(self.rotation_errors(exponents, on_cpu.coefficients()));
            }
            self.measure(&selectors, values, &mut device);
            let on_cpu: Vec<_> = on_cpu.par_iter().map(|rotated| keys.build_selector(rotated)).collect();
            self.measure(&on_cpu, values, &mut cpu);
            times = seconds;
        }
        if !device.bit.iter().chain(&device.cmux).all(|error| error.abs() < 0.25) {
            return Err(wrong("a lifted bit has the wrong value".into()));
        }

        let report = |what, device: &[f64], cpu: &[f64], limit| NoiseReport {
            what,
            device: variance(device),
            cpu: variance(cpu),
            limit,
        };
        let bootstrapped = f64::from(BOOTSTRAPPED_DEVIATION).powi(2);
        let noise = vec![
            report(
                "blind rotation",
                &device.rotation,
                &cpu.rotation,
                ROTATION_TOLERANCE * variance(&cpu.rotation),
            ),
            report("bootstrapped bit", &device.bit, &cpu.bit, bootstrapped * allowance(lifts)),
            report("CMUX", &device.cmux, &cpu.cmux, CMUX_VARIANCE * allowance(lifts)),
        ];
        match noise.iter().find(|noise| noise.device > noise.limit) {
            Some(NoiseReport { what, device, limit, .. }) => Err(wrong(format!(
                "the variance of a {what} is 2^{:.2}, over 2^{:.2}",
                device.log2(),
                limit.log2()
            ))),
            None => Ok((noise, times)),
        }
    }

    fn measure(&self, selectors: &[Selector], values: &[bool], errors: &mut Errors) {
        let [zero, one] = &self.arms;
        let lifted = selectors.par_iter().zip(values);
        errors
            .bit
            .par_extend(lifted.clone().map(|(selector, &value)| self.secret.error(selector.bit(), value)));
        errors.cmux.par_extend(lifted.flat_map_iter(|(selector, &value)| {
            (0..CMUXES_PER_SELECTOR)
                .map(move |_| self.secret.error(&self.cpu.0.cmux(selector, one, zero), value))
        }));
    }

    /// The differences between the errors of adjacent coefficients, scaled to the variance of one. A binary key
    /// also makes the errors drift together, which so few rotations could not measure.
    fn rotation_errors(&self, exponents: &Exponents, coefficients: &[f64]) -> Vec<f64> {
        let phases = self.secret.phases(coefficients);
        let small = exponents.mask.iter().zip(self.secret.small());
        let phase = small
            .fold(u64::from(exponents.body), |phase, (&word, bit)| phase.wrapping_sub(u64::from(word) * bit));
        let halves: Vec<_> = SELECTOR.weights().chain([1 << 63]).map(|weight| weight / 2).collect();
        let error = |index: usize| {
            let exponent = (phase as usize).wrapping_add(index);
            let half = halves[exponent % halves.len()];
            let expected = if exponent & DEGREE == 0 { half.wrapping_neg() } else { half };
            phases[index].wrapping_sub(expected) as i64 as f64 / 2f64.powi(64)
        };
        (1..DEGREE).map(|index| (error(index) - error(index - 1)) / 2f64.sqrt()).collect()
    }
}

fn variance(errors: &[f64]) -> f64 {
    errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64
}

/// The model lets each lift's variance be its bound times the square of a Gaussian. By Laurent and Massart's
/// inequality, the mean of so many squares passes this with a chance under e^-20.
fn allowance(lifts: usize) -> f64 {
    let share = 20.0 / lifts as f64;
    1.0 + 2.0 * share.sqrt() + 2.0 * share
}

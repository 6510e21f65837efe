//! A key on a device, and the workers that lift batches with it.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use bytemuck::{cast_slice, cast_slice_mut};
use juliet_kernel::{Bit, Exponents, Keys, Selector};
use juliet_params::cmux::{DEGREE, RANK, SELECTOR, SMALL_DIMENSION, SWITCH_LEVELS, TRACE_STEPS};

use crate::driver::{self, Buffer, Driver, Queue};
use crate::source::{self, GLWE_BYTES, KEY_ROWS, Kernel, SWITCH_ROW_WORDS};
use crate::{DeviceError, DeviceInfo, Gpu};

/// Fetching a batch's selectors may take longer than computing them, so several workers keep the device busy.
const QUEUES: usize = 4;
/// A batch fills the device once.
const GROUPS_PER_UNIT: usize = 2;
const LARGEST_BATCH: usize = 512;

const MATRIX_ROWS: usize = (SMALL_DIMENSION + TRACE_STEPS + RANK) * KEY_ROWS;
const MATRICES_BYTES: usize = MATRIX_ROWS * GLWE_BYTES;
const SWITCH_KEY_BYTES: usize = RANK * DEGREE * SWITCH_LEVELS * SWITCH_ROW_WORDS * size_of::<u16>();
pub(crate) const LARGEST_BUFFER_BYTES: usize = MATRICES_BYTES;

const SELECTOR_ROWS: usize = (RANK + 1) * SELECTOR.levels;
const SELECTOR_BYTES: usize = SELECTOR_ROWS * GLWE_BYTES;
const EXPONENT_WORDS: usize = SMALL_DIMENSION + 1;
/// What one lift takes in each of a worker's buffers.
const LIFT_BYTES: [usize; 5] =
    [4 * Bit::WORDS, 4 * EXPONENT_WORDS, GLWE_BYTES, SELECTOR.levels * GLWE_BYTES, SELECTOR_BYTES];

/// The largest useful batch that the device has room for.
pub(crate) fn batch_size(device: &DeviceInfo) -> driver::Result<usize> {
    // The matrices are there twice while they are being arranged, which is before the workers are made.
    let needed = |batch: usize| {
        let workers = QUEUES * batch * LIFT_BYTES.iter().sum::<usize>();
        (SWITCH_KEY_BYTES + MATRICES_BYTES + workers.max(MATRICES_BYTES)) as u64
    };
    let widest = (GROUPS_PER_UNIT * device.units).clamp(1, LARGEST_BATCH);
    let mut sizes = std::iter::successors(Some(widest), |&size| (size > 1).then_some(size / 2));
    sizes.find(|&size| needed(size) <= device.memory_bytes).ok_or_else(|| {
        let (has, needs) = (device.memory_bytes >> 20, needed(1).div_ceil(1 << 20));
        format!("it has {has} MiB of memory, and the key needs {needs} MiB")
    })
}

/// Lifts bits on a device that holds the key. Up to [`Self::queues`] threads can use it at once; more wait.
pub struct Lifter<'a> {
    gpu: &'a Gpu,
    keys: &'a Keys,
    batch_size: usize,
    idle: Mutex<Vec<Worker>>,
    freed: Condvar,
    resident: Resident,
}

struct Resident {
    twiddles: Buffer,
    matrices: Buffer,
    switch: Buffer,
}

/// A queue, and room for one batch.
/// A queue of the device, with buffers for one batch.
struct Worker {
    queue: Box<dyn Queue>,
    bits: Buffer,
    exponents: Buffer,
    rotated: Buffer,
    traced: Buffer,
    selectors: Buffer,
}

/// One batch, stage by stage, to check and time a device.
pub struct Stages {
    /// The key switch's results.
    pub exponents: Vec<Exponents>,
    /// The coefficients of each rotated table, the masks' and then the body's.
    pub rotated: Vec<Vec<f64>>,
    /// The results.
    pub selectors: Vec<Selector>,
    /// The seconds that each stage took.
    pub seconds: Vec<(&'static str, f64)>,
}

impl<'a> Lifter<'a> {
    /// Copies the key to the device.
    pub fn new(gpu: &'a Gpu, keys: &'a Keys) -> Result<Self, DeviceError> {
        let load = || {
            let (driver, batch_size) = (&*gpu.driver, batch_size(gpu.info())?);
            let resident = Resident::upload(driver, keys)?;
            let workers =
                (0..QUEUES).map(|_| Worker::new(driver, batch_size)).collect::<driver::Result<_>>()?;
            Ok(Self { gpu, keys, batch_size, idle: Mutex::new(workers), freed: Condvar::new(), resident })
        };
        load().map_err(|cause: String| gpu.failure(format!("the key cannot be loaded: {cause}")))
    }

    /// The lifts that fill the device.
    pub fn batch_size(&self) -> usize {
        self.batch_size
    }

    /// The batches that can be in flight at once.
    pub fn queues(&self) -> usize {
        QUEUES
    }

    /// Does what [`Keys::lift`] does.
    pub fn lift(&self, bits: &[&Bit]) -> Result<Vec<Selector>, DeviceError> {
        let mut selectors = Vec::with_capacity(bits.len());
        for batch in bits.chunks(self.batch_size) {
            let salted: Vec<_> = batch.iter().map(|bit| self.keys.salted(bit)).collect();
            selectors.extend(self.on_a_worker(|worker| worker.lift(&self.resident, &salted, |_, _| Ok(())))?);
        }
        Ok(selectors)
    }

    /// Lifts one batch of bits that are salted already, and waits after each stage.
    ///
    /// # Panics
    /// If the batch is larger than [`Self::batch_size`].
    pub fn stages(&self, salted: &[Bit]) -> Result<Stages, DeviceError> {
        assert!(salted.len() <= self.batch_size);
        self.on_a_worker(|worker| {
            let (mut seconds, mut started) = (Vec::new(), Instant::now());
            let selectors = worker.lift(&self.resident, salted, |queue, stage| {
                queue.finish()?;
                seconds
                    .push((stage, std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64()));
                Ok(())
            })?;
            let mut exponents = vec![0u32; salted.len() * EXPONENT_WORDS];
            worker.queue.read(&worker.exponents, 0, cast_slice_mut(&mut exponents))?;
            let narrow = |words: &[u32]| Exponents {
                mask: std::array::from_fn(|index| words[index] as u16),
                body: words[SMALL_DIMENSION] as u16,
            };
            let mut rotated = vec![0.0f64; salted.len() * (RANK + 1) * DEGREE];
            worker.queue.read(&worker.rotated, 0, cast_slice_mut(&mut rotated))?;
            let unpair = |pairs: &[f64]| {
                let half = |first| pairs.iter().copied().skip(first).step_by(2);
                half(0).chain(half(1)).collect::<Vec<_>>()
            };
            let coefficients = |glwe: &[f64]| glwe.chunks(DEGREE).flat_map(unpair).collect();
            Ok(Stages {
                exponents: exponents.chunks(EXPONENT_WORDS).map(narrow).collect(),
                rotated: rotated.chunks((RANK + 1) * DEGREE).map(coefficients).collect(),
                selectors,
                seconds,
            })
        })
    }

    fn on_a_worker<T>(&self, work: impl FnOnce(&mut Worker) -> driver::Result<T>) -> Result<T, DeviceError> {
        let lock = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = self
            .freed
            .wait_while(lock(), |idle| idle.is_empty())
            .unwrap_or_else(PoisonError::into_inner)
            .pop();
        let mut worker = worker.expect("the wait ends on an idle worker");
        let outcome = work(&mut worker);
        if outcome.is_err() {
            // Kernels that did start must not outlive their buffers.
            worker.queue.finish().ok();
        }
        lock().push(worker);
        self.freed.notify_one();
        outcome.map_err(|cause| self.gpu.failure(cause))
    }
}

impl Resident {
    fn upload(driver: &dyn Driver, keys: &Keys) -> driver::Result<Self> {
        let mut queue = driver.queue()?;
        let mut copy = |parts: &[&[u8]], bytes: usize| {
            assert_eq!(parts.iter().map(|part| part.len()).sum::<usize>(), bytes);
            let buffer = driver.allocate(bytes)?;
            parts.iter().try_fold(0, |offset, part| {
                queue.write(&buffer, offset, part).map(|()| offset + part.len())
            })?;
            driver::Result::Ok(buffer)
        };
        let twiddles = source::twiddles();
        let twiddles = copy(&[cast_slice(&twiddles)], size_of_val(&twiddles[..]))?;
        let mut rows = vec![0u16; SWITCH_KEY_BYTES / size_of::<u16>()];
        for (row, (mask, body)) in rows.chunks_mut(SWITCH_ROW_WORDS).zip(keys.switch_rows()) {
            row[..SMALL_DIMENSION].copy_from_slice(mask);
            row[SMALL_DIMENSION] = body;
        }
        let switch = copy(&[cast_slice(&rows)], SWITCH_KEY_BYTES)?;
        let as_on_host = copy(&keys.matrices().map(cast_slice).collect::<Vec<_>>(), MATRICES_BYTES)?;
        let matrices = driver.allocate(MATRICES_BYTES)?;
        // SAFETY: both buffers hold a row for each group, and no other queue knows of them.
        unsafe { queue.launch(Kernel::ArrangeKey, MATRIX_ROWS, &[&as_on_host, &matrices]) }?;
        queue.finish()?;
        Ok(Self { twiddles, matrices, switch })
    }
}

impl Worker {
    fn new(driver: &dyn Driver, batch_size: usize) -> driver::Result<Self> {
        let [bits, exponents, rotated, traced, selectors] =
            LIFT_BYTES.map(|bytes| driver.allocate(batch_size * bytes));
        Ok(Self {
            queue: driver.queue()?,
            bits: bits?,
            exponents: exponents?,
            rotated: rotated?,
            traced: traced?,
            selectors: selectors?,
        })
    }

    /// `batch` must fit the worker. `after` is called once each stage has been started.
    fn lift(
        &mut self,
        key: &Resident,
        batch: &[Bit],
        mut after: impl FnMut(&mut dyn Queue, &'static str) -> driver::Result,
    ) -> driver::Result<Vec<Selector>> {
        let Self { queue, bits, exponents, rotated, traced, selectors } = self;
        let (queue, Resident { twiddles, matrices, switch }) = (&mut **queue, key);
        let mut words = batch.iter().map(Bit::words).collect::<Vec<_>>().concat();
        queue.write(bits, 0, cast_slice(&words))?;
        after(queue, "sending bits")?;

        let stages: [(_, _, _, &[&Buffer]); 5] = [
            ("key switch", Kernel::SwitchKey, 1, &[switch, bits, exponents]),
            ("blind rotation", Kernel::RotateTable, 1, &[twiddles, matrices, exponents, rotated]),
            ("trace", Kernel::KeepConstants, SELECTOR.levels, &[twiddles, matrices, rotated, traced]),
            ("scheme switch", Kernel::BuildRows, SELECTOR_ROWS, &[twiddles, matrices, traced, selectors]),
            ("extraction", Kernel::ExtractBit, 1, &[rotated, bits]),
        ];
        for (stage, kernel, groups, buffers) in stages {
            // SAFETY: these are the kernel's arguments, it writes only the last, which is this worker's own, and
            // the worker's buffers have room for the batch.
            unsafe { queue.launch(kernel, groups * batch.len(), buffers) }?;
            after(queue, stage)?;
        }
        queue.finish()?;

        queue.read(bits, 0, cast_slice_mut(&mut words))?;
        let fetch = |(index, words): (usize, &[u32])| {
            Selector::filled(Bit::from_words(words.into()), |matrix| {
                queue.read(selectors, index * SELECTOR_BYTES, cast_slice_mut(matrix))
            })
        };
        let lifted = words.chunks(Bit::WORDS).enumerate().map(fetch).collect::<driver::Result<_>>()?;
        after(queue, "fetching selectors")?;
        Ok(lifted)
    }
}

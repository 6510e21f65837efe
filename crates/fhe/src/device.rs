//! A GPU that has shown that it computes as the CPU does.

use std::fmt;

use juliet_gpu::Gpu;
pub use juliet_gpu::{DeviceChoice, DeviceError, DeviceInfo, Inventory};
use juliet_params::EngineKind;
use juliet_runtime::EngineFailure;

pub use crate::cmux::device_check::{DeviceReport, NoiseReport};
use crate::cmux::{Cmux, device_check, on_device};
use crate::server::{Executor, Job};
use crate::{EncryptedTape, EvaluationKey};

/// A GPU, or another OpenCL device, ready to do the bootstraps of the `cmux` engine.
pub struct Device(Gpu);

impl Device {
    /// Loads the driver, compiles the kernels, and checks a few lifts under a key made for the purpose, since a
    /// server could not tell later that its results were wrong. It takes seconds, so keep the device for many runs.
    pub fn open(choice: DeviceChoice) -> Result<Self, DeviceError> {
        let gpu = Gpu::open(choice)?;
        device_check::quick(&gpu)?;
        Ok(Self(gpu))
    }

    /// Which device it is.
    pub fn info(&self) -> &DeviceInfo {
        self.0.info()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Device").field(self.info()).finish()
    }
}

/// Checks a device at length, and times it.
pub fn examine(choice: DeviceChoice) -> Result<(DeviceInfo, DeviceReport), DeviceError> {
    let gpu = Gpu::open(choice)?;
    Ok((gpu.info().clone(), device_check::thorough(&gpu)?))
}

/// The device holds the key until the run ends.
impl Executor for Device {
    fn device(&self) -> String {
        self.info().choice.to_string()
    }

    fn host<J: Job>(
        &self,
        key: &EvaluationKey,
        _: &[&EncryptedTape],
        run: J,
    ) -> Result<J::Output, EngineFailure> {
        if key.engine() != EngineKind::Cmux {
            let cause = format!("a device runs only the cmux engine, and this key is for {}", key.engine());
            return Err(EngineFailure(cause));
        }
        Ok(run.run(&on_device::evaluator(&self.0, &key.evaluator::<Cmux>().0)?))
    }
}

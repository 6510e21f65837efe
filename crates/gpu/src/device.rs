//! Finds the devices, picks one, and builds the kernels for it.

use std::fmt;

use crate::driver::{self, Driver};
use crate::{DeviceChoice, cuda, lifter, opencl};

/// Why a device cannot be named, found or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(String);

impl DeviceError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// A device that a driver offers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What chooses it.
    pub choice: DeviceChoice,
    /// Its maker's name for it.
    pub name: String,
    /// Whether it is a GPU. OpenCL may also offer the CPU.
    pub is_gpu: bool,
    /// Its multiprocessors, or compute units.
    pub units: usize,
    /// All of its memory, used or not.
    pub memory_bytes: u64,
    /// Why it cannot be used.
    pub obstacle: Option<String>,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({}{})", self.choice, self.name, if self.is_gpu { "" } else { ", not a GPU" })
    }
}

/// What each driver offers, or why it offers nothing.
pub struct Inventory {
    /// CUDA's devices.
    pub cuda: Result<Vec<DeviceInfo>, String>,
    /// OpenCL's devices.
    pub opencl: Result<Vec<DeviceInfo>, String>,
}

impl Inventory {
    /// Asks both drivers.
    pub fn take() -> Self {
        Self { cuda: vetted(cuda::devices()), opencl: vetted(opencl::devices()) }
    }
}

fn vetted(devices: driver::Result<Vec<DeviceInfo>>) -> driver::Result<Vec<DeviceInfo>> {
    let vet = |mut device: DeviceInfo| {
        device.obstacle = device.obstacle.take().or_else(|| lifter::batch_size(&device).err());
        device
    };
    let devices: Vec<_> = devices?.into_iter().map(vet).collect();
    if devices.is_empty() { Err("the driver has no device".into()) } else { Ok(devices) }
}

/// Asks only the drivers that it needs to.
fn find(
    choice: DeviceChoice,
    cuda: fn() -> driver::Result<Vec<DeviceInfo>>,
    opencl: fn() -> driver::Result<Vec<DeviceInfo>>,
) -> Result<DeviceInfo, DeviceError> {
    let numbered = |devices: Vec<DeviceInfo>, index: usize| {
        let last = devices[devices.len() - 1].choice;
        let device = devices.into_iter().nth(index).ok_or(format!("the last such device is {last}"))?;
        device.obstacle.clone().map_or(Ok(device), Err)
    };
    let first_gpu = |devices: Vec<DeviceInfo>| {
        let usable = devices.iter().find(|device| device.is_gpu && device.obstacle.is_none());
        usable.cloned().ok_or_else(|| match &devices[0] {
            DeviceInfo { is_gpu: true, obstacle: Some(obstacle), choice, .. } => {
                format!("{choice}: {obstacle}")
            }
            device => format!("{} is not a GPU", device.choice),
        })
    };
    let found = match choice {
        DeviceChoice::Cuda(index) => vetted(cuda()).and_then(|devices| numbered(devices, index)),
        DeviceChoice::OpenCl(index) => vetted(opencl()).and_then(|devices| numbered(devices, index)),
        DeviceChoice::Gpu => {
            return vetted(cuda()).and_then(first_gpu).or_else(|cuda| {
                let neither =
                    |opencl| DeviceError(format!("no GPU can be used. CUDA: {cuda}. OpenCL: {opencl}"));
                vetted(opencl()).and_then(first_gpu).map_err(neither)
            });
        }
    };
    found.map_err(|cause| DeviceError(format!("{choice} cannot be used: {cause}")))
}

/// A device with the kernels built for it.
pub struct Gpu {
    pub(crate) info: DeviceInfo,
    pub(crate) driver: Box<dyn Driver>,
}

impl Gpu {
    /// Loads the driver and compiles the kernels.
    pub fn open(choice: DeviceChoice) -> Result<Self, DeviceError> {
        let info = find(choice, cuda::devices, opencl::devices)?;
        let driver = match info.choice {
            DeviceChoice::Cuda(index) => cuda::open(index),
            DeviceChoice::OpenCl(index) => opencl::open(index),
            DeviceChoice::Gpu => unreachable!("a driver numbers its devices"),
        };
        let driver = driver.map_err(|cause| DeviceError(format!("{info} cannot be used: {cause}")))?;
        Ok(Self { info, driver })
    }

    /// Which device it is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// An error that names the device.
    pub fn failure(&self, cause: impl fmt::Display) -> DeviceError {
        DeviceError(format!("{} failed: {cause}", self.info))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use DeviceChoice::{Cuda, OpenCl};

    type Listing = fn() -> driver::Result<Vec<DeviceInfo>>;

    fn device(choice: DeviceChoice, is_gpu: bool, mebibytes: u64) -> DeviceInfo {
        DeviceInfo {
            choice,
            name: "X".into(),
            is_gpu,
            units: 132,
            memory_bytes: mebibytes << 20,
            obstacle: None,
        }
    }

    const ABSENT: Listing = || Err("no driver".into());
    const EMPTY: Listing = || Ok(Vec::new());
    const CPU: Listing = || Ok(vec![device(OpenCl(0), false, 4096)]);
    const SMALL: Listing = || Ok(vec![device(Cuda(0), true, 128)]);
    const SMALL_AND_LARGE: Listing = || Ok(vec![device(Cuda(0), true, 128), device(Cuda(1), true, 4096)]);
    const OPENCL_GPU: Listing = || Ok(vec![device(OpenCl(0), true, 4096)]);
    const SINGLE: Listing =
        || Ok(vec![DeviceInfo { obstacle: Some("no doubles".into()), ..device(OpenCl(0), true, 4096) }]);

    #[test]
    fn a_choice_finds_its_device_or_says_why_not() {
        let cases = [
            ("gpu", SMALL_AND_LARGE, OPENCL_GPU, "cuda:1 (X)"),
            ("gpu", SMALL, OPENCL_GPU, "opencl:0 (X)"),
            ("gpu", ABSENT, CPU, "no GPU can be used. CUDA: no driver. OpenCL: opencl:0 is not a GPU"),
            ("gpu", EMPTY, SINGLE, "CUDA: the driver has no device. OpenCL: opencl:0: no doubles"),
            ("opencl", ABSENT, CPU, "opencl:0 (X, not a GPU)"),
            ("opencl:0", SMALL, SINGLE, "opencl:0 cannot be used: no doubles"),
            ("cuda", SMALL_AND_LARGE, OPENCL_GPU, "cuda:0 cannot be used: it has 128 MiB of memory"),
            ("cuda:2", SMALL_AND_LARGE, OPENCL_GPU, "cuda:2 cannot be used: the last such device is cuda:1"),
        ];
        for (choice, cuda, opencl, expected) in cases {
            let found = find(choice.parse().unwrap(), cuda, opencl);
            let text = found.map_or_else(|error| error.to_string(), |device| device.to_string());
            assert!(text.contains(expected), "{choice}: {text}");
        }
        for name in ["", "gpu:0", "cuda:", "cuda:-1", "opencl:one", "metal"] {
            assert!(name.parse::<DeviceChoice>().is_err(), "{name}");
        }
    }

    #[test]
    fn batches_shrink_to_fit_the_memory() {
        let batch = |mebibytes| lifter::batch_size(&device(Cuda(0), true, mebibytes)).ok();
        assert_eq!([80_000, 400, 200].map(batch), [Some(264), Some(132), None]);
    }
}

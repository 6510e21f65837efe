//! The names by which users choose a device.

use std::fmt;
use std::str::FromStr;

use crate::DeviceError;

/// Which device to use. It parses from and shows as `gpu`, `cuda[:N]` or `opencl[:N]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The first GPU that can be used, through CUDA if possible. Never a CPU that OpenCL offers.
    Gpu,
    /// A CUDA device, from 0.
    Cuda(usize),
    /// An OpenCL device, from 0. GPUs come first.
    OpenCl(usize),
}

impl FromStr for DeviceChoice {
    type Err = DeviceError;

    fn from_str(text: &str) -> Result<Self, DeviceError> {
        let (driver, number) = text.split_once(':').unwrap_or((text, "0"));
        match (driver, number.parse()) {
            _ if text == "gpu" => Ok(Self::Gpu),
            ("cuda", Ok(index)) => Ok(Self::Cuda(index)),
            ("opencl", Ok(index)) => Ok(Self::OpenCl(index)),
            _ => Err(DeviceError::new("a device is gpu, cuda, cuda:N, opencl or opencl:N")),
        }
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gpu => formatter.write_str("gpu"),
            Self::Cuda(index) => write!(formatter, "cuda:{index}"),
            Self::OpenCl(index) => write!(formatter, "opencl:{index}"),
        }
    }
}

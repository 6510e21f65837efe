//! The flags of the commands that only look at files, devices or the command itself.

use std::path::PathBuf;

use clap::Args;
use juliet::DeviceChoice;

#[derive(Args)]
pub struct Inspect {
    /// The files to describe
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Devices {
    /// Compare the answers and noise of gpu, cuda[:N] or opencl[:N] with the CPU's, and time it
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, default_missing_value = "gpu")]
    pub check: Option<DeviceChoice>,
}

#[derive(Args)]
pub struct Completions {
    /// The shell
    pub shell: clap_complete::Shell,
}

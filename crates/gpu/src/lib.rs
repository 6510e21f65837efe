//! Lifts on a GPU. One kernel source builds as CUDA and as OpenCL, and either driver is loaded at run time.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! Bits and selectors are `juliet-kernel`'s, so the CPU does all other steps on them. It never sees a secret.

#![allow(unsafe_code, reason = "drivers are C libraries")]

mod choice;
mod cuda;
mod device;
mod driver;
#[cfg(test)]
mod failures;
mod lifter;
mod opencl;
mod source;

pub use choice::DeviceChoice;
pub use device::{DeviceError, DeviceInfo, Gpu, Inventory};
pub use lifter::{Lifter, Stages};

//! The engine trait, and the scheduler that runs a plan on it.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet-machine`.

mod clear;
mod engine;
mod estimate;
mod execute;
mod lanes;
mod pause;
mod schedule;
mod store;
mod value;

pub use clear::ClearEngine;
pub use engine::{Engine, EngineFailure, Polar};
pub use estimate::{Timings, estimate_seconds};
pub use execute::{Control, Outcome, execute};
pub use store::{Store, fetch};

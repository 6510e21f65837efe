//! The server's arithmetic for the `cmux` engine: lifts, CMUXes and counts. It never sees a secret.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet-machine`.
//!
//! tfhe-rs has these operations for any parameters, on 64-bit integers. Fixing the parameters and keeping
//! the torus in floating point, so that nothing is converted around a transform, makes a lift much
//! cheaper; `docs/benchmarks.md` has the figures.

mod bit;
mod fft;
mod lanes;
mod lift;
mod pages;
pub mod parameters;
mod product;
mod ring;
mod rotation;
mod salt;
mod selector;
mod switch;
mod trace;
mod travel;

pub use bit::Bit;
pub use lift::{KeyRows, Keys};
pub use ring::Glwe;
pub use selector::{Counter, Selector};
pub use switch::Exponents;

//! The server's arithmetic for the `cmux` engine: lifts, expansions, CMUXes and packing. It never sees a secret.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! tfhe-rs has these operations for any parameters, on 64-bit integers. Fixing the parameters and keeping
//! the torus in floating point, so that nothing is converted around a transform, makes a lift much
//! cheaper. `docs/engine.md` explains the operations, and `docs/benchmarks.md` times them.

mod bit;
mod expansion;
mod fft;
mod keys;
mod lift;
mod packed;
mod packing;
mod pages;
mod product;
mod recycled;
mod ring;
mod rotation;
mod salt;
mod scheme_switch;
mod selector;
mod simd;
mod sum;
mod switch;
mod trace;

pub use bit::Bit;
pub use expansion::Expansion;
pub use keys::{KeyRows, Keys};
pub use packed::Packed;
pub use ring::Glwe;
pub use selector::Selector;
pub use sum::Sum;
pub use switch::Exponents;

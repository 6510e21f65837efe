//! The graph of encrypted work, its rewrites and the circuit library.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet-machine`.
//!
//! A machine records words in a [`Graph`]; [`lower`] rewrites it and turns it into a [`Netlist`] of bits.

mod graph;
mod library;
mod linear;
mod lower;
mod netlist;
mod operation;
mod range;
mod rewrite;
mod settled;
pub mod simon;
mod usage;

pub use graph::{Graph, Word};
pub use library::{Carry, CounterLimits, Style};
pub use lower::{Lowered, Root, lower};
pub use netlist::{Bit, COUNTER_BITS, Counter, Gate, Netlist, Row};
pub use operation::{Binary, Sign, Unary, mask};
pub use settled::{Settled, Source};

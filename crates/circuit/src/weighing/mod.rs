//! Weighted sums of the tape's bits, which are *weighed*: added up as integers on the torus, with no selector.
//!
//! [`TapeSum`] is such a sum as a word, and [`deferrable()`] finds those among a window's live words. [`Part`]s are what
//! an engine can weigh of one, and the circuit library reads their digits where that is cheaper than counting.

mod deferrable;
mod parts;
mod tape_sum;

pub use deferrable::deferrable;
pub(crate) use deferrable::offset_inputs;
pub(crate) use parts::split;
pub use parts::{Part, Piece, Weight};
pub use tape_sum::{Field, TapeSum};

//! The noise model, and the plan of where to lift and refresh.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! Planning needs no key and is deterministic, so a cost report is exact.

mod cmux;
mod fit;
mod gates;
pub mod noise;
mod order;
mod plan;
mod planner;
mod step;
mod target;
mod text;

pub use fit::OverBudget;
pub use juliet_circuit::{BitSource, Expandable, Page, Part, Piece, Settled, TapeBit, Weight};
pub use plan::{MalformedPlan, Plan};
pub use planner::Planner;
pub use step::{GateStep, Operand, PackedSource, Step, Turned, ValueType};
pub use target::{Adder, Target};

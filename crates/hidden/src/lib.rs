//! Hidden programs: the client encrypts its code too, and the server runs a fixed processor on it.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! [`translate`] turns JAL and its tapes into an [`Image`] of ROM and RAM. The [`processor`] is itself a JAL
//! program, which depends only on the [`Shape`] and the number of cycles and takes the image as its private
//! tape, so the machine plans, runs and saves it as any other. A [`Report`] reads what it printed.

mod files;
mod image;
mod instruction;
mod processor;
mod report;
mod shape;
mod translate;

pub use files::{HiddenProgram, HiddenResult};
pub use image::Image;
pub use processor::{MAX_CYCLES, Start, processor};
pub use report::{Ending, Fault, Report};
pub use shape::Shape;
pub use translate::{Tapes, translate};

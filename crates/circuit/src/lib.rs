//! The graph of encrypted work, its rewrites and the circuit library.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! A machine records words in a [`WordGraph`]; [`lower`] rewrites it and turns it into a [`BitGraph`].

mod bit_graph;
mod bounds;
mod bulk;
mod choices;
mod counter;
mod entries;
mod library;
mod linear;
mod lower;
mod operation;
mod page;
mod range;
mod readings;
mod rewrite;
mod settled;
pub mod simon;
mod tape_lookup;
pub mod text;
mod usage;
mod weighing;
mod word_graph;

pub use bit_graph::{BitGraph, Gate, Selection, Table, Wire};
pub use bounds::Bounds;
pub use counter::{Addend, Counter, Pass, Row, TYPICAL_PASSES};
pub use entries::{Entries, last_address, page_address_bits};
pub use library::{Carry, Style};
pub use lower::{Lowered, Root, lower};
pub use operation::{Binary, Unary};
pub use page::Page;
pub use settled::{BitSource, Expandable, Settled, TapeBit};
pub use weighing::{Field, Part, Piece, TapeSum, Weight, deferrable};
pub use word_graph::{Word, WordGraph};

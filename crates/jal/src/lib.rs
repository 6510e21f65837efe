//! JAL, Juliet's assembly language: the instruction table, the assembler, and a builder that writes it.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod assemble;
mod builder;
mod operands;
mod print;
mod program;
mod register;
mod table;
mod token;

pub use assemble::{MAX_SOURCE_BYTES, Settings, assemble};
pub use builder::{Argument, Builder, Quoted};
pub use print::reference;
pub use program::{Header, Instruction, Label, Operand, Origin, Program};
pub use register::Register;
pub use table::{Definition, Effect, Opcode, OperandKind, Operation, Reading, Section, definitions};

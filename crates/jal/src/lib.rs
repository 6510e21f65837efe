//! JAL, Juliet's assembly language: the instruction table, the assembler and the printer.
//!
//! This crate is internal to Juliet and may change in any release: hosts use `juliet-machine`.

mod assemble;
mod operands;
mod print;
mod program;
mod register;
mod table;
mod token;

pub use assemble::{MAX_SOURCE_BYTES, Settings, assemble};
pub use print::{Quoted, reference};
pub use program::{Instruction, Label, Operand, Program, WORD_SIZES};
pub use register::Register;
pub use table::{Definition, Opcode, OperandKind, Operation, Section, definitions};

//! An assembled program.

use crate::{Opcode, Register};

/// The widths, in bits, that an encrypted or a plaintext word may have.
pub const WORD_SIZES: [u32; 4] = [8, 16, 32, 64];

/// One operand. A memory operand `I(r)` is two: the offset, then the register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A register.
    Register(Register),
    /// The low 64 bits of a number.
    Immediate(i64),
    /// An index into [`Program::labels`].
    Label(u32),
    /// An index into [`Program::messages`].
    Message(u32),
}

/// One instruction, whose operands suit its definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// What it does it to.
    pub operands: Vec<Operand>,
    /// The line of [`Program::file`] that it was compiled from.
    pub origin: Option<u32>,
}

/// A name for a place in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The name, without its colon.
    pub name: String,
    /// The index of the instruction that follows it.
    pub position: u32,
}

/// A program. `Display` prints it as text that assembles to an equal program.
#[derive(Clone, Debug)]
pub struct Program {
    /// K, the bits in an encrypted word.
    pub word_bits: u32,
    /// N, the bits in a plaintext word.
    pub int_bits: u32,
    /// Whether encrypted instructions read every plaintext operand as signed (`.signed`).
    pub signed: bool,
    /// Whether to warn of negative numbers read as unsigned, and of bits lost in left shifts (`.watch`).
    pub watch: bool,
    /// The words of memory that lie below the heap (`.reserve`).
    pub reserved: u64,
    /// The file that it was compiled from (`.file`).
    pub file: Option<String>,
    /// The code, which starts at its first instruction.
    pub instructions: Vec<Instruction>,
    /// The labels, in the order of the text.
    pub labels: Vec<Label>,
    /// The messages of `trap` instructions.
    pub messages: Vec<String>,
    /// The line of the JAL text that each instruction stands on. Equality ignores it.
    pub lines: Vec<u32>,
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            word_bits,
            int_bits,
            signed,
            watch,
            reserved,
            file,
            instructions,
            labels,
            messages,
            lines: _,
        } = self;
        (*word_bits, *int_bits, *signed, *watch, *reserved)
            == (other.word_bits, other.int_bits, other.signed, other.watch, other.reserved)
            && (file, instructions, labels, messages)
                == (&other.file, &other.instructions, &other.labels, &other.messages)
    }
}

impl Eq for Program {}

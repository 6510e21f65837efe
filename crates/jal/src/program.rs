//! An assembled program.

use juliet_params::WordSize;

use crate::{Opcode, Register};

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
    /// What it was compiled from.
    pub origin: Option<Origin>,
}

/// A line of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    /// An index into [`Program::files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
}

/// A name for a place in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The name, without its colon.
    pub name: String,
    /// The index of the instruction that follows it.
    pub position: u32,
}

/// What the directives at the start of a program say. `Display` prints them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// K, the bits in an encrypted word.
    pub word_size: WordSize,
    /// N, the bits in a plaintext word.
    pub int_size: WordSize,
    /// Whether encrypted instructions read every plaintext operand as signed (`.signed`).
    pub signed: bool,
    /// Whether to warn of negative numbers read as unsigned, and of bits lost in left shifts (`.watch`).
    pub watch: bool,
    /// Whether plaintext instructions take secrets too (`.mixed`).
    pub mixed: bool,
    /// The names and types of its inputs and result (`.interface`).
    pub interface: Option<String>,
    /// The words of memory that lie below the heap (`.reserve`).
    pub reserved: u64,
    /// The first file that it was compiled from (`.file`).
    pub file: Option<String>,
}

impl Header {
    /// These sizes, and no other directive.
    pub fn new(word_size: WordSize, int_size: WordSize) -> Self {
        Self {
            word_size,
            int_size,
            signed: false,
            watch: false,
            mixed: false,
            interface: None,
            reserved: 0,
            file: None,
        }
    }
}

/// A program. `Display` prints it as text that assembles to an equal program.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its directives.
    pub header: Header,
    /// The code, which starts at its first instruction.
    pub instructions: Vec<Instruction>,
    /// The labels, in the order of the text.
    pub labels: Vec<Label>,
    /// Every file that it was compiled from, the header's first.
    pub files: Vec<String>,
    /// The texts among its operands.
    pub messages: Vec<String>,
    /// The line of the JAL text that each instruction stands on. Equality ignores it.
    pub lines: Vec<u32>,
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        let Self { header, instructions, labels, files, messages, lines: _ } = self;
        (header, instructions, labels, files, messages)
            == (&other.header, &other.instructions, &other.labels, &other.files, &other.messages)
    }
}

impl Eq for Program {}

//! Numbers the exceptions that a program under `.mixed` may throw, so that one short word can name the first.

use juliet_jal::{Instruction, Opcode, Operand, Operation};
use rustc_hash::FxHashMap;

use crate::{Cause, Program};

/// An exception, with the line that throws it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exception {
    /// The simple name of its class.
    pub class: String,
    /// Empty unless it is constant.
    pub message: String,
    /// The source file.
    pub file: String,
    /// From 1.
    pub line: u32,
}

/// Why an instruction throws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    Throw,
    Null,
    Index,
    Divisor,
    Size,
}

impl Reason {
    /// The exception that Java has for a fault.
    pub fn of(cause: &Cause) -> Option<Self> {
        match cause {
            Cause::Null => Some(Self::Null),
            Cause::IndexOutOfRange { .. } => Some(Self::Index),
            Cause::DivisionByZero => Some(Self::Divisor),
            Cause::NegativeSize(_) => Some(Self::Size),
            _ => None,
        }
    }

    fn all_of(instruction: &Instruction) -> &'static [Self] {
        use Operation::{Div, DivSigned, Rem, RemSigned};
        match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::Throw, _) => &[Self::Throw],
            (Opcode::CheckNotNull | Opcode::Length, _) => &[Self::Null],
            (Opcode::LoadElement | Opcode::StoreElement, _) => &[Self::Null, Self::Index],
            (Opcode::NewArray, _) => &[Self::Size],
            (Opcode::Plain(_), [.., Operand::Immediate(1..=127)]) => &[],
            (Opcode::Plain(Div | DivSigned | Rem | RemSigned), _) => &[Self::Divisor],
            _ => &[],
        }
    }

    fn text(self, program: &juliet_jal::Program, position: usize) -> &str {
        match (self, &program.instructions[position].operands[..]) {
            (Self::Throw, &[Operand::Message(index)]) => &program.messages[index as usize],
            (Self::Throw | Self::Null, _) => "NullPointerException",
            (Self::Index, _) => "ArrayIndexOutOfBoundsException",
            (Self::Divisor, _) => "ArithmeticException: / by zero",
            (Self::Size, _) => "NegativeArraySizeException",
        }
    }
}

/// Those with the same text and line share a number.
#[derive(Default)]
pub(crate) struct Exceptions {
    numbers: FxHashMap<(usize, Reason), u64>,
    /// The first instruction that throws each.
    sites: Vec<(usize, Reason)>,
}

impl Exceptions {
    pub fn of(program: &juliet_jal::Program) -> Self {
        let (mut all, mut known) = (Self::default(), FxHashMap::default());
        for (position, instruction) in
            program.instructions.iter().enumerate().filter(|_| program.header.mixed)
        {
            let line = instruction.origin.ok_or(program.lines[position]);
            for &reason in Reason::all_of(instruction) {
                let number = *known.entry((line, reason.text(program, position))).or_insert_with(|| {
                    all.sites.push((position, reason));
                    all.sites.len() as u64
                });
                all.numbers.insert((position, reason), number);
            }
        }
        all
    }

    /// Nothing, if that instruction has no such exception.
    pub fn number(&self, position: usize, reason: Reason) -> Option<u64> {
        self.numbers.get(&(position, reason)).copied()
    }

    pub fn text(program: &Program, position: usize, reason: Reason) -> &str {
        reason.text(program.jal(), position)
    }

    pub fn describe(&self, program: &Program) -> Vec<Exception> {
        let describe = |&(position, reason): &(usize, Reason)| {
            let text = Self::text(program, position, reason);
            let (class, message) = text.split_once(": ").unwrap_or((text, ""));
            let (file, line, _) = program.describe(program.line_of(position));
            Exception { class: class.into(), message: message.into(), file: file.into(), line }
        };
        self.sites.iter().map(describe).collect()
    }
}

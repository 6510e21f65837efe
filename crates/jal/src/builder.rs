//! Writes JAL text from instructions. Every front end and the printer use it, so none of them knows the syntax.

use std::fmt::{self, Display, Write};

use juliet_diagnostic::printable;

use crate::{Header, Opcode, OperandKind, Register};

/// An operand to write. A memory operand is two: the offset, then the register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// A register.
    Register(Register),
    /// A number.
    Number(i128),
    /// A label's name.
    Label(&'a str),
    /// Any text.
    Message(&'a str),
}

impl From<Register> for Argument<'_> {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl<'a> From<&'a str> for Argument<'a> {
    fn from(label: &'a str) -> Self {
        Self::Label(label)
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Argument<'_> {
            fn from(number: $number) -> Self {
                Self::Number(number as i128)
            }
        }
    )*};
}

numbers!(i32, i64, u32, u64, usize);

impl Display for Argument<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Register(register) => register.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Label(name) => formatter.write_str(name),
            Self::Message(text) => Quoted(text).fmt(formatter),
        }
    }
}

/// `put!(builder, opcode, a, b)` is [`Builder::put`] on anything that converts to an [`Argument`].
#[macro_export]
macro_rules! put {
    ($builder:expr, $opcode:expr $(, $operand:expr)* $(,)?) => {
        $builder.put($opcode, &[$($crate::Argument::from($operand)),*])
    };
}

/// The text of a program, as it is being written.
pub struct Builder {
    text: String,
    file: Option<String>,
    origin: u32,
}

impl Builder {
    /// A program with no instructions yet.
    pub fn new(header: &Header) -> Self {
        Self { text: header.to_string(), file: header.file.clone(), origin: 0 }
    }

    /// Names the next instruction.
    pub fn label(&mut self, name: &str) {
        self.write(format_args!("{name}:\n"));
    }

    /// Leaves a line blank.
    pub fn gap(&mut self) {
        self.text.push('\n');
    }

    /// Has [`origin`](Self::origin) speak of this file from now on. At first it is the header's.
    pub fn file(&mut self, name: &str) {
        if self.file.as_deref() != Some(name) {
            self.write(format_args!(".file {}\n", Quoted(name)));
            // No line has this number, so the next one is written out.
            (self.file, self.origin) = (Some(name.to_owned()), u32::MAX);
        }
    }

    /// Says which line of the file the next instructions stem from, or with 0 that none does. A `comment` is
    /// asked for only where the line changes.
    pub fn origin<'c>(&mut self, line: u32, comment: impl FnOnce() -> Option<&'c str>) {
        if std::mem::replace(&mut self.origin, line) != line {
            match comment() {
                Some(comment) => self.write(format_args!(".line {line:<22}# {}\n", printable(comment))),
                None => self.write(format_args!(".line {line}\n")),
            }
        }
    }

    /// Appends an instruction.
    ///
    /// # Panics
    /// If it has another number of operands.
    pub fn put(&mut self, opcode: Opcode, operands: &[Argument]) {
        let (definition, mut operands) = (opcode.definition(), operands.iter());
        let mut next = || operands.next().unwrap_or_else(|| panic!("too few operands for {opcode:?}"));
        self.write(format_args!("    {}", definition.names[0]));
        for (position, &kind) in definition.operands.iter().enumerate() {
            self.write(format_args!("{}{}", if position == 0 { " " } else { ", " }, next()));
            if kind == OperandKind::Memory {
                self.write(format_args!("({})", next()));
            }
        }
        assert_eq!(operands.next(), None, "too many operands for {opcode:?}");
        self.text.push('\n');
    }

    /// The whole text.
    pub fn finish(self) -> String {
        self.text
    }

    fn write(&mut self, text: fmt::Arguments) {
        self.text.write_fmt(text).expect("a string takes any text");
    }
}

impl Display for Header {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, ".word {}\n.int {}", self.word_size, self.int_size)?;
        if self.signed {
            writeln!(out, ".signed")?;
        }
        if self.watch {
            writeln!(out, ".watch")?;
        }
        if self.mixed {
            writeln!(out, ".mixed")?;
        }
        self.interface.iter().try_for_each(|text| writeln!(out, ".interface {}", Quoted(text)))?;
        if self.reserved > 0 {
            writeln!(out, ".reserve {}", self.reserved)?;
        }
        self.file.iter().try_for_each(|file| writeln!(out, ".file {}", Quoted(file)))
    }
}

/// Prints text as a JAL string: in quotes, with whatever could break the line escaped.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = self.0.replace('\\', "\\\\").replace('"', "\\\"");
        write!(formatter, "\"{}\"", printable(&escaped))
    }
}

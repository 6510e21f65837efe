//! Assembled programs, and the places in them that errors name.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use juliet_diagnostic::{Diagnostic, Location, Source};
use juliet_jal::{Origin, Settings};
use juliet_params::WordSize;

use crate::code::Code;
use crate::internal::Diagnose;

/// Assembles JAL with widths that its text leaves open.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Assembler {
    word_bits: Option<u32>,
    int_bits: Option<u32>,
    registers: Option<u32>,
}

impl Assembler {
    /// Words of 16 bits unless the text says otherwise, and every register.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets K, the bits in an encrypted word. A `.word` directive that differs is an error.
    pub fn word_bits(self, bits: u32) -> Self {
        Self { word_bits: Some(bits), ..self }
    }

    /// Sets N, the bits in a plaintext word. An `.int` directive that differs is an error.
    pub fn int_bits(self, bits: u32) -> Self {
        Self { int_bits: Some(bits), ..self }
    }

    /// Refuses a program that names more than `count` registers apart from `zero`.
    pub fn registers(self, count: u32) -> Self {
        Self { registers: Some(count), ..self }
    }

    /// Assembles `text`, in UTF-8 or UTF-16. Errors call it `name`.
    pub fn assemble(self, name: &str, text: impl AsRef<[u8]>) -> Result<Program, AssemblyError> {
        let text = Source::from_bytes(name, text.as_ref()).map_err(|error| AssemblyError(vec![error]))?;
        let size = |bits| {
            let refusal = Diagnostic::error(juliet_fhe::Mismatch::UnknownWordSize(bits).to_string());
            WordSize::new(bits).ok_or_else(|| AssemblyError(vec![refusal.at(text.locate_line(1))]))
        };
        let (word_size, int_size) =
            (self.word_bits.map(size).transpose()?, self.int_bits.map(size).transpose()?);
        let settings = Settings { word_size, int_size, registers: self.registers };
        let jal = juliet_jal::assemble(&text, settings).map_err(AssemblyError)?;
        let code = Code::new(&jal);
        Ok(Program { assembled: Arc::new(Assembled { text, jal, code }), sources: Arc::default() })
    }
}

/// Why a text is not a program. `Display` gives each faulty line as `file:line: cause`.
#[derive(Clone, Debug)]
pub struct AssemblyError(Vec<Diagnostic>);

impl AssemblyError {
    /// The number of each faulty line, from 1, with the cause.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        self.0.iter().map(|error| (error.location.as_ref().map_or(1, Location::line), error.message.as_str()))
    }
}

impl Diagnose for AssemblyError {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.0.clone()
    }
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|error| one_line(error.location.as_ref(), &error.message));
        formatter.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for AssemblyError {}

/// `file:line: message`, with nothing in it that could drive a terminal.
pub(crate) fn one_line(location: Option<&Location>, message: &dyn fmt::Display) -> String {
    let place = location.map_or_else(String::new, |at| format!("{}:{}: ", at.file(), at.line()));
    juliet_diagnostic::printable(&format!("{place}{message}")).into_owned()
}

struct Assembled {
    text: Source,
    jal: juliet_jal::Program,
    code: Code,
}

/// A program that is ready to run. It is cheap to clone, and `Display` prints it as JAL.
#[derive(Clone)]
pub struct Program {
    assembled: Arc<Assembled>,
    /// The text of each file that it was compiled from, where that is at hand.
    sources: Arc<[Option<Source>]>,
}

/// A line of the JAL text, or of the file that it was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Line {
    Origin(Origin),
    Text(u32),
}

impl Line {
    pub fn number(self) -> u32 {
        let (Self::Origin(Origin { line, .. }) | Self::Text(line)) = self;
        line
    }
}

impl Program {
    /// Assembles JAL with the default [`Assembler`]. Errors call the text `name`.
    pub fn assemble(name: &str, text: impl AsRef<[u8]>) -> Result<Self, AssemblyError> {
        Assembler::new().assemble(name, text)
    }

    /// Supplies the text that the program was compiled from, so that reports can quote its lines.
    #[must_use]
    pub fn with_source(self, text: &str) -> Self {
        let first = self.jal().header.file.clone();
        self.with_sources(first.as_deref().map(|file| (file, text)))
    }

    /// The same for any number of files, each after its name.
    #[must_use]
    pub fn with_sources<'a>(self, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let texts: HashMap<_, _> = files.into_iter().collect();
        let source = |file: &String| texts.get(file.as_str()).map(|&text| Source::new(file, text));
        Self { sources: self.jal().files.iter().map(source).collect(), ..self }
    }

    /// K, the bits in an encrypted word.
    pub fn word_bits(&self) -> u32 {
        self.word_size().bits()
    }

    /// N, the bits in a plaintext word.
    pub fn int_bits(&self) -> u32 {
        self.jal().header.int_size.bits()
    }

    pub(crate) fn word_size(&self) -> WordSize {
        self.jal().header.word_size
    }

    /// Another compilation of the same source.
    pub(crate) fn with_source_of(self, other: &Self) -> Self {
        self.with_sources(other.sources.iter().flatten().map(|source| (source.name(), source.text())))
    }

    pub(crate) fn jal(&self) -> &juliet_jal::Program {
        &self.assembled.jal
    }

    pub(crate) fn code(&self) -> &Code {
        &self.assembled.code
    }

    pub(crate) fn text(&self) -> &Source {
        &self.assembled.text
    }

    /// The line of an instruction; past the end, that of the last.
    pub(crate) fn line_of(&self, position: usize) -> Line {
        let jal = self.jal();
        let position = position.min(jal.instructions.len() - 1);
        jal.instructions[position].origin.map_or(Line::Text(jal.lines[position]), Line::Origin)
    }

    /// The file, number and, where it is at hand, the text of a line.
    pub(crate) fn describe(&self, line: Line) -> (&str, u32, Option<&str>) {
        match line {
            Line::Text(number) => (self.text().name(), number, self.text().line_text(number)),
            Line::Origin(Origin { file, line }) => {
                let source = self.sources.get(file as usize).and_then(Option::as_ref);
                (&self.jal().files[file as usize], line, source.and_then(|source| source.line_text(line)))
            }
        }
    }

    pub(crate) fn locate(&self, position: usize) -> Location {
        match self.describe(self.line_of(position)) {
            (file, number, Some(text)) => Location::with_text(file, number, text),
            (file, number, None) => Location::new(file, number),
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.jal().fmt(formatter)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Program");
        fields.field("name", &self.text().name()).field("word_bits", &self.word_bits());
        fields.field("int_bits", &self.int_bits()).finish_non_exhaustive()
    }
}

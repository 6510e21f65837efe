//! Turns the text of a program, in any language, into a [`Program`].

use std::path::Path;

use juliet_diagnostic::{Diagnostic, Hint, Setting, Source};
use juliet_ejava::{Dialect, Emit, Optimisation};
use juliet_hidden::Shape;
use juliet_machine::internal::Diagnose;
use juliet_machine::{Assembler, Mismatch};
use juliet_netlist::Sampling;
use juliet_params::WordSize;

use crate::hidden::{Hidden, Subject};
use crate::language::Language;
use crate::program::{Compiled, Kind};
use crate::{Error, ErrorKind, Program};

/// Compiles programs. A setting that is for another language is ignored, and `None` restores a default.
///
/// ```
/// # fn main() -> Result<(), juliet::Error> {
/// let program = juliet::Compiler::new().word_bits(32).compile("echo.jal", "eread t0\nret t0")?;
/// assert_eq!(program.word_bits(), 32);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Compiler {
    word_bits: Option<u32>,
    int_bits: Option<u32>,
    registers: Option<u32>,
    optimisation: Optimisation,
    is_lenient: bool,
    is_hidden: bool,
    cycles: Option<u64>,
    rom_bytes: Option<u64>,
    ram_bytes: Option<u64>,
    sampling: Sampling,
    public_ports: Vec<String>,
    top: Option<String>,
    clocks: Vec<String>,
    entry: Option<String>,
    secret: Vec<String>,
    max_rounds: Option<u32>,
}

impl Compiler {
    /// A compiler with every default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets K, the bits in an encrypted word: 8, 16, 32 or 64. By default 16, or what JAL or a netlist's ports ask for.
    /// Plain Java takes neither this nor N.
    pub fn word_bits(self, bits: impl Into<Option<u32>>) -> Self {
        Self { word_bits: bits.into(), ..self }
    }

    /// Sets N, the bits in a plaintext word. By default 32 for eJava, or 64 beside 64-bit words.
    pub fn int_bits(self, bits: impl Into<Option<u32>>) -> Self {
        Self { int_bits: bits.into(), ..self }
    }

    /// Bounds the registers that a program may use.
    pub fn registers(self, count: impl Into<Option<u32>>) -> Self {
        Self { registers: count.into(), ..self }
    }

    /// Names the static method of plain Java to run, as `method` or `Class.method`. By default it is the only public
    /// one with a `@Secret` parameter.
    pub fn entry<'a>(self, method: impl Into<Option<&'a str>>) -> Self {
        Self { entry: method.into().map(str::to_owned), ..self }
    }

    /// Makes parameters of the entry secret, as `@Secret` does.
    pub fn secret(self, parameters: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { secret: parameters.into_iter().map(Into::into).collect(), ..self }
    }

    /// Bounds the loops and recursions that a secret ends, in methods that have no `@MaxRounds`.
    pub fn max_rounds(self, rounds: impl Into<Option<u32>>) -> Self {
        Self { max_rounds: rounds.into(), ..self }
    }

    /// Turns eJava's optimiser off.
    pub fn unoptimised(self) -> Self {
        Self { optimisation: Optimisation::Off, ..self }
    }

    /// Accepts eJava that was written for the paper's compiler, with warnings.
    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    /// Hides eJava or JAL from the server too. Every value is then secret, and an encrypted run needs
    /// [cycles](Self::cycles).
    pub fn hidden(self) -> Self {
        Self { is_hidden: true, ..self }
    }

    /// Sets the clock cycles that a netlist or a hidden program runs for.
    pub fn cycles(self, cycles: impl Into<Option<u64>>) -> Self {
        Self { cycles: cycles.into(), ..self }
    }

    /// Sets the size of a hidden program's ROM, a power of two. By default 512.
    pub fn rom_bytes(self, bytes: impl Into<Option<u64>>) -> Self {
        Self { rom_bytes: bytes.into(), ..self }
    }

    /// Sets the size of a hidden program's RAM, a power of two, which also holds its tapes. By default 512.
    pub fn ram_bytes(self, bytes: impl Into<Option<u64>>) -> Self {
        Self { ram_bytes: bytes.into(), ..self }
    }

    /// Has a netlist read its inputs and print its outputs in every cycle, not only once.
    pub fn each_cycle(self) -> Self {
        Self { sampling: Sampling::EachCycle, ..self }
    }

    /// Names the input ports that a netlist reads from the public tape.
    pub fn public_ports(self, ports: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { public_ports: ports.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names the module of a netlist to run, where several could be the top one.
    pub fn top<'a>(self, module: impl Into<Option<&'a str>>) -> Self {
        Self { top: module.into().map(str::to_owned), ..self }
    }

    /// Names a netlist's clock inputs that no flip-flop uses, to keep them off the tapes.
    pub fn clocks(self, ports: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { clocks: ports.into_iter().map(Into::into).collect(), ..self }
    }

    /// Compiles `text`, in UTF-8 or UTF-16. Errors call it `name`, whose extension gives the language: `ejava` or
    /// `java`, `jal` or `asm`, `json` for a netlist from Yosys, or `v` or `sv`.
    ///
    /// Classes that Java or eJava names and does not declare are sought beside `name`, by package and folder.
    /// Verilog needs Yosys on the path, and may have it read any file: those that it includes are sought beside `name`.
    pub fn compile(&self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Result<Program, Error> {
        let (name, language) = (name.as_ref(), Language::of(name.as_ref())?);
        let source = decode(name, text.as_ref())?;
        Ok(Program::new(match language {
            _ if self.is_hidden => self.hidden_program(language, name, source)?,
            Language::EJava => self.assemble_ejava(&self.translate_ejava(name, &source, Emit::Jal)?)?,
            Language::Jal => {
                let code = assemble(self.assembler()?, &source, source.text())?;
                let kind = Kind::of(source.name(), &code)?;
                if let Kind::Method(_) = kind {
                    self.check_for_method()?;
                }
                Compiled::new(code, source.text().as_bytes(), Vec::new(), kind)
            }
            Language::Netlist | Language::Verilog => self.netlist(language, name, &source)?,
        }))
    }

    pub(crate) fn translate_ejava(
        &self,
        path: &Path,
        source: &Source,
        emit: Emit,
    ) -> Result<juliet_ejava::Compiled, Error> {
        let (word_size, int_size) = self.sizes()?;
        let word_size = word_size.unwrap_or(WordSize::DEFAULT);
        let options = juliet_ejava::Options {
            word_size,
            int_size: int_size.or(self.is_hidden.then_some(word_size)),
            registers: self.registers,
            optimisation: self.optimisation,
            dialect: match (self.is_hidden, self.is_lenient) {
                (true, _) => Dialect::Hidden,
                (false, true) => Dialect::Lenient,
                (false, false) => Dialect::Strict,
            },
            emit,
            path: Some(path),
            entry: self.entry.as_deref(),
            secret: &self.secret,
            max_rounds: self.max_rounds,
        };
        let translated = juliet_ejava::compile(source, &options).map_err(faulty)?;
        if translated.has_entry {
            self.check_for_method()?;
        }
        Ok(translated)
    }

    pub(crate) fn assemble_ejava(&self, translated: &juliet_ejava::Compiled) -> Result<Compiled, Error> {
        let juliet_ejava::Compiled { text, warnings, sources, .. } = translated;
        let texts = sources.iter().map(|source| (source.name(), source.text()));
        let code = assemble(Assembler::new(), &sources[0], text)?.with_sources(texts);
        let kind = Kind::of(sources[0].name(), &code)?;
        // Saved checkpoints know one file of eJava by its text alone, and no source holds a zero.
        let mut written = sources.iter().map(Source::text).collect::<Vec<_>>().join("\0");
        if let Kind::Method(method) = &kind {
            written += &format!("\0\0{}\0{:?}", method.interface.0.to_json(), self.max_rounds);
        }
        Ok(Compiled::new(code, written.as_bytes(), warnings.clone(), kind))
    }

    fn check_for_method(&self) -> Result<(), Error> {
        self.word_bits.or(self.int_bits).map_or(Ok(()), |_| {
            let error =
                Diagnostic::error("plain Java has no word size or int size: each type has its own width");
            let hint = Hint::about([Setting::WordSize, Setting::IntSize], "leave them unset");
            Err(Error::new(ErrorKind::Usage, [error.hint(hint)]))
        })
    }

    fn netlist(&self, language: Language, name: &Path, source: &Source) -> Result<Compiled, Error> {
        let (word_size, int_size) = self.sizes()?;
        let Self { cycles, sampling, public_ports, top, clocks, .. } = self.clone();
        let options =
            juliet_netlist::Options { word_size, int_size, cycles, sampling, public_ports, top, clocks };
        let translation = match language {
            Language::Verilog => juliet_netlist::translate_verilog(source, name, &options),
            _ => juliet_netlist::translate(source, &options),
        };
        let juliet_netlist::Translation { jal, public, private, warnings, included } =
            translation.map_err(|error| faulty([error]))?;
        let code = assemble(self.assembler()?, source, &jal)?.with_source(source.text());
        let written = [source.text().as_bytes(), &self.netlist_identity(&included)].concat();
        Ok(Compiled::new(code, &written, warnings, Kind::Netlist { public, private }))
    }

    /// The settings and included files that change what a netlist computes, for a checkpoint to know it by.
    fn netlist_identity(&self, included: &[Vec<u8>]) -> Vec<u8> {
        let sorted = |names: &[String]| {
            let mut names = names.to_vec();
            names.sort();
            names.join(",")
        };
        // Saved checkpoints hold this much, so what follows must be empty unless it is used.
        let (cycles, each_cycle) = (self.cycles.unwrap_or(1), self.sampling == Sampling::EachCycle);
        let mut identity = format!("\0{cycles} {each_cycle} {}", sorted(&self.public_ports));
        identity.extend(self.top.as_ref().map(|top| format!("\0top {top}")));
        identity.extend((!self.clocks.is_empty()).then(|| format!("\0clock {}", sorted(&self.clocks))));
        let files =
            included.iter().flat_map(|file| [format!("\0file {} ", file.len()).as_bytes(), file].concat());
        identity.into_bytes().into_iter().chain(files).collect()
    }

    fn hidden_program(&self, language: Language, name: &Path, source: Source) -> Result<Compiled, Error> {
        let (jal, warnings) = match language {
            Language::EJava => {
                let juliet_ejava::Compiled { text, warnings, .. } =
                    self.translate_ejava(name, &source, Emit::Jal)?;
                (
                    juliet_jal::assemble(&Source::new(source.name(), text), juliet_jal::Settings::default()),
                    warnings,
                )
            }
            Language::Jal => {
                let (word_size, int_size) = self.sizes()?;
                let settings = juliet_jal::Settings { word_size, int_size, registers: self.registers };
                (juliet_jal::assemble(&source, settings), Vec::new())
            }
            Language::Netlist | Language::Verilog => {
                return Err(Error::saying(ErrorKind::Usage, "only eJava and JAL programs can be hidden"));
            }
        };
        let jal = jal.map_err(faulty)?;
        if jal.header.interface.is_some() {
            return Err(Error::saying(
                ErrorKind::Usage,
                "JAL that was compiled from plain Java cannot be hidden",
            ));
        }
        let shape = Shape::new(jal.header.word_size, self.rom_bytes, self.ram_bytes)
            .map_err(|error| Error::new(ErrorKind::Usage, [error]))?;
        let name = source.name().to_owned();
        Hidden { name, shape, cycles: self.cycles, subject: Subject::Clear { source, jal } }.compile(warnings)
    }

    fn sizes(&self) -> Result<(Option<WordSize>, Option<WordSize>), Error> {
        let size = |bits| {
            WordSize::new(bits)
                .ok_or_else(|| Error::saying(ErrorKind::Usage, Mismatch::UnknownWordSize(bits)))
        };
        Ok((self.word_bits.map(size).transpose()?, self.int_bits.map(size).transpose()?))
    }

    fn assembler(&self) -> Result<Assembler, Error> {
        let ((word_size, int_size), assembler) = (self.sizes()?, Assembler::new());
        let assembler = word_size.map_or(assembler, |size| assembler.word_bits(size.bits()));
        let assembler = int_size.map_or(assembler, |size| assembler.int_bits(size.bits()));
        Ok(self.registers.map_or(assembler, |count| assembler.registers(count)))
    }
}

pub(crate) fn decode(name: &Path, text: &[u8]) -> Result<Source, Error> {
    Source::from_bytes(name.display().to_string(), text).map_err(|error| faulty([error]))
}

fn assemble(assembler: Assembler, source: &Source, jal: &str) -> Result<juliet_machine::Program, Error> {
    assembler.assemble(source.name(), jal).map_err(|error| faulty(error.diagnostics()))
}

fn faulty(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
    Error::new(ErrorKind::Program, diagnostics)
}

#[test]
fn saved_checkpoints_of_netlists_keep_their_identity() {
    let compiler = Compiler::new().public_ports(["b", "a"]).each_cycle().cycles(5);
    assert_eq!(compiler.netlist_identity(&[]), b"\x005 true a,b");
}

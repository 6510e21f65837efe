//! Reads a program, compiling it on the way if it is eJava or Verilog.

use std::path::Path;

use juliet_diagnostic::Source;
use juliet_ejava::{Dialect, Emit, Optimisation, Options};
use juliet_machine::{Assembler, Program};
use juliet_netlist::Inputs;

use crate::arguments::{Run, Translation};
use crate::failure::{Failure, Result};
use crate::input::{self, Input};
use crate::{netlist, terminal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    EJava,
    Jal,
    Netlist,
    Verilog,
}

impl Language {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("ejava" | "java") => Ok(Self::EJava),
            Some("jal" | "asm") => Ok(Self::Jal),
            Some("json") => Ok(Self::Netlist),
            Some("v" | "sv") => Ok(Self::Verilog),
            _ => Err(Failure::usage(format!(
                "the name `{}` does not say which language it is: eJava ends in .ejava or .java, JAL in \
                 .jal or .asm, Verilog in .v or .sv, and a netlist in .json",
                path.display()
            ))),
        }
    }

    pub fn read(self, path: &Path) -> Result<Source> {
        let limit = match self {
            Self::EJava => juliet_ejava::MAX_SOURCE_BYTES,
            Self::Jal => juliet_jal::MAX_SOURCE_BYTES,
            Self::Netlist | Self::Verilog => juliet_netlist::MAX_SOURCE_BYTES,
        };
        Ok(Source::from_bytes(input::name(path), &Input::open(path)?.text("a program", limit as u64)?)?)
    }
}

/// Compiles eJava and shows its warnings.
pub fn compile(source: &Source, translation: &Translation, emit: Emit) -> Result<String> {
    let word_bits = translation.word_size.unwrap_or(Options::default().word_bits);
    let options = Options {
        word_bits,
        int_bits: translation.int_size.or(translation.hide_program.then_some(word_bits)),
        registers: translation.registers,
        optimisation: if translation.optimisation == 0 { Optimisation::Off } else { Optimisation::On },
        dialect: match (translation.hide_program, translation.lenient) {
            (true, _) => Dialect::Hidden,
            (false, true) => Dialect::Lenient,
            (false, false) => Dialect::Strict,
        },
        emit,
    };
    let compiled = juliet_ejava::compile(source, &options).map_err(Failure::Fault)?;
    terminal::show(compiled.warnings);
    Ok(compiled.text)
}

pub struct Loaded {
    pub program: Program,
    source: Source,
    /// The flags, beside the widths, that change its meaning.
    flags: Vec<u8>,
    /// The ports of a netlist that the public tape feeds.
    pub public_ports: Option<Inputs>,
    /// Those that the private tape feeds.
    pub private_ports: Option<Inputs>,
}

impl Loaded {
    pub fn from(arguments: &Run) -> Result<Self> {
        let Run { program: path, translation, .. } = arguments;
        let language = Language::of(path)?;
        if !matches!(language, Language::Netlist | Language::Verilog) {
            arguments.ports.expect_none()?;
            if arguments.cycles.is_some() {
                return Err(Failure::usage(
                    "--cycles is for netlists, whose names end in .v, .sv or .json, and for --hide-program",
                ));
            }
        }
        let source = language.read(path)?;
        let (mut flags, mut public_ports, mut private_ports) = (Vec::new(), None, None);
        let program = match language {
            Language::EJava => {
                let jal = compile(&source, translation, Emit::Jal)?;
                Program::assemble(source.name(), jal).map(|program| program.with_source(source.text()))
            }
            Language::Jal => assembler(translation).assemble(source.name(), source.text()),
            Language::Netlist | Language::Verilog => {
                let netlist = netlist::translate(&source, language, arguments)?;
                flags = netlist::identity(&arguments.ports, arguments.cycles, &netlist.included);
                (public_ports, private_ports) = (Some(netlist.public), Some(netlist.private));
                let program = assembler(translation).assemble(source.name(), netlist.jal);
                program.map(|program| program.with_source(source.text()))
            }
        };
        let program = program.map_err(|error| Failure::Fault(error.diagnostics().to_vec()))?;
        Ok(Self { program, source, flags, public_ports, private_ports })
    }

    /// A program that has no text of the user's, and that a checkpoint knows by `identity`.
    pub fn generated(program: Program, identity: Vec<u8>) -> Self {
        Self {
            program,
            source: Source::new("", ""),
            flags: identity,
            public_ports: None,
            private_ports: None,
        }
    }

    /// What a checkpoint knows the program by: what the user wrote, since a later compiler may emit
    /// other JAL for it, and the widths, which change its meaning.
    pub fn identity(&self) -> Vec<u8> {
        let widths = [self.program.word_bits() as u8, self.program.int_bits() as u8];
        [&widths, self.source.text().as_bytes(), &self.flags].concat()
    }
}

fn assembler(translation: &Translation) -> Assembler {
    let mut assembler = Assembler::new();
    if let Some(bits) = translation.word_size {
        assembler = assembler.word_bits(bits);
    }
    if let Some(bits) = translation.int_size {
        assembler = assembler.int_bits(bits);
    }
    if let Some(count) = translation.registers {
        assembler = assembler.registers(count);
    }
    assembler
}

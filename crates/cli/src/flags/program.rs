//! The flags that say how a program is compiled.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use juliet::Compiler;

use super::named::Entry;
use super::units::Bytes;
use super::values::width;

/// How a program is compiled or assembled.
#[derive(Args)]
#[command(next_help_heading = "Program")]
pub struct Translation {
    /// Bits in an encrypted word [default: 16]
    #[arg(long, value_name = "K", value_parser = width())]
    pub word_size: Option<u32>,
    /// Bits in a plaintext word [default: for eJava 32, or 64 when K is 64; for JAL, K]
    #[arg(long, value_name = "N", value_parser = width())]
    pub int_size: Option<u32>,
    /// Size of the register file
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub registers: Option<u32>,
    /// -O0 turns the optimiser off
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = value_parser!(u8).range(0..=1))]
    pub optimisation: u8,
    /// Accept programs written for the paper's compiler, with warnings
    #[arg(long)]
    pub lenient: bool,
    /// Hide the program too: every value is secret, and an int has K bits
    #[arg(long)]
    pub hide_program: bool,
    #[command(flatten)]
    pub entry: Entry,
}

impl Translation {
    pub fn compiler(&self) -> Compiler {
        let compiler =
            Compiler::new().word_bits(self.word_size).int_bits(self.int_size).registers(self.registers);
        let compiler = self.entry.apply(compiler);
        let compiler = if self.optimisation == 0 { compiler.unoptimised() } else { compiler };
        let compiler = if self.lenient { compiler.lenient() } else { compiler };
        if self.hide_program { compiler.hidden() } else { compiler }
    }
}

#[derive(Args)]
pub struct Compile {
    /// An .ejava or .java file
    pub program: PathBuf,
    /// Where to write, or - for standard output [default: the program's name with .jal; - for the IR]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORM", default_value = "jal")]
    pub emit: Emit,
    #[command(flatten)]
    pub translation: Translation,
}

#[derive(Args)]
pub struct Init {
    /// The folder to write in, which is made if need be
    pub folder: PathBuf,
}

#[derive(Args)]
pub struct ShowInterface {
    /// Plain Java, or JAL that was compiled from it
    pub program: PathBuf,
    /// Where to write
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    #[command(flatten)]
    pub entry: Entry,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Jal,
    Ir,
}

#[derive(Args)]
#[command(next_help_heading = "Netlists")]
pub struct Ports {
    /// Input ports to read from the public tape, parted by commas
    #[arg(long, value_name = "PORTS", value_delimiter = ',')]
    pub public_ports: Vec<String>,
    /// Read the inputs and print the outputs in every cycle, not only once
    #[arg(long, requires = "cycles")]
    pub each_cycle: bool,
    /// The module to run, where several could be the top one
    #[arg(long, value_name = "MODULE")]
    pub top: Option<String>,
    /// A clock input that no flip-flop uses, to keep it off the tapes; several are parted by commas
    #[arg(long = "clock", value_name = "PORT", value_delimiter = ',')]
    pub clocks: Vec<String>,
}

impl Ports {
    pub fn are_given(&self) -> bool {
        self.each_cycle || !self.public_ports.is_empty() || self.top.is_some() || !self.clocks.is_empty()
    }

    pub fn apply(&self, compiler: Compiler) -> Compiler {
        let compiler =
            compiler.public_ports(&self.public_ports).top(self.top.as_deref()).clocks(&self.clocks);
        if self.each_cycle { compiler.each_cycle() } else { compiler }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Hidden programs")]
pub struct Sizes {
    /// Size of the ROM, a power of two up to 4KiB [default: 512]
    #[arg(long, value_name = "SIZE")]
    pub rom: Option<Bytes>,
    /// Size of the RAM, a power of two up to 16KiB [default: 512]
    #[arg(long, value_name = "SIZE")]
    pub ram: Option<Bytes>,
}

impl Sizes {
    pub fn are_given(&self) -> bool {
        self.rom.or(self.ram).is_some()
    }

    pub fn apply(&self, compiler: Compiler) -> Compiler {
        compiler.rom_bytes(self.rom.map(|size| size.0)).ram_bytes(self.ram.map(|size| size.0))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Hidden programs")]
pub struct Hiding {
    /// Also write the program with the state that it reached; running that file continues it
    #[arg(long, value_name = "FILE", conflicts_with = "simulate")]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub sizes: Sizes,
}

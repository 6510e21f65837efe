//! The command line and its help.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use juliet_machine::{Adder, DeviceChoice, EngineKind, Limits, Machine};

use crate::cipher::CipherChoice;
use crate::commands::{Bench, Hide};
use crate::device::Processor;
use crate::hidden::Hiding;
use crate::netlist::Ports;
use crate::units::{self, Bytes};

const EXAMPLES: &str = "\
Examples:
  On one machine, with prog.pubtape and prog.auxtape beside the program:
    juliet run prog.ejava --tapes --simulate
    juliet cost prog.ejava --tapes
    juliet run prog.ejava --tapes

  With a client, and a server that holds no secret:
    juliet keygen -o keys
    juliet encrypt prog.auxtape --key keys/secret.key -o in.enc
    juliet run prog.ejava --public prog.pubtape --private in.enc --eval-key keys/eval.key -o result.enc
    juliet decrypt result.enc --key keys/secret.key";

/// Runs eJava and JAL programs on encrypted data
#[derive(Parser)]
#[command(name = "juliet", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile eJava to JAL
    #[command(after_help = "Examples:
  juliet compile prog.ejava
  juliet compile prog.ejava --word-size 32 -o -
  juliet compile prog.ejava --emit ir")]
    Compile(Compile),
    /// Run a program, encrypted or simulated
    #[command(after_help = "Examples:
  juliet run prog.ejava --tapes
  juliet run prog.jal --tapes pub.txt priv.txt --simulate
  juliet run prog.ejava --tapes --hide-program --cycles 30
  juliet run circuit.json --tapes --cycles 20
  juliet run prog.jal --private ann.enc --private bob.enc --eval-key eval.key -o result.enc
  juliet run prog.jal --private in.enc --eval-key eval.key -o result.enc --checkpoint run.ckpt")]
    Run(Run),
    /// Report what an encrypted run would cost, with no key and no private values
    #[command(after_help = "Examples:
  juliet cost prog.ejava --tapes
  juliet cost prog.jal --public prog.pubtape --engine gates --threads 16 --stats cost.json")]
    Cost(Run),
    /// Run our own versions of the TERMinator programs, and check their answers
    Bench(Bench),
    /// Make secret.key, public.key and eval.key
    #[command(
        after_help = "Examples:\n  juliet keygen -o keys\n  juliet keygen -o keys --engine gates --force"
    )]
    Keygen(Keygen),
    /// Encrypt a private tape
    #[command(after_help = "Examples:
  juliet encrypt prog.auxtape --key keys/secret.key -o in.enc
  juliet encrypt prog.auxtape --key keys/secret.key --cipher simon -o small.enc
  echo 4200 | juliet encrypt - --key public.key -o bid.enc")]
    Encrypt(Encrypt),
    /// Encrypt a program with its tapes, so that the server cannot read its code either
    Hide(Hide),
    /// Decrypt a result and print its outputs
    #[command(after_help = "Examples:\n  juliet decrypt result.enc --key keys/secret.key")]
    Decrypt(Decrypt),
    /// Check and describe a key, encrypted tape, result or checkpoint
    #[command(after_help = "Examples:\n  juliet inspect keys/eval.key in.enc")]
    Inspect(Inspect),
    /// List the GPUs that a run can use, or check and time one
    #[command(
        after_help = "Examples:\n  juliet devices\n  juliet devices --check\n  juliet devices --check opencl:1"
    )]
    Devices(Devices),
    /// Print a shell's completion script
    #[command(after_help = "Examples:
  source <(juliet completions bash)
  juliet completions fish > ~/.config/fish/completions/juliet.fish")]
    Completions(Completions),
}

/// How a program is compiled or assembled.
#[derive(Args, Clone, Copy)]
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Jal,
    Ir,
}

#[derive(Args)]
pub struct Run {
    /// An .ejava, .java, .jal or .asm file, Verilog in .v or .sv, or a netlist from Yosys in .json
    pub program: PathBuf,
    /// Compute the same answers in the clear, at once
    #[arg(long, conflicts_with_all = ["eval_key", "key", "output", "checkpoint"])]
    pub simulate: bool,
    /// Run as a server, on encrypted tapes, with this evaluation key
    #[arg(long, value_name = "FILE")]
    pub eval_key: Option<PathBuf>,
    /// Encrypt and decrypt with this secret key, in place of a fresh one
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Where to write the encrypted result
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write counts and times as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Clock cycles to run a netlist or a hidden program for
    #[arg(long, value_name = "N")]
    pub cycles: Option<u64>,
    #[command(flatten)]
    pub tapes: Tapes,
    #[command(flatten)]
    pub translation: Translation,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub bounds: Bounds,
    #[command(flatten)]
    pub cluster: crate::cluster::Options,
    #[command(flatten)]
    pub ports: Ports,
    #[command(flatten)]
    pub hiding: Hiding,
}

#[derive(Args)]
#[command(next_help_heading = "Tapes (- is standard input)")]
pub struct Tapes {
    /// *.pubtape or pub.txt is public; *.auxtape, priv.txt or *.enc is private.
    /// With no file: the tapes that share the program's folder and stem
    #[arg(long = "tapes", value_name = "FILE", num_args = 0..)]
    pub by_name: Option<Vec<PathBuf>>,
    /// The public tape
    #[arg(long, value_name = "FILE")]
    pub public: Option<PathBuf>,
    /// A private tape; several are read in order
    #[arg(long, value_name = "FILE")]
    pub private: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Evaluation")]
pub struct Evaluation {
    /// The engine [default: the key's, else cmux]
    #[arg(long)]
    pub engine: Option<Engine>,
    /// The circuit for sums
    #[arg(long, default_value = "auto")]
    pub adder: AdderChoice,
    /// Put clear private tapes under a block cipher, as `encrypt` does
    #[arg(long)]
    pub cipher: Option<CipherChoice>,
    /// Threads to evaluate on [default: every core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Where bootstraps run: cpu, gpu, cuda[:N] or opencl[:N]
    #[arg(long, default_value = "cpu")]
    pub device: Processor,
    /// Bound on ciphertext memory, as in 500M or 8GiB
    #[arg(long, value_name = "SIZE", default_value_t = Bytes(Machine::DEFAULT_MEMORY_BYTES))]
    pub memory: Bytes,
    /// Save the run here at intervals and on Ctrl-C or SIGTERM; the same command resumes it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Time between saves, as in 30s, 5m or 1h
    #[arg(long, value_name = "TIME", default_value = "30s", requires = "checkpoint", value_parser = units::duration)]
    pub checkpoint_every: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Bounds {
    /// Instructions that the program may run
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    pub max_steps: u64,
    /// Words of memory that it may use
    #[arg(long, value_name = "WORDS", default_value_t = Limits::default().memory_words)]
    pub max_memory: u64,
    /// Calls that it may nest
    #[arg(long, value_name = "N", default_value_t = Limits::default().call_depth)]
    pub max_depth: u64,
    /// Values that it may print
    #[arg(long, value_name = "N", default_value_t = Limits::default().outputs)]
    pub max_outputs: u64,
}

impl Bounds {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.steps = self.max_steps;
        limits.memory_words = self.max_memory;
        limits.call_depth = self.max_depth;
        limits.outputs = self.max_outputs;
        limits
    }
}

#[derive(Args)]
pub struct Keygen {
    /// The folder for the keys
    #[arg(short, long, value_name = "FOLDER", default_value = "keys")]
    pub output: PathBuf,
    /// The engine that the keys are for
    #[arg(long, default_value = "cmux")]
    pub engine: Engine,
    /// Replace keys that are there; what they encrypted is lost
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Encrypt {
    /// A tape of integers, or - for standard input
    pub tape: PathBuf,
    /// secret.key or public.key
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// Where to write, or - for standard output [default: the tape's name with .enc]
    #[arg(short, long, value_name = "FILE", required_if_eq("tape", "-"))]
    pub output: Option<PathBuf>,
    /// Bits in a word, as in the program
    #[arg(long, value_name = "K", default_value = "16", value_parser = width())]
    pub word_size: u32,
    /// Keep the file as small as the words; the server pays to take the cipher off
    #[arg(long)]
    pub cipher: Option<CipherChoice>,
}

#[derive(Args)]
pub struct Decrypt {
    /// What the server's run wrote, or - for standard input
    pub result: PathBuf,
    /// secret.key
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
}

#[derive(Args)]
pub struct Inspect {
    /// The files to describe
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Devices {
    /// Compare the answers and noise of gpu, cuda[:N] or opencl[:N] with the CPU's, and time it
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, default_missing_value = "gpu")]
    pub check: Option<DeviceChoice>,
}

#[derive(Args)]
pub struct Completions {
    /// The shell
    pub shell: clap_complete::Shell,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Engine {
    Cmux,
    Gates,
}

impl From<Engine> for EngineKind {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Cmux => Self::Cmux,
            Engine::Gates => Self::Gates,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum AdderChoice {
    Auto,
    Ripple,
    KoggeStone,
}

impl From<AdderChoice> for Adder {
    fn from(adder: AdderChoice) -> Self {
        match adder {
            AdderChoice::Auto => Self::Auto,
            AdderChoice::Ripple => Self::Ripple,
            AdderChoice::KoggeStone => Self::KoggeStone,
        }
    }
}

pub fn width() -> impl TypedValueParser<Value = u32> {
    PossibleValuesParser::new(["8", "16", "32", "64"]).try_map(|bits| bits.parse::<u32>())
}

#[test]
fn the_definition_is_sound() {
    <Arguments as clap::CommandFactory>::command().debug_assert();
}

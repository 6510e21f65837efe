//! Translates a netlist in Yosys's JSON format into JAL on words that hold 0 or 1.
//!
//! This crate is internal to Juliet and may change in any release: hosts use `juliet-machine`.

mod cells;
mod circuit;
mod clock;
mod emit;
mod flatten;
mod json;
mod order;
mod ports;

use juliet_diagnostic::{Diagnostic, Source};
pub use ports::Inputs;

/// The longest text that the reader takes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

type Result<T> = std::result::Result<T, Diagnostic>;

/// How a netlist is run.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// K. By default the first of 16, 32 and 64 that holds every private input and every output.
    pub word_bits: Option<u32>,
    /// N. By default 64.
    pub int_bits: Option<u32>,
    /// The clock edges to run for, which a netlist with flip-flops needs.
    pub cycles: Option<u64>,
    /// When the tapes are read and the outputs printed.
    pub sampling: Sampling,
    /// The input ports that are read from the public tape.
    pub public_ports: Vec<String>,
}

/// When the tapes are read and the outputs printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sampling {
    /// Before the first cycle and after the last.
    #[default]
    Once,
    /// Before and after every cycle.
    EachCycle,
}

/// A netlist as a program.
#[derive(Debug)]
pub struct Translation {
    /// Its text.
    pub jal: String,
    /// What it reads from the public tape.
    pub public: Inputs,
    /// What it reads from the private tape.
    pub private: Inputs,
    /// Likely mistakes.
    pub warnings: Vec<Diagnostic>,
}

/// Translates the top module of a design, or names the first fault in it.
pub fn translate(source: &Source, options: &Options) -> Result<Translation> {
    let design = json::parse(source)?;
    let circuit = flatten::flatten(source, &design)?;
    let order = order::order(&circuit)?;
    let clock = clock::find(&circuit, &order)?;
    let interface = ports::Interface::new(&circuit, clock, options)?;
    let jal = emit::emit(&circuit, &order, &interface, options);
    let (public, private) = interface.into_inputs();
    Ok(Translation { jal, public, private, warnings: circuit.warnings() })
}

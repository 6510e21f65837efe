//! Translates a netlist in Yosys's JSON format, or Verilog by way of Yosys, into JAL on words that hold 0 or 1.
//!
//! This crate is internal to Juliet and may change in any release: hosts use `juliet-machine`.

mod cells;
mod circuit;
mod clock;
mod emit;
mod finding;
mod flatten;
mod json;
mod order;
mod places;
mod ports;
mod undefined;
mod verilog;
mod yosys;

pub use finding::{Finding, Remedy};
use json::Design;
use juliet_diagnostic::{Diagnostic, Source};
use places::Places;
pub use ports::Inputs;
pub use verilog::translate_verilog;

/// The longest text that the reader takes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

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
    /// The module to run. By default the one that is marked as the top, or else the one that no other uses.
    pub top: Option<String>,
    /// Inputs that are clocks, and so on no tape, even if no flip-flop is left to show it.
    pub clocks: Vec<String>,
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
    pub warnings: Vec<Finding>,
    /// The contents of the other files that Verilog reads, with `` `include `` or `$readmemh`.
    pub included: Vec<Vec<u8>>,
}

/// Translates the top module of a design, or names the first fault in it.
pub fn translate(source: &Source, options: &Options) -> Result<Translation, Finding> {
    translate_design(&Places::in_json(source), &json::parse(source)?, options.top.as_deref(), options)
}

fn translate_design(
    places: &Places,
    design: &Design,
    top: Option<&str>,
    options: &Options,
) -> Result<Translation, Finding> {
    let circuit = flatten::flatten(places, design, flatten::top(places.source, design, top)?)?;
    let order = order::order(&circuit)?;
    let clocks = clock::Clocks::find(&circuit, &order, &options.clocks)?;
    let interface = ports::Interface::new(&circuit, &clocks, options)?;
    let jal = emit::emit(&circuit, &order, &interface, options);
    let (public, private) = interface.into_inputs();
    let warnings =
        circuit.warnings().into_iter().map(Finding::from).chain(clocks.warnings(&circuit)).collect();
    Ok(Translation { jal, public, private, warnings, included: Vec::new() })
}

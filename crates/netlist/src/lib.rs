//! Translates a netlist in Yosys's JSON format, or Verilog by way of Yosys, into JAL on words that hold 0 or 1.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod cells;
mod clock;
mod emit;
mod flatten;
mod json;
mod netlist;
mod order;
mod places;
mod ports;
mod undefined;
mod verilog;
mod yosys;

use json::Design;
use juliet_diagnostic::{Diagnostic, Source};
use juliet_params::WordSize;
use places::Places;
pub use ports::InputPorts;
pub use verilog::translate_verilog;

/// The longest text that the reader takes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

type Result<T> = std::result::Result<T, Diagnostic>;

/// How a netlist is run.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// K. By default the first of 16, 32 and 64 that holds every private input and every output.
    pub word_size: Option<WordSize>,
    /// N. By default 64.
    pub int_size: Option<WordSize>,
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
    pub public: InputPorts,
    /// What it reads from the private tape.
    pub private: InputPorts,
    /// Likely mistakes.
    pub warnings: Vec<Diagnostic>,
    /// The contents of the other files that Verilog reads, with `` `include `` or `$readmemh`.
    pub included: Vec<Vec<u8>>,
}

/// Translates the top module of a design, or names the first fault in it.
pub fn translate(source: &Source, options: &Options) -> Result<Translation> {
    translate_design(&Places::in_json(source), &json::parse(source)?, options.top.as_deref(), options)
}

fn translate_design(
    places: &Places,
    design: &Design,
    top: Option<&str>,
    options: &Options,
) -> Result<Translation> {
    let netlist = flatten::flatten(places, design, flatten::top(places.source, design, top)?)?;
    let order = order::order(&netlist)?;
    let clocks = clock::Clocks::find(&netlist, &order, &options.clocks)?;
    let interface = ports::Interface::new(&netlist, &clocks, options)?;
    let jal = emit::emit(&netlist, &order, &interface, options);
    let (public, private) = interface.into_inputs();
    let warnings = netlist.warnings().into_iter().chain(clocks.warnings(&netlist)).collect();
    Ok(Translation { jal, public, private, warnings, included: Vec::new() })
}

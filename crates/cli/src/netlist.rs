//! Runs a netlist as a program: its flags, its translation and the widths of its ports.

use std::path::Path;

use clap::Args;
use juliet_diagnostic::Source;
use juliet_netlist::{Inputs, Options, Sampling, Translation};

use crate::arguments::Run;
use crate::failure::{Failure, Result};
use crate::terminal;

#[derive(Args)]
#[command(next_help_heading = "Netlists")]
pub struct Ports {
    /// Input ports to read from the public tape, parted by commas
    #[arg(long, value_name = "PORTS", value_delimiter = ',')]
    pub public_ports: Vec<String>,
    /// Read the inputs and print the outputs in every cycle, not only once
    #[arg(long, requires = "cycles")]
    pub each_cycle: bool,
}

impl Ports {
    /// Refuses these flags beside a program that is no netlist.
    pub fn expect_none(&self) -> Result {
        if self.each_cycle || !self.public_ports.is_empty() {
            return Err(Failure::usage(
                "--public-ports and --each-cycle are for netlists, whose names end in .json",
            ));
        }
        Ok(())
    }
}

/// Translates a netlist and shows its warnings.
pub fn translate(source: &Source, arguments: &Run) -> Result<Translation> {
    let options = Options {
        word_bits: arguments.translation.word_size,
        int_bits: arguments.translation.int_size,
        cycles: arguments.cycles,
        sampling: if arguments.ports.each_cycle { Sampling::EachCycle } else { Sampling::Once },
        public_ports: arguments.ports.public_ports.clone(),
    };
    let mut translation = juliet_netlist::translate(source, &options)?;
    terminal::show(std::mem::take(&mut translation.warnings));
    Ok(translation)
}

/// The flags that change what a netlist computes, for a checkpoint to know it by.
pub fn identity(arguments: &Run) -> Vec<u8> {
    let mut public_ports = arguments.ports.public_ports.clone();
    public_ports.sort();
    format!("\0{} {} {}", arguments.cycles.unwrap_or(1), arguments.ports.each_cycle, public_ports.join(","))
        .into()
}

/// Refuses a clear tape, which starts at word `start` of its role's, with a value too wide for its port.
pub fn check_tape(inputs: Option<&Inputs>, path: &Path, start: u64, words: &[u64]) -> Result {
    inputs.map_or(Ok(()), |inputs| inputs.check(start, words)).map_err(|cause| Failure::in_file(path, cause))
}

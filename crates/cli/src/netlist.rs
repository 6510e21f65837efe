//! Runs a netlist as a program: its flags, its translation and the widths of its ports.

use std::path::Path;

use clap::Args;
use juliet_diagnostic::{Diagnostic, Source};
use juliet_netlist::{Finding, Inputs, Options, Remedy, Sampling, Translation};

use crate::arguments::Run;
use crate::failure::{Failure, Result};
use crate::program::Language;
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
    /// The module to run, where several could be the top one
    #[arg(long, value_name = "MODULE")]
    pub top: Option<String>,
    /// A clock input that no flip-flop uses, to keep it off the tapes; several are parted by commas
    #[arg(long = "clock", value_name = "PORT", value_delimiter = ',')]
    pub clocks: Vec<String>,
}

impl Ports {
    /// Refuses these flags beside a program that is no netlist.
    pub fn expect_none(&self) -> Result {
        if self.each_cycle || !self.public_ports.is_empty() || self.top.is_some() || !self.clocks.is_empty() {
            return Err(Failure::usage(
                "--public-ports, --each-cycle, --top and --clock are for netlists, whose names end in .v, .sv or .json",
            ));
        }
        Ok(())
    }
}

/// Translates a netlist or Verilog, and shows its warnings.
pub fn translate(source: &Source, language: Language, arguments: &Run) -> Result<Translation> {
    let options = Options {
        word_bits: arguments.translation.word_size,
        int_bits: arguments.translation.int_size,
        cycles: arguments.cycles,
        sampling: if arguments.ports.each_cycle { Sampling::EachCycle } else { Sampling::Once },
        public_ports: arguments.ports.public_ports.clone(),
        top: arguments.ports.top.clone(),
        clocks: arguments.ports.clocks.clone(),
    };
    let translation = match language {
        Language::Verilog => juliet_netlist::translate_verilog(source, &arguments.program, &options),
        _ => juliet_netlist::translate(source, &options),
    };
    let mut translation = translation.map_err(with_flag)?;
    terminal::show(translation.warnings.drain(..).map(with_flag));
    Ok(translation)
}

fn with_flag(Finding { diagnostic, remedy }: Finding) -> Diagnostic {
    let Some(remedy) = remedy else { return diagnostic };
    diagnostic.hint(match remedy {
        Remedy::GiveCycles => "pass --cycles N",
        Remedy::WidenIntegers => "leave out --int-size",
        Remedy::NameTop => "name the module to run with --top MODULE",
        Remedy::NameClock => "if it is a clock, pass --clock PORT and leave its value off the tape",
    })
}

/// The flags and included files that change what a netlist computes, for a checkpoint to know it by.
pub fn identity(ports: &Ports, cycles: Option<u64>, included: &[Vec<u8>]) -> Vec<u8> {
    let Ports { public_ports, each_cycle, top, clocks } = ports;
    let sorted = |names: &[String]| {
        let mut names = names.to_vec();
        names.sort();
        names.join(",")
    };
    // Saved checkpoints hold this much, so what follows must be empty unless it is used.
    let mut identity = format!("\0{} {each_cycle} {}", cycles.unwrap_or(1), sorted(public_ports));
    identity.extend(top.as_ref().map(|top| format!("\0top {top}")));
    identity.extend((!clocks.is_empty()).then(|| format!("\0clock {}", sorted(clocks))));
    let files =
        included.iter().flat_map(|file| [format!("\0file {} ", file.len()).as_bytes(), file].concat());
    identity.into_bytes().into_iter().chain(files).collect()
}

/// Refuses a clear tape, which starts at word `start` of its role's, with a value too wide for its port.
pub fn check_tape(inputs: Option<&Inputs>, path: &Path, start: u64, words: &[u64]) -> Result {
    inputs.map_or(Ok(()), |inputs| inputs.check(start, words)).map_err(|cause| Failure::in_file(path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_checkpoints_keep_their_identity() {
        let ports =
            Ports { public_ports: vec!["b".into(), "a".into()], each_cycle: true, top: None, clocks: vec![] };
        assert_eq!(identity(&ports, Some(5), &[]), b"\x005 true a,b");
    }
}

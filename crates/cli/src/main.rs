//! The `juliet` command: files, progress and printing.

mod arguments;
mod checkpoint;
mod cipher;
mod commands;
mod destination;
mod device;
mod failure;
mod input;
mod job;
mod netlist;
mod program;
mod progress;
mod stats;
mod tapes;
mod terminal;
mod units;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Compile(arguments) => commands::compile(&arguments),
        Command::Run(arguments) => commands::run(&arguments),
        Command::Cost(arguments) => commands::cost(&arguments),
        Command::Bench(arguments) => commands::bench(&arguments),
        Command::Keygen(arguments) => commands::keygen(&arguments),
        Command::Encrypt(arguments) => commands::encrypt(&arguments),
        Command::Decrypt(arguments) => commands::decrypt(&arguments),
        Command::Inspect(arguments) => commands::inspect(&arguments),
        Command::Devices(arguments) => commands::devices(&arguments),
        Command::Completions(arguments) => commands::completions(&arguments),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

//! The `juliet` command: files, progress and printing.

mod arguments;
mod checkpoint;
mod cipher;
mod cluster;
mod commands;
mod destination;
mod device;
mod failure;
mod hidden;
mod hidden_run;
mod input;
mod job;
mod lock;
mod netlist;
mod program;
mod progress;
mod signals;
mod stats;
mod tapes;
mod terminal;
mod units;

use std::process::ExitCode;

use arguments::Command;

fn main() -> ExitCode {
    let command = match cluster::start() {
        Ok(Some(command)) => command,
        Ok(None) => return ExitCode::SUCCESS,
        Err(failure) => return failure.report(),
    };
    // The command outlives its report: dropping it ends a cluster's other ranks.
    let outcome = match &command {
        Command::Compile(arguments) => commands::compile(arguments),
        Command::Run(arguments) => commands::run(arguments),
        Command::Cost(arguments) => commands::cost(arguments),
        Command::Bench(arguments) => commands::bench(arguments),
        Command::Keygen(arguments) => commands::keygen(arguments),
        Command::Encrypt(arguments) => commands::encrypt(arguments),
        Command::Hide(arguments) => commands::hide(arguments),
        Command::Decrypt(arguments) => commands::decrypt(arguments),
        Command::Inspect(arguments) => commands::inspect(arguments),
        Command::Devices(arguments) => commands::devices(arguments),
        Command::Completions(arguments) => commands::completions(arguments),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

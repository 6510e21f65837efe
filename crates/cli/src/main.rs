//! The `juliet` command: flags, files and printing around the `juliet` crate.

mod checkpoint;
mod cluster;
mod commands;
mod destination;
mod device;
mod failure;
mod flags;
mod input;
mod job;
mod kept;
mod keys;
mod named;
mod new_files;
mod outputs;
mod paths;
mod progress;
mod signals;
mod source;
mod tapes;
mod terminal;
mod threads;
mod token;

use std::process::ExitCode;

use clap::Parser;
use flags::{Arguments, Command};

fn main() -> ExitCode {
    // A cluster outlives the report of a failure, since dropping it ends the other ranks.
    let mut cluster = None;
    let outcome = match &Arguments::parse().command {
        Command::Init(arguments) => commands::init(arguments),
        Command::Interface(arguments) => commands::interface(arguments),
        Command::Compile(arguments) => commands::compile(arguments),
        Command::Run(arguments) => commands::run(arguments, &mut cluster),
        Command::Cost(arguments) => commands::cost(arguments),
        Command::Bench(arguments) => commands::bench(arguments),
        Command::Keygen(arguments) => commands::keygen(arguments),
        Command::Encrypt(arguments) => commands::encrypt(arguments),
        Command::Hide(arguments) => commands::hide(arguments),
        Command::Decrypt(arguments) => commands::decrypt(arguments),
        Command::Serve(arguments) => commands::serve(arguments),
        Command::Call(arguments) => commands::call(arguments),
        Command::Credential(arguments) => commands::credential(arguments),
        Command::Inspect(arguments) => commands::inspect(arguments),
        Command::Devices(arguments) => commands::devices(arguments),
        Command::Completions(arguments) => commands::completions(arguments),
    };
    outcome.map_or_else(terminal::report, |()| ExitCode::SUCCESS)
}

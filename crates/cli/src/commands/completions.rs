//! `juliet completions`.

use clap::CommandFactory;

use crate::failure::Result;
use crate::flags::{Arguments, Completions};
use crate::terminal;

pub fn completions(arguments: &Completions) -> Result {
    // The generator panics if its writer fails, so it gets one that cannot.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "juliet", &mut script);
    terminal::print(|output| output.write_all(&script))
}

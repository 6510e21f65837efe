//! `juliet compile`.

use juliet::internal::{self, Language};

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::flags::{Compile, Emit};
use crate::{input, terminal};

pub fn compile(arguments: &Compile) -> Result {
    let path = &arguments.program;
    let ready = match Language::of(path)? {
        Language::EJava => None,
        Language::Jal => Some("JAL already"),
        Language::Netlist => Some("a netlist"),
        Language::Verilog => Some("Verilog"),
    };
    if let Some(what) = ready {
        return Err(Failure::usage(format!(
            "`{}` is {what}: `juliet run` takes it as it is",
            path.display()
        )));
    }
    let source = input::program_text(path)?;
    let (emit, default_output) = match arguments.emit {
        Emit::Jal => (internal::Emit::Jal, path.with_extension("jal")),
        Emit::Ir => (internal::Emit::Ir, "-".into()),
    };
    let destination = Destination::check(arguments.output.as_ref().unwrap_or(&default_output), &[path])?;
    let (text, warnings) = internal::translate(&arguments.translation.compiler(), path, &source, emit)?;
    terminal::show_compiler_warnings(&warnings);
    destination.write(|file| file.write_all(text.as_bytes()))
}

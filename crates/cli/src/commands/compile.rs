//! `juliet compile`.

use crate::arguments::{Compile, Emit};
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::program::{self, Language};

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
    let source = Language::EJava.read(path)?;
    let (emit, default_output) = match arguments.emit {
        Emit::Jal => (juliet_ejava::Emit::Jal, path.with_extension("jal")),
        Emit::Ir => (juliet_ejava::Emit::Ir, "-".into()),
    };
    let destination = Destination::check(arguments.output.as_ref().unwrap_or(&default_output), &[path])?;
    let text = program::compile(&source, &arguments.translation, emit)?;
    destination.write(|file| file.write_all(text.as_bytes()))
}

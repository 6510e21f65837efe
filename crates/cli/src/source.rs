//! Compiles the program that a command names, or reads its interface.

use std::path::Path;

use juliet::internal::{Language, MAX_INTERFACE_BYTES, check_entry};
use juliet::{Compiler, Interface, Program};

use crate::failure::{Failure, Result};
use crate::flags::Entry;
use crate::input::{self, Input};
use crate::{paths, terminal};

/// Shows its warnings too.
pub fn compile(compiler: &Compiler, path: &Path, entry: &Entry) -> Result<Program> {
    let program = compiler.compile(path, input::program_text(path)?)?;
    terminal::show_compiler_warnings(program.warnings());
    check_entry(program.interface(), entry.entry.as_deref(), &entry.secret)?;
    Ok(program)
}

/// That of plain Java or its JAL. Any other file must be what `juliet interface` wrote.
pub fn interface(path: &Path, entry: &Entry) -> Result<Interface> {
    if !matches!(Language::of(path), Ok(Language::EJava | Language::Jal)) {
        let text = Input::open(path)?.text("an interface", MAX_INTERFACE_BYTES as u64)?;
        let interface = Interface::parse(&paths::name(path), text)?;
        check_entry(Some(&interface), entry.entry.as_deref(), &entry.secret)?;
        return Ok(interface);
    }
    interface_of(&compile(&entry.apply(Compiler::new()), path, entry)?, path).cloned()
}

pub fn interface_of<'a>(program: &'a Program, path: &Path) -> Result<&'a Interface> {
    program.interface().ok_or_else(|| {
        Failure::in_file(path, "this program reads tapes, so it has no interface")
            .hint("mark a public static method's parameters @Secret, or use --entry and --secret")
    })
}

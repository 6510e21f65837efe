//! Compiles the program that a command names, or reads its interface.

use std::path::Path;

use juliet::internal::{Language, MAX_INTERFACE_BYTES};
use juliet::{Compiler, Interface, Program};

use crate::failure::{Failure, Result};
use crate::flags::Entry;
use crate::input::{self, Input};
use crate::{paths, terminal};

/// Shows its warnings too.
pub fn compile(compiler: &Compiler, path: &Path, entry: &Entry) -> Result<Program> {
    let program = compiler.compile(path, input::program_text(path)?)?;
    terminal::show_compiler_warnings(program.warnings());
    match program.interface() {
        Some(interface) => check_entry(interface, entry)?,
        None if entry.entry.is_some() || !entry.secret.is_empty() => {
            return Err(Failure::usage(
                "--entry and --secret are for plain Java, and this program reads tapes",
            ));
        }
        None => {}
    }
    Ok(program)
}

/// JAL and an interface's file are past changing, so a parameter that the user takes for secret might not be.
fn check_entry(interface: &Interface, Entry { entry, secret, .. }: &Entry) -> Result {
    let (method, advice) = (interface.name(), "give that flag with its Java source");
    let last_name =
        |name: &'_ str| name.split('(').next().and_then(|name| name.rsplit('.').next()).map(str::to_owned);
    if entry.as_deref().is_some_and(|entry| last_name(entry) != last_name(method)) {
        return Err(Failure::usage(format!("this file is for `{method}`, whatever --entry says: {advice}")));
    }
    let is_secret =
        |name: &str| interface.parameters().any(|known| known.name() == name && known.is_secret());
    secret.iter().find(|name| !is_secret(name)).map_or(Ok(()), |name| {
        Err(Failure::usage(format!(
            "`{name}` is not a secret parameter of `{method}`, whatever --secret says: {advice}"
        )))
    })
}

/// That of plain Java or its JAL. Any other file must be what `juliet interface` wrote.
pub fn interface(path: &Path, entry: &Entry) -> Result<Interface> {
    if !matches!(Language::of(path), Ok(Language::EJava | Language::Jal)) {
        let text = Input::open(path)?.text("an interface", MAX_INTERFACE_BYTES as u64)?;
        let interface = Interface::parse(&paths::name(path), text)?;
        return check_entry(&interface, entry).map(|()| interface);
    }
    compile(&entry.apply(Compiler::new()), path, entry)?.interface().cloned().ok_or_else(|| {
        Failure::in_file(path, "this program reads tapes, so it has no interface")
            .hint("mark a public static method's parameters @Secret, or use --entry and --secret")
    })
}

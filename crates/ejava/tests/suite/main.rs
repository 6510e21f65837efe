//! Tests of the compiler that need no machine.

mod limits;
mod optimiser;
mod snapshots;

use juliet_diagnostic::Source;
use juliet_ejava::Options;

/// The output, or every diagnostic as it is shown.
fn compile(text: &str, options: &Options) -> Result<String, String> {
    match juliet_ejava::compile(&Source::new("test.ejava", text), options) {
        Ok(compiled) => Ok(compiled.text),
        Err(all) => Err(all.iter().map(|diagnostic| format!("{diagnostic}\n\n")).collect()),
    }
}

fn in_main(body: &str) -> String {
    format!("class Main {{ public static void main(String[] args) {{\n{body}\n}} }}")
}

//! Standard output, for results alone, and standard error, for all else.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use juliet::Warning;
use juliet::internal::in_full;
use juliet_diagnostic::{Diagnostic, Style, printable};

use crate::failure::{Failure, Result};
use crate::flags::with_flags;

pub fn is_interactive() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn show(diagnostics: impl IntoIterator<Item = Diagnostic>) {
    let is_coloured = is_interactive() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let style = if is_coloured { Style::Coloured } else { Style::Plain };
    for diagnostic in diagnostics {
        to_standard_error(&with_flags(diagnostic).render(style));
    }
}

pub fn show_compiler_warnings(warnings: &[juliet::Diagnostic]) {
    show(warnings.iter().map(in_full));
}

pub fn show_warnings(warnings: &[Warning]) {
    show(warnings.iter().map(|warning| in_full(&warning.into())));
}

/// Shows why a command stopped, and gives its exit status.
pub fn report(failure: Failure) -> ExitCode {
    match failure {
        Failure::Fault(diagnostics) => {
            show(diagnostics);
            ExitCode::from(1)
        }
        Failure::Usage(diagnostics) => {
            show(diagnostics.into_iter().map(|mut diagnostic| {
                diagnostic.hint.get_or_insert_with(|| "`--help` shows the flags, with examples".into());
                diagnostic
            }));
            ExitCode::from(2)
        }
        Failure::ClosedPipe => ExitCode::SUCCESS,
    }
}

pub fn status(message: &str) {
    to_standard_error(&printable(message));
}

fn to_standard_error(text: &str) {
    // There is nowhere left to report a failure of this.
    writeln!(io::stderr(), "{text}").ok();
}

pub fn print_lines(lines: impl IntoIterator<Item = impl Display>) -> Result {
    print(|output| lines.into_iter().try_for_each(|line| writeln!(output, "{line}")))
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut output = BufWriter::new(io::stdout().lock());
    write(&mut output).and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Diagnostic::error(format!("standard output cannot be written: {error}")).into(),
    })
}

//! Why a command stopped, and the exit status that says so.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use juliet_diagnostic::Diagnostic;

use crate::{input, terminal};

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub enum Failure {
    /// A fault in a program, file or run.
    Fault(Vec<Diagnostic>),
    /// A command line that makes no sense.
    Usage(String),
    /// Whoever read the output has all that they want, as `head` does.
    ClosedPipe,
}

impl Failure {
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Diagnostic::error(format!("{}: {cause}", input::name(path))).into()
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        if let Self::Fault(diagnostics) = &mut self
            && let Some(last) = diagnostics.last_mut()
        {
            last.hint = Some(hint.into());
        }
        self
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::Fault(diagnostics) => {
                terminal::show(diagnostics);
                ExitCode::from(1)
            }
            Self::Usage(message) => {
                terminal::show([Diagnostic::error(message).hint("`--help` shows the flags, with examples")]);
                ExitCode::from(2)
            }
            Self::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Fault(vec![diagnostic])
    }
}

//! Why a command stopped.

use std::fmt::Display;
use std::path::Path;

use juliet::{ErrorKind, internal};
use juliet_diagnostic::Diagnostic;

use crate::paths;

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub enum Failure {
    /// A fault in a program, file or run.
    Fault(Vec<Diagnostic>),
    /// A command line that makes no sense.
    Usage(Vec<Diagnostic>),
    /// Whoever read the output has all that they want, as `head` does.
    ClosedPipe,
}

impl Failure {
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Diagnostic::error(format!("{}: {cause}", paths::name(path))).into()
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(vec![Diagnostic::error(message)])
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        if let Self::Fault(diagnostics) = &mut self
            && let Some(last) = diagnostics.last_mut()
        {
            last.hint = Some(hint.into().into());
        }
        self
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Fault(vec![diagnostic])
    }
}

impl From<juliet::Error> for Failure {
    fn from(error: juliet::Error) -> Self {
        let diagnostics = error.diagnostics().iter().map(internal::in_full).collect();
        if error.kind() == ErrorKind::Usage { Self::Usage(diagnostics) } else { Self::Fault(diagnostics) }
    }
}

impl From<juliet_remote::Error> for Failure {
    fn from(error: juliet_remote::Error) -> Self {
        match error {
            juliet_remote::Error::Local(error) => error.into(),
            other => Self::Fault(other.diagnostics()),
        }
    }
}

/// The cause alone, of an error that has only one.
pub fn message(error: &juliet::Error) -> &str {
    error.diagnostics().first().map_or("", juliet::Diagnostic::message)
}

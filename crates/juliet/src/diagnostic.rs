//! One error or warning, with its place.

use std::fmt;

use juliet_machine::Warning;
use juliet_machine::internal::Diagnose;

/// One error or warning. `Display` gives it in full, with its source line and its hint, as plain text.
#[derive(Clone, Debug)]
pub struct Diagnostic(pub(crate) juliet_diagnostic::Diagnostic);

impl Diagnostic {
    /// Whether it is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error()
    }

    /// What is wrong. It may quote any text of the user's, unescaped.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file that it is about, if it is about a line.
    pub fn file(&self) -> Option<&str> {
        self.0.location.as_ref().map(|location| location.file())
    }

    /// That line, from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.location.as_ref().map(|location| location.line())
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_ref().map(|hint| hint.text.as_str())
    }
}

/// A run's warning, with the source line and the hint that its own `Display` leaves out.
impl From<&Warning> for Diagnostic {
    fn from(warning: &Warning) -> Self {
        Self(warning.diagnostics().swap_remove(0))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

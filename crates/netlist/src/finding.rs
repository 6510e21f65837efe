//! An error or warning, with the option that would answer it.

use juliet_diagnostic::Diagnostic;

/// An error or a warning. It names no flag, so that each caller can say in its own terms how to set the option.
#[derive(Debug)]
pub struct Finding {
    /// What is wrong, and where.
    pub diagnostic: Diagnostic,
    /// The option that would put it right.
    pub remedy: Option<Remedy>,
}

/// A change to the [`Options`](crate::Options).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Set `cycles`.
    GiveCycles,
    /// Leave `int_bits` unset.
    WidenIntegers,
    /// Set `top`.
    NameTop,
    /// Add the port to `clocks`.
    NameClock,
}

impl Remedy {
    pub(crate) fn answers(self, diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, remedy: Some(self) }
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, remedy: None }
    }
}

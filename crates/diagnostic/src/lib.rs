//! Source text, spans, errors and warnings, for any of Juliet's languages.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod decode;
mod hint;
mod render;
mod source;

use std::fmt;

pub use decode::{DecodeError, decode};
pub use hint::{Hint, Setting};
pub use render::{Style, printable};
pub use source::{Location, Source, Span};

/// Whether a diagnostic stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// The work goes on.
    Warning,
}

/// Something that helps to explain a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The explanation.
    pub message: String,
    /// The place that it speaks of, if any.
    pub location: Option<Location>,
}

/// An error or a warning. It holds its own excerpt, so it outlives its source; `Display` is plain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub location: Option<Location>,
    /// Why.
    pub notes: Vec<Note>,
    /// What to write instead.
    pub hint: Option<Hint>,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), location: None, notes: vec![], hint: None }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Says where.
    #[must_use]
    pub fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    /// Adds an explanation.
    #[must_use]
    pub fn note(mut self, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), location: None });
        self
    }

    /// Adds an explanation that shows another place.
    #[must_use]
    pub fn note_at(mut self, location: Location, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), location: Some(location) });
        self
    }

    /// Says what to write instead.
    #[must_use]
    pub fn hint(self, hint: impl Into<Hint>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Ends the hint with a front end's own names for its settings, where it has them.
    #[must_use]
    pub fn naming_settings(mut self, name: impl Fn(Setting) -> Option<&'static str>) -> Self {
        if let Some(hint) = &mut self.hint {
            let names: Vec<_> = hint.settings.drain(..).filter_map(name).collect();
            if !names.is_empty() {
                hint.text += &format!(" ({})", names.join(", "));
            }
        }
        self
    }

    /// Whether this stops the work.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(Style::Plain))
    }
}

impl std::error::Error for Diagnostic {}

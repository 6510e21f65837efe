//! Collects the errors and warnings of one compilation.

use juliet_diagnostic::{Diagnostic, Hint, Source, Span};

use crate::limits::MAX_DIAGNOSTICS;

pub struct Report<'s> {
    pub source: &'s Source,
    found: Vec<(Span, Diagnostic)>,
    errors: usize,
    warnings: usize,
}

impl<'s> Report<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self { source, found: Vec::new(), errors: 0, warnings: 0 }
    }

    pub fn add(&mut self, span: Span, diagnostic: Diagnostic) {
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MAX_DIAGNOSTICS {
            self.found.push((span, diagnostic.at(self.source.locate(span))));
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<Hint>) {
        self.add(span, Diagnostic::error(message).hint(hint));
    }

    /// Names a part of Java that eJava lacks.
    pub fn unsupported(&mut self, span: Span, what: &str, instead: impl Into<Hint>) {
        self.error(span, format!("eJava does not support {what}"), instead);
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Everything found, in the order of the source.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(span, _)| span.start);
        self.found.dedup();
        let mut all: Vec<_> = self.found.into_iter().map(|(_, diagnostic)| diagnostic).collect();
        if self.warnings > MAX_DIAGNOSTICS {
            let rest = self.warnings - MAX_DIAGNOSTICS;
            all.push(Diagnostic::warning(format!("{rest} more warnings are not shown")));
        }
        if self.errors > MAX_DIAGNOSTICS {
            all.push(Diagnostic::error(format!(
                "{} more errors are not shown",
                self.errors - MAX_DIAGNOSTICS
            )));
        }
        all
    }
}

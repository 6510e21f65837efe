//! Collects the errors and warnings of one compilation.

use juliet_diagnostic::{Diagnostic, Hint, Span};
use rustc_hash::FxHashSet;

use crate::limits::MAX_DIAGNOSTICS;
use crate::sources::Sources;

/// Errors that count only if the program reaches the code that has them.
pub type Faults = Vec<(Span, Diagnostic)>;

pub struct Report<'s> {
    pub sources: &'s Sources,
    /// Whether the program is plain Java, not eJava.
    pub is_plain: bool,
    found: Faults,
    held: Vec<Faults>,
    released: FxHashSet<Span>,
    errors: usize,
    warnings: usize,
}

impl<'s> Report<'s> {
    pub fn new(sources: &'s Sources, is_plain: bool) -> Self {
        let (found, held, released) = Default::default();
        Self { sources, is_plain, found, held, released, errors: 0, warnings: 0 }
    }

    /// Sets aside what is found from now on, until `take_held`.
    pub fn hold(&mut self) {
        self.held.push(Vec::new());
    }

    pub fn take_held(&mut self) -> Faults {
        self.held.pop().expect("`hold` comes first")
    }

    /// Reports faults that were set aside, each only once.
    pub fn release(&mut self, faults: &[(Span, Diagnostic)]) {
        for (span, fault) in faults {
            if !self.held.is_empty() || self.released.insert(*span) {
                self.add(*span, fault.clone());
            }
        }
    }

    pub fn add(&mut self, span: Span, diagnostic: Diagnostic) {
        if let Some(held) = self.held.last_mut() {
            return held.extend((held.len() < MAX_DIAGNOSTICS).then_some((span, diagnostic)));
        }
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MAX_DIAGNOSTICS {
            self.found.push((span, diagnostic));
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<Hint>) {
        self.add(span, Diagnostic::error(message).hint(hint));
    }

    /// Names a part of Java that cannot be compiled.
    pub fn unsupported(&mut self, span: Span, what: &str, instead: impl Into<Hint>) {
        let who = if self.is_plain { "Juliet" } else { "eJava" };
        self.error(span, format!("{who} does not support {what}"), instead);
    }

    /// Adds a note to the last error, if there have been more than `before`.
    pub fn explain(&mut self, before: usize, note: impl FnOnce() -> String) {
        if (before + 1..=MAX_DIAGNOSTICS).contains(&self.errors)
            && let Some((_, last)) = self.found.iter_mut().rfind(|(_, fault)| fault.is_error())
        {
            *last = last.clone().note(note());
        }
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Everything found, in the order of the source.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(span, _)| span.start);
        self.found.dedup();
        let placed = |(span, diagnostic): (Span, Diagnostic)| diagnostic.at(self.sources.locate(span));
        let mut all: Vec<_> = self.found.into_iter().map(placed).collect();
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

//! The eJava compiler: source text in, JAL text out.
//!
//! This crate is internal to Juliet and may change in any release.

mod options;

use juliet_diagnostic::{Diagnostic, Source};
pub use options::{Dialect, Emit, Optimisation, Options};

/// A longer source is refused.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The outcome of a compilation that found no error.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The JAL, or the IR if that was asked for.
    pub text: String,
    /// Warnings, in the order of the source.
    pub warnings: Vec<Diagnostic>,
}

/// Compiles a program, or gives all of its errors and warnings in the order of the source.
pub fn compile(source: &Source, _options: &Options) -> Result<Compiled, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error("eJava cannot be compiled yet").at(source.locate_line(1))])
}

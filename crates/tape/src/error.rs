//! Why text is not a tape.

use std::fmt;

use juliet_diagnostic::{DecodeError, printable};

/// Why text is not a tape. `Display` gives the cause, and [`line`](Self::line) the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct TapeError {
    line: usize,
    cause: Cause,
}

impl TapeError {
    pub(crate) fn new(line: usize, cause: Cause) -> Self {
        Self { line, cause }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    Encoding(DecodeError),
    #[error("{0} is not a number: write a decimal or 0x hexadecimal integer, or start a comment with `#`")]
    NotANumber(Excerpt),
    #[error("{0} is not a whole number: a tape holds integers, so scale or round it first")]
    NotWhole(Excerpt),
    #[error("{value} is out of range: a word of {bits} bits holds {} to {}", -(1_i128 << (bits - 1)), (1_i128 << bits) - 1)]
    OutOfRange { value: Excerpt, bits: u32 },
    #[error("{0} is ambiguous, as the point may be a thousands separator: write the number without it")]
    AmbiguousPoint(Excerpt),
    #[error(
        "{0} is ambiguous, as the comma may be a thousands separator or decimal mark: \
         write one number without it, or put a space after it to part two values"
    )]
    AmbiguousComma(Excerpt),
    #[error("{0} is not a plain number: write it without a thousands separator or decimal comma")]
    Grouped(Excerpt),
    #[error("an empty cell stands between two values: fill it in or remove it")]
    EmptyCell,
    #[error("this row starts with an empty cell where another has a value: fill it in or remove it")]
    EmptyFirstCell,
    #[error("a quote is opened and not closed")]
    OpenQuote,
    #[error("{0} is a spreadsheet's error, not a value")]
    SpreadsheetError(Excerpt),
    #[error("{0} is what a spreadsheet shows in too narrow a column: widen the column and save it again")]
    NarrowColumn(Excerpt),
}

/// The user's text, short and safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt(String);

impl From<&str> for Excerpt {
    fn from(text: &str) -> Self {
        match text.char_indices().nth(40) {
            Some((end, _)) => Self(format!("{}...", printable(&text[..end]))),
            None => Self(printable(text).into()),
        }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.0)
    }
}

//! Where a tape was read as its rules say, but may have been meant otherwise.

use std::fmt;

use crate::error::Excerpt;

/// A doubt about how a tape was read. `Display` gives the cause and what to write, and [`line`](Self::line) the
/// place. Like an error, it may quote a value of the tape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TapeWarning {
    line: usize,
    doubt: Doubt,
    /// How many later places raise the same doubt.
    others: usize,
}

impl TapeWarning {
    pub(crate) fn of_headings(lines: &[usize]) -> Option<Self> {
        let doubt = match *lines {
            [] => return None,
            [_] => Doubt::Heading,
            [first, .., last] => Doubt::Headings { first, last },
        };
        Some(Self { line: lines[0], doubt, others: 0 })
    }

    /// The first line in doubt, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl fmt::Display for TapeWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.others {
            0 => write!(formatter, "{}", self.doubt),
            others => write!(formatter, "{} (and {others} more like it)", self.doubt),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("skipped this line as a title or header row")]
    Heading,
    #[error("skipped lines {first} to {last} as title or header rows")]
    Headings { first: usize, last: usize },
    #[error(
        "{0} is skipped as a comment, but may be what a spreadsheet shows in place of a value: \
         write the value, or start the comment with `# `"
    )]
    Placeholder(Excerpt),
    #[error(
        "this row has an empty cell where another has a value, so later values move up: \
         fill it in, or remove its separator if the row is meant to be short"
    )]
    ShortRow,
    #[error(
        "{0} is read as two values, but the comma may be a decimal mark: \
         scale fractions to integers, or put a space after the comma to part two values"
    )]
    DecimalComma(Excerpt),
    #[error(
        "{0} is read as separate values, but may be one with a thousands separator: \
         write one number without it, or part values with a comma and a space"
    )]
    Thousands(Excerpt),
}

/// The places that raise one doubt, folded into a warning at the first.
#[derive(Default)]
pub(crate) struct Tally(Option<TapeWarning>);

impl Tally {
    pub fn add(&mut self, line: usize, doubt: impl FnOnce() -> Doubt) {
        match &mut self.0 {
            Some(warning) => warning.others += 1,
            None => self.0 = Some(TapeWarning { line, doubt: doubt(), others: 0 }),
        }
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |warning| warning.others + 1)
    }

    pub fn absorb(&mut self, other: Self) {
        self.0 = self.0.take().into_iter().chain(other.0).reduce(|one, other| {
            let others = one.others + other.others + 1;
            TapeWarning { others, ..std::cmp::min_by_key(one, other, TapeWarning::line) }
        });
    }

    pub fn warning(self) -> Option<TapeWarning> {
        self.0
    }
}

//! Reads a tape of integers from text, as people, editors and spreadsheets save it.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod cells;
mod commas;
mod error;
mod holes;
mod number;
mod placeholders;
mod short_rows;
mod split_numbers;
#[cfg(test)]
mod tests;
mod warning;

use std::fmt;

use cells::{Cell, Cells};
use commas::Commas;
use encoding_rs::{Encoding, UTF_8};
use error::Cause;
pub use error::TapeError;
use holes::Holes;
use placeholders::Placeholders;
use short_rows::ShortRows;
use split_numbers::SplitNumbers;
pub use warning::TapeWarning;

/// The words of a tape, in the clear.
#[derive(Clone, Default)]
pub struct ClearTape {
    bits: u32,
    words: Vec<u64>,
    negatives: Vec<usize>,
    skipped_lines: Vec<usize>,
    warnings: Vec<TapeWarning>,
}

impl ClearTape {
    /// Reads values from −2^(`bits`−1) to 2^`bits` − 1, and stores them in `bits` bits.
    ///
    /// # Panics
    /// If `bits` is not from 1 to 64.
    pub fn parse(bytes: &[u8], bits: u32) -> Result<Self, TapeError> {
        assert!((1..=u64::BITS).contains(&bits), "a word has 1 to 64 bits");
        let text = decode(bytes)?;
        let mut tape = Self { bits, ..Self::default() };
        let mut commas = Commas::default();
        let mut holes = Holes::default();
        let mut placeholders = Placeholders::default();
        let mut short_rows = ShortRows::default();
        let mut split_numbers = SplitNumbers::new(bits);
        // Old Windows tools end a file with Ctrl-Z, and joined files keep their byte-order marks.
        for (number, line) in (1..).zip(text.trim_end_matches('\x1a').split('\n')) {
            let line = line.trim_start_matches('\u{feff}');
            let count = tape.words.len();
            if count == 0 && is_heading(line) {
                tape.skipped_lines.push(number);
                placeholders.note_heading();
                continue;
            }
            tape.push_line(line, bits).map_err(|cause| TapeError::new(number, cause))?;
            let (values, comment) = (tape.words.len() - count, Cells::comment_of(line));
            let data = &line[..line.len() - comment.map_or(0, |comment| comment.text.len())];
            holes.check(number, line, values)?;
            placeholders.check(number, comment, values)?;
            commas.note(number, line, values);
            match comment {
                None => short_rows.note(number, data, values),
                // That is why the row is short, and it has its own warning.
                Some(comment) if placeholders::placeholder(comment.text).is_some() => {}
                Some(_) => short_rows.note(number, data.trim_end(), values),
            }
            split_numbers.note(number, data, values);
        }
        commas.verdict()?;
        let headings = TapeWarning::of_headings(&tape.skipped_lines);
        tape.warnings.extend([headings, placeholders.warning(), short_rows.warning()].into_iter().flatten());
        tape.warnings.extend(split_numbers.warnings());
        tape.warnings.sort_by_key(TapeWarning::line);
        Ok(tape)
    }

    fn push_line(&mut self, line: &str, bits: u32) -> Result<(), Cause> {
        let (start, mut passed_empty) = (self.words.len(), false);
        for cell in Cells::of(line) {
            let Cell { text, .. } = cell?;
            if text.is_empty() {
                passed_empty |= self.words.len() > start;
            } else if passed_empty {
                return Err(Cause::EmptyCell);
            } else {
                let word = number::parse(text, bits)?;
                self.negatives.extend((word != 0 && number::is_negative(text)).then_some(self.words.len()));
                self.words.push(word);
            }
        }
        Ok(())
    }

    /// The words in reading order, with negative values in two's complement.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The indexes of the words that were written as negative values.
    pub fn negatives(&self) -> &[usize] {
        &self.negatives
    }

    /// Gives up the words.
    pub fn into_words(self) -> Vec<u64> {
        self.words
    }

    /// The title and header rows above the first value, counted from 1. [`warnings`](Self::warnings) covers them.
    pub fn skipped_lines(&self) -> &[usize] {
        &self.skipped_lines
    }

    /// Where the text may mean other words than these, in order of line: at most one warning of each kind.
    pub fn warnings(&self) -> &[TapeWarning] {
        &self.warnings
    }
}

/// A tape of `bits`-bit words that hold `values`, or else the index of the first that does not fit.
pub fn of_values(values: &[i128], bits: u32) -> Result<ClearTape, usize> {
    let fitting = -(1 << (bits - 1))..1 << bits;
    if let Some(index) = values.iter().position(|value| !fitting.contains(value)) {
        return Err(index);
    }
    let words = values.iter().map(|value| value.rem_euclid(fitting.end) as u64).collect();
    let negatives = (0..values.len()).filter(|&index| values[index] < 0).collect();
    Ok(ClearTape { bits, words, negatives, ..ClearTape::default() })
}

/// A tape of these 64-bit words.
pub fn of_words(words: Vec<u64>) -> ClearTape {
    ClearTape { bits: u64::BITS, words, ..ClearTape::default() }
}

/// The width that a tape was read at.
pub fn bits_of(tape: &ClearTape) -> u32 {
    tape.bits
}

/// Warnings do not count, so that a new one never makes two equal tapes differ.
impl PartialEq for ClearTape {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words && self.skipped_lines == other.skipped_lines
    }
}

impl Eq for ClearTape {}

/// Leaves the words out, as they may be private.
impl fmt::Debug for ClearTape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ClearTape").field("len", &self.words.len()).finish_non_exhaustive()
    }
}

fn decode(bytes: &[u8]) -> Result<String, TapeError> {
    let decoded = juliet_diagnostic::decode(bytes).or_else(|error| {
        // Values are ASCII, so a legacy code page can only differ in headers and comments.
        let is_control = |&byte: &u8| byte < b' ' && !byte.is_ascii_whitespace() && byte != 0x1a;
        if bytes.iter().any(is_control) || Encoding::for_bom(bytes).is_some_and(|(marked, _)| marked != UTF_8)
        {
            return Err(error);
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        juliet_diagnostic::decode(encoding_rs::mem::decode_latin1(bytes).as_bytes())
    });
    decoded.map_err(|error| TapeError::new(error.line() as usize, Cause::Encoding(error)))
}

fn is_heading(line: &str) -> bool {
    let mut has_text = false;
    Cells::of(line).all(|cell| {
        cell.is_ok_and(|Cell { text, .. }| {
            has_text |= !text.is_empty() && !number::is_missing(text);
            !number::is_attempted(text)
        })
    }) && has_text
}

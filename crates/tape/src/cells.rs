//! Splits a line into cells.

use crate::error::Cause;
use crate::placeholders::ENGLISH_ERRORS;

/// What stands between a cell and the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The start of the line.
    Start,
    Space,
    Tab,
    Semicolon,
    /// A comma with no space or quote beside it, which could be part of a number.
    BareComma,
    Comma,
}

pub struct Cell<'a> {
    pub gap: Gap,
    /// Whether the gap is a single space, which could be part of a number.
    pub follows_one_space: bool,
    /// Without quotes or padding; empty for an empty cell.
    pub text: &'a str,
}

/// The end of a line that is not read.
#[derive(Clone, Copy)]
pub struct Comment<'a> {
    pub gap: Gap,
    /// From its `#`, or the quote before that.
    pub text: &'a str,
}

pub(crate) struct Cells<'a> {
    /// `None` once the line is used up.
    rest: Option<&'a str>,
    gap: Gap,
    follows_one_space: bool,
    comment: Option<Comment<'a>>,
}

impl<'a> Cells<'a> {
    pub fn of(line: &'a str) -> Self {
        Self { rest: Some(line.trim_start()), gap: Gap::Start, follows_one_space: false, comment: None }
    }

    pub fn comment_of(line: &'a str) -> Option<Comment<'a>> {
        let mut cells = line.contains('#').then(|| Self::of(line))?;
        cells.by_ref().for_each(drop);
        cells.comment
    }

    fn cell(&mut self, rest: &'a str) -> Result<Option<Cell<'a>>, Cause> {
        let (text, after, is_quoted) = match quoted(rest)? {
            Some((text, after)) => (text, after, true),
            None => {
                let skip = usize::from(rest.starts_with('#'));
                let end = rest[skip..].find(ends_cell).map_or(rest.len(), |end| end + skip);
                (&rest[..end], &rest[end..], false)
            }
        };
        let text = text.trim();
        if ENGLISH_ERRORS.contains(&text) {
            return Err(Cause::SpreadsheetError(text.into()));
        }
        // A spreadsheet quotes a comment that has a comma in it.
        if text.starts_with('#') && (!is_quoted || self.gap == Gap::Start) {
            self.comment = Some(Comment { gap: self.gap, text: rest });
            return Ok(None);
        }
        let cell = Cell { gap: self.gap, follows_one_space: self.follows_one_space && !is_quoted, text };
        self.pass_gap(after, is_quoted);
        Ok(Some(cell))
    }

    /// Spaces and tabs around a comma or semicolon are padding. Elsewhere each tab parts two cells.
    fn pass_gap(&mut self, after: &'a str, was_quoted: bool) {
        let next = after.trim_start();
        let padding = &after[..after.len() - next.len()];
        let (gap, rest) = if let Some(rest) = next.strip_prefix(';') {
            (Gap::Semicolon, rest.trim_start())
        } else if let Some(rest) = next.strip_prefix(',') {
            let is_bare = !was_quoted && padding.is_empty() && rest.starts_with(|c: char| c.is_ascii_digit());
            (if is_bare { Gap::BareComma } else { Gap::Comma }, rest.trim_start())
        } else if let Some((_, beyond)) = padding.split_once('\t') {
            // However many tabs follow, one empty cell stands for them.
            (
                Gap::Tab,
                &after[beyond.rfind('\t').map_or(padding.len(), |at| padding.len() - beyond.len() + at)..],
            )
        } else {
            (Gap::Space, next)
        };
        self.gap = gap;
        self.follows_one_space = gap == Gap::Space && padding == " " && !was_quoted;
        self.rest = Some(rest);
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Result<Cell<'a>, Cause>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest.take().filter(|rest| !rest.is_empty())?;
        self.cell(rest).transpose()
    }
}

/// Only ASCII spaces part values: the others are what groups thousands in many countries.
fn ends_cell(character: char) -> bool {
    character.is_ascii_whitespace() || matches!(character, ',' | ';' | '#')
}

/// The inside of the quotes that `text` starts with, and what follows them.
fn quoted(text: &str) -> Result<Option<(&str, &str)>, Cause> {
    let mut characters = text.chars();
    let close = match characters.next() {
        Some(quote @ ('"' | '\'')) => quote,
        Some('“') => '”',
        Some('‘') => '’',
        _ => return Ok(None),
    };
    let inside = characters.as_str();
    // A quote with more text right after it is part of the cell, as a doubled one is.
    let mut quotes =
        inside.match_indices(close).map(|(at, quote)| (&inside[..at], &inside[at + quote.len()..]));
    while let Some((cell, after)) = quotes.next() {
        if after.starts_with(close) {
            quotes.next();
        } else if after.is_empty() || after.starts_with(ends_cell) {
            return Ok(Some((cell, after)));
        }
    }
    Err(Cause::OpenQuote)
}

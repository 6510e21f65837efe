//! A named text with line lookup, and places in it.

use std::ops::Range;

use crate::{Diagnostic, decode};

/// A location keeps this many bytes of its line before its start, and twice as many after.
const CONTEXT_BYTES: usize = 100;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The bytes, as an index.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let clamp = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: clamp(range.start), end: clamp(range.end) }
    }
}

/// A place to show the user: a file, a line and, where the text is at hand, an excerpt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location(pub(crate) Box<Place>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

impl Location {
    /// A line, counted from 1, of a file whose text is not at hand.
    pub fn new(file: impl Into<String>, line: u32) -> Self {
        Self(Box::new(Place { file: file.into(), line, excerpt: None }))
    }

    /// A line whose text is known, all of it marked.
    pub fn with_text(file: impl Into<String>, line: u32, text: &str) -> Self {
        let marked = text.len() - text.trim_start().len()..text.trim_end().len();
        Self::marking(file.into(), line, text, marked)
    }

    fn marking(file: String, line: u32, text: &str, marked: Range<usize>) -> Self {
        let start = text.floor_char_boundary(marked.start);
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let to = text.floor_char_boundary(start + 2 * CONTEXT_BYTES);
        let end = text.floor_char_boundary(marked.end).clamp(start, to);
        let before = if from > 0 { "..." } else { "" };
        let after = if to < text.len() { "..." } else { "" };
        let excerpt = Excerpt {
            text: format!("{before}{}{after}", &text[from..to]),
            marked: start - from + before.len()..end - from + before.len(),
        };
        Self(Box::new(Place { file, line, excerpt: Some(excerpt) }))
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.0.line
    }
}

/// A named text whose lines end in `\n`.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: Vec<u32>,
}

impl Source {
    /// Takes text as it comes: drops a byte-order mark, and turns CRLF and CR into LF.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = decode::normalise(text.into());
        let after_breaks = text.match_indices('\n').filter_map(|(at, _)| u32::try_from(at + 1).ok());
        let line_starts = std::iter::once(0).chain(after_breaks).collect();
        Self { name: name.into(), text, line_starts }
    }

    /// Decodes a file's bytes with [`decode`](crate::decode); the error names the file and line.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let name = name.into();
        match decode::decode(bytes) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(error) => Err(error.in_file(&name)),
        }
    }

    /// The name to show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that spans index.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line, counted from 1, that holds a byte.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The text of a line, counted from 1, without its ending.
    pub fn line_text(&self, line: u32) -> Option<&str> {
        let start = *self.line_starts.get(line.checked_sub(1)? as usize)? as usize;
        let end = self.line_starts.get(line as usize).map_or(self.text.len(), |&next| next as usize - 1);
        Some(&self.text[start..end])
    }

    /// The place of a span; one that covers several lines is shown by its first.
    pub fn locate(&self, span: impl Into<Span>) -> Location {
        let span = span.into();
        let line = self.line_of(span.start);
        let line_start = self.line_starts[line as usize - 1];
        let marked = (span.start - line_start) as usize..span.end.saturating_sub(line_start) as usize;
        Location::marking(self.name.clone(), line, self.line_text(line).unwrap_or_default(), marked)
    }

    /// The place of a whole line, counted from 1.
    pub fn locate_line(&self, line: u32) -> Location {
        match self.line_text(line) {
            Some(text) => Location::with_text(&self.name, line, text),
            None => Location::new(&self.name, line),
        }
    }
}

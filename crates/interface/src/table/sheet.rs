//! The rows of a CSV file that are not blank, with their lines.

use csv::{ReaderBuilder, StringRecord};
use juliet_diagnostic::{Diagnostic, Location};

use crate::limits::MAX_COLUMNS;

/// A delimiter that never comes, since decoded text holds no zero: each row is then one cell.
pub const NO_DELIMITER: u8 = 0;

#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub file: &'a str,
    pub text: &'a str,
    pub delimiter: u8,
}

#[derive(Clone)]
pub struct Row {
    pub line: u32,
    pub cells: StringRecord,
}

impl Row {
    /// Its cells, without the empty ones at its end.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
    }
}

impl<'a> Sheet<'a> {
    pub fn rows(self) -> impl Iterator<Item = Result<Row, Diagnostic>> + 'a {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.delimiter);
        let (mut reader, mut cells) = (builder.from_reader(self.text.as_bytes()), StringRecord::new());
        let rows = std::iter::from_fn(move || {
            let start = reader.position().clone();
            let has_row =
                reader.read_record(&mut cells).expect("the text is UTF-8, and its rows may have any length");
            let span = &self.text[start.byte() as usize..reader.position().byte() as usize];
            // The reader's position is before the empty lines that it passes over.
            let line = start.line() as usize + span.bytes().take_while(|&byte| byte == b'\n').count();
            has_row.then(|| self.check(Row { line: line as u32, cells: cells.clone() }, span))
        });
        // In a single column, `""` is how a missing value is written.
        let is_missing = move |row: &Row| self.delimiter == NO_DELIMITER && row.cells[0].is_empty();
        rows.filter(move |row| !row.as_ref().is_ok_and(|row| row.width() == 0 && !is_missing(row)))
    }

    /// The reader takes all from a stray quote to the next for one cell, which could hide rows of the table.
    fn check(self, row: Row, span: &str) -> Result<Row, Diagnostic> {
        let hides_rows = |cell: &str| {
            let is_ditto = cell.starts_with('\n') && cell.contains(char::from(self.delimiter));
            cell.contains('\n') && (is_ditto || !span.contains(&format!("\"{}\"", cell.replace('"', "\"\""))))
        };
        if row.cells.iter().any(hides_rows) {
            Err(self.refusal(&row, "a quote opens here, and none closes its cell"))
        } else {
            Ok(row)
        }
    }

    /// Refuses a line with too many cells under any of these delimiters, before any of them is tried.
    pub fn check_width(self, delimiters: &[u8]) -> Result<(), Diagnostic> {
        let is_wide = |line: &str| {
            let cells = |delimiter: &u8| line.as_bytes().iter().filter(|&byte| byte == delimiter).count() + 1;
            line.len() >= MAX_COLUMNS && delimiters.iter().any(|delimiter| cells(delimiter) > MAX_COLUMNS)
        };
        self.text.lines().position(is_wide).map_or(Ok(()), |index| {
            let row = Row { line: index as u32 + 1, cells: StringRecord::new() };
            Err(self.refusal(&row, &format!("a line may have at most {MAX_COLUMNS} cells")))
        })
    }

    pub fn refusal(self, row: &Row, cause: &str) -> Diagnostic {
        Diagnostic::error(format!("row {}: {cause}", row.line)).at(Location::new(self.file, row.line))
    }
}

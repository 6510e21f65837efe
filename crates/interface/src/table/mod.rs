//! Reads an array from CSV, as people save it. What could be read in two ways is refused.

mod layout;
mod marks;
mod sheet;

use std::cell::OnceCell;

use juliet_diagnostic::{Diagnostic, Location};

use self::layout::{Layout, RowIs};
use self::marks::Mark;
use self::sheet::{NO_DELIMITER, Row, Sheet};
use crate::limits::MAX_HEADER_ROW;
use crate::names::quoted;
use crate::value::Draft;
use crate::{Integer, Parameter, Type, json};

/// Any text could be a title, so above a table of texts there may be only so many rows.
const MOST_TITLES: usize = 3;

pub fn read(file: &str, text: &str, parameter: &Parameter) -> Result<Draft, Diagnostic> {
    let Parameter { name, ty, .. } = parameter;
    let Type::Array(element) = ty else {
        let error = Diagnostic::error(format!("{file}: CSV holds an array, but `{name}` is `{ty}`"));
        return Err(error.hint("write it as JSON"));
    };
    // Old Windows tools end a file with Ctrl-Z.
    let sheet = Sheet { file, text: text.trim_end_matches('\x1a'), delimiter: NO_DELIMITER };
    let table = Table { parameter, layout: Layout::find(sheet, name, element)?, marks: OnceCell::new() };
    table.check_title()?;
    let mut draft = Draft { lengths: vec![0], words: Vec::new() };
    let fewest_cells = table.layout.rows().flatten().take(MAX_HEADER_ROW).map(|row| row.cells.len()).min();
    for row in table.layout.rows() {
        let row = row?;
        table.check_commas(&row, fewest_cells.unwrap_or(0))?;
        table.push_row(&row, &mut draft)?;
    }
    Ok(draft)
}

struct Table<'a> {
    parameter: &'a Parameter,
    layout: Layout<'a>,
    /// The decimal marks of the numbers that leave no doubt. They are sought only once one does.
    marks: OnceCell<Vec<char>>,
}

impl Table<'_> {
    /// Rows above the header are passed over, so none of them may be a row of values.
    fn check_title(&self) -> Result<(), Diagnostic> {
        let Layout { sheet, header: Some(header), columns, .. } = &self.layout else { return Ok(()) };
        let titles = if columns.iter().all(|(_, ty)| ty.is_text()) { MOST_TITLES } else { 0 };
        let mut above = sheet.rows().flatten().take_while(|row| row.line < header.line).skip(titles);
        let is_values = |row: &Row| {
            row.width() == header.width()
                && self.push_row(row, &mut Draft { lengths: vec![0], words: Vec::new() }).is_ok()
        };
        let cause = format!("these values are above the header, which is row {}", header.line);
        above.find(is_values).map_or(Ok(()), |row| Err(sheet.refusal(&row, &cause)))
    }

    /// A comma in a number with no quotes makes two cells of it, for which the end of a row may happen to have room.
    fn check_commas(&self, row: &Row, fewest_cells: usize) -> Result<(), Diagnostic> {
        let Layout { sheet: sheet @ Sheet { delimiter: b',', .. }, header: Some(header), columns, .. } =
            &self.layout
        else {
            return Ok(());
        };
        let is_longer =
            row.cells.len() > header.cells.len().max(fewest_cells) && row.width() == header.width();
        let is_split = |&&(column, ty): &&(usize, &Type)| {
            let next = row.cells.get(column + 1).unwrap_or_default();
            ty.decimals().is_some()
                && next.starts_with(|first: char| first.is_ascii_digit())
                && columns.iter().all(|&(other, _)| other <= column)
        };
        let overflows = is_longer || (header.width() + 1..=header.cells.len()).contains(&row.width());
        columns.iter().filter(|_| overflows).find(is_split).map_or(Ok(()), |(column, _)| {
            let cause =
                format!("column {} may go on after its comma, as the row has a cell too many", column + 1);
            Err(sheet.refusal(row, &cause).hint("put a number that holds `,` in quotes"))
        })
    }

    fn push_row(&self, row: &Row, draft: &mut Draft) -> Result<(), Diagnostic> {
        let Layout { sheet, columns, width, row_is, .. } = &self.layout;
        if row.width() > *width {
            let error =
                sheet.refusal(row, &format!("it has {} cells, but the table has {width}", row.width()));
            return Err(
                error.hint(format!("put a cell that holds `{}` in quotes", char::from(sheet.delimiter)))
            );
        }
        draft.lengths[0] += if *row_is == RowIs::WholeArray { columns.len() as u32 } else { 1 };
        if *row_is == RowIs::InnerArray {
            draft.lengths.push(columns.len() as u32);
        }
        columns.iter().try_for_each(|&(column, ty)| {
            let heading = self.layout.header.as_ref().and_then(|header| header.cells.get(column));
            self.push_cell(row.cells.get(column), heading.unwrap_or_default(), ty, draft).map_err(|cause| {
                let name =
                    heading.map_or_else(String::new, |heading| format!(" ({})", quoted(heading.trim())));
                Diagnostic::error(format!("row {}, column {}{name}: {cause}", row.line, column + 1))
                    .at(Location::new(sheet.file, row.line))
            })
        })
    }

    fn push_cell(
        &self,
        cell: Option<&str>,
        heading: &str,
        ty: &Type,
        draft: &mut Draft,
    ) -> Result<(), String> {
        let cell = cell.ok_or("the cell is missing")?;
        // The reader sees no quotes that follow a space.
        let padded = cell.strip_prefix(' ').and_then(|rest| rest.trim().strip_prefix('"')?.strip_suffix('"'));
        let cell = padded.unwrap_or(cell);
        match ty {
            // Spaces are part of a text, unless the header shows that the table is padded with them.
            Type::Text { .. } if heading == heading.trim() => draft.push(ty, cell),
            Type::Text { .. } => draft.push(ty, cell.trim()),
            _ if cell.trim().is_empty() => Err("the cell is empty, so its value is missing".into()),
            Type::Integer(integer) if !ty.is_text() => draft.push_word(self.number(cell.trim(), integer)?),
            Type::Array(_) | Type::Record { .. } => {
                json::value(None, cell, (heading.trim(), self.parameter.role, ty), draft)
                    .map_err(|error| error.message)
            }
            _ => draft.push(ty, cell),
        }
    }

    fn number(&self, cell: &str, integer: &Integer) -> Result<i64, String> {
        let (delimiter, decimals) = (self.layout.sheet.delimiter, integer.form.decimals());
        if delimiter == NO_DELIMITER && self.layout.header.is_none() && cell.contains(' ') {
            return Err(format!(
                "{} may be one number or several: part them with commas, or head the column",
                quoted(cell)
            ));
        }
        let usual = if delimiter == b';' { ',' } else { '.' };
        let mark = match Mark::of(cell) {
            Mark::Absent => '.',
            Mark::Clear(mark) => mark,
            Mark::Unclear(mark) => match self.marks.get_or_init(|| self.clear_marks())[..] {
                [only] => only,
                [] if mark == usual && decimals >= 3 => mark,
                [] if mark == ',' && delimiter == b',' && decimals == 0 => usual,
                _ => {
                    let fraction = if decimals > 0 { format!("`{cell}0` or ") } else { String::new() };
                    return Err(format!(
                        "`{cell}` has either three decimals or a mark for thousands, and the other numbers do not \
                         tell which: write {fraction}`{}`",
                        cell.replace(mark, "")
                    ));
                }
            },
        };
        let plain = marks::plain(cell, mark).ok_or_else(|| format!("{} is not a number", quoted(cell)))?;
        if marks::is_rounded(&plain) {
            return Err(format!(
                "{} has lost its last digits: save the column with all of them",
                quoted(cell)
            ));
        }
        integer.parse(&plain, cell)
    }

    fn clear_marks(&self) -> Vec<char> {
        let mut marks = Vec::new();
        for row in self.layout.rows().flatten() {
            let numeric = self.layout.columns.iter().filter(|(_, ty)| ty.decimals().is_some());
            for cell in numeric.filter_map(|&(column, _)| row.cells.get(column)) {
                match Mark::of(cell.trim()) {
                    Mark::Clear(mark) if !marks.contains(&mark) => marks.push(mark),
                    _ => {}
                }
            }
        }
        marks
    }
}

//! Reads an array from CSV, as people save it. What could be read in two ways is refused.

mod layout;
mod marks;
mod sheet;

use std::cell::OnceCell;

use juliet_diagnostic::{Diagnostic, Location};

use self::layout::{Layout, RowIs};
use self::marks::Mark;
use self::sheet::{NO_DELIMITER, Row, Sheet};
use crate::names::quoted;
use crate::value::Draft;
use crate::{Integer, Parameter, Type, json};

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
    for row in table.layout.rows() {
        table.push_row(&row?, &mut draft)?;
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
        if columns.iter().all(|(_, ty)| ty.is_text()) {
            return Ok(());
        }
        let mut above = sheet.rows().flatten().take_while(|row| row.line < header.line);
        let is_values = |row: &Row| {
            row.width() == header.width()
                && self.push_row(row, &mut Draft { lengths: vec![0], words: Vec::new() }).is_ok()
        };
        let cause = format!("these values are above the header, which is row {}", header.line);
        above.find(is_values).map_or(Ok(()), |row| Err(sheet.refusal(&row, &cause)))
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
        let usual = if self.layout.sheet.delimiter == b';' { ',' } else { '.' };
        let mark = match Mark::of(cell) {
            Mark::Absent => '.',
            Mark::Clear(mark) => mark,
            Mark::Unclear(mark) => match self.marks.get_or_init(|| self.clear_marks())[..] {
                [only] => only,
                [] if mark == usual && integer.form.decimals() >= 3 => mark,
                _ => {
                    let whole = cell.replace(mark, "");
                    return Err(format!(
                        "`{cell}` has either three decimals or a mark for thousands, and the other numbers do not \
                         tell which: write `{cell}0` or `{whole}`"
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

//! Finds a table's delimiter, its header and the columns that a parameter needs.

use std::collections::HashSet;

use juliet_diagnostic::Diagnostic;

use super::sheet::{NO_DELIMITER, Row, Sheet};
use crate::limits::MAX_HEADER_ROW;
use crate::names::{self, folded, listed, quoted};
use crate::{Field, Type};

/// The likeliest to be inside a cell comes last.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// How tools write a missing number, folded. None is a heading.
const PLACEHOLDERS: [&str; 8] = ["na", "n/a", "#n/a", "nan", "null", "none", "inf", "infinity"];

/// What each row of a table is to the array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowIs {
    Element,
    InnerArray,
    /// There is only one row.
    WholeArray,
}

pub struct Layout<'a> {
    pub sheet: Sheet<'a>,
    /// The values are in the rows below it.
    pub header: Option<Row>,
    /// The cells to read from each row, in order.
    pub columns: Vec<(usize, &'a Type)>,
    /// The most cells that a row may fill.
    pub width: usize,
    pub row_is: RowIs,
}

impl<'a> Layout<'a> {
    /// For an array called `name` of these elements.
    pub fn find(sheet: Sheet<'a>, name: &str, element: &'a Type) -> Result<Self, Diagnostic> {
        sheet.check_width(&DELIMITERS)?;
        match element {
            Type::Record { fields, .. } => Self::of_records(sheet, fields),
            Type::Array(inner) if inner.is_scalar() => Self::of_grid(sheet, name, inner),
            Type::Array(_) => Err(Diagnostic::error(format!(
                "{}: a table cannot hold `{name}`, which is `{element}[]`",
                sheet.file
            ))
            .hint("write it as JSON")),
            _ => Self::of_scalars(sheet, name, element),
        }
    }

    fn of_records(sheet: Sheet<'a>, fields: &'a [Field]) -> Result<Self, Diagnostic> {
        let names = fields.iter().map(|field| field.name.as_str());
        let Some((sheet, header)) = header_naming(sheet, names.clone()) else {
            let cause = format!(
                "{}: no row is a header with the columns {}, among the first {MAX_HEADER_ROW}",
                sheet.file,
                listed(names)
            );
            return Err(Diagnostic::error(cause));
        };
        let mut places = vec![None; fields.len()];
        for (column, heading) in header.cells.iter().enumerate() {
            let Some(field) = names::find(names.clone(), heading) else { continue };
            if let Some(other) = places[field].replace(column) {
                let cause =
                    format!("columns {} and {} are both `{}`", other + 1, column + 1, fields[field].name);
                return Err(sheet.refusal(&header, &cause));
            }
        }
        let column = |(place, field): (Option<usize>, &'a Field)| {
            let has = || listed(header.cells.iter().take(header.width()));
            let cause = || format!("the column `{}` is missing; the header has {}", field.name, has());
            Ok((place.ok_or_else(|| sheet.refusal(&header, &cause()))?, &field.ty))
        };
        let columns = places.into_iter().zip(fields).map(column).collect::<Result<_, Diagnostic>>()?;
        Ok(Self { sheet, width: header.cells.len(), header: Some(header), columns, row_is: RowIs::Element })
    }

    /// The column that bears the array's name, or else the only column or row.
    fn of_scalars(sheet: Sheet<'a>, name: &str, ty: &'a Type) -> Result<Self, Diagnostic> {
        let own_type = if let Type::Enum { name, .. } = ty { Some(name.as_str()) } else { None };
        let singular = name.strip_suffix("ies").map(|stem| format!("{stem}y"));
        let names: Vec<_> = [Some(name), name.strip_suffix('s'), singular.as_deref(), own_type]
            .into_iter()
            .flatten()
            .collect();
        let is_constant = |name: &&str| match ty {
            Type::Enum { constants, .. } => names::find(constants.iter().map(String::as_str), name).is_some(),
            _ => false,
        };
        let names = names.iter().copied().filter(|name| !name.is_empty() && !is_constant(name));
        if let Some((sheet, header)) = header_naming(sheet, names.clone()) {
            let is_named = |heading: &str| names.clone().any(|name| folded(name).eq(folded(heading)));
            let columns: Vec<_> = (0..header.cells.len()).filter(|&at| is_named(&header.cells[at])).collect();
            let [column] = columns[..] else {
                return Err(sheet.refusal(&header, &format!("several columns could be `{name}`")));
            };
            let (width, columns) = (header.cells.len(), vec![(column, ty)]);
            return Ok(Self { sheet, header: Some(header), columns, width, row_is: RowIs::Element });
        }
        let grid = Self::of_grid(sheet, name, ty)?;
        let rows: Vec<_> = grid.rows().take(2).collect::<Result<_, _>>()?;
        // With decimals, `1,5` on a line may be one number.
        let may_be_one = grid.sheet.delimiter == b',' && grid.width <= 2 && ty.decimals() > Some(0);
        match &rows[..] {
            [row] if may_be_one && grid.width == 2 && !row.cells.as_slice().contains('.') => {
                let error = sheet.refusal(row, "this is either two numbers, or one with a decimal comma");
                Err(error.hint("put each number on a line of its own, with a decimal point"))
            }
            [row] if grid.sheet.delimiter == b',' && row.cells.iter().skip(1).any(is_padded_group) => {
                let error = sheet.refusal(row, "these commas may part numbers, or mark thousands");
                Err(error.hint("write each number with no marks and no zero in front"))
            }
            [_] if grid.width > 1 => Ok(Self { row_is: RowIs::WholeArray, ..grid }),
            [row, _]
                if grid.width > 1
                    && (!may_be_one || grid.header.as_ref().is_some_and(|row| row.width() > 1)) =>
            {
                let cause = format!("`{name}` is one list, but this table has {} columns", grid.width);
                Err(sheet.refusal(row, &cause).hint(format!("put `{name}` above the column to read")))
            }
            _ => {
                let sheet = if may_be_one { Sheet { delimiter: NO_DELIMITER, ..sheet } } else { grid.sheet };
                Ok(Self { sheet, columns: vec![(0, ty)], width: 1, row_is: RowIs::Element, ..grid })
            }
        }
    }

    /// Every cell below the headings, if there are any.
    fn of_grid(sheet: Sheet<'a>, name: &str, ty: &'a Type) -> Result<Self, Diagnostic> {
        // The last line is no title.
        let last = sheet.text.lines().rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
        let splits = |&delimiter: &u8| {
            Sheet { text: last, delimiter, ..sheet }.rows().flatten().any(|row| row.cells.len() > 1)
        };
        let sheet = Sheet { delimiter: DELIMITERS.into_iter().find(splits).unwrap_or(NO_DELIMITER), ..sheet };
        let mut header = None;
        for row in sheet.rows().take(MAX_HEADER_ROW + 1) {
            let row = row?;
            let mut filled = row.cells.iter().map(str::trim).filter(|cell| !cell.is_empty());
            let is_heading = row.width() > 0 && filled.all(|cell| may_be_heading(cell, ty, last));
            if is_heading && ty.decimals().is_some() {
                header = Some(row);
                continue;
            }
            let width = row.width();
            // As `USD 5` is.
            let is_doubtful = |header: &&Row| {
                width == 1
                    && header.cells[0].rsplit(' ').next().is_some_and(|word| word.parse::<f64>().is_ok())
            };
            if let Some(row) =
                (is_heading && ty.is_text()).then_some(&row).or(header.as_ref().filter(is_doubtful))
            {
                let cause = format!("{} may be a heading or a value", quoted(&row.cells[0]));
                return Err(sheet
                    .refusal(row, &cause)
                    .hint(format!("head the column `{name}`, or write JSON")));
            }
            if let Some(header) =
                header.as_ref().filter(|header| header.cells[0].trim().is_empty() && width > 1)
            {
                let error =
                    sheet.refusal(header, "column 1 has no heading, so it may hold only the rows' numbers");
                return Err(error.hint("give it a heading, or remove it"));
            }
            let columns = (0..width).map(|column| (column, ty)).collect();
            return Ok(Self { sheet, header, columns, width, row_is: RowIs::InnerArray });
        }
        Err(Diagnostic::error(format!("{}: no row holds values for `{name}`", sheet.file)))
    }

    /// The rows of values. Files that were joined repeat their header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row, Diagnostic>> {
        let is_header = |row: &Row| {
            let is_same = |(a, b): (&str, &str)| a.trim_start_matches('\u{feff}') == b;
            self.header.as_ref().is_some_and(|header| {
                row.line <= header.line
                    || row.cells.len() == header.cells.len()
                        && row.cells.iter().zip(&header.cells).all(is_same)
            })
        };
        let is_one_text = self.width == 1 && self.columns.iter().all(|(_, ty)| ty.is_text());
        let first = self.header.as_ref().map_or(0, |header| header.line);
        self.sheet.rows().filter_map(move |row| match row {
            Ok(row) if is_header(&row) => (is_one_text && row.line > first).then(|| {
                let error = self.sheet.refusal(&row, "this may be the heading again, or a value");
                Err(error.hint("remove the row, or write JSON"))
            }),
            row => Some(row),
        })
    }
}

/// Among numbers, any words may be. Among texts, what has the look of a name, or not that of the `last` line.
fn may_be_heading(cell: &str, ty: &Type, last: &str) -> bool {
    if ty.is_text() {
        let has_mark = cell.contains(|letter: char| letter.is_numeric() || letter == '@');
        return !has_mark
            || last.contains('@') && !cell.contains('@')
            || cell.contains(' ') && !last.contains(' ');
    }
    // A spreadsheet's errors are written like `#REF!`.
    let is_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    cell.trim_start_matches(['#', ' ']).starts_with(char::is_alphabetic)
        && !is_error
        && !PLACEHOLDERS.iter().any(|word| folded(cell).eq(word.chars()))
}

/// As the end of `1,000` is.
fn is_padded_group(cell: &str) -> bool {
    cell.len() == 3 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// The row, under any delimiter, that has the most of these names; of several, the first of the widest.
fn header_naming<'a, 'b>(sheet: Sheet<'a>, names: impl Iterator<Item = &'b str>) -> Option<(Sheet<'a>, Row)> {
    let names: HashSet<String> = names.map(|name| folded(name).collect()).collect();
    let (mut best, mut best_score) = (None, (0, 0));
    for delimiter in [NO_DELIMITER].into_iter().chain(DELIMITERS) {
        let sheet = Sheet { delimiter, ..sheet };
        for row in sheet.rows().take(MAX_HEADER_ROW).flatten() {
            let named: HashSet<_> =
                row.cells.iter().filter_map(|cell| names.get(&folded(cell).collect::<String>())).collect();
            let score = (named.len(), row.cells.len());
            if !named.is_empty() && score > best_score {
                (best, best_score) = (Some((sheet, row)), score);
            }
        }
    }
    best
}

//! Decides from the whole tape whether a comma, as in `1,234`, can be trusted to part two values.

use crate::TapeError;
use crate::cells::{Cells, Gap};
use crate::error::Cause;
use crate::number::{is_digits, is_thousands, unsigned};

/// The evidence so far.
#[derive(Default)]
pub struct Commas {
    /// Some comma can only be a separator, so all are.
    do_part_values: bool,
    has_line_of_one_value: bool,
    /// The first line that is nothing but a `1,234`.
    doubtful_line: Option<TapeError>,
    /// The first comma that is doubtful whatever the other lines hold: `1,000`, `1,234;5`, `5,0;6,0`.
    doubtful_cell: Option<TapeError>,
}

impl Commas {
    /// Takes in a line that was read as `values` values.
    pub fn note(&mut self, number: usize, line: &str, values: usize) {
        self.has_line_of_one_value |= values == 1;
        if self.do_part_values || values < 2 || !line.contains(',') {
            return;
        }
        let cells = || Cells::of(line).flatten().filter(|cell| !cell.text.is_empty());
        let mut gaps = cells().skip(1).map(|cell| cell.gap).filter(|&gap| gap != Gap::BareComma);
        let column_gap = gaps.next();
        let has_columns = column_gap.is_some() && gaps.all(|gap| Some(gap) == column_gap);
        if cells().skip(1).any(|cell| cell.gap == Gap::Comma) {
            self.do_part_values = true;
            return;
        }
        let mut cells = cells().peekable();
        while let Some(first) = cells.next() {
            let mut groups = vec![first.text];
            while let Some(cell) = cells.next_if(|cell| cell.gap == Gap::BareComma) {
                groups.push(cell.text);
            }
            let doubt = || TapeError::new(number, Cause::AmbiguousComma(groups.join(",").as_str().into()));
            let slot = match Reading::of(&groups) {
                Reading::OneValue => continue,
                Reading::PaddedWithZeros => &mut self.doubtful_cell,
                Reading::Thousands if has_columns => &mut self.doubtful_cell,
                Reading::Thousands if column_gap.is_none() => &mut self.doubtful_line,
                Reading::Tenths if has_columns && column_gap != Some(Gap::Space) => &mut self.doubtful_cell,
                _ => {
                    self.do_part_values = true;
                    return;
                }
            };
            slot.get_or_insert_with(doubt);
        }
    }

    pub fn verdict(self) -> Result<(), TapeError> {
        let doubts = [self.doubtful_line.filter(|_| self.has_line_of_one_value), self.doubtful_cell];
        let first = doubts.into_iter().flatten().min_by_key(TapeError::line);
        first.filter(|_| !self.do_part_values).map_or(Ok(()), Err)
    }
}

/// What cells joined by bare commas could be, apart from so many values.
enum Reading {
    OneValue,
    /// `1,234`
    Thousands,
    /// `5,0`
    Tenths,
    /// `1,050` or `5,00`, which nobody writes for two values.
    PaddedWithZeros,
    NothingElse,
}

impl Reading {
    fn of(groups: &[&str]) -> Self {
        let (first, rest) = (unsigned(groups[0]), &groups[1..]);
        let is_thousands = is_thousands(groups);
        match rest {
            [] => Self::OneValue,
            _ if is_thousands && rest.iter().any(|group| group.starts_with('0')) => Self::PaddedWithZeros,
            _ if is_thousands => Self::Thousands,
            ["0"] if is_digits(first) => Self::Tenths,
            ["00"] if is_digits(first) && (first == "0" || !first.starts_with('0')) => Self::PaddedWithZeros,
            _ => Self::NothingElse,
        }
    }
}

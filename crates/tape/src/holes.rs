//! Finds the empty cells that only show when rows are compared.

use crate::TapeError;
use crate::cells::Cells;
use crate::error::Cause;

#[derive(Default)]
pub struct Holes {
    /// The first row with a value: its line, and how many empty cells it starts with.
    first_row: Option<(usize, usize)>,
    /// A row of just `""` below it, which is how CSV writers mark a gap in a single column.
    empty_row: Option<usize>,
}

impl Holes {
    /// Takes in a line that was read as `values` values.
    pub fn check(&mut self, number: usize, line: &str, values: usize) -> Result<(), TapeError> {
        if values == 0 {
            if self.first_row.is_some() && line.trim() == "\"\"" {
                self.empty_row.get_or_insert(number);
            }
            return Ok(());
        }
        if let Some(number) = self.empty_row {
            return Err(TapeError::new(number, Cause::EmptyCell));
        }
        let margin = Cells::of(line).flatten().take_while(|cell| cell.text.is_empty()).count();
        match *self.first_row.get_or_insert((number, margin)) {
            (_, first) if margin == first => Ok(()),
            (_, first) if margin > first => Err(TapeError::new(number, Cause::EmptyFirstCell)),
            (first_number, _) => Err(TapeError::new(first_number, Cause::EmptyFirstCell)),
        }
    }
}

//! Finds the rows of a table whose cell at one end is empty, as in `1,2,` above `4,5,6`.
//!
//! Ragged rows and lists that end each line with a comma are common, so a row is doubted only when its
//! empty cells bring it to the very width of the fullest row.

use std::collections::BTreeMap;

use crate::TapeWarning;
use crate::warning::{Doubt, Tally};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    values: usize,
    /// With the empty cells at its ends.
    cells: usize,
}

/// The evidence so far.
#[derive(Default)]
pub struct ShortRows {
    /// The first row with the most values.
    fullest: Shape,
    /// Whether tabs part its values. If not, a tab at the end of a row is only blank space.
    is_tabbed: bool,
    padded_with_marks: BTreeMap<Shape, Tally>,
    padded_with_tabs: BTreeMap<Shape, Tally>,
}

impl ShortRows {
    /// Takes in a line, without its comment, that was read as `values` values.
    pub fn note(&mut self, number: usize, data: &str, values: usize) {
        if values == 0 {
            return;
        }
        let is_padding = |character: char| !character.is_alphanumeric();
        let tail = &data[data.trim_end_matches(is_padding).len()..];
        let head = &data[..data.len() - data.trim_start().len()];
        let (padded, empty) = match tail.matches([',', ';']).count() {
            0 => (&mut self.padded_with_tabs, head.matches('\t').count() + tail.matches('\t').count()),
            marks => (&mut self.padded_with_marks, marks),
        };
        let shape = Shape { values, cells: values + empty };
        if empty > 0 {
            padded.entry(shape).or_default().add(number, || Doubt::ShortRow);
        }
        if values > self.fullest.values {
            (self.fullest, self.is_tabbed) = (shape, data.trim().contains('\t'));
        }
    }

    pub fn warning(self) -> Option<TapeWarning> {
        let tabbed = self.padded_with_tabs.into_iter().filter(|_| self.is_tabbed);
        let mut short = Tally::default();
        for (shape, rows) in self.padded_with_marks.into_iter().chain(tabbed) {
            if shape.cells == self.fullest.cells && shape.values < self.fullest.values {
                short.absorb(rows);
            }
        }
        short.warning()
    }
}

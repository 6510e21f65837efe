//! Finds values that may be the pieces of one number: `45,500`, `1 000` or `5,1;3,5`.
//!
//! A *run* is a stretch of values joined by one mark, either a bare comma or a single space. A run such as `5,6,7`
//! or `5 6` cannot be one number, which shows that its mark parts values throughout the tape. So a doubt stands
//! only if every run fits it. The exception is a group that starts with 0, which few write as a value.

use crate::TapeWarning;
use crate::cells::{Cell, Cells, Gap};
use crate::number::{self, is_digits, is_later_group, is_leading_group, is_thousands, unsigned};
use crate::warning::{Doubt, Tally};

#[derive(Clone, Copy)]
enum Mark {
    Comma,
    Space,
}

impl Mark {
    fn precedes(self, cell: &Cell) -> bool {
        match self {
            Self::Comma => cell.gap == Gap::BareComma,
            Self::Space => cell.follows_one_space,
        }
    }

    fn join(self, run: &[&str]) -> String {
        run.join(match self {
            Self::Comma => ",",
            Self::Space => " ",
        })
    }
}

/// The runs that fit one reading.
#[derive(Default)]
struct Reading {
    runs: Tally,
    /// Some run does not fit.
    is_ruled_out: bool,
    /// Some run fits better than separate values do.
    is_likely: bool,
}

impl Reading {
    fn doubts(self) -> Tally {
        if self.is_likely && !self.is_ruled_out { self.runs } else { Tally::default() }
    }
}

/// The evidence so far.
#[derive(Default)]
pub struct SplitNumbers {
    bits: u32,
    decimals: Reading,
    comma_thousands: Reading,
    space_thousands: Reading,
    /// `1 000` or `2,050`, whatever the other runs are.
    zero_groups: Tally,
    /// Some value starts with 0 where it cannot be a group, so the writer pads with zeros.
    is_zero_padded: bool,
    /// Some spaced run starts with fewer than three digits, unlike a table of three-digit values.
    has_short_lead: bool,
    lines_of_one_value: usize,
}

impl SplitNumbers {
    pub fn new(bits: u32) -> Self {
        Self { bits, ..Self::default() }
    }

    /// Takes in a line, without its comment, that was read as `values` values.
    pub fn note(&mut self, number: usize, data: &str, values: usize) {
        if values < 2 {
            self.lines_of_one_value += values;
            self.is_zero_padded |= starts_with_zero(data.trim());
            return;
        }
        let cells = || Cells::of(data).flatten().filter(|cell| !cell.text.is_empty());
        let has_columns = data.contains(';') || data.trim().contains('\t');
        let has_commas = data.contains(',');
        // Most tapes rule every reading out in their first lines.
        let is_open = [
            has_commas && !(self.decimals.is_ruled_out && self.comma_thousands.is_ruled_out),
            data.contains(' ') && !self.space_thousands.is_ruled_out,
        ];
        for (mark, _) in [Mark::Comma, Mark::Space].into_iter().zip(is_open).filter(|&(_, is_open)| is_open) {
            let mut cells = cells().peekable();
            let mut run = Vec::new();
            while let Some(first) = cells.next() {
                run.clear();
                run.push(first.text);
                run.extend(
                    std::iter::from_fn(|| cells.next_if(|cell| mark.precedes(cell))).map(|cell| cell.text),
                );
                match mark {
                    _ if run.len() == 1 => {}
                    Mark::Comma => {
                        self.note_decimal(number, &run, has_columns);
                        self.note_thousands(number, mark, &run);
                    }
                    Mark::Space => {
                        self.space_thousands.is_likely |= is_thousands(&run) && (has_columns || has_commas);
                        self.note_thousands(number, mark, &run);
                    }
                }
            }
        }
        self.note_zeros(number, cells());
    }

    fn note_zeros<'a>(&mut self, number: usize, cells: impl Iterator<Item = Cell<'a>>) {
        let mut before = "";
        for cell in cells {
            let mark = [Mark::Comma, Mark::Space].into_iter().find(|mark| mark.precedes(&cell));
            let could_lead = is_leading_group(unsigned(before)) || is_later_group(before);
            match mark {
                _ if !starts_with_zero(cell.text) => {}
                Some(mark) if could_lead && is_later_group(cell.text) => {
                    if !starts_with_zero(before) {
                        self.zero_groups.add(number, || thousands(mark, &[before, cell.text]));
                    }
                }
                Some(Mark::Comma) => self.decimals.is_likely = true,
                _ => self.is_zero_padded = true,
            }
            before = cell.text;
        }
    }

    fn note_decimal(&mut self, number: usize, run: &[&str], has_columns: bool) {
        let is_whole = |text| is_digits(unsigned(text)) && !starts_with_zero(text);
        let is_fraction = |text: &str| text.split(['e', 'E']).next().is_some_and(is_digits);
        let fits = matches!(*run, [whole, fraction] if is_whole(whole) && is_fraction(fraction));
        self.decimals.is_ruled_out |= !fits;
        self.decimals.is_likely |= has_columns;
        self.decimals.runs.add(number, || Doubt::DecimalComma(Mark::Comma.join(run).as_str().into()));
    }

    fn note_thousands(&mut self, number: usize, mark: Mark, run: &[&str]) {
        let reading = match mark {
            Mark::Comma => &mut self.comma_thousands,
            Mark::Space => &mut self.space_thousands,
        };
        reading.is_ruled_out |= !is_thousands(run);
        if reading.is_ruled_out {
            return;
        }
        reading.runs.add(number, || thousands(mark, run));
        // `100,200,300` is a list, unless a word could hold it as one number.
        let is_plausible = run.len() == 2 || number::parse(&run.concat(), self.bits).is_ok();
        match mark {
            Mark::Comma => reading.is_likely |= is_plausible,
            Mark::Space => self.has_short_lead |= is_plausible && unsigned(run[0]).len() < 3,
        }
    }

    pub fn warnings(mut self) -> impl Iterator<Item = TapeWarning> {
        // One `84 126` is two values. It takes a column of numbers to suggest otherwise.
        let is_column = self.space_thousands.runs.count() > 1 || self.lines_of_one_value > 1;
        self.space_thousands.is_likely |= self.has_short_lead && is_column;
        let mut thousands = self.comma_thousands.doubts();
        let decimals = if thousands.count() == 0 { self.decimals.doubts() } else { Tally::default() };
        thousands.absorb(self.space_thousands.doubts());
        if thousands.count() + decimals.count() == 0 && !self.is_zero_padded {
            thousands = self.zero_groups;
        }
        [decimals, thousands].into_iter().filter_map(Tally::warning)
    }
}

/// Whether a value has a 0 that it does not need, as `050` has and `0`, `0.0` and `0x5` have not.
fn starts_with_zero(value: &str) -> bool {
    matches!(unsigned(value).as_bytes(), [b'0', b'0'..=b'9', ..])
}

fn thousands(mark: Mark, run: &[&str]) -> Doubt {
    Doubt::Thousands(mark.join(run).as_str().into())
}

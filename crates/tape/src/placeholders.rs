//! Tells comments from what a spreadsheet writes in place of a value, as both start with `#`.
//!
//! A known error that fills a cell is refused, and so is `####` with values after it. What only looks like
//! one of those may be a comment or a banner, so it gets a warning, and only where a value would fit.

use crate::cells::{Comment, Gap};
use crate::error::Cause;
use crate::number;
use crate::warning::{Doubt, Tally};
use crate::{TapeError, TapeWarning};

/// These are refused wherever they stand.
pub const ENGLISH_ERRORS: [&str; 8] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];

/// Newer English ones, then German, French, Spanish, Italian and Portuguese, Dutch, Polish, Russian, and the
/// "not available" of some other languages.
const OTHER_ERRORS: &str = "#CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA #ERROR! \
    #NV #WERT! #BEZUG! #ZAHL! #ÜBERLAUF! \
    #VALEUR! #NOM? #NOMBRE! #NUL! \
    #N/D #¡VALOR! #¡DIV/0! #¡REF! #¿NOMBRE? #¡NUM! #¡NULO! \
    #VALORE! #RIF! #NOME? #NULLO! #VALOR! #NÚM! #NULO! \
    #N/B #WAARDE! #VERW! #DEEL/0! #NAAM? #GETAL! #LEEG! \
    #N/D! #ARG! #ADR! #DZIEL/0! #NAZWA? #LICZBA! \
    #Н/Д #ЗНАЧ! #ССЫЛКА! #ДЕЛ/0! #ИМЯ? #ЧИСЛО! #ПУСТО! \
    #I/T #SAKNAS! #PUUTTUU! #YOK #HIÁNYZIK #NENÍ_K_DISPOZICI #Δ/Υ";

/// Comments that have an error's shape.
const REMARKS: [&str; 6] = ["TODO", "FIXME", "NOTE", "WARNING", "IMPORTANT", "I/O"];

/// A column any wider has room for every value, so a longer run of `#` is a banner.
const WIDEST_NARROW_COLUMN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    KnownError,
    /// Capitals with a `/` in them, or a `!` or `?` after them.
    LikeAnError,
    Hashes,
}

impl Look {
    fn of(cell: &str) -> Option<Self> {
        let name = cell.strip_prefix('#')?;
        if name.bytes().all(|byte| byte == b'#') {
            return (cell.len() >= 3).then_some(Self::Hashes);
        }
        let word = name.trim_start_matches(['¡', '¿']).trim_end_matches(['!', '?']);
        let has_shape = (name.ends_with(['!', '?']) || word.contains('/'))
            && word.chars().all(|letter| letter.is_uppercase() || matches!(letter, '/' | '0' | '_' | '.'));
        if !word.starts_with(char::is_uppercase) {
            None
        } else if OTHER_ERRORS.split(' ').chain(ENGLISH_ERRORS).any(|error| error == cell) {
            Some(Self::KnownError)
        } else {
            (has_shape && !REMARKS.contains(&word)).then_some(Self::LikeAnError)
        }
    }
}

/// What a line tells of a placeholder that stands alone on the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Above {
    /// A header, a single value or another placeholder.
    Column,
    #[default]
    Other,
}

/// The evidence so far.
#[derive(Default)]
pub struct Placeholders {
    above: Above,
    /// Those that share a line with values.
    in_rows: Tally,
    /// Those alone on a line, below a cell of a single column.
    in_column: Tally,
    /// Those of them that the next line has yet to confirm, as the top of a banner also follows a value.
    pending: Tally,
    /// A banner elsewhere explains the rest.
    has_banner: bool,
}

impl Placeholders {
    pub fn note_heading(&mut self) {
        self.above = Above::Column;
    }

    /// Takes in a line that was read as `values` values and a comment.
    pub fn check(&mut self, number: usize, comment: Option<Comment>, values: usize) -> Result<(), TapeError> {
        let above =
            std::mem::replace(&mut self.above, if values == 1 { Above::Column } else { Above::Other });
        let Some((Comment { gap, text }, (cell, look))) =
            comment.and_then(|comment| Some((comment, placeholder(comment.text)?)))
        else {
            let pending = std::mem::take(&mut self.pending);
            if values == 1 || (values == 0 && comment.is_none()) {
                self.in_column.absorb(pending);
            }
            return Ok(());
        };
        let after = text.trim_start_matches('"')[cell.len()..].trim_start_matches('"').trim_end();
        let is_delimited = after.starts_with([',', ';', '\t']);
        let doubt = || Doubt::Placeholder(cell.into());
        match look {
            Look::KnownError if gap != Gap::Space && (is_delimited || after.is_empty()) => {
                return Err(TapeError::new(number, Cause::SpreadsheetError(cell.into())));
            }
            Look::Hashes if after.starts_with([',', ';']) && after.contains(char::is_numeric) => {
                return Err(TapeError::new(number, Cause::NarrowColumn(cell.into())));
            }
            Look::Hashes if cell.len() > WIDEST_NARROW_COLUMN => self.has_banner = true,
            // `### 2024` is a title, and `####,,` a banner that a spreadsheet has padded.
            Look::Hashes if values == 0 && !after.is_empty() && !after.starts_with('\t') => {}
            _ if values > 0 || !after.is_empty() => self.in_rows.add(number, doubt),
            _ if above == Above::Column => {
                self.pending.add(number, doubt);
                self.above = Above::Column;
            }
            Look::Hashes => self.has_banner = true,
            _ => self.in_rows.add(number, doubt),
        }
        Ok(())
    }

    pub fn warning(mut self) -> Option<TapeWarning> {
        if !self.has_banner {
            self.in_rows.absorb(self.in_column);
            self.in_rows.absorb(self.pending);
        }
        self.in_rows.warning()
    }
}

/// The placeholder that a comment starts with, unless there are words after it.
pub fn placeholder(comment: &str) -> Option<(&str, Look)> {
    let mut cells = comment.trim_start_matches('"').split([',', ';', '\t', ' ', '"']);
    let first = cells.next()?;
    let look = Look::of(first)?;
    let is_cell = |cell: &str| cell.is_empty() || number::is_attempted(cell) || Look::of(cell).is_some();
    cells.all(is_cell).then_some((first, look))
}

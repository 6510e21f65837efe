//! Numbers as spreadsheets write them, with a decimal point or comma and perhaps groups of digits.

use std::borrow::Cow;

const GROUPERS: [char; 8] = ['.', ',', ' ', '\'', '’', '\u{a0}', '\u{2009}', '\u{202f}'];
const SIGNS: [char; 3] = ['-', '+', '−'];
/// From this exponent on, a spreadsheet writes a number with only its first few digits.
const ROUNDED_FROM: usize = 11;

/// What a cell says of the mark that comes before its decimals.
#[derive(Clone, Copy)]
pub enum Mark {
    Absent,
    Clear(char),
    /// As in `1,234`: this mark comes before either decimals or thousands.
    Unclear(char),
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

impl Mark {
    pub fn of(cell: &str) -> Self {
        let Some(at) = cell.rfind(['.', ',']) else { return Self::Absent };
        let (before, after) = (cell[..at].trim_start_matches(SIGNS), &cell[at + 1..]);
        let mark = char::from(cell.as_bytes()[at]);
        if before.contains(mark) {
            Self::Clear(other(mark))
        } else if is_group(before, 1) && !before.starts_with('0') && is_group(after, 3) {
            Self::Unclear(mark)
        } else {
            Self::Clear(mark)
        }
    }
}

fn is_group(digits: &str, least: usize) -> bool {
    (least..=3).contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_digit())
}

/// The cell with a point for its decimal `mark` and no groups, unless its groups are not thousands.
pub fn plain(cell: &str, mark: char) -> Option<Cow<'_, str>> {
    if cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(cell.into());
    }
    let unsigned = cell.strip_prefix(SIGNS).unwrap_or(cell);
    let sign = if cell.starts_with(['-', '−']) { "-" } else { "" };
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    let groups: Vec<_> = whole.split(GROUPERS).collect();
    let is_sound = match groups[..] {
        // India groups by two, with commas, above the thousands.
        [first, ref middle @ .., last] => {
            let least = if whole.contains(',') { 2 } else { 3 };
            is_group(first, 1) && middle.iter().all(|group| is_group(group, least)) && is_group(last, 3)
        }
        _ => !whole.starts_with(SIGNS),
    };
    let point = if fraction.is_empty() { "" } else { "." };
    is_sound.then(|| format!("{sign}{}{point}{fraction}", groups.concat()).into())
}

/// Whether a plain number has lost its last digits, as `1.23457E+11` has.
pub fn is_rounded(plain: &str) -> bool {
    let Some((mantissa, exponent)) = plain.split_once(['e', 'E']) else { return false };
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    places > 0 && exponent.parse().is_ok_and(|exponent: usize| exponent >= ROUNDED_FROM && exponent > places)
}

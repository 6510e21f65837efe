//! Sizes of memory for messages, in a form that can be given back as a budget.

use std::fmt;

const UNITS: [(u64, &str); 4] = [(1 << 40, "TiB"), (1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];

/// Bytes. One that [`round_up`] gave is shown exactly.
pub(crate) struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS.into_iter().find(|&(unit, _)| self.0 >= unit && self.0.is_multiple_of(unit)) {
            Some((unit, name)) => write!(formatter, "{}{name}", self.0 / unit),
            None => write!(formatter, "{} bytes", self.0),
        }
    }
}

/// The next size of at most four binary digits, which is less than an eighth more.
pub(crate) fn round_up(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(1 << (bytes.max(1 << 13).ilog2() - 3))
}

//! How large an interface and its inputs may be.

/// The text of an interface.
pub const MAX_INTERFACE_BYTES: usize = 16 << 20;
/// The text of one file of inputs.
pub const MAX_INPUT_BYTES: usize = 1 << 30;
/// Arrays and records inside each other.
pub(crate) const MAX_DEPTH: usize = 32;
/// The parameters of a method, or the fields of a record.
pub(crate) const MAX_FIELDS: usize = 4096;
/// All that a `long` can hold.
pub(crate) const MAX_DECIMALS: u32 = 18;
pub(crate) const MAX_TEXT_BYTES: u32 = 1 << 24;
/// The numbers, bytes of text and arrays in one parameter.
pub const MAX_VALUES: usize = 1 << 26;
/// The cells in a row of a table.
pub(crate) const MAX_COLUMNS: usize = 1 << 20;
/// A table's header is among its first rows that are not blank.
pub(crate) const MAX_HEADER_ROW: usize = 100;

pub(crate) fn too_many_values() -> String {
    format!("a parameter may hold at most {MAX_VALUES} values")
}

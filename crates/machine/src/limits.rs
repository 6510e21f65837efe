//! How far a program may go.

/// Bounds that stop a runaway program with a [`Fault`](crate::Fault) that names the line.
///
/// ```
/// let mut limits = juliet_machine::Limits::default();
/// limits.steps = 1_000_000;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Instructions run. One of the encrypted ALU counts as four, and an encrypted index or `enter`
    /// adds one for each word that it reaches.
    pub steps: u64,
    /// Words of memory and stack together.
    pub memory_words: u64,
    /// Calls in progress, and likewise open guards.
    pub call_depth: u64,
    /// Prints and the answer.
    pub outputs: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 2_000_000_000, memory_words: 1 << 25, call_depth: 1_000_000, outputs: 1 << 22 }
    }
}

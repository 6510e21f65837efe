//! How far a program may go.

use juliet_params::EngineKind;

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
    /// The encrypted work of a run or its cost, in lifts, as [`Cost::work`](crate::Cost::work) counts it. A resumed run
    /// counts the windows that are left. With none, work beyond [the usual limit](Self::usual_work) gets a warning.
    pub work: Option<u64>,
}

impl Limits {
    /// The work that takes some minutes to plan on `engine`, and hours or days to run.
    pub const fn usual_work(engine: EngineKind) -> u64 {
        match engine {
            EngineKind::Cmux => 1_000_000,
            EngineKind::Gates => 100_000_000,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 2_000_000_000,
            memory_words: 1 << 25,
            call_depth: 1_000_000,
            outputs: 1 << 22,
            work: None,
        }
    }
}

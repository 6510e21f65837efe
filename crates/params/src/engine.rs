//! The engines that a key set can be for.

use serde::{Deserialize, Serialize};

use crate::cmux::{DEGREE, RANK};

/// How encrypted bits are evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EngineKind {
    /// A bootstrap for each distinct selector.
    Cmux,
    /// A bootstrap for each gate.
    Gates,
}

/// The memory that an encrypted bit takes on either engine: a mask of 32-bit words, and room for its body and owner.
pub const BIT_BYTES: u64 = (RANK * DEGREE * size_of::<u32>()) as u64 + 64;

impl std::fmt::Display for EngineKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Cmux => "cmux",
            Self::Gates => "gates",
        })
    }
}

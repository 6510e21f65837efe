//! Where a word lies between two windows of work.

use serde::{Deserialize, Serialize};

/// A bit that needs no work. Checkpoints hold this type, so variants are only ever appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// A bit that the server knows.
    Constant(bool),
    /// A bit of the private tape.
    Tape {
        /// The word's index on the tape.
        word: u64,
        /// The bit's place in the word.
        bit: u32,
    },
    /// A ciphertext that an earlier window left in the store.
    Stored(u64),
}

/// A word that needs no work. Checkpoints hold this type, so variants are only ever appended.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Settled {
    /// A word that the server knows.
    Constant(u64),
    /// A word of the private tape.
    Input(u64),
    /// One source for each bit, least significant first.
    Bits(Vec<Source>),
}

impl Settled {
    /// The source of each bit, least significant first.
    pub fn sources(&self, width: u32) -> Vec<Source> {
        match *self {
            Self::Constant(value) => (0..width).map(|bit| Source::Constant(value >> bit & 1 == 1)).collect(),
            Self::Input(word) => (0..width).map(|bit| Source::Tape { word, bit }).collect(),
            Self::Bits(ref sources) => sources.clone(),
        }
    }
}

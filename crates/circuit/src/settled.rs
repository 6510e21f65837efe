//! Where a word lies between two windows of work.

use crate::bounds::Bounds;
use crate::weighing::TapeSum;
use juliet_params::Sign;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// A bit of the private tape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TapeBit {
    /// A bit of a word. Under a cipher it is still masked.
    Word {
        /// The word's index on the tape.
        word: u64,
        /// The bit's place in the word.
        bit: u32,
    },
    /// A bit of the key of a part of the tape that is under a cipher.
    CipherKey {
        /// The index of the part's first word.
        word: u64,
        /// The bit's place in the key.
        bit: u32,
    },
}

impl TapeBit {
    /// The index of its word.
    pub fn word(self) -> u64 {
        let (Self::Word { word, .. } | Self::CipherKey { word, .. }) = self;
        word
    }

    /// The same bit, where its word has another index.
    pub fn at(self, word: u64) -> Self {
        match self {
            Self::Word { bit, .. } => Self::Word { word, bit },
            Self::CipherKey { bit, .. } => Self::CipherKey { word, bit },
        }
    }
}

/// A bit that needs no work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BitSource {
    /// A bit that the server knows.
    Constant(bool),
    /// An input.
    Tape(TapeBit),
    /// A ciphertext that an earlier window left in the store.
    Stored(u64),
}

/// A word that needs no work.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Settled {
    /// A word that the server knows.
    Constant(u64),
    /// A word of the private tape.
    Input(u64),
    /// The low bits of one, as a number that is known to lie within the bounds.
    Bounded(u64, Bounds),
    /// One source for each bit, least significant first.
    Bits(Vec<BitSource>),
    /// A weighted sum of the tape's bits that has been put off.
    Sum(Arc<TapeSum>),
}

impl Settled {
    /// The source of each bit, least significant first. A sum has no bits yet, and so none.
    pub fn sources(&self, width: u32) -> Vec<BitSource> {
        match *self {
            Self::Constant(value) => {
                (0..width).map(|bit| BitSource::Constant(value >> bit & 1 == 1)).collect()
            }
            Self::Input(word) => (0..width).map(|bit| BitSource::Tape(TapeBit::Word { word, bit })).collect(),
            Self::Bounded(word, bounds) => {
                let of_tape = |bit| BitSource::Tape(TapeBit::Word { word, bit });
                let source = |bit: u32| match bounds.sign() {
                    Sign::Unsigned if bit >= bounds.bits() => BitSource::Constant(false),
                    _ => of_tape(bit.min(bounds.bits() - 1)),
                };
                (0..width).map(source).collect()
            }
            Self::Bits(ref sources) => sources.clone(),
            Self::Sum(_) => Vec::new(),
        }
    }
}

/// Which words of the private tape give selectors with no bootstrap. By default all do.
///
/// It also knows which of the others an earlier run has kept.
#[derive(Clone, Debug, Default)]
pub struct Expandable {
    /// In order.
    exceptions: Arc<[Range<u64>]>,
    /// In order, and among the exceptions.
    kept: Arc<[Range<u64>]>,
}

impl Expandable {
    /// All words but those in these ranges, which come in order.
    pub fn all_but(exceptions: impl IntoIterator<Item = Range<u64>>) -> Self {
        Self { exceptions: exceptions.into_iter().collect(), kept: Arc::default() }
    }

    /// The same, where these ranges of the exceptions, which come in order, are kept words.
    pub fn with_kept(self, kept: impl IntoIterator<Item = Range<u64>>) -> Self {
        Self { kept: kept.into_iter().collect(), ..self }
    }

    /// The same tape, with no word taken to be expandable.
    pub fn unexpanded(&self) -> Self {
        Self { kept: self.kept.clone(), ..Self::none() }
    }

    /// No word.
    pub fn none() -> Self {
        Self::all_but(std::iter::once(0..u64::MAX))
    }

    /// Whether word `index` does.
    pub fn contains(&self, index: u64) -> bool {
        !is_among(&self.exceptions, index)
    }

    /// Whether `source` is on a kept tape. All that is known of its noise is that it can be bootstrapped.
    pub fn is_kept(&self, source: BitSource) -> bool {
        matches!(source, BitSource::Tape(bit) if is_among(&self.kept, bit.word()))
    }
}

fn is_among(ranges: &[Range<u64>], index: u64) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= index)).is_some_and(|range| range.contains(&index))
}

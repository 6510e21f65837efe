//! What a plan reads from the private tape.

use crate::engine::Engine;
use juliet_plan::{Piece, TapeBit};

/// The private tapes of a run, as one. A plan asks only for what is there.
pub trait Tape<E: Engine>: Sync {
    /// One bit.
    fn bit(&self, engine: &E, bit: TapeBit) -> E::Bit;

    /// An [expandable](juliet_plan::Expandable) word, with each bit in its [lane](juliet_params::cmux::lane).
    fn packed(&self, engine: &E, word: u64) -> E::Packed;

    /// A byte of an expandable word, ready to give its selectors.
    fn expand(&self, engine: &E, word: u64, byte: usize) -> E::Expansion;

    /// A weighted sum of bits of expandable words.
    fn weigh(&self, engine: &E, piece: &Piece) -> E::Sum;
}

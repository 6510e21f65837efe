//! Takes the cipher off a tape as it is read, and carries what will be read again from window to window.

use std::collections::BTreeMap;
use std::ops::Range;

use juliet_circuit::simon::BLOCK_BITS;
use juliet_circuit::{Binary, Word, WordGraph};
use juliet_params::BIT_BYTES;

use crate::liveness::LastReads;

/// Carried words may take one part in this many of the memory budget. Others are decrypted again.
const BUDGET_SHARE: u64 = 8;

/// The masks that are at hand, by the index of their word on the private tape.
#[derive(Clone)]
pub(crate) struct Keystream<W>(BTreeMap<u64, W>);

impl<W> Default for Keystream<W> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<W: Copy> Keystream<W> {
    pub fn words(&self) -> impl Iterator<Item = W> {
        self.0.values().copied()
    }

    /// Whether the budget has room for no more of them.
    pub fn is_full(&self, word_bits: u32, memory_bytes: u64) -> bool {
        self.0.len() as u64 >= room(word_bits, memory_bytes)
    }

    pub fn map<V>(self, mut replace: impl FnMut(W) -> V) -> Keystream<V> {
        Keystream(self.0.into_iter().map(|(index, word)| (index, replace(word))).collect())
    }
}

impl Keystream<Word> {
    /// Word `index` of the private tape, which lies in the enciphered part `part`.
    pub fn read(&mut self, graph: &mut WordGraph, part: Range<u64>, index: u64) -> Word {
        if !self.0.contains_key(&index) {
            let words_per_block = u64::from(BLOCK_BITS / graph.width());
            let first = index - (index - part.start) % words_per_block;
            for sibling in first..first.saturating_add(words_per_block).min(part.end) {
                self.0.entry(sibling).or_insert_with(|| graph.keystream(part.start, sibling - part.start));
            }
        }
        let masked = graph.input(index);
        graph.binary(Binary::Xor, masked, self.0[&index])
    }

    /// Keeps the masks of words that are read after `step`: as many as fit, those soonest done with first.
    pub fn sweep(&mut self, last_reads: &LastReads, step: u64, word_bits: u32, memory_bytes: u64) {
        let mut wanted: Vec<_> =
            self.0.iter().map(|(&index, &word)| (last_reads.of_tape(index), index, word)).collect();
        wanted.retain(|&(last_read, ..)| last_read > step);
        wanted.sort_unstable();
        let room = room(word_bits, memory_bytes);
        self.0 = wanted.into_iter().zip(0..room).map(|((_, index, word), _)| (index, word)).collect();
    }
}

fn room(word_bits: u32, memory_bytes: u64) -> u64 {
    memory_bytes / BUDGET_SHARE / (u64::from(word_bits) * BIT_BYTES)
}

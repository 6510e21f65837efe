//! Records a read at a secret index of very many inputs, with no gate for each of their bits.
//!
//! The array is halved by the index's top bit until a part holds only words of the tape. Such a part is one node, which
//! an engine reads by a tree of choices between whole words.

use crate::entries::Entries;
use crate::operation::Binary;
use crate::word_graph::{Node, Word, WordGraph};

/// A lookup among fewer bits is left as gates, which the rewrites can see through.
const LEAST_BITS: usize = 1 << 19;
/// A part with no more entries is not halved again.
const SHORTEST_PART: usize = 256;

impl WordGraph {
    /// `entries[index]`, or 0 out of range, if they are very many and some are inputs.
    pub(crate) fn lookup_in_parts(&mut self, index: Word, entries: &[Word]) -> Option<Word> {
        if entries.len() * (self.width() as usize) < LEAST_BITS || !self.has_inputs(entries) {
            return None;
        }
        let above = self.constant(!(entries.len().next_power_of_two() as u64 - 1));
        let (beyond, zero) = (self.binary(Binary::And, index, above), self.constant(0));
        let found = self.part(index, entries, entries.len().next_power_of_two());
        Some(self.select(beyond, zero, found))
    }

    fn has_inputs(&self, words: &[Word]) -> bool {
        words.iter().any(|&word| matches!(self.node(word), Node::Input(..)))
    }

    /// `entries[index % span]`, or 0 past their end.
    fn part(&mut self, index: Word, entries: &[Word], span: usize) -> Word {
        let low_bits = self.constant(span as u64 - 1);
        let within = self.binary(Binary::And, index, low_bits);
        if entries.len() <= SHORTEST_PART || !self.has_inputs(entries) {
            return self.lookup(within, entries);
        }
        if let Node::Input(_, bounds) = *self.node(entries[0]) {
            let number = |&word: &Word| match *self.node(word) {
                Node::Input(index, same) if same == bounds => Some(index + 1),
                _ => None,
            };
            if let Some(numbers) = entries.iter().map(number).collect() {
                let found = self.tape_lookup(within, Entries::listed(numbers));
                return self.within(found, bounds);
            }
        }
        let (low, high) = entries.split_at(entries.len().min(span / 2));
        let (low, high) = (self.part(index, low, span / 2), self.part(index, high, span / 2));
        let top_bit = self.constant(span as u64 / 2);
        let is_high = self.binary(Binary::And, index, top_bit);
        self.select(is_high, high, low)
    }
}

//! Reads an array at an index that was chosen between two whose entries are known, with one selection.
//!
//! `if (x[i] > x[best]) best = i;` would otherwise read all of `x` in each round.

use super::{Node, Word, WordGraph};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const ENTRIES_IN_A_WEIGHT: u64 = 64;

/// For each index, the entries of its latest lookup and what that found.
pub(super) type Readings = FxHashMap<Word, (Arc<[Word]>, Word)>;

impl WordGraph {
    pub(super) fn reread(&mut self, index: Word, entries: &[Word]) -> Option<Word> {
        if let Some(found) = self.known_entry(index, entries) {
            return Some(found);
        }
        let Node::Select { condition, if_true, if_false } = *self.node(index) else { return None };
        let (if_true, if_false) = (self.known_entry(if_true, entries)?, self.known_entry(if_false, entries)?);
        // Each one remembered takes a word for each entry.
        self.weight += entries.len() as u64 / ENTRIES_IN_A_WEIGHT;
        let found = self.select(condition, if_true, if_false);
        Some(self.remember(index, entries.into(), found))
    }

    pub(super) fn remember(&mut self, index: Word, entries: Arc<[Word]>, found: Word) -> Word {
        self.readings.insert(index, (entries, found));
        found
    }

    fn known_entry(&self, index: Word, entries: &[Word]) -> Option<Word> {
        if let Some(index) = self.value(index) {
            return entries.get(usize::try_from(index).ok()?).copied();
        }
        let (earlier, found) = self.readings.get(&index)?;
        (**earlier == entries[..self.reach(index, entries.len())]).then_some(*found)
    }
}

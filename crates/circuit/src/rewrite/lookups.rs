//! Finds the lookups that are written as chains of tests, and chooses the form of a lookup among constants.

use super::Renamed;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Sign;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

const LEAST_CASES: usize = 4;
/// A lookup has at most so many entries for each case.
const MOST_SPREAD: u64 = 3;

/// `key == 1 ? a : key == 2 ? b : … : otherwise`.
struct Switch {
    key: Word,
    cases: BTreeMap<u64, Word>,
    otherwise: Word,
}

/// The chains that test one word against small constants, by their last selection.
///
/// A chain needs a selector for each test. A lookup makes about as many selections, but by the key's own bits.
pub(super) struct Switches(FxHashMap<Word, Switch>);

impl Switches {
    pub fn find(graph: &WordGraph, usage: &Usage) -> Self {
        let mut switches: FxHashMap<Word, Switch> = FxHashMap::default();
        for word in usage.live() {
            let Node::Select { condition, if_true, if_false } = *graph.node(word) else { continue };
            let (key, case, arm, otherwise) = match *graph.node(condition) {
                Node::Binary(Binary::Equal, key, case) => (key, graph.value(case), if_true, if_false),
                _ => (condition, Some(0), if_false, if_true),
            };
            let Some(case) = case else { continue };
            let continues = switches.get(&otherwise).is_some_and(|earlier| earlier.key == key);
            let earlier = (continues && usage.reads(otherwise) == 1).then(|| switches.remove(&otherwise));
            let mut switch = earlier.flatten().unwrap_or(Switch { key, cases: BTreeMap::new(), otherwise });
            switch.cases.insert(case, arm);
            switches.insert(word, switch);
        }
        switches.retain(|_, Switch { cases, .. }| {
            cases.len() >= LEAST_CASES && cases.keys().all(|&case| case < MOST_SPREAD * cases.len() as u64)
        });
        Self(switches)
    }

    /// Records the lookup that replaces `word`, if it ends such a chain.
    pub fn as_lookup(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let Switch { key, cases, otherwise } = self.0.get(&word)?;
        let (key, &last) = (renamed(*key), cases.last_key_value()?.0);
        let entries: Vec<_> =
            (0..=last).map(|case| renamed(*cases.get(&case).unwrap_or(otherwise))).collect();
        let (found, otherwise, last) = (new.lookup(key, &entries), renamed(*otherwise), new.constant(last));
        let is_beyond = new.binary(Binary::Less(Sign::Unsigned), last, key);
        Some(if new.value(otherwise) == Some(0) { found } else { new.select(is_beyond, otherwise, found) })
    }
}

/// The words whose bits guard the rows of a product, or that such a word is selected from.
pub(super) fn factors(graph: &WordGraph, usage: &Usage) -> FxHashSet<Word> {
    let mut factors = FxHashSet::default();
    for word in usage.live().rev() {
        match *graph.node(word) {
            Node::Binary(Binary::Mul, a, b) if graph.value(b).is_none() => factors.extend([a, b]),
            Node::Select { if_true, if_false, .. } if factors.contains(&word) => {
                factors.extend([if_true, if_false])
            }
            _ => {}
        }
    }
    factors
}

/// Records `word` as parities or as a table, if it is a lookup among constants.
///
/// One of `factors` stays a lookup: the bits of a table select only by lifts, and those of a lookup by diagrams.
pub(super) fn among_constants(
    old: &WordGraph,
    factors: &FxHashSet<Word>,
    word: Word,
    new: &mut WordGraph,
    renamed: Renamed,
) -> Option<Word> {
    let (index, entries): (_, Arc<[u64]>) = match *old.node(word) {
        Node::Lookup { index, ref entries } => (index, old.values(entries)?),
        Node::Table { ref index, ref entries } => (index[0].word, entries.clone()),
        _ => return None,
    };
    let index = renamed(index);
    as_parities(&entries, index, new)
        .or_else(|| (!factors.contains(&word)).then(|| new.table([new.whole(index)].into_iter(), entries)))
}

/// `entries[index]` by exclusive ors alone, if the entries are affine in the index's bits, as those of a CRC are.
fn as_parities(entries: &[u64], index: Word, new: &mut WordGraph) -> Option<Word> {
    let is_affine =
        |at: usize| entries[at] ^ entries[0] == entries[at & (at - 1)] ^ entries[1 << at.trailing_zeros()];
    if !entries.len().is_power_of_two() || !(1..entries.len()).all(is_affine) {
        return None;
    }
    let [zero, one, first] = [0, 1, entries[0]].map(|value| new.constant(value));
    let (mut found, mut rest) = (first, index);
    for place in 0..entries.len().ilog2() {
        let (bit, toggled) =
            (new.binary(Binary::And, rest, one), new.constant(entries[1 << place] ^ entries[0]));
        let term = new.select(bit, toggled, zero);
        found = new.binary(Binary::Xor, found, term);
        rest = new.binary(Binary::ShiftRight(Sign::Unsigned), rest, one);
    }
    Some(new.select(rest, zero, found))
}

//! Chooses the form of a lookup among constants.

use super::Renamed;
use crate::entries::Entries;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Sign;
use rustc_hash::FxHashSet;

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
    let (index, entries) = match *old.node(word) {
        Node::Lookup { index, ref entries } => (index, Entries::listed(old.values(entries)?)),
        Node::Table { ref index, ref entries } => (index[0].word, entries.clone()),
        _ => return None,
    };
    let index = renamed(index);
    as_parities(entries.list()?, index, new)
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

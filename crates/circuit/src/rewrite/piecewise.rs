//! A word that is one of several, by the interval that a key lies in, and the forms that it is recorded in.
//!
//! | Its pieces | Its form |
//! | --- | --- |
//! | Are about as many as the key's values up to the last | A lookup |
//! | Are constants | A table in runs, which is read through a trie of the key's bits |
//! | Are rare among the key's values, or secret | `found ? candidate : otherwise` |
//!
//! A trie of 1,000 keys of 32 bits is mostly chains, of some 17 nodes for each key, that only confirm it. In the last
//! form they are left to the one bit `found`, whose chains are mostly shared, and which all words that depend on the
//! same keys share. The *candidate* may be anything where nothing is found, so it asks only the bits that tell the keys
//! apart, as a PATRICIA tree does: about one node for each key.

use super::intervals::Interval;
use crate::entries::{Entries, last_address};
use crate::operation::Binary;
use crate::word_graph::{Slice, Word, WordGraph};
use juliet_params::{Sign, Work};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Some values of the key, and the word that is chosen for them.
#[derive(Clone, Copy)]
struct Piece {
    first: u128,
    last: u128,
    word: Word,
}

pub(super) struct Piecewise {
    bits: u32,
    /// Each holds from its start up to the next one's. The first starts at 0.
    words: BTreeMap<u128, Word>,
}

impl Piecewise {
    /// `word` for every key of so many bits.
    pub fn everywhere(word: Word, bits: u32) -> Self {
        Self { bits, words: BTreeMap::from([(0, word)]) }
    }

    /// Makes it `word` within an interval.
    pub fn assign(&mut self, interval: Interval, word: Word) {
        let Interval { first, last, .. } = interval;
        if first > last {
            self.assign(Interval { first: 0, ..interval }, word);
            return self.assign(Interval { last: last_address(self.bits), ..interval }, word);
        }
        if last < last_address(self.bits) {
            self.words.insert(last + 1, self.at(last + 1));
        }
        while let Some((&start, _)) = self.words.range(first..=last).next() {
            self.words.remove(&start);
        }
        self.words.insert(first, word);
    }

    /// Joins all by an associative operation, piece by piece. As in a merge sort, each piece is met `log n` times.
    pub fn join_all(op: Binary, all: Vec<Self>, graph: &mut WordGraph) -> Self {
        let bits = all[0].bits;
        let lists: Vec<_> = all.into_iter().map(|one| Vec::from_iter(one.words)).collect();
        Self { bits, words: join(op, &lists, graph).into_iter().collect() }
    }

    /// Records it as a lookup, if it is the same from `most_entries` on.
    pub fn as_lookup(&self, key: &[Slice], most_entries: u128, graph: &mut WordGraph) -> Option<Word> {
        let (&[Slice { word: key, .. }], (&start, &otherwise)) = (key, self.words.last_key_value()?) else {
            return None;
        };
        let last = if start == last_address(self.bits) { start } else { start.checked_sub(1)? };
        if last >= most_entries {
            return None;
        }
        let entries: Vec<_> = (0..=last).map(|address| self.at(address)).collect();
        // A negative key is beyond the entries as it is, unless they reach its sign bit.
        let key = if last >> (self.bits - 1) == 0 { key } else { graph.cut(key, Sign::Unsigned, self.bits) };
        let (found, last) = (graph.lookup(key, &entries), graph.constant(last as u64));
        let is_beyond = graph.binary(Binary::Less(Sign::Unsigned), last, key);
        Some(if graph.value(otherwise) == Some(0) {
            found
        } else {
            graph.select(is_beyond, otherwise, found)
        })
    }

    /// Records it as tables, and as a tree of selections among its secret words.
    pub fn as_tables(&self, key: &[Slice], graph: &mut WordGraph) -> Word {
        let pieces = self.pieces();
        let mut counts = FxHashMap::<Word, usize>::default();
        pieces.iter().for_each(|piece| *counts.entry(piece.word).or_default() += 1);
        let merit = |piece: &&Piece| (counts[&piece.word], graph.value(piece.word).is_none());
        let otherwise = pieces.iter().max_by_key(merit).map_or(pieces[0].word, |piece| piece.word);
        let cases: Vec<_> = pieces.iter().copied().filter(|piece| piece.word != otherwise).collect();
        if cases.is_empty() {
            return otherwise;
        }
        let found =
            Entries::in_runs(pieces.iter().map(|piece| (piece.first, (piece.word != otherwise).into())));
        let candidates = constants(&cases, graph);
        let price = |entries: &Entries| {
            Work::CMUX * entries.picking_cmuxes(self.bits, entries.range(self.bits).bits())
        };
        if let Some((whole, candidates)) = constants(&pieces, graph).zip(candidates.as_ref())
            && price(&whole) <= price(&found) + Work::LIFT + price(candidates)
        {
            return graph.table(key.iter().copied(), whole);
        }
        let candidate = match candidates {
            Some(candidates) => graph.table(key.iter().copied(), candidates),
            None => tell_apart(&cases, key, graph),
        };
        let found = graph.table(key.iter().copied(), found);
        graph.select(found, candidate, otherwise)
    }

    fn at(&self, address: u128) -> Word {
        *self.words.range(..=address).next_back().expect("the first piece starts at 0").1
    }

    fn pieces(&self) -> Vec<Piece> {
        let mut starts: Vec<_> = self.words.iter().collect();
        starts.dedup_by_key(|&mut (_, word)| word);
        let lasts = starts[1..].iter().map(|&(next, _)| next - 1).chain([last_address(self.bits)]);
        starts.iter().zip(lasts).map(|(&(&first, &word), last)| Piece { first, last, word }).collect()
    }
}

fn join(op: Binary, lists: &[Vec<(u128, Word)>], graph: &mut WordGraph) -> Vec<(u128, Word)> {
    if let [only] = lists {
        return only.clone();
    }
    let halves = <[_; 2]>::from(lists.split_at(lists.len() / 2)).map(|half| join(op, half, graph));
    let mut starts: Vec<_> =
        (0..2).flat_map(|side| halves[side].iter().map(move |&run| (run, side))).collect();
    starts.sort_by_key(|&((start, _), _)| start);
    let mut words = [halves[0][0].1, halves[1][0].1];
    let joined = |together: &[((u128, Word), usize)]| {
        together.iter().for_each(|&((_, word), side)| words[side] = word);
        (together[0].0.0, graph.binary(op, words[0], words[1]))
    };
    starts.chunk_by(|a, b| a.0.0 == b.0.0).map(joined).collect()
}

/// A table that is right within `pieces`, if they are constants. Between two, it changes at the roundest address.
fn constants(pieces: &[Piece], graph: &WordGraph) -> Option<Entries> {
    let roundest = |pair: &[Piece]| pair[1].first & !last_address((pair[0].last ^ pair[1].first).ilog2());
    let values: Option<Vec<_>> = pieces.iter().map(|piece| graph.value(piece.word)).collect();
    Some(Entries::in_runs([0].into_iter().chain(pieces.windows(2).map(roundest)).zip(values?)))
}

/// Records a word that is right within `pieces`, by selections on the highest bit in which they differ.
fn tell_apart(pieces: &[Piece], key: &[Slice], graph: &mut WordGraph) -> Word {
    let [Piece { first, .. }, .., Piece { last, .. }] = *pieces else { return pieces[0].word };
    let place = (first ^ last).ilog2();
    let middle = last & !last_address(place);
    let low = pieces.iter().filter(|piece| piece.first < middle);
    let low: Vec<_> = low.map(|&piece| Piece { last: piece.last.min(middle - 1), ..piece }).collect();
    let high = pieces.iter().filter(|piece| piece.last >= middle);
    let high: Vec<_> = high.map(|&piece| Piece { first: piece.first.max(middle), ..piece }).collect();
    let [low, high] = [low, high].map(|half| tell_apart(&half, key, graph));
    let mut bits = key.iter().flat_map(|slice| slice.places().map(|place| (slice.word, place)));
    let (word, place) = bits.nth(place as usize).expect("a piece lies within its key's bits");
    let bit = graph.constant(1 << place);
    let bit = graph.binary(Binary::And, word, bit);
    graph.select(bit, high, low)
}

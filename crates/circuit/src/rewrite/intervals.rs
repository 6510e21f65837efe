//! Finds the flags that only tell whether a key lies between two constants.
//!
//! A *key* is a word, or several side by side. Intervals may wrap around, so the negation of one is another, and so is a
//! signed comparison. `x == 3 && y == 5` is a point of the key `x, y`, and `flag && x == 3` one of `flag, x`.

use super::literal::Literal;
use crate::entries::last_address;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::{Sign, mask};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Word(Word),
    /// An index among the keys of several words.
    Words(u32),
}

/// Whether a key lies from `first` to `last`. Neither answer is certain.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub key: Key,
    pub bits: u32,
    pub first: u128,
    pub last: u128,
}

impl Interval {
    pub fn is_point(self) -> bool {
        self.first == self.last
    }

    pub fn negated(self) -> Self {
        let [first, last] = [self.last.wrapping_add(1), self.first.wrapping_sub(1)];
        Self { first: first & last_address(self.bits), last: last & last_address(self.bits), ..self }
    }

    /// What both hold, if that is one interval.
    fn meet(self, other: Self) -> Option<Self> {
        // Counted from its own start, this one does not wrap.
        let from_start = |address: u128| address.wrapping_sub(self.first) & last_address(self.bits);
        let [end, first, last] = [self.last, other.first, other.last].map(from_start);
        let first = match (first <= last, first <= end) {
            (true, true) => other.first,
            (false, false) => self.first,
            _ => return None,
        };
        Some(Self { first, last: if last < end { other.last } else { self.last }, ..self })
    }
}

pub(super) struct Intervals<'a> {
    graph: &'a WordGraph,
    flags: FxHashMap<Word, Interval>,
    keys: Vec<Vec<Word>>,
    key_indexes: FxHashMap<Vec<Word>, u32>,
}

impl<'a> Intervals<'a> {
    pub fn find(graph: &'a WordGraph, usage: &Usage) -> Self {
        let (flags, keys, key_indexes) = Default::default();
        let mut found = Self { graph, flags, keys, key_indexes };
        for word in usage.live().filter(|&word| graph.range(word).max == 1) {
            if let Some(interval) = found.derive(word) {
                found.flags.insert(word, interval);
            }
        }
        found
    }

    /// Where the word `flag` is 1, if it is such a test.
    pub fn of_flag(&self, flag: Word) -> Option<Interval> {
        self.flags.get(&flag).copied()
    }

    /// Where `condition` is not zero, which for any other word is a test of that word.
    pub fn of_condition(&self, condition: Word) -> Option<Interval> {
        self.of_flag(condition).or_else(|| self.between(condition, 1, u64::MAX))
    }

    /// The words of a key, the lowest bits' first.
    pub fn words(&self, key: Key) -> Vec<Word> {
        match key {
            Key::Word(word) => vec![word],
            Key::Words(index) => self.keys[index as usize].clone(),
        }
    }

    fn of_literal(&self, literal: Literal) -> Option<Interval> {
        self.of_condition(literal.word)
            .map(|interval| if literal.is_set { interval } else { interval.negated() })
    }

    fn derive(&mut self, flag: Word) -> Option<Interval> {
        let (graph, literal) = (self.graph, Literal::of(self.graph, flag));
        let lowest = |sign| if sign == Sign::Signed { 1 << (graph.width() - 1) } else { 0u64 };
        match *graph.node(flag) {
            _ if literal.word != flag => self.of_literal(literal).filter(|interval| interval.bits > 1),
            Node::Binary(Binary::Equal, word, value) => {
                self.between(word, graph.value(value)?, graph.value(value)?)
            }
            Node::Binary(Binary::Less(sign), a, b) => match (graph.value(a), graph.value(b)) {
                (Some(bound), _) => self.between(b, lowest(sign), bound).map(Interval::negated),
                (_, Some(bound)) if bound != lowest(sign) => {
                    self.between(a, lowest(sign), bound.wrapping_sub(1) & mask(graph.width()))
                }
                _ => None,
            },
            _ => match literal.conjuncts(graph) {
                Some(conjuncts) => self.both(conjuncts),
                None => self.both((!literal).conjuncts(graph)?).map(Interval::negated),
            },
        }
    }

    /// The interval of `word` from `first` to `last`, cut to its significant bits.
    fn between(&self, word: Word, first: u64, last: u64) -> Option<Interval> {
        let (graph, bits) = (self.graph, self.graph.significant_bits(word));
        // Counted from its least value, a signed word has no more bits than these either.
        let offset = if graph.bounds(word).sign() == Sign::Signed { 1 << (bits - 1) } else { 0 };
        let [first, last] = [first, last].map(|end| end.wrapping_add(offset) & mask(graph.width()));
        let first = if first > last && first > mask(bits) { 0 } else { first };
        let last = last.min(mask(bits));
        let is_certain = first > mask(bits) || last.wrapping_add(1) & mask(bits) == first;
        let [first, last] = [first, last].map(|end| (end ^ offset).into());
        (!is_certain).then_some(Interval { key: Key::Word(word), bits, first, last })
    }

    fn both(&mut self, literals: [Literal; 2]) -> Option<Interval> {
        let tests = literals.map(|literal| self.of_literal(literal).filter(|interval| interval.bits > 1));
        if let [Some(a), Some(b)] = tests
            && a.key == b.key
        {
            // A list of single values is better left as a list.
            return a.meet(b).filter(|_| !a.negated().is_point() && !b.negated().is_point());
        }
        let points = tests.map(|test| test.filter(|test| test.is_point()));
        points[0].or(points[1])?;
        let mut parts = Vec::new();
        for (Literal { word, is_set }, point) in literals.into_iter().zip(points) {
            let bare = || {
                self.between(word, is_set.into(), is_set.into()).filter(|_| self.graph.range(word).max == 1)
            };
            let Interval { key, mut first, .. } = point.or_else(bare)?;
            for word in self.words(key) {
                let bits = self.graph.significant_bits(word);
                parts.push((word, bits, first & last_address(bits)));
                first >>= bits;
            }
        }
        parts.sort_unstable();
        let bits = Some(parts.iter().map(|&(_, bits, _)| bits).sum()).filter(|&bits| bits <= u128::BITS)?;
        let point = parts.iter().rfold(0, |point, &(_, bits, value)| point << bits | value);
        let words = parts.into_iter().map(|(word, ..)| word).collect();
        let index = *self.key_indexes.entry(words).or_insert_with_key(|words| {
            self.keys.push(words.clone());
            self.keys.len() as u32 - 1
        });
        Some(Interval { key: Key::Words(index), bits, first: point, last: point })
    }
}

//! Turns around a search that keeps its first match, so that no test has to wait for those before it.
//!
//! An oblivious loop cannot `break`, so it is written `if (!found && matches[i]) { result = v[i]; found = true; }`, or
//! with a value of `result` that stands for no match. Each condition then depends on all earlier tests. But
//! `matches[0] ? v[0] : matches[1] ? v[1] : … : result` is the same, and its conditions are the tests alone.
//!
//! A *round* is one selection. Its condition is a conjunction, of which one part says that the search is still *open*.

use super::Renamed;
use super::literal::Literal;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use rustc_hash::{FxHashMap, FxHashSet};

const LEAST_ROUNDS: usize = 4;
/// So many parts of a condition are tried as the open one.
const MOST_PARTS: usize = 24;

/// `condition ? value : earlier`, where the condition is that `open` and all `tests` hold.
#[derive(Clone)]
struct Round {
    condition: Literal,
    open: Literal,
    tests: Vec<Literal>,
    /// Without one it is 1, as in `found |= condition`.
    value: Option<Word>,
    earlier: Word,
}

/// The rounds of each search, latest first, by its last word.
pub(super) struct FirstMatches(FxHashMap<Word, Vec<Round>>);

impl FirstMatches {
    pub fn find(graph: &WordGraph, usage: &Usage) -> Self {
        let (mut searches, mut inner) = (FxHashMap::default(), FxHashSet::default());
        // A flag, or a result that stands for one, is also read by the next condition.
        let earlier = |round: &Round| {
            let ways =
                if usage.reads(round.earlier) <= 2 { rounds(graph, round.earlier) } else { Vec::new() };
            ways.into_iter().find(|earlier| earlier.closes(round.open, graph))
        };
        for top in usage.live().rev() {
            if inner.contains(&top) {
                continue;
            }
            let ways = rounds(graph, top).into_iter().filter(|last| can_close(last.open, graph));
            let mut searches_from =
                ways.map(|last| Vec::from_iter(std::iter::successors(Some(last), earlier)));
            if let Some(search) = searches_from.find(|search| search.len() >= LEAST_ROUNDS) {
                inner.extend(search[..search.len() - 1].iter().map(|round| round.earlier));
                searches.insert(top, search);
            }
        }
        Self(searches)
    }

    /// Records the chain that replaces `word`, if it ends such a search.
    pub fn as_chain(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let search = self.0.get(&word)?;
        let (first, one) = (search.last()?, new.constant(1));
        let mut all = |literals: &[Literal]| {
            let flags: Vec<_> = literals
                .iter()
                .map(|&literal| Literal { word: renamed(literal.word), ..literal }.as_flag(new))
                .collect();
            flags.into_iter().reduce(|so_far, flag| new.binary(Binary::And, so_far, flag)).unwrap_or(one)
        };
        let (open, tests) =
            (all(&[first.open]), Vec::from_iter(search.iter().map(|round| all(&round.tests))));
        let choose = |later, (round, matches): (&Round, _)| {
            new.select(matches, round.value.map_or(one, renamed), later)
        };
        let chosen = search.iter().zip(tests).fold(renamed(first.earlier), choose);
        Some(new.select(open, chosen, renamed(first.earlier)))
    }
}

impl Round {
    /// Whether `next` holds exactly if this round is open and does not match.
    fn closes(&self, next: Literal, graph: &WordGraph) -> bool {
        let is_miss = |miss: Literal| !miss == self.condition || self.tests == [!miss];
        let by_flag = |[a, b]: [Literal; 2]| (a == self.open && is_miss(b)) || (b == self.open && is_miss(a));
        let ((before, test), (after, same)) = (tested(self.open, graph), tested(next, graph));
        let by_value = |(condition, value, earlier): (Literal, Option<Word>, Word)| {
            let (op, bound, holds) = test;
            let fails = |value| (op.apply(value, bound, graph.width()) != 0) != holds;
            earlier == before
                && is_miss(!condition)
                && value.and_then(|value| graph.value(value)).is_some_and(fails)
        };
        next.conjuncts(graph).is_some_and(by_flag) || (test == same && selections(graph, after).any(by_value))
    }
}

/// A quick test that some round may close the search that `open` stands for.
fn can_close(open: Literal, graph: &WordGraph) -> bool {
    open.conjuncts(graph).is_some() || selections(graph, tested(open, graph).0).next().is_some()
}

/// A literal as a word, and as a comparison with a constant and the outcome that it asks for.
fn tested(literal: Literal, graph: &WordGraph) -> (Word, (Binary, u64, bool)) {
    if let Node::Binary(op @ (Binary::Equal | Binary::Less(_)), word, bound) = *graph.node(literal.word)
        && let Some(bound) = graph.value(bound)
    {
        return (word, (op, bound, literal.is_set));
    }
    (literal.word, (Binary::Equal, 0, !literal.is_set))
}

/// The ways to read `word` as `condition ? value : earlier`.
fn selections(graph: &WordGraph, word: Word) -> impl Iterator<Item = (Literal, Option<Word>, Word)> {
    let ways = match *graph.node(word) {
        Node::Select { condition, if_true, if_false } => {
            let condition = Literal::of(graph, condition);
            Some([(condition, Some(if_true), if_false), (!condition, Some(if_false), if_true)])
        }
        Node::Binary(Binary::Or, a, b) if graph.range(word).max == 1 => {
            Some([(Literal::of(graph, b), None, a), (Literal::of(graph, a), None, b)])
        }
        _ => None,
    };
    ways.into_iter().flatten()
}

/// The ways to read `word` as a round.
fn rounds(graph: &WordGraph, word: Word) -> Vec<Round> {
    let mut rounds = Vec::new();
    for (condition, value, earlier) in selections(graph, word) {
        if condition.conjuncts(graph).is_none() {
            continue;
        }
        let mut next = rounds.len();
        rounds.push(Round { condition, open: condition, tests: Vec::new(), value, earlier });
        while next < rounds.len() && rounds.len() < MOST_PARTS {
            if let Some([a, b]) = rounds[next].open.conjuncts(graph) {
                for (open, test) in [(a, b), (b, a)] {
                    rounds.push(Round {
                        open,
                        tests: [&[test], &rounds[next].tests[..]].concat(),
                        ..rounds[next]
                    });
                }
            }
            next += 1;
        }
    }
    rounds.retain(|round| !round.tests.is_empty());
    rounds
}

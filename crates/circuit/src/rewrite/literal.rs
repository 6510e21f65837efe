//! Sees the negations and conjunctions in conditions, however they are spelt.

use super::Renamed;
use crate::operation::Binary;
use crate::word_graph::{MOST_NEGATIONS, Node, Word, WordGraph};
use std::ops::Not;

/// That a word is not zero, or that it is. The word is no negation, unless it ends a long chain of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Literal {
    pub word: Word,
    pub is_set: bool,
}

impl Literal {
    /// That `word` is not zero.
    pub fn of(graph: &WordGraph, mut word: Word) -> Self {
        let mut is_set = true;
        for _ in 0..MOST_NEGATIONS {
            (word, is_set) = match *graph.node(word) {
                Node::Binary(op, a, b) => match (op, graph.value(b), graph.range(a).max) {
                    (Binary::Equal, Some(0), _) | (Binary::Xor, Some(1), 1) => (a, !is_set),
                    (Binary::And, Some(1), 1) => (a, is_set),
                    _ => break,
                },
                Node::Select { condition, if_true, if_false } => {
                    match (graph.value(if_true), graph.value(if_false)) {
                        (Some(1), Some(0)) => (condition, is_set),
                        (Some(0), Some(1)) => (condition, !is_set),
                        _ => break,
                    }
                }
                _ => break,
            };
        }
        Self { word, is_set }
    }

    /// Two that both hold exactly if this does. `a && b` is recorded as a selection with a constant arm.
    pub fn conjuncts(self, graph: &WordGraph) -> Option<[Self; 2]> {
        let (of, is_flag) = (|word| Self::of(graph, word), |word| graph.range(word).max == 1);
        let alike = |word| if self.is_set { of(word) } else { !of(word) };
        let refutes = |arm| graph.value(arm).is_some_and(|value| (value != 0) != self.is_set);
        match *graph.node(self.word) {
            Node::Binary(Binary::And, a, b) if self.is_set && is_flag(a) && is_flag(b) => {
                Some([a, b].map(alike))
            }
            Node::Binary(Binary::Or, a, b) if !self.is_set => Some([a, b].map(alike)),
            Node::Select { condition, if_true, if_false } if refutes(if_false) => {
                Some([of(condition), alike(if_true)])
            }
            Node::Select { condition, if_true, if_false } if refutes(if_true) => {
                Some([!of(condition), alike(if_false)])
            }
            _ => None,
        }
    }

    /// The same, said of the word's copy in a new graph.
    pub fn renamed(self, renamed: Renamed) -> Self {
        Self { word: renamed(self.word), ..self }
    }

    /// Records `self ? if_holds : otherwise`.
    pub fn select(self, graph: &mut WordGraph, if_holds: Word, otherwise: Word) -> Word {
        let [if_true, if_false] = if self.is_set { [if_holds, otherwise] } else { [otherwise, if_holds] };
        graph.select(self.word, if_true, if_false)
    }

    /// Records the flag that says whether it holds.
    pub fn as_flag(self, graph: &mut WordGraph) -> Word {
        let [zero, one] = [0, 1].map(|value| graph.constant(value));
        let (flag, is_negated) = match graph.range(self.word).max {
            0 | 1 => (self.word, !self.is_set),
            _ => (graph.binary(Binary::Equal, self.word, zero), self.is_set),
        };
        if is_negated { graph.binary(Binary::Xor, flag, one) } else { flag }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_set: !self.is_set, ..self }
    }
}

//! Restates a chosen word as the tree of choices that makes it, so that those can drive a count in place of its bits.
//!
//! The tree goes through selections and small lookups, and through the sums and products that they choose between, as far
//! as each word has no other reader. So neither a decision tree's value nor a filtered product is ever made.

use crate::bit_graph::Wire;
use crate::counter::{Addend, Row};
use crate::library::Builder;
use crate::linear::parts;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};

/// A word that lies deeper in a tree is taken by its bits.
const MOST_DEPTH: usize = 32;
/// A lookup with a wider address is cheaper read and lifted.
const MOST_ADDRESS_BITS: usize = 10;

type Tree = Addend<u128>;

pub(crate) struct Choices<'a> {
    pub graph: &'a WordGraph,
    pub usage: &'a Usage,
    /// The bits of each earlier word, unless it is part of a larger sum.
    pub words: &'a [Vec<Wire>],
    pub builder: &'a mut Builder,
}

impl<'a> Choices<'a> {
    /// `scale · word`, if that is a choice which one row of a count can hold.
    pub fn tree(&mut self, word: Word, scale: u128) -> Option<Tree> {
        let is_choice =
            matches!(self.graph.node(word), Node::Select { .. } | Node::Lookup { .. } | Node::Table { .. });
        let tree = is_choice.then(|| self.opened(word, scale, 0)).flatten()?;
        (tree.height() <= Row::MOST_HEIGHT).then_some(tree)
    }

    fn bits(&self, word: Word) -> &'a [Wire] {
        &self.words[word.index()]
    }

    /// Nothing, if `word` has no bits of its own and cannot be opened.
    fn multiple(&mut self, word: Word, scale: u128, depth: usize) -> Option<Tree> {
        let bits = Some(self.bits(word)).filter(|bits| !bits.is_empty());
        self.opened(word, scale, depth + 1).or_else(|| Some(by_bits(bits?, scale)))
    }

    /// The multiple by the words that `word` is made of.
    fn opened(&mut self, word: Word, scale: u128, depth: usize) -> Option<Tree> {
        if depth > MOST_DEPTH || (self.usage.reads(word) > 1 && !self.bits(word).is_empty()) {
            return None;
        }
        match *self.graph.node(word) {
            Node::Select { condition, if_true, if_false } => {
                let arms = [self.multiple(if_true, scale, depth)?, self.multiple(if_false, scale, depth)?];
                Some(self.branch(condition, arms))
            }
            Node::Lookup { index, ref entries } => {
                let words = self.words;
                self.indexed(self.bits(index), entries.len(), |at| {
                    by_bits(&words[entries[at].index()], scale)
                })
            }
            Node::Table { ref index, ref entries } => {
                let address =
                    index.iter().flat_map(|slice| slice.places().map(|place| self.bits(slice.word)[place]));
                let entry = |at: usize| constant(scale.wrapping_mul(entries[at].into()));
                self.indexed(&address.collect::<Vec<_>>(), entries.len(), entry)
            }
            Node::Binary(Binary::Mul, a, b) if self.graph.value(b).is_none() => {
                let mut factors = [by_bits(self.bits(a), scale), by_bits(self.bits(b), 1)];
                factors.sort_by_key(|factor| factor.terms.len());
                let [guards, other] = factors;
                let times = |weight: u128| other.map(&|own: u128| own.wrapping_mul(weight));
                let rows = guards
                    .terms
                    .iter()
                    .map(|&(guard, weight)| Tree::choice(guard, times(weight), Tree::default()));
                Some(rows.fold(times(guards.constant), added))
            }
            _ => self.sum(word, scale, depth),
        }
    }

    fn sum(&mut self, word: Word, scale: u128, depth: usize) -> Option<Tree> {
        parts(self.graph, word)?.into_iter().try_fold(Tree::default(), |sum, (part, factor)| {
            Some(added(sum, self.multiple(part, scale.wrapping_mul(factor.into()), depth)?))
        })
    }

    /// `condition ? arms[0] : arms[1]`. A test of a chosen constant is answered at each of its leaves.
    fn branch(&mut self, condition: Word, [yes, no]: [Tree; 2]) -> Tree {
        let tested = match *self.graph.node(condition) {
            Node::Hit { guard, index, cell, .. } => Some((self.builder.any(self.bits(guard)), index, cell)),
            Node::Binary(Binary::Equal, a, b) => self.graph.value(b).map(|value| (Wire::TRUE, a, value)),
            _ => None,
        };
        let is_small = yes.height() + no.height() == 0;
        if let Some((guard, word, value)) = tested.filter(|_| is_small)
            && let Some(tree) =
                self.by_leaves(word, &|leaf| if leaf == value { yes.clone() } else { no.clone() }, 0)
        {
            return Tree::choice(guard, tree, no);
        }
        Tree::choice(self.builder.any(self.bits(condition)), yes, no)
    }

    /// `answer(word)`, if `word` is a constant or a tree of selections among constants.
    fn by_leaves(&mut self, word: Word, answer: &dyn Fn(u64) -> Tree, depth: usize) -> Option<Tree> {
        match *self.graph.node(word) {
            Node::Constant(value) => Some(answer(value)),
            Node::Select { condition, if_true, if_false } if depth < MOST_DEPTH => {
                // A shared subtree is followed only if it is a last choice, which keeps the tree linear in the graph.
                let depth = if depth > 0 && self.usage.reads(word) > 1 { MOST_DEPTH } else { depth + 1 };
                let (yes, no) =
                    (self.by_leaves(if_true, answer, depth)?, self.by_leaves(if_false, answer, depth)?);
                Some(Tree::choice(self.builder.any(self.bits(condition)), yes, no))
            }
            _ => None,
        }
    }

    /// `entry(index)` for an index under `count`, and else zero.
    fn indexed(&mut self, index: &[Wire], count: usize, entry: impl Fn(usize) -> Tree) -> Option<Tree> {
        let (address, beyond) = index.split_at(index.len().min(count.next_power_of_two().ilog2() as usize));
        if address.len() > MOST_ADDRESS_BITS {
            return None;
        }
        let mut level: Vec<_> =
            (0..1 << address.len()).map(|at| if at < count { entry(at) } else { Tree::default() }).collect();
        for &bit in address {
            let mut arms = level.into_iter();
            let mut pair = || Some((arms.next()?, arms.next()?));
            level = std::iter::from_fn(|| pair().map(|(low, high)| Tree::choice(bit, high, low))).collect();
        }
        Some(Tree::choice(self.builder.any(beyond), Tree::default(), level.pop()?))
    }
}

fn constant(constant: u128) -> Tree {
    Tree { constant, ..Tree::default() }
}

fn added(mut sum: Tree, Tree { constant, terms, choices }: Tree) -> Tree {
    sum.constant = sum.constant.wrapping_add(constant);
    sum.terms.extend(terms);
    sum.choices.extend(choices);
    sum
}

fn by_bits(word: &[Wire], scale: u128) -> Tree {
    let mut tree = Tree::default();
    for (place, &bit) in word.iter().enumerate() {
        let weight = scale << place;
        match (bit.value(), tree.terms.last_mut()) {
            (Some(set), _) => tree.constant = tree.constant.wrapping_add(if set { weight } else { 0 }),
            // The copies of a sign bit are one term.
            (None, Some(last)) if last.0 == bit => last.1 = last.1.wrapping_add(weight),
            (None, _) => tree.terms.push((bit, weight)),
        }
    }
    tree
}

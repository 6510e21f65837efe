//! Restates a chosen word as the tree of choices that makes it, so that those can drive a count in place of its bits.
//!
//! The tree goes through selections and small lookups, and through the sums and products that they choose between, as far
//! as each word has no other reader. So neither a decision tree's value nor a filtered product is ever made.

use crate::bit_graph::Wire;
use crate::counter::{Addend, Row};
use crate::entries::last_address;
use crate::library::Builder;
use crate::linear::{is_sum, parts};
use crate::operation::{Binary, Unary};
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};

/// A word that lies deeper in a tree is taken by its bits.
const MOST_DEPTH: usize = 32;
/// A lookup with more choices than these is cheaper read and lifted.
const MOST_NODES: usize = 1024;

type Tree = Addend<u128>;
/// Gives the entry at an address, and an address up to which all entries are the same.
type Runs<'a> = &'a dyn Fn(u128) -> (Tree, u128);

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
        let tree = if is_sum(self.graph, word) { None } else { self.opened(word, scale, 0) }?;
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
        let is_shared = self.usage.reads(word) > 1;
        if depth > MOST_DEPTH || (is_shared && !self.bits(word).is_empty()) {
            return None;
        }
        // A shared multiple is opened for each of its readers. Stopping at its operand keeps the tree linear in the graph.
        let depth = if is_shared { MOST_DEPTH } else { depth };
        match *self.graph.node(word) {
            Node::Select { condition, if_true, if_false } => {
                let arms = [self.multiple(if_true, scale, depth)?, self.multiple(if_false, scale, depth)?];
                let tested = self.test(condition, &arms);
                let [yes, no] = arms;
                Some(tested.unwrap_or_else(|| Tree::choice(self.builder.any(self.bits(condition)), yes, no)))
            }
            Node::Lookup { index, ref entries } => {
                let words = self.words;
                let entry =
                    |at: u128| entries.get(at as usize).map(|entry| by_bits(&words[entry.index()], scale));
                self.indexed(self.bits(index), entries.len(), &|at| (entry(at).unwrap_or_default(), at))
            }
            Node::Table { .. } | Node::Unary(Unary::SignExtend(_), _) => {
                self.by_leaves(word, &|value| constant(scale.wrapping_mul(value.into())), 0)
            }
            Node::Hit { .. } | Node::Binary(Binary::Equal, ..) => {
                self.test(word, &[constant(scale), Tree::default()])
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

    /// `condition ? arms[0] : arms[1]` between constants, if that tests a chosen constant. Each of its leaves has the answer.
    fn test(&mut self, condition: Word, [yes, no]: &[Tree; 2]) -> Option<Tree> {
        let (guard, word, value) = match *self.graph.node(condition) {
            _ if yes.height() + no.height() > 0 => return None,
            Node::Hit { guard, index, cell, .. } => (self.builder.any(self.bits(guard)), index, cell),
            Node::Binary(Binary::Equal, a, b) => (Wire::TRUE, a, self.graph.value(b)?),
            _ => return None,
        };
        let tree = self.by_leaves(word, &|leaf| if leaf == value { yes.clone() } else { no.clone() }, 0)?;
        Some(Tree::choice(guard, tree, no.clone()))
    }

    /// `answer(word)`, if `word` is a constant, a small table, or a tree of selections among such words.
    fn by_leaves(&mut self, word: Word, answer: &dyn Fn(u64) -> Tree, depth: usize) -> Option<Tree> {
        match *self.graph.node(word) {
            Node::Constant(value) => Some(answer(value)),
            Node::Unary(op @ Unary::SignExtend(_), a) => {
                let width = self.graph.width();
                self.by_leaves(a, &|value| answer(op.apply(value, width)), depth)
            }
            Node::Table { ref index, ref entries } => {
                let address =
                    index.iter().flat_map(|slice| slice.places().map(|place| self.bits(slice.word)[place]));
                let (address, run) = (address.collect::<Vec<_>>(), |at| entries.run_at(at));
                let listed = entries.list().map_or(usize::MAX, <[_]>::len);
                self.indexed(&address, listed, &|at| (answer(run(at).0), run(at).1))
            }
            Node::Select { condition, if_true, if_false } if depth < MOST_DEPTH => {
                // A shared subtree is followed only if it is a last choice, which keeps the tree linear in the graph.
                let depth = if depth > 0 && self.usage.reads(word) > 1 { MOST_DEPTH } else { depth + 1 };
                let (yes, no) =
                    (self.by_leaves(if_true, answer, depth)?, self.by_leaves(if_false, answer, depth)?);
                Some(Tree::choice(self.builder.any(self.bits(condition)), yes, no))
            }
            _ if depth > 0 && self.graph.range(word).max == 1 => {
                Some(Tree::choice(*self.bits(word).first()?, answer(1), answer(0)))
            }
            _ => None,
        }
    }

    /// The entry at `index`, where all from `count` on are alike.
    fn indexed(&mut self, index: &[Wire], count: usize, run_at: Runs) -> Option<Tree> {
        let address_bits =
            count.checked_next_power_of_two().map_or(index.len(), |cells| cells.ilog2() as usize);
        let (address, beyond) = index.split_at(index.len().min(address_bits));
        let mut nodes_left = MOST_NODES;
        let found = trie(address, 0, run_at, &mut nodes_left)?;
        Some(Tree::choice(self.builder.any(beyond), run_at(count as u128).0, found))
    }
}

/// The entry at `first + address`, unless that takes too many nodes.
fn trie(address: &[Wire], first: u128, run_at: Runs, nodes_left: &mut usize) -> Option<Tree> {
    let (entry, last) = run_at(first);
    let Some((&top, rest)) =
        address.split_last().filter(|_| last < first + last_address(address.len() as u32))
    else {
        return Some(entry);
    };
    *nodes_left = nodes_left.checked_sub(1)?;
    let low = trie(rest, first, run_at, nodes_left)?;
    Some(Tree::choice(top, trie(rest, first + (1 << rest.len()), run_at, nodes_left)?, low))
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

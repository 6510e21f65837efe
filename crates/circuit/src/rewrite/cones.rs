//! Evaluates some words in the clear for every value of the few bits that they are a function of.
//!
//! The words' cone is copied into a graph of its own, whose inputs are the slices of the index. Cones that differ only
//! in where they stand then have equal nodes, and are evaluated once. Each node is evaluated on a block of addresses
//! at a time, in a loop that the compiler vectorises.

use super::estimate::Estimates;
use crate::entries::Entries;
use crate::operation::Binary;
use crate::word_graph::{Node, Slice, Word, WordGraph};
use juliet_params::{Sign, mask};
use rustc_hash::FxHashMap;

const BLOCK_BITS: u32 = 8;

/// A word's values at consecutive addresses.
type Block = [u64; 1 << BLOCK_BITS];

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Cone {
    width: u32,
    /// The bits of each input that are part of the address.
    masks: Vec<u64>,
    nodes: Vec<Node>,
    /// Each with the mask of its needed bits and its greatest value.
    outputs: Vec<(Word, u64, u64)>,
}

impl Cone {
    /// That of `outputs`, whose needed bits must be a function of `index`.
    pub fn of(estimates: &Estimates, index: &[Slice], outputs: &[Word]) -> Self {
        let (old, mut new) = (estimates.graph, estimates.graph.emptied());
        let mut copies: FxHashMap<Word, Word> = FxHashMap::default();
        let mut pending = outputs.to_vec();
        while let Some(&word) = pending.last() {
            let slice = estimates.slice(word);
            let input = index.iter().position(|leaf| leaf.word == slice.word && slice.mask & !leaf.mask == 0);
            let copy = match input {
                _ if copies.contains_key(&word) => copies[&word],
                Some(input) => {
                    let (bits, kept) = (new.input(input as u64), new.constant(index[input].mask));
                    let source = new.binary(Binary::And, bits, kept);
                    let source = within_range(old, slice.word, source, &mut new);
                    rewire(old, word, (slice.word, source), &mut new)
                }
                // It is a constant, or none of its source's bits matter.
                None if slice.mask == 0 => {
                    let source = new.constant(old.value(slice.word).unwrap_or(0));
                    rewire(old, word, (slice.word, source), &mut new)
                }
                None => {
                    let waiting = pending.len();
                    pending.extend(old.node(word).operands().filter(|operand| !copies.contains_key(operand)));
                    if pending.len() > waiting {
                        continue;
                    }
                    let copy = new.copy(old.node(word), |operand| copies[&operand]);
                    within_range(old, word, copy, &mut new)
                }
            };
            copies.insert(word, copy);
            pending.pop();
        }
        let output = |word: &Word| (copies[word], mask(estimates.bits(*word)), old.range(*word).max);
        Self {
            width: old.width(),
            masks: index.iter().map(|slice| slice.mask).collect(),
            nodes: new.words().map(|word| new.node(word).clone()).collect(),
            outputs: outputs.iter().map(output).collect(),
        }
    }

    /// How many entries each of its tables has.
    pub fn addresses(&self) -> usize {
        1 << self.masks.iter().map(|mask| mask.count_ones()).sum::<u32>()
    }

    /// A table for each output.
    pub fn evaluate(&self) -> Vec<Entries> {
        let mut tables = vec![Vec::with_capacity(self.addresses()); self.outputs.len()];
        let mut blocks: Vec<Block> = vec![[0; _]; self.nodes.len()];
        let inputs = 0..self.masks.len();
        let first_inputs: Vec<Block> =
            inputs.map(|input| std::array::from_fn(|address| self.input_at(input, address))).collect();
        for first in (0..self.addresses()).step_by(1 << BLOCK_BITS) {
            for (place, node) in self.nodes.iter().enumerate() {
                let (earlier, rest) = blocks.split_at_mut(place);
                match *node {
                    Node::Constant(_) if first > 0 => {}
                    Node::Input(input, _) => {
                        let high = self.input_at(input as usize, first);
                        fill(&mut rest[0], |lane| first_inputs[input as usize][lane] | high);
                    }
                    _ => self.apply(node, earlier, &mut rest[0]),
                }
            }
            for (table, &(word, needed, max)) in tables.iter_mut().zip(&self.outputs) {
                // No run reaches an address whose entry is out of range, so that entry may as well be narrow.
                let entries = blocks[word.index()].iter().map(|entry| (entry & needed).min(max));
                table.extend(entries.take(self.addresses()));
            }
        }
        tables.into_iter().map(Entries::listed).collect()
    }

    /// The value of an input at an address.
    fn input_at(&self, input: usize, address: usize) -> u64 {
        let before: u32 = self.masks[..input].iter().map(|mask| mask.count_ones()).sum();
        let places = Slice { word: Word::at(input), mask: self.masks[input] }.places();
        (before..).zip(places).map(|(from, to)| (address as u64 >> from & 1) << to).sum()
    }

    fn apply(&self, node: &Node, blocks: &[Block], result: &mut Block) {
        let (of, width) = (|word: Word| &blocks[word.index()], self.width);
        match *node {
            Node::Constant(value) => result.fill(value),
            Node::Unary(op, a) => fill(result, |lane| op.apply(of(a)[lane], width)),
            Node::Binary(op, a, b) => binary(op, of(a), of(b), width, result),
            Node::Select { condition, if_true, if_false } => {
                let [condition, if_true, if_false] = [condition, if_true, if_false].map(of);
                fill(result, |lane| if condition[lane] != 0 { if_true[lane] } else { if_false[lane] });
            }
            Node::Lookup { index, ref entries } => {
                fill(result, |lane| {
                    entries.get(of(index)[lane] as usize).map_or(0, |&entry| of(entry)[lane])
                });
            }
            Node::Table { ref index, ref entries } => {
                let mut address = [0u128; 1 << BLOCK_BITS];
                let bits = index.iter().flat_map(|slice| slice.places().map(|place| (of(slice.word), place)));
                for (to, (word, from)) in bits.enumerate() {
                    address
                        .iter_mut()
                        .zip(word)
                        .for_each(|(address, word)| *address |= u128::from(word >> from & 1) << to);
                }
                fill(result, |lane| entries.run_at(address[lane]).0);
            }
            Node::Hit { guard, index, cell, .. } => {
                fill(result, |lane| u64::from(of(guard)[lane] != 0 && of(index)[lane] == cell));
            }
            Node::Input(..)
            | Node::Bits(_)
            | Node::TapeSum(_)
            | Node::TapeLookup { .. }
            | Node::Keystream { .. } => {
                unreachable!("a cone ends at its index")
            }
        }
    }
}

/// Copies the wiring that leads to `word` from `source`, whose own copy is `start`.
fn rewire(old: &WordGraph, word: Word, (source, start): (Word, Word), new: &mut WordGraph) -> Word {
    let first_operand = |word: &Word| old.node(*word).operands().next();
    let chain = std::iter::successors(Some(word), first_operand).take_while(|&link| link != source);
    chain.collect::<Vec<_>>().into_iter().rev().fold(start, |so_far, link| {
        let constant = |operand| Some((operand, new.constant(old.value(operand)?)));
        let constants: FxHashMap<_, _> = old.node(link).operands().skip(1).filter_map(constant).collect();
        let copy = new.copy(old.node(link), |operand| constants.get(&operand).copied().unwrap_or(so_far));
        within_range(old, link, copy, new)
    })
}

/// `copy` with zeros, or copies of its sign, above the significant bits of `word`. Readers count on those, though the bits
/// of operands that would make them so may not be needed, and so may be wrong.
pub(super) fn within_range(old: &WordGraph, word: Word, copy: Word, new: &mut WordGraph) -> Word {
    new.cut(copy, old.bounds(word).sign(), old.significant_bits(word))
}

#[inline(always)]
fn fill(block: &mut Block, value: impl Fn(usize) -> u64) {
    block.iter_mut().enumerate().for_each(|(lane, slot)| *slot = value(lane));
}

/// The usual operations each get a loop of their own.
fn binary(op: Binary, a: &Block, b: &Block, width: u32, result: &mut Block) {
    use Binary::{Add, And, Div, Equal, Less, Mul, Or, Rem, ShiftLeft, ShiftRight, Sub, Xor};
    use Sign::{Signed, Unsigned};
    macro_rules! specialised {
        ($($usual:expr),*) => {$(
            if op == $usual {
                return fill(result, |lane| $usual.apply(a[lane], b[lane], width));
            }
        )*};
    }
    specialised!(
        Add,
        Sub,
        Mul,
        And,
        Or,
        Xor,
        Equal,
        Less(Unsigned),
        Less(Signed),
        Div(Unsigned),
        Rem(Unsigned)
    );
    specialised!(ShiftLeft, ShiftRight(Unsigned), ShiftRight(Signed));
    fill(result, |lane| op.apply(a[lane], b[lane], width));
}

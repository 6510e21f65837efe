//! Fuses chains of sums, constant products and products into one many-operand sum each.

use crate::library::MOST_HELD_BITS;
use crate::operation::{Binary, Unary, shift_modulus};
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::{Costs, mask};
use std::collections::BTreeMap;

/// A sum is restated over the words that it stems from only if they are this few,
const MOST_STEMS: usize = 3;
/// and only if each of them serves this many sums, which then share the cost of lifting it.
const LEAST_SHARES: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Atom {
    Word(Word),
    Product(Word, Word),
    /// How many of the word's bits are set.
    Ones(Word),
}

/// `constant + Σ coefficient · atom`, modulo the word size.
#[derive(Clone, Default)]
pub(crate) struct LinearForm {
    pub constant: u64,
    pub terms: BTreeMap<Atom, u64>,
}

impl LinearForm {
    fn add(&mut self, atom: Atom, coefficient: u64) {
        let total = self.terms.entry(atom).or_default();
        *total = total.wrapping_add(coefficient);
    }

    fn add_word(&mut self, graph: &WordGraph, word: Word, coefficient: u64) {
        match graph.value(word) {
            Some(value) => self.constant = self.constant.wrapping_add(value.wrapping_mul(coefficient)),
            None => self.add(Atom::Word(word), coefficient),
        }
    }

    fn words(&self) -> impl Iterator<Item = Word> + '_ {
        self.terms.keys().filter_map(|atom| if let Atom::Word(word) = *atom { Some(word) } else { None })
    }

    fn is_shift(&self, width: u32) -> bool {
        self.terms.len() == 1
            && self.constant == 0
            && self.terms.values().all(|c| (c & mask(width)).count_ones() <= 1)
    }
}

/// The sums of a graph.
pub(crate) struct Sums {
    fused: Vec<bool>,
    restated: Vec<Option<LinearForm>>,
    shared: Vec<bool>,
}

impl Sums {
    /// Where selectors are what costs, sums that stem from the same few words are restated over them.
    pub fn find(graph: &WordGraph, usage: &Usage, costs: &Costs) -> Self {
        let count = graph.len();
        let mut sums =
            Self { fused: vec![false; count], restated: vec![None; count], shared: vec![false; count] };
        let mut operand_bits: Vec<_> = graph.words().map(|word| usage.built_bits(graph, word)).collect();
        for word in graph.words().filter(|&word| usage.reads(word) > 0) {
            if compound(graph, word).is_some() {
                operand_bits[word.index()] =
                    graph.node(word).operands().map(|part| graph.significant_bits(part)).sum();
            } else if let Some(parts) = parts(graph, word) {
                let mut total = 0;
                for (part, _) in parts.into_iter().filter(|&(part, _)| graph.value(part).is_none()) {
                    let bits = operand_bits[part.index()];
                    let has_room = costs.selectors_dominate() || bits < MOST_HELD_BITS;
                    let fused = is_sum(graph, part) && usage.reads(part) == 1 && has_room;
                    sums.fused[part.index()] = fused;
                    total += if fused { bits } else { graph.significant_bits(part) };
                }
                operand_bits[word.index()] = total;
            }
        }
        if costs.selectors_dominate() {
            fuse_shared_multiples(graph, usage, &mut sums.fused);
            sums.restate(graph, usage);
        }
        sums
    }

    /// Whether `word` is part of a larger sum, and so needs no bits of its own.
    pub fn is_fused(&self, word: Word) -> bool {
        self.fused[word.index()]
    }

    /// Whether many sums are stated over `word`.
    pub fn is_shared(&self, word: Word) -> bool {
        self.shared[word.index()]
    }

    /// What `word` adds up, if it is a sum or a product.
    pub fn form(&self, graph: &WordGraph, word: Word) -> Option<LinearForm> {
        if !is_sum(graph, word) {
            return None;
        }
        if let Some(form) = &self.restated[word.index()] {
            return Some(form.clone());
        }
        let mut form = LinearForm::default();
        let mut pending = vec![(word, 1u64)];
        while let Some((next, scale)) = pending.pop() {
            if next != word && !self.is_fused(next) {
                form.add_word(graph, next, scale);
            } else if let Some(atom) = compound(graph, next) {
                form.add(atom, scale);
            } else {
                pending
                    .extend(parts(graph, next)?.into_iter().map(|(part, c)| (part, c.wrapping_mul(scale))));
            }
        }
        Some(form)
    }

    fn restate(&mut self, graph: &WordGraph, usage: &Usage) {
        for word in graph.words().filter(|&word| usage.reads(word) > 0) {
            self.restated[word.index()] = self.stems(graph, word);
        }
        for word in graph.words() {
            let fused = self.is_fused(word);
            self.restated[word.index()].take_if(|form| fused || form.is_shift(graph.width()));
        }
        // Dropping a sum takes a share from its other stems; the second pass catches most of that.
        for _ in 0..2 {
            let mut shares = vec![0; graph.len()];
            self.restated
                .iter()
                .flatten()
                .flat_map(LinearForm::words)
                .for_each(|stem| shares[stem.index()] += 1);
            for form in &mut self.restated {
                form.take_if(|form| form.words().any(|stem| shares[stem.index()] < LEAST_SHARES));
            }
        }
        self.restated
            .iter()
            .flatten()
            .flat_map(LinearForm::words)
            .for_each(|stem| self.shared[stem.index()] = true);
    }

    fn stems(&self, graph: &WordGraph, word: Word) -> Option<LinearForm> {
        let mut form = LinearForm::default();
        for (part, scale) in parts(graph, word)? {
            match &self.restated[part.index()] {
                Some(inner) => {
                    form.constant = form.constant.wrapping_add(inner.constant.wrapping_mul(scale));
                    inner.terms.iter().for_each(|(&atom, c)| form.add(atom, c.wrapping_mul(scale)));
                }
                None if self.is_fused(part) => return None,
                None => form.add_word(graph, part, scale),
            }
        }
        (form.terms.len() <= MOST_STEMS).then_some(form)
    }
}

/// Fuses each multiple of a word into all the long sums that read it, if nothing else does. Equal words are one node, so
/// that happens wherever two sums weigh a word alike, and a count takes the multiple for the price of the word.
pub(crate) fn fuse_shared_multiples(graph: &WordGraph, usage: &Usage, fused: &mut [bool]) {
    let is_addition = |word| matches!(graph.node(word), Node::Binary(Binary::Add | Binary::Sub, ..));
    let is_link = |word: Word| is_addition(word) && fused[word.index()];
    let mut reads = vec![0; graph.len()];
    for word in usage.live().filter(|&word| is_addition(word)) {
        if is_link(word) || graph.node(word).operands().any(is_link) {
            graph.node(word).operands().for_each(|part| reads[part.index()] += 1);
        }
    }
    for word in usage.live().filter(|&word| reads[word.index()] == usage.reads(word).max(2)) {
        if let Some(&[(scaled, _)]) = parts(graph, word).as_deref() {
            (fused[word.index()], fused[scaled.index()]) = (true, false);
        }
    }
}

/// `word` as an atom, if it is a sum of bits that is not linear in its operands.
pub(crate) fn compound(graph: &WordGraph, word: Word) -> Option<Atom> {
    match *graph.node(word) {
        Node::Binary(Binary::Mul, a, b) if graph.value(b).is_none() => Some(Atom::Product(a, b)),
        Node::Unary(Unary::CountOnes, a) => Some(Atom::Ones(a)),
        _ => None,
    }
}

pub(crate) fn is_sum(graph: &WordGraph, word: Word) -> bool {
    compound(graph, word).is_some() || parts(graph, word).is_some()
}

/// The operands of `word` with their coefficients, if it is linear in them.
pub(crate) fn parts(graph: &WordGraph, word: Word) -> Option<Vec<(Word, u64)>> {
    let Node::Binary(op, a, b) = *graph.node(word) else { return None };
    match (op, graph.value(b)) {
        (Binary::Add, _) => Some(vec![(a, 1), (b, 1)]),
        (Binary::Sub, _) => Some(vec![(a, 1), (b, u64::MAX)]),
        (Binary::Mul, Some(factor)) => Some(vec![(a, factor)]),
        (Binary::ShiftLeft, Some(count)) => {
            Some(vec![(a, 1 << (count % u64::from(shift_modulus(graph.width()))))])
        }
        _ => None,
    }
}

//! Turns a selection among linear forms of the same few words into products by selected coefficients.
//!
//! `c ? k·a + m·b : l·a + n·b` is `(c ? k : l)·a + (c ? m : n)·b`, by the distributive law, and so on for a whole tree
//! of selections and lookups. That is one sum in place of one for each arm, and selecting constants is nearly free.
//!
//! The words `a` and `b` are the arms' *stems*. To find them, start from the set of arms and keep replacing the latest
//! linear word in it by its operands. The set is always one that every arm is linear in, and the smallest is taken.

use super::Renamed;
use super::estimate::{Estimates, carries, product, scaling};
use crate::linear::parts;
use crate::operation::Binary;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::{Sign, Work, mask};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const MOST_STEMS: usize = 4;
/// The search for stems takes at most so many steps for each arm, which keeps it linear in the graph.
const STEPS_FOR_AN_ARM: usize = 8;
const GUARD_CMUXES_FOR_AN_ARM: u64 = 4;

/// A coefficient for each stem, and last the constant term.
type Form = [u64; MOST_STEMS + 1];

/// Selections and lookups, of which all but the last are read only as an arm of another.
struct Tree {
    /// Operands first.
    choices: Vec<Word>,
    stems: Vec<Word>,
    forms: FxHashMap<Word, Form>,
}

/// The trees that are cheaper as products, by their last choice.
pub(super) struct Coefficients<'a> {
    graph: &'a WordGraph,
    trees: FxHashMap<Word, Tree>,
}

impl<'a> Coefficients<'a> {
    pub fn find(estimates: &Estimates<'a>) -> Self {
        let (graph, mut inner, mut trees) = (estimates.graph, FxHashSet::default(), FxHashMap::default());
        for top in estimates.usage.live().rev().filter(|&word| arms(graph, word).next().is_some()) {
            if inner.contains(&top) {
                continue;
            }
            let (mut pending, mut choices, mut leaves) = (vec![top], Vec::new(), BTreeSet::new());
            while let Some(choice) = pending.pop() {
                choices.push(choice);
                for arm in arms(graph, choice) {
                    if estimates.usage.reads(arm) == 1 && arms(graph, arm).next().is_some() {
                        inner.insert(arm);
                        pending.push(arm);
                    } else {
                        leaves.insert(arm);
                    }
                }
            }
            choices.reverse();
            let tree = Tree::over(graph, choices, &leaves);
            trees.extend(tree.filter(|tree| tree.pays(estimates, top, &leaves)).map(|tree| (top, tree)));
        }
        Self { graph, trees }
    }

    /// Records the sum that replaces `word`, if it ends such a tree.
    pub fn as_products(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let tree = self.trees.get(&word)?;
        // A lookup's test of its range is made once, on the sum, and not in every bit of every coefficient.
        let zero = new.constant(0);
        let (index, beyond) = match *self.graph.node(word) {
            Node::Lookup { index, ref entries } => {
                let cells = new.constant(entries.len().next_power_of_two() as u64 - 1);
                let address = new.binary(Binary::And, renamed(index), cells);
                (Some((word, address)), new.binary(Binary::Less(Sign::Unsigned), cells, renamed(index)))
            }
            _ => (None, zero),
        };
        let mut sum = tree.coefficient(self.graph, MOST_STEMS, index, new, renamed);
        for (place, &stem) in tree.stems.iter().enumerate() {
            let coefficient = tree.coefficient(self.graph, place, index, new, renamed);
            let term = new.binary(Binary::Mul, coefficient, renamed(stem));
            sum = new.binary(Binary::Add, sum, term);
        }
        Some(new.select(beyond, zero, sum))
    }
}

impl Tree {
    fn over(graph: &WordGraph, choices: Vec<Word>, leaves: &BTreeSet<Word>) -> Option<Self> {
        let (stems, sums) = find_stems(graph, leaves)?;
        let mut forms = FxHashMap::default();
        let unit = |place, value| std::array::from_fn(|other| if other == place { value } else { 0 });
        let form_of = |forms: &FxHashMap<Word, Form>, word| match graph.value(word) {
            Some(value) => unit(MOST_STEMS, value),
            None => forms[&word],
        };
        forms.extend(stems.iter().enumerate().map(|(place, &stem)| (stem, unit(place, 1))));
        for &sum in sums.iter().rev() {
            let mut form = Form::default();
            for (part, scale) in parts(graph, sum)? {
                let part: Form = form_of(&forms, part);
                form = std::array::from_fn(|place| form[place].wrapping_add(part[place].wrapping_mul(scale)));
            }
            forms.insert(sum, form);
        }
        let forms = leaves.iter().map(|&leaf| (leaf, form_of(&forms, leaf))).collect();
        Some(Self { choices, stems, forms })
    }

    fn pays(&self, estimates: &Estimates, top: Word, leaves: &BTreeSet<Word>) -> bool {
        let (graph, bits) = (estimates.graph, estimates.bits(top));
        let stems: Work = self.stems.iter().map(|&stem| estimates.selectors(stem)).sum();
        // As it is, each arm is either an adder, or a count of the stems' bits from its lowest column up.
        let sums = leaves.iter().filter(|&&leaf| graph.value(leaf).is_none() && !self.stems.contains(&leaf));
        let count = |sum: &Word| {
            let factors = self.forms[sum][..MOST_STEMS].iter().filter(|&&factor| factor & mask(bits) != 0);
            factors.map(|factor| scaling(bits - factor.trailing_zeros(), *factor)).sum::<Work>()
        };
        let by_counts = stems + sums.clone().map(count).sum();
        let as_it_is = by_counts.min(sums.map(|&sum| estimates.selectors(sum)).sum());

        // A coefficient's bit guards its rows through a diagram over the conditions, unless a lift is cheaper.
        let selector = Work::LIFT.min(Work::CMUX * GUARD_CMUXES_FOR_AN_ARM * leaves.len() as u64);
        let term = |place: usize| {
            let fold = |(set, clear), form: &Form| (set | form[place], clear | !form[place]);
            let (set, clear) = self.forms.values().fold((0, 0), fold);
            let varying = (set & clear & mask(bits)).count_ones();
            // So few arms cannot tell more bits apart.
            let distinct = u64::from(varying).min((1 << (leaves.len() - 1).min(8)) - 1);
            selector * distinct + if place < MOST_STEMS { product(bits, varying.max(1)) } else { Work::FREE }
        };
        let terms: Work = (0..self.stems.len()).chain([MOST_STEMS]).map(term).sum();
        stems + terms + carries(bits) < as_it_is
    }

    /// Records the same choices among the arms' coefficients at `place`. `address` is a lookup and its new index.
    fn coefficient(
        &self,
        old: &WordGraph,
        place: usize,
        address: Option<(Word, Word)>,
        new: &mut WordGraph,
        renamed: Renamed,
    ) -> Word {
        let mut chosen = FxHashMap::default();
        let mut last = new.constant(0);
        for &choice in &self.choices {
            let arm =
                |arm| chosen.get(&arm).copied().unwrap_or_else(|| new.constant(self.forms[&arm][place]));
            let arms: Vec<_> = arms(old, choice).map(arm).collect();
            last = match *old.node(choice) {
                Node::Select { condition, .. } => new.select(renamed(condition), arms[0], arms[1]),
                Node::Lookup { index, .. } => {
                    let own = address.filter(|&(lookup, _)| lookup == choice);
                    new.lookup(own.map_or(renamed(index), |(_, address)| address), &arms)
                }
                _ => unreachable!("only choices have arms"),
            };
            chosen.insert(choice, last);
        }
        last
    }
}

/// The fewest stems of `leaves`, and the sums that lead to them, latest first.
fn find_stems(graph: &WordGraph, leaves: &BTreeSet<Word>) -> Option<(Vec<Word>, Vec<Word>)> {
    let is_secret = |word: &Word| graph.value(*word).is_none();
    let mut open: BTreeSet<_> = leaves.iter().copied().filter(is_secret).collect();
    let (mut closed, mut sums, mut best) = (Vec::new(), Vec::new(), None::<(Vec<Word>, usize)>);
    while closed.len() <= MOST_STEMS && sums.len() < STEPS_FOR_AN_ARM * leaves.len() {
        let Some(latest) = open.pop_last() else { break };
        let Some(parts) = parts(graph, latest) else {
            closed.push(latest);
            continue;
        };
        open.extend(parts.into_iter().map(|(part, _)| part).filter(is_secret));
        sums.push(latest);
        if open.len() + closed.len() <= best.as_ref().map_or(MOST_STEMS, |(stems, _)| stems.len()) {
            best = Some((open.iter().chain(&closed).copied().collect(), sums.len()));
        }
    }
    best.map(|(stems, steps)| (stems, sums[..steps].to_vec()))
}

/// What `word` chooses among, if it is a selection or a lookup.
fn arms(graph: &WordGraph, word: Word) -> impl Iterator<Item = Word> + '_ {
    let node = graph.node(word);
    node.operands().skip(1).take_while(move |_| matches!(node, Node::Select { .. } | Node::Lookup { .. }))
}

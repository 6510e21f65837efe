//! Splits a long chain of choices among constants into stretches, so that one bit of each is lifted, and not every bit.
//!
//! In `at = matches[i] ? i : at` the word passes through the whole diagram of each condition, and all its bits must be
//! refreshed every few links. So each *stretch* starts afresh, from a constant that differs from all its values in one
//! bit. That bit tells at no cost whether any condition held, and it alone selects between the stretch and those before.

use super::Renamed;
use super::estimate::Estimates;
use super::literal::Literal;
use crate::operation::Binary;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::{Work, mask};
use rustc_hash::{FxHashMap, FxHashSet};

/// About how many CMUXes in a row a word takes before it must be refreshed.
const STRETCH_CMUXES: u32 = 1600;
/// A stretch of fewer links saves too little.
const LEAST_LINKS: usize = 4;
/// So many parts of a condition are looked at.
const MOST_PARTS: u32 = 64;

/// `condition ? value : earlier`.
#[derive(Clone, Copy)]
struct Link {
    condition: Literal,
    value: u64,
    earlier: Word,
}

/// The stretches of each chain, both latest first, by its last word.
pub(super) struct Stretches(FxHashMap<Word, Vec<Vec<Link>>>);

impl Stretches {
    pub fn find(estimates: &Estimates) -> Self {
        let (graph, usage) = (estimates.graph, estimates.usage);
        let (mut chains, mut inner) = (FxHashMap::default(), FxHashSet::default());
        // A flag's chain has only the one bit to refresh.
        for top in usage.live().rev().filter(|&top| estimates.bits(top) > 1) {
            if inner.contains(&top) {
                continue;
            }
            let before = |later: &Link| link(graph, later.earlier).filter(|_| usage.reads(later.earlier) == 1);
            let (mut stretches, mut cmuxes) = (vec![Vec::<Link>::new()], 0);
            for link in std::iter::successors(link(graph, top), before) {
                let height = height(estimates, link.condition);
                if cmuxes + height > STRETCH_CMUXES {
                    stretches.push(Vec::new());
                    cmuxes = 0;
                }
                cmuxes += height;
                inner.extend((usage.reads(link.earlier) == 1).then_some(link.earlier));
                stretches.last_mut().into_iter().for_each(|stretch| stretch.push(link));
            }
            if stretches.len() > 1 {
                chains.insert(top, stretches);
            }
        }
        Self(chains)
    }

    /// Records the stretches that replace `word`, if it ends such a chain.
    pub fn as_stretches(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let stretches = self.0.get(&word)?;
        let chain = |start, links: &[Link], new: &mut WordGraph| {
            links.iter().rfold(start, |earlier, &Link { condition, value, .. }| {
                let value = new.constant(value);
                let [if_true, if_false] = if condition.is_set { [value, earlier] } else { [earlier, value] };
                new.select(renamed(condition.word), if_true, if_false)
            })
        };
        let mut so_far = renamed(stretches.last()?.last()?.earlier);
        for links in stretches.iter().rev() {
            let agreed = links.iter().fold(mask(new.width()), |agreed, link| agreed & !(link.value ^ links[0].value));
            if agreed == 0 || links.len() < LEAST_LINKS {
                so_far = chain(so_far, links, new);
                continue;
            }
            let mark = 1 << agreed.trailing_zeros();
            let [start, bit] = [links[0].value ^ mark, mark].map(|value| new.constant(value));
            let chosen = chain(start, links, new);
            let is_set = new.binary(Binary::And, chosen, bit);
            let [if_set, if_clear] = if links[0].value & mark != 0 { [chosen, so_far] } else { [so_far, chosen] };
            so_far = new.select(is_set, if_set, if_clear);
        }
        Some(so_far)
    }
}

fn link(graph: &WordGraph, word: Word) -> Option<Link> {
    let Node::Select { condition, if_true, if_false } = *graph.node(word) else { return None };
    let condition = Literal::of(graph, condition);
    let if_set = graph.value(if_true).map(|value| Link { condition, value, earlier: if_false });
    if_set.or_else(|| Some(Link { condition: !condition, value: graph.value(if_false)?, earlier: if_true }))
}

/// About the most CMUXes in a row in a selection by `condition`. A test of computed words is lifted, and so takes one.
fn height(estimates: &Estimates, condition: Literal) -> u32 {
    let (graph, mut pending, mut height) = (estimates.graph, vec![condition], 0);
    for _ in 0..MOST_PARTS {
        let Some(part) = pending.pop() else { break };
        match (part.conjuncts(graph).or_else(|| (!part).conjuncts(graph)), graph.node(part.word)) {
            (Some(parts), _) => pending.extend(parts),
            (_, &Node::Binary(Binary::Equal | Binary::Less(_), a, b)) if estimates.selector(part.word) < Work::LIFT => {
                height += [a, b].map(|word| estimates.slice(word).mask.count_ones()).iter().sum::<u32>();
            }
            _ => height += 1,
        }
    }
    height.min(STRETCH_CMUXES)
}

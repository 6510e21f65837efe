//! Splits a long chain of choices among constants into stretches, so that one bit of each is lifted, and not every bit.
//!
//! In `at = matches[i] ? i : at` the word passes through the whole diagram of each condition, and all its bits must be
//! refreshed every few links. So each *stretch* starts afresh, from the complement of its first value. A bit in which
//! all its values agree then tells whether any condition held, and it alone selects between the stretch and those before.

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

/// `word` is `condition ? value : earlier`.
#[derive(Clone, Copy)]
struct Link {
    word: Word,
    condition: Literal,
    value: u64,
    earlier: Word,
}

#[derive(Clone, Copy)]
struct Stretch {
    first: Link,
    last: Word,
    /// A bit in which all its values agree.
    mark: u64,
}

/// The first and the last link of each stretch. Those between stay as they are.
pub(super) struct Stretches(FxHashMap<Word, (Link, Stretch)>);

impl Stretches {
    pub fn find(estimates: &Estimates) -> Self {
        let (graph, usage) = (estimates.graph, estimates.usage);
        let (mut ends, mut inner) = (FxHashMap::default(), FxHashSet::default());
        // A flag's chain has only the one bit to refresh.
        for top in usage.live().rev().filter(|&top| estimates.bits(top) > 1) {
            if inner.contains(&top) {
                continue;
            }
            let before =
                |later: &Link| link(graph, later.earlier).filter(|_| usage.reads(later.earlier) == 1);
            let (mut links, mut cmuxes) = (Vec::new(), 0);
            for link in std::iter::successors(link(graph, top), before) {
                inner.insert(link.word);
                let height = height(estimates, link.condition);
                cmuxes += height;
                if cmuxes > STRETCH_CMUXES {
                    if let Some(stretch) = Stretch::of(&links, graph.width()) {
                        ends.extend([links[0], stretch.first].map(|link| (link.word, (link, stretch))));
                    }
                    (links, cmuxes) = (Vec::new(), height);
                }
                links.push(link);
            }
        }
        Self(ends)
    }

    /// Records what replaces `word`, if it starts or ends a stretch.
    pub fn as_stretch(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let &(link, Stretch { first, last, mark }) = self.0.get(&word)?;
        let [value, start, mark_bit] = [link.value, !first.value, mark].map(|value| new.constant(value));
        let earlier = if word == first.word { start } else { renamed(link.earlier) };
        let chosen = link.condition.renamed(renamed).select(new, value, earlier);
        if word != last {
            return Some(chosen);
        }
        let (is_set, before) = (new.binary(Binary::And, chosen, mark_bit), renamed(first.earlier));
        let [if_set, if_clear] = if first.value & mark != 0 { [chosen, before] } else { [before, chosen] };
        Some(new.select(is_set, if_set, if_clear))
    }
}

impl Stretch {
    /// Of these links, latest first.
    fn of(links: &[Link], width: u32) -> Option<Self> {
        let first = *links.last().filter(|_| links.len() >= LEAST_LINKS)?;
        let agreed = links.iter().fold(mask(width), |agreed, link| agreed & !(link.value ^ first.value));
        (agreed != 0).then(|| Self { first, last: links[0].word, mark: 1 << agreed.trailing_zeros() })
    }
}

fn link(graph: &WordGraph, word: Word) -> Option<Link> {
    let Node::Select { condition, if_true, if_false } = *graph.node(word) else { return None };
    let condition = Literal::of(graph, condition);
    let if_set = graph.value(if_true).map(|value| Link { word, condition, value, earlier: if_false });
    if_set.or_else(|| {
        Some(Link { word, condition: !condition, value: graph.value(if_false)?, earlier: if_true })
    })
}

/// About the most CMUXes in a row in a selection by `condition`. A test of computed words is lifted, and so takes one.
fn height(estimates: &Estimates, condition: Literal) -> u32 {
    let (graph, mut pending, mut height) = (estimates.graph, vec![condition], 0);
    for _ in 0..MOST_PARTS {
        let Some(part) = pending.pop() else { break };
        match (part.conjuncts(graph).or_else(|| (!part).conjuncts(graph)), graph.node(part.word)) {
            (Some(parts), _) => pending.extend(parts),
            (_, &Node::Binary(Binary::Equal | Binary::Less(_), a, b))
                if estimates.selector(part.word) < Work::LIFT =>
            {
                height += [a, b].map(|word| estimates.slice(word).mask.count_ones()).iter().sum::<u32>();
            }
            _ => height += 1,
        }
    }
    height.min(STRETCH_CMUXES)
}

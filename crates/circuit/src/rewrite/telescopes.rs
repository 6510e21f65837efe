//! Turns a choice among the partial sums of one series into a single sum, by telescoping.
//!
//! A loop that a secret can `break` leaves `stop[0] ? s[0] : stop[1] ? s[1] : …`, which needs the bits of every
//! `s[k]`. Where `s[k + 1] = s[k] ± step[k]`, that is `s[0] ± Σ (goes_on[k] ? step[k] : 0)`, which is one count.

use super::Renamed;
use super::literal::Literal;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use rustc_hash::{FxHashMap, FxHashSet};

const LEAST_LINKS: usize = 4;
/// From one exit to the next.
const MOST_STEPS: usize = 3;

/// `goes_on ? rest : exit`.
#[derive(Clone, Copy)]
struct Link {
    goes_on: Literal,
    exit: Word,
    rest: Word,
}

/// The links of a chain, outermost first, each with what the next exit adds or subtracts.
type Chain = Vec<(Link, Vec<(Binary, Word)>)>;

/// By their outermost selections.
pub(super) struct Telescopes(FxHashMap<Word, Chain>);

impl Telescopes {
    pub fn find(graph: &WordGraph, usage: &Usage) -> Self {
        let (mut chains, mut inner) = (FxHashMap::default(), FxHashSet::default());
        for top in usage.live().rev() {
            if inner.contains(&top) {
                continue;
            }
            for (chain, is_whole) in links(graph, top).map(|first| chain_from(graph, usage, first)) {
                inner.extend(chain.iter().map(|(link, ..)| link.rest));
                if is_whole && chain.iter().filter(|(_, steps)| !steps.is_empty()).count() >= LEAST_LINKS {
                    chains.insert(top, chain);
                }
            }
        }
        Self(chains)
    }

    /// Records the sum that replaces `word`, if it is such a choice.
    pub fn as_sum(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let chain = self.0.get(&word)?;
        let (mut sum, mut is_running, zero) = (renamed(chain[0].0.exit), new.constant(1), new.constant(0));
        for &(Link { goes_on, .. }, ref steps) in chain {
            let flag = goes_on.renamed(renamed).as_flag(new);
            is_running = new.binary(Binary::And, is_running, flag);
            for &(op, step) in steps {
                let step = new.select(is_running, renamed(step), zero);
                sum = new.binary(op, sum, step);
            }
        }
        Some(sum)
    }
}

/// The ways to read `word` as a link.
fn links(graph: &WordGraph, word: Word) -> impl Iterator<Item = Link> {
    let ways = match *graph.node(word) {
        Node::Select { condition, if_true, if_false } => {
            let holds = Literal::of(graph, condition);
            Some([(holds, if_false, if_true), (!holds, if_true, if_false)])
        }
        _ => None,
    };
    ways.into_iter().flatten().map(|(goes_on, exit, rest)| Link { goes_on, exit, rest })
}

/// Also says whether it goes on to the innermost arm.
fn chain_from(graph: &WordGraph, usage: &Usage, mut link: Link) -> (Chain, bool) {
    let mut chain = Vec::new();
    loop {
        let step_to = |next| Some((link, steps(graph, link.exit, next, MOST_STEPS)?));
        if let Some(last) = step_to(link.rest) {
            chain.push(last);
            return (chain, true);
        }
        // A partial sum that more than its link and the next sum read has its bits anyway.
        let ways =
            links(graph, link.rest).filter(|next| usage.reads(link.rest) == 1 && usage.reads(next.exit) <= 2);
        let ways = ways.filter_map(|next| Some((next, step_to(next.exit)?)));
        let Some((next, step)) = ways.min_by_key(|(_, (_, steps))| steps.len()) else {
            return (chain, false);
        };
        chain.push(step);
        link = next;
    }
}

/// What is added to `from` or taken from it to give `to`, in at most so many steps.
fn steps(graph: &WordGraph, from: Word, to: Word, most: usize) -> Option<Vec<(Binary, Word)>> {
    if from == to {
        return Some(Vec::new());
    }
    let Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) = *graph.node(to) else { return None };
    let through =
        |base, step| Some([steps(graph, from, base, most.checked_sub(1)?)?, vec![(op, step)]].concat());
    through(a, b).or_else(|| through(b, a).filter(|_| op == Binary::Add))
}

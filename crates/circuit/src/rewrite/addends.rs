//! Moves a condition from a sum onto its addend, so that a run of conditional updates fuses into one sum.

use super::Renamed;
use super::estimate::{Estimates, carries};
use super::literal::Literal;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Work;
use rustc_hash::FxHashMap;

/// What a bit costs in a tall count: its steps, and its share of the lifts of carries.
const COUNTED_BIT_CMUXES: u64 = 12;

/// The search for the word that both arms update goes through so many sums.
const MOST_SUMS: usize = 3;

/// What is added to a word or taken from it, in the new graph.
type Step = (Binary, Word);

/// The selections between updates of one word, each with that word and its step.
///
/// `c ? x + y : x + z` becomes `x + (c ? y : z)`, and so on for a tree of such selections.
#[derive(Default)]
pub(super) struct Steps(FxHashMap<Word, (Word, Step)>);

impl Steps {
    /// Records the sum that replaces `word`, if it is such a selection.
    pub fn as_sum(
        &mut self,
        old: &WordGraph,
        usage: &Usage,
        word: Word,
        new: &mut WordGraph,
        renamed: Renamed,
    ) -> Option<Word> {
        let Node::Select { condition, if_true, if_false } = *old.node(word) else { return None };
        let [yes, no] = [if_true, if_false].map(|arm| self.bases(old, usage, renamed, arm, MOST_SUMS));
        let shared = yes.iter().filter_map(|yes| Some((yes, no.iter().find(|no| no.0 == yes.0)?)));
        let (yes, no) = shared.max_by_key(|(yes, _)| yes.0)?;
        let (base, zero) = (yes.0, new.constant(0));
        let steps = [yes, no].map(|(_, steps)| {
            steps.iter().fold(None, |sum, &step| Some(sum.map_or(step, |sum| joined(new, sum, step))))
        });
        let op =
            if steps.iter().flatten().all(|step| step.0 == Binary::Sub) { Binary::Sub } else { Binary::Add };
        // A negation is an adder of its own, unless a count takes the tape's bits as they are.
        if steps.iter().flatten().any(|&(own, step)| own != op && !is_of_tape(new, step)) {
            return None;
        }
        let [yes, no] = steps.map(|step| match step {
            Some((own, step)) if own != op => new.binary(Binary::Sub, zero, step),
            _ => step.map_or(zero, |step| step.1),
        });
        let step = new.select(renamed(condition), yes, no);
        self.0.insert(word, (base, (op, step)));
        Some(new.binary(op, renamed(base), step))
    }

    /// The words that `word` updates, itself included, each with the steps from there.
    fn bases(
        &self,
        old: &WordGraph,
        usage: &Usage,
        renamed: Renamed,
        word: Word,
        sums: usize,
    ) -> Vec<(Word, Vec<Step>)> {
        let mut bases = vec![(word, Vec::new())];
        let mut follow = |base: Word, part: Step| {
            let below = self.bases(old, usage, renamed, base, sums - 1).into_iter();
            bases.extend(below.map(|(base, parts)| (base, [parts, vec![part]].concat())));
        };
        match (old.node(word), self.0.get(&word)) {
            _ if sums == 0 || usage.reads(word) > 1 => {}
            (_, Some(&(base, step))) => follow(base, step),
            (&Node::Binary(op @ (Binary::Add | Binary::Sub), a, b), _) => {
                follow(a, (op, renamed(b)));
                if op == Binary::Add {
                    follow(b, (op, renamed(a)));
                }
            }
            _ => {}
        }
        bases
    }
}

fn joined(graph: &mut WordGraph, (op, a): Step, (other, b): Step) -> Step {
    (op, graph.binary(if op == other { Binary::Add } else { Binary::Sub }, a, b))
}

fn is_of_tape(graph: &WordGraph, word: Word) -> bool {
    match *graph.node(word) {
        Node::Binary(Binary::And, a, b) => {
            graph.value(b).is_some() && matches!(graph.node(a), Node::Input(..))
        }
        ref node => matches!(node, Node::Input(..) | Node::Constant(_)),
    }
}

/// `sum` as `base ± step`.
fn as_step(graph: &WordGraph, sum: Word, is_base: impl Fn(Word) -> bool) -> Option<(Binary, Word, Word)> {
    match *graph.node(sum) {
        Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) if is_base(a) => Some((op, a, b)),
        Node::Binary(Binary::Add, a, b) if is_base(b) => Some((Binary::Add, b, a)),
        _ => None,
    }
}

/// One cell's part in `cells[index] ±= step`.
#[derive(Clone, Copy)]
struct Write {
    hit: Literal,
    cell: Word,
    op: Binary,
    step: Word,
    /// What is written, which all cells of the update share.
    sum: Word,
}

/// The updates `cells[index] ±= step` that are better made as `cell ± (hit ? step : 0)` for each cell.
///
/// The two agree, since a cell is written only where the lookup read that very cell. The first form pays for an adder
/// in each update. The second pays for one count for each cell, however many updates follow each other before the
/// cell is read. So it is a whole run of updates that is priced.
pub(super) struct Updates(FxHashMap<Word, Write>);

impl Updates {
    pub fn find(estimates: &Estimates) -> Self {
        let (graph, usage) = (estimates.graph, estimates.usage);
        let mut writes = FxHashMap::default();
        // Each update's run is named by its first update, and has a price as it is and a price in place.
        let mut run_of: FxHashMap<Word, Word> = FxHashMap::default();
        let mut prices: FxHashMap<Word, [Work; 2]> = FxHashMap::default();
        for (word, write) in usage.live().filter_map(|word| Some((word, as_write(graph, usage, word)?))) {
            // A cell that only this update's lookup and write read is never needed as bits.
            let earlier: Option<&Write> = writes.get(&write.cell).filter(|_| usage.reads(write.cell) == 2);
            let is_new = !run_of.contains_key(&write.sum);
            let run = earlier.map_or(write.sum, |earlier| run_of[&earlier.sum]);
            let [as_it_is, in_place] = prices.entry(*run_of.entry(write.sum).or_insert(run)).or_default();
            let bits = u64::from(estimates.bits(word));
            if is_new {
                *as_it_is += Work::LIFT * bits;
                *in_place += estimates.selectors(write.step);
            }
            if earlier.is_none() {
                *in_place += estimates.selectors(write.cell) + carries(estimates.bits(word));
            }
            *as_it_is += Work::CMUX * 2 * bits;
            *in_place += Work::CMUX * COUNTED_BIT_CMUXES * estimates.bits(write.step).into();
            writes.insert(word, write);
        }
        // A sum that something else reads is made anyway.
        let mut cells: FxHashMap<Word, u32> = FxHashMap::default();
        writes.values().for_each(|write| *cells.entry(write.sum).or_default() += 1);
        writes.retain(|_, write| {
            let [as_it_is, in_place] = prices[&run_of[&write.sum]];
            in_place < as_it_is && cells[&write.sum] == usage.reads(write.sum)
        });
        Self(writes)
    }

    /// Records the sum that replaces `word`, if it is a cell after such an update.
    pub fn in_place(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let (write, zero) = (self.0.get(&word)?, new.constant(0));
        let step = write.hit.renamed(renamed).select(new, renamed(write.step), zero);
        Some(new.binary(write.op, renamed(write.cell), step))
    }
}

fn as_write(graph: &WordGraph, usage: &Usage, word: Word) -> Option<Write> {
    let Node::Select { condition, if_true, if_false } = *graph.node(word) else { return None };
    // A test for 0 is recorded as a selection by the index itself.
    let ((written, place), is_set, [sum, cell]) = match place_hit(graph, condition) {
        Some(found) => (found, true, [if_true, if_false]),
        None => ((condition, 0), false, [if_false, if_true]),
    };
    let hit = Literal { word: condition, is_set };
    let reads_cell = |lookup| {
        matches!(graph.node(lookup), Node::Lookup { index, entries }
            if *index == written && entries.get(place as usize) == Some(&cell))
    };
    let (op, lookup, step) = as_step(graph, sum, reads_cell)?;
    (usage.reads(lookup) == 1).then_some(Write { hit, cell, op, step, sum })
}

/// An index, and the value that it has if `hit` holds. A store through a pick among objects tests it with `==`.
fn place_hit(graph: &WordGraph, hit: Word) -> Option<(Word, u64)> {
    let test = |word| match *graph.node(word) {
        Node::Hit { index, cell, .. } => Some((index, cell)),
        Node::Binary(Binary::Equal, index, cell) => Some((index, graph.value(cell)?)),
        _ => None,
    };
    match *graph.node(hit) {
        Node::Binary(Binary::And, a, b) => test(b).or_else(|| test(a)),
        _ => test(hit),
    }
}

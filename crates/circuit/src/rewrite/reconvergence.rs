//! Finds the boxes in logic on single bits: many gates that are all functions of a few bits, as in an S-box.
//!
//! Cuts that are built up from the operands miss these, since nothing near a box's inputs shows which bits they are.
//! This is ABC's *reconvergence-driven cut*, which works from a gate backwards. It keeps a frontier that the gate is a
//! function of, and always replaces the member that widens it least by that member's operands. Inside a box the paths
//! meet again, so the frontier widens and then shrinks to the inputs.

use super::estimate::Estimates;
use super::logic::is_gate;
use crate::operation::Binary;
use crate::word_graph::{Node, Slice, Word};
use juliet_params::Work;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

const MOST_INPUTS: usize = 10;
/// One search gives up at a frontier this wide or after so many steps.
const WIDEST_FRONTIER: usize = 64;
const MOST_STEPS: usize = 512;
/// No search starts from one of the first gates of a search that found nothing.
const SKIPPED_STEPS: usize = 16;
/// A bit with more readers is a control signal, which does not lead to the rest of a box.
const MOST_READERS: usize = 512;

/// The inputs of each box, and its gates in order.
pub(super) fn boxes(estimates: &Estimates) -> Vec<(Vec<Slice>, Vec<Word>)> {
    let mut network = Network { estimates, gates: FxHashMap::default(), readers: FxHashMap::default() };
    let is_gate = |&word: &Word| is_gate(estimates.graph, word) && !estimates.is_wiring(word);
    for word in estimates.usage.live().filter(is_gate) {
        let operands = estimates.graph.node(word).operands().map(|operand| estimates.slice(operand));
        let operands: Vec<_> = operands.filter(|slice| slice.mask != 0).collect();
        operands.iter().for_each(|&operand| network.readers.entry(operand).or_default().push(word));
        let level = operands.iter().filter_map(|bit| Some(network.gates.get(&bit.word)?.1)).max();
        network.gates.insert(word, (operands, level.map_or(0, |level| level + 1)));
    }
    let (mut found, mut done) = (Vec::new(), FxHashSet::default());
    for start in estimates.usage.live().rev().filter(is_gate) {
        let is_dear = |slice: &Slice| estimates.selector(slice.word) == Work::LIFT;
        if done.contains(&start) || !estimates.recipe(start).selectors.iter().any(is_dear) {
            continue;
        }
        match network.search(start) {
            (Some(inputs), _) => {
                let members = network.functions_of(&inputs);
                done.extend(members.iter().copied());
                found.push((inputs, members));
            }
            (None, path) => done.extend(path.into_iter().take(SKIPPED_STEPS)),
        }
    }
    found
}

struct Network<'a> {
    estimates: &'a Estimates<'a>,
    /// The operands of each gate, and the longest path to it.
    gates: FxHashMap<Word, (Vec<Slice>, u32)>,
    readers: FxHashMap<Slice, Vec<Word>>,
}

impl Network<'_> {
    /// The frontier behind which the gates that select most outnumber it, if they do, and the gates that were passed.
    fn search(&self, start: Word) -> (Option<Vec<Slice>>, Vec<Word>) {
        let is_parity = |gate| matches!(self.estimates.graph.node(gate), Node::Binary(Binary::Xor, ..));
        let mut frontier = vec![self.estimates.slice(start)];
        let mut seen: FxHashSet<_> = frontier.iter().copied().collect();
        let (mut path, mut selecting, mut best) = (Vec::new(), 0, (1, None));
        while frontier.len() <= WIDEST_FRONTIER && path.len() < MOST_STEPS {
            // What feeds a box is mostly parities, so in a tie they wait. So do the gates nearer to the inputs.
            let widening = |(place, bit): (usize, &Slice)| {
                let (operands, level) = self.gates.get(&bit.word)?;
                let more = operands.iter().filter(|operand| !seen.contains(operand)).count();
                // A multiplexer's third operand is shared with its neighbours, so it is not held against it.
                Some((more.min(2), is_parity(bit.word), Reverse(level), place))
            };
            let Some((.., place)) = frontier.iter().enumerate().filter_map(widening).min() else { break };
            let gate = frontier.swap_remove(place).word;
            frontier.extend(self.gates[&gate].0.iter().filter(|&&operand| seen.insert(operand)));
            path.push(gate);
            selecting += usize::from(!is_parity(gate));
            if frontier.len() <= MOST_INPUTS && selecting > best.0 + frontier.len() {
                best = (selecting - frontier.len(), Some(frontier.clone()));
            }
        }
        (best.1, path)
    }

    /// The gates that read nothing but `inputs` and each other, in order.
    fn functions_of(&self, inputs: &[Slice]) -> Vec<Word> {
        let mut known: FxHashSet<_> = inputs.iter().copied().collect();
        let (mut pending, mut members) = (inputs.to_vec(), Vec::new());
        while let Some(bit) = pending.pop() {
            for &reader in
                self.readers.get(&bit).filter(|all| all.len() <= MOST_READERS).into_iter().flatten()
            {
                let output = self.estimates.slice(reader);
                if self.gates[&reader].0.iter().all(|operand| known.contains(operand)) && known.insert(output)
                {
                    pending.push(output);
                    members.push(reader);
                }
            }
        }
        members.sort_unstable();
        members
    }
}

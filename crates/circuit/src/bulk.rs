//! How large a graph's circuit will be, found before any of it is built.

use crate::settled::Expandable;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Costs;
use juliet_params::cmux::DEGREE;

impl WordGraph {
    /// About how many words, gates and steps planning `roots` holds at once. It is for what grows with an array, and
    /// takes any other operation for one gate a bit. Only the words of `tape` can be chosen between whole.
    pub fn bulk(&self, roots: &[Word], costs: &Costs, tape: &Expandable) -> u64 {
        let computed =
            roots.iter().copied().filter(|&root| !matches!(self.node(root), Node::Input(_) | Node::Bits(_)));
        let usage = Usage::of(self, &computed.collect::<Vec<_>>());
        let gates = |word: Word| {
            let bits = u64::from(self.range(word).bits());
            match self.node(word) {
                Node::Lookup { entries, .. } => bits * entries.len() as u64,
                Node::Table { entries, .. } if costs.selectors_dominate() => {
                    bits * entries.len().div_ceil(DEGREE / 8) as u64
                }
                Node::Table { entries, .. } => bits * entries.len() as u64,
                Node::TapeLookup { numbers, .. } => {
                    let is_whole =
                        numbers.list().unwrap_or_default().iter().all(|number| tape.contains(number - 1));
                    numbers.len() as u64 * if is_whole { 2 } else { 2 * bits }
                }
                _ => bits,
            }
        };
        let carried_bits = self.words().map(|word| match self.node(word) {
            Node::Bits(sources) => sources.len() as u64,
            Node::TapeSum(sum) => sum.fields().len() as u64 / 8,
            _ => 0,
        });
        self.len() as u64 + carried_bits.sum::<u64>() + usage.live().map(gates).sum::<u64>()
    }
}

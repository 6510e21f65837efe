//! How large a graph's circuit will be, found before any of it is built.

use crate::operation::Binary;
use crate::settled::Expandable;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Costs;
use juliet_params::cmux::DEGREE;

/// About the gates for each bit of a keystream, and for each pair of bits of a division.
const KEYSTREAM_GATES: u64 = 100;
const DIVISION_GATES: u64 = 5;
/// A bit that outlives the window takes steps of its own, and its noise is kept.
const KEPT_BIT: u64 = 4;

impl WordGraph {
    /// About how many words, gates and steps planning `roots` holds at once. Only the words of `tape` can be chosen
    /// between whole.
    pub fn bulk(&self, roots: &[Word], costs: &Costs, tape: &Expandable) -> u64 {
        let is_computed =
            |&root: &Word| !matches!(self.node(root), Node::Constant(_) | Node::Input(..) | Node::Bits(_));
        let computed: Vec<_> = roots.iter().copied().filter(is_computed).collect();
        let usage = Usage::of(self, &computed);
        let bits_of = |word| u64::from(usage.built_bits(self, word));
        let gates = |word: Word| {
            let bits = bits_of(word);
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
                Node::Keystream { .. } => bits * KEYSTREAM_GATES,
                &Node::Binary(op, a, b) if self.value(b).is_none() => match op {
                    Binary::Mul | Binary::MulHigh(_) | Binary::MulOverflows(_) => bits_of(a) * bits_of(b),
                    Binary::Div(_) | Binary::Rem(_) => bits_of(a) * bits_of(b) * DIVISION_GATES,
                    _ => bits,
                },
                _ => bits,
            }
        };
        let carried_bits = self.words().map(|word| match self.node(word) {
            Node::Bits(sources) => sources.len() as u64,
            Node::TapeSum(sum) => sum.fields().len() as u64 / 8,
            _ => 0,
        });
        let kept_bits: u64 = computed.iter().map(|&root| bits_of(root)).sum();
        self.len() as u64
            + KEPT_BIT * kept_bits
            + carried_bits.sum::<u64>()
            + usage.live().map(gates).sum::<u64>()
    }
}

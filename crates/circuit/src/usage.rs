//! How much of each word the roots need: how often it is read, and how many of its low bits.

use crate::operation::{Binary, Unary, shift_modulus};
use crate::word_graph::{Node, Word, WordGraph};

pub(crate) struct Usage {
    reads: Vec<u32>,
    low_bits: Vec<u32>,
}

impl Usage {
    pub fn of(graph: &WordGraph, roots: &[Word]) -> Self {
        let mut usage = Self { reads: vec![0; graph.len()], low_bits: vec![0; graph.len()] };
        let width = graph.width();
        for &root in roots {
            usage.read(root, width);
        }
        for word in graph.words().rev() {
            if usage.reads(word) == 0 {
                continue;
            }
            let needed = usage.low_bits(word);
            let count = |b| graph.value(b).map(|count| (count % u64::from(shift_modulus(width))) as u32);
            match *graph.node(word) {
                Node::Unary(Unary::Not, a) => usage.read(a, needed),
                Node::Unary(Unary::SignExtend(bits), a) => usage.read(a, needed.min(bits)),
                Node::Binary(op, a, b) => {
                    let (from_a, from_b) = match (op, count(b)) {
                        (Binary::Add | Binary::Sub | Binary::Mul | Binary::Or | Binary::Xor, _) => {
                            (needed, needed)
                        }
                        (Binary::And, _) => {
                            (needed.min(graph.range(b).bits()), needed.min(graph.range(a).bits()))
                        }
                        (Binary::ShiftLeft, count) => (needed.saturating_sub(count.unwrap_or(0)), width),
                        (Binary::ShiftRight(_), Some(count)) => (width.min(needed + count), width),
                        _ => (width, width),
                    };
                    usage.read(a, from_a);
                    usage.read(b, from_b);
                }
                Node::Select { condition, if_true, if_false } => {
                    usage.read(condition, width);
                    usage.read(if_true, needed);
                    usage.read(if_false, needed);
                }
                Node::Lookup { index, ref entries } => {
                    usage.read(index, width);
                    entries.iter().for_each(|&entry| usage.read(entry, needed));
                }
                Node::Table { ref index, .. } => {
                    index.iter().for_each(|slice| usage.read(slice.word, 64 - slice.mask.leading_zeros()));
                }
                ref node => node.operands().for_each(|operand| usage.read(operand, width)),
            }
        }
        usage
    }

    /// The words that the roots need, operands first.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = Word> + '_ {
        (0..self.reads.len()).filter(|&index| self.reads[index] > 0).map(Word::at)
    }

    /// How many operands and roots name `word`. None do if it is dead.
    pub fn reads(&self, word: Word) -> u32 {
        self.reads[word.index()]
    }

    /// How many low bits of `word` matter. The others may be given any value.
    pub fn low_bits(&self, word: Word) -> u32 {
        self.low_bits[word.index()]
    }

    /// How many bits of `word` are built: those that matter, less zeros and copies of its sign.
    pub fn built_bits(&self, graph: &WordGraph, word: Word) -> u32 {
        self.low_bits(word).min(graph.significant_bits(word))
    }

    fn read(&mut self, word: Word, low_bits: u32) {
        self.reads[word.index()] += 1;
        self.low_bits[word.index()] = self.low_bits(word).max(low_bits);
    }
}

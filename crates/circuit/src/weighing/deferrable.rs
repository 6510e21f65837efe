//! Finds the live words that are weighted sums of the tape's bits, and so need no work at a window's end.
//!
//! Such a word stays a [`TapeSum`]. A later window adds to it or reads its digits, and one that is printed is weighed
//! straight into the result. A sum whose bits this window needs anyway is not deferred, as they would be made again,
//! unless it only adds a constant to an input.

use super::parts::TapeTerm;
use super::tape_sum::{Field, TapeSum};
use crate::linear::parts;
use crate::operation::{Binary, Unary};
use crate::settled::{BitSource, Expandable, TapeBit};
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::{Sign, mask};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Wiring is followed through this many operations.
const MOST_WIRING: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Constant,
    /// Each bit is a constant, or a bit of the tape or its negation, after so many operations.
    Wiring(u8),
    Sum,
    Other,
}

/// For each of `roots`, its sum if it is one that can wait, and that `accepts` agrees to.
pub fn deferrable(
    graph: &WordGraph,
    roots: &[Word],
    tape: &Expandable,
    accepts: impl Fn(Word, &TapeSum) -> bool,
) -> Vec<Option<Arc<TapeSum>>> {
    let mut finder = Finder::new(graph, tape);
    let is_sum = |word: &Word| finder.kinds[word.index()] == Kind::Sum;
    let mut candidates: Vec<_> = roots.iter().copied().filter(is_sum).collect();
    if !candidates.is_empty() {
        let mut is_needed = vec![false; graph.len()];
        roots.iter().filter(|root| !is_sum(root)).for_each(|root| is_needed[root.index()] = true);
        for word in graph.words().rev() {
            if is_needed[word.index()] {
                graph.node(word).operands().for_each(|operand| is_needed[operand.index()] = true);
            }
        }
        candidates.retain(|&root| !is_needed[root.index()] || finder.is_offset_input(root));
    }
    // Operands come first, so a sum builds on those that it holds.
    candidates.sort_unstable();
    candidates.dedup();
    for root in candidates {
        let Some(sum) = finder.gather(root) else { break };
        finder.sums.insert(root, sum);
    }
    roots.iter().map(|root| finder.sums.get(root).filter(|sum| accepts(*root, sum)).cloned()).collect()
}

/// The sums of those of `words` that are an input plus a constant. A long sum does better to take them than their bits.
pub(crate) fn offset_inputs(
    graph: &WordGraph,
    words: impl Iterator<Item = Word>,
    tape: &Expandable,
) -> FxHashMap<Word, Arc<TapeSum>> {
    let mut finder = Finder::new(graph, tape);
    let offset: Vec<_> = words.filter(|&word| finder.is_offset_input(word)).collect();
    offset.into_iter().filter_map(|word| Some((word, finder.gather(word)?))).collect()
}

struct Finder<'a> {
    graph: &'a WordGraph,
    kinds: Vec<Kind>,
    sums: FxHashMap<Word, Arc<TapeSum>>,
    spent: u64,
}

impl<'a> Finder<'a> {
    fn new(graph: &'a WordGraph, tape: &Expandable) -> Self {
        let mut finder =
            Self { graph, kinds: Vec::with_capacity(graph.len()), sums: FxHashMap::default(), spent: 0 };
        graph.words().for_each(|word| finder.kinds.push(finder.kind(word, tape)));
        finder
    }

    /// Whether `word` is an input plus a constant, as when it has been centred. Its bits take no lift to make again.
    fn is_offset_input(&self, word: Word) -> bool {
        match *self.graph.node(word) {
            Node::TapeSum(ref sum) => matches!(sum.fields(), [field] if sum.size() == field.bits.into()),
            Node::Binary(Binary::Add | Binary::Sub, a, b) => matches!(
                [a, b].map(|operand| self.kinds[operand.index()]),
                [Kind::Wiring(_), Kind::Constant] | [Kind::Constant, Kind::Wiring(_)]
            ),
            _ => false,
        }
    }

    fn kind(&self, word: Word, tape: &Expandable) -> Kind {
        let (graph, of) = (self.graph, |word: Word| self.kinds[word.index()]);
        let is_wired = |source: &BitSource| match *source {
            BitSource::Constant(_) => true,
            BitSource::Tape(TapeBit::Word { word, .. }) => tape.contains(word),
            BitSource::Tape(TapeBit::CipherKey { .. }) | BitSource::Stored(_) => false,
        };
        match *graph.node(word) {
            Node::Constant(_) => Kind::Constant,
            Node::Input(index, _) if tape.contains(index) => Kind::Wiring(0),
            Node::Bits(ref sources) if sources.iter().all(is_wired) => Kind::Wiring(0),
            Node::TapeSum(_) => Kind::Sum,
            Node::Unary(op, a) => match (op, of(a)) {
                (Unary::CountOnes, Kind::Wiring(_)) => Kind::Sum,
                (_, Kind::Wiring(depth @ ..MOST_WIRING)) => Kind::Wiring(depth + 1),
                (Unary::Not, Kind::Sum) => Kind::Sum,
                _ => Kind::Other,
            },
            Node::Binary(op, a, b) => match (of(a), graph.value(b)) {
                (Kind::Wiring(depth @ ..MOST_WIRING), Some(b)) if moves_bits(op, b) => {
                    Kind::Wiring(depth + 1)
                }
                _ if of(a) != Kind::Other && of(b) != Kind::Other && parts(graph, word).is_some() => {
                    Kind::Sum
                }
                _ => Kind::Other,
            },
            _ => Kind::Other,
        }
    }

    /// Hands each word's coefficient down to its operands, the latest word first, so that each is visited once.
    fn gather(&mut self, root: Word) -> Option<Arc<TapeSum>> {
        let (graph, width) = (self.graph, self.graph.width());
        if let Node::TapeSum(sum) = graph.node(root) {
            self.spent += sum.size();
            return Some(sum.clone());
        }
        let (mut constant, mut fields, mut pending) = (0u64, Vec::new(), BTreeMap::from([(root, 1u64)]));
        let mut steps = 0;
        while let Some((word, scale)) = pending.pop_last() {
            let mut hand_down = |operand, factor: u64| {
                let total = pending.entry(operand).or_default();
                *total = total.wrapping_add(scale.wrapping_mul(factor));
            };
            let known =
                if let Node::TapeSum(sum) = graph.node(word) { Some(sum) } else { self.sums.get(&word) };
            let own = match (known, self.kinds[word.index()], graph.node(word)) {
                (Some(sum), ..) => {
                    let scaled = |field: &Field| Field { weight: field.weight.wrapping_mul(scale), ..*field };
                    fields.extend(sum.fields().iter().map(scaled));
                    sum.constant()
                }
                (_, _, &Node::Constant(value)) => value,
                (_, Kind::Wiring(_), _) | (_, _, Node::Unary(Unary::CountOnes, _)) => {
                    self.unwire(word, scale, &mut fields)
                }
                (_, _, &Node::Unary(Unary::Not, a)) => {
                    hand_down(a, u64::MAX);
                    u64::MAX
                }
                _ => {
                    parts(graph, word)?.into_iter().for_each(|(operand, factor)| hand_down(operand, factor));
                    0
                }
            };
            constant = constant.wrapping_add(own.wrapping_mul(scale));
            steps += 1;
            if self.spent + steps.max(fields.len() as u64) > TapeSum::MOST_SIZE {
                return None;
            }
        }
        fields.reverse();
        let sum = TapeSum::new(width, constant, fields).within(graph.bounds(root));
        self.spent += steps.max(sum.size());
        (self.spent <= TapeSum::MOST_SIZE).then(|| Arc::new(sum))
    }

    /// Appends the fields of `scale` times a word that is affine in the bits of one input, and gives its constant.
    /// A bit's weight is then what the word gains when that bit alone is set.
    fn unwire(&self, word: Word, scale: u64, fields: &mut Vec<Field>) -> u64 {
        let (graph, width) = (self.graph, self.graph.width());
        let chain: Vec<_> =
            std::iter::successors(Some(word), |&link| graph.node(link).operands().next()).collect();
        let (&input, operations) = chain.split_last().expect("the chain starts with the word");
        let evaluate = |input: u64| {
            operations.iter().rfold(input, |value, &link| match *graph.node(link) {
                Node::Unary(op, _) => op.apply(value, width),
                Node::Binary(op, _, b) => op.apply(value, graph.value(b).unwrap_or(0), width),
                _ => unreachable!("wiring has no other operations"),
            })
        };
        // Each bit of the tape, with the places of `input` that copy it.
        let (mut ones, mut copied) = (0, Vec::<(u64, u32, u64)>::new());
        match *graph.node(input) {
            Node::Input(word, bounds) => {
                copied.extend((0..bounds.bits()).map(|bit| (word, bit, bounds.read(1 << bit) & mask(width))))
            }
            Node::Bits(ref sources) => {
                for (place, &source) in sources.iter().enumerate() {
                    match (source, copied.last_mut()) {
                        (BitSource::Tape(TapeBit::Word { word, bit }), Some(last))
                            if (last.0, last.1) == (word, bit) =>
                        {
                            last.2 |= 1 << place
                        }
                        (BitSource::Tape(TapeBit::Word { word, bit }), _) => {
                            copied.push((word, bit, 1 << place))
                        }
                        _ => ones |= u64::from(source == BitSource::Constant(true)) << place,
                    }
                }
            }
            _ => unreachable!("wiring starts at the tape"),
        }
        let constant = evaluate(ones);
        for (word, bit, places) in copied {
            let weight = evaluate(ones | places).wrapping_sub(constant).wrapping_mul(scale);
            Field::push(fields, TapeTerm { word, bit: bit as u8, weight }, width);
        }
        constant
    }
}

/// Whether each bit of `a op constant` is a constant, or a bit of `a` or its negation.
fn moves_bits(op: Binary, constant: u64) -> bool {
    match op {
        Binary::And | Binary::Or | Binary::Xor | Binary::ShiftLeft | Binary::ShiftRight(_) => true,
        Binary::RotateLeft | Binary::RotateRight => true,
        Binary::Mul | Binary::Div(Sign::Unsigned) | Binary::Rem(Sign::Unsigned) => constant.is_power_of_two(),
        _ => false,
    }
}

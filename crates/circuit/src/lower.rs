//! Turns a graph of words into a graph of bits.

use crate::bit_graph::{BitGraph, Wire};
use crate::bounds::Bounds;
use crate::choices::Choices;
use crate::library::{Builder, Chosen, NARROW_FACTOR, Request, Style, Sum, extended, negated, resized};
use crate::linear::{Atom, LinearForm, Sums, compound};
use crate::operation::{Binary, Unary};
use crate::readings::read_from_counts;
use crate::rewrite::rewrite;
use crate::settled::{BitSource, Expandable, Settled, TapeBit};
use crate::simon::{BLOCK_BITS, KEY_BITS};
use crate::usage::Usage;
use crate::weighing::{TapeSum, offset_inputs};
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::{Costs, Sign, mask};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A sum of so many words takes those that are [offset inputs](offset_inputs) straight from the tape.
const LONG_SUM: usize = 8;

/// A graph of bits, and where the roots are in it.
#[derive(Debug)]
pub struct Lowered {
    /// The gates. Many may be dead.
    pub circuit: BitGraph,
    /// One for each root, in order.
    pub roots: Vec<Root>,
}

/// A root of the word graph.
#[derive(Debug)]
pub enum Root {
    /// It needs no work.
    Settled(Settled),
    /// Its bits, least significant first.
    Bits(Vec<Wire>),
}

/// Builds the circuits that `roots` need.
pub fn lower(graph: &WordGraph, roots: &[Word], style: Style, tape: &Expandable) -> Lowered {
    let (rewritten, computed) = rewrite_computed(graph, roots, &style.costs, tape);
    let mut lowering = Lowering::new(&rewritten, &computed, style, tape);
    lowering.run();
    let outputs = computed.iter().flat_map(|root| &lowering.words[root.index()]);
    read_from_counts(&mut lowering.builder.circuit, outputs.copied());
    let mut bits = computed.iter().map(|root| Root::Bits(lowering.words[root.index()].clone()));
    let roots =
        roots.iter().filter_map(|&root| as_settled(graph, root).map(Root::Settled).or_else(|| bits.next()));
    Lowered { roots: roots.collect(), circuit: lowering.builder.circuit }
}

/// The rewritten graph, and where in it are those of `roots` that need work.
pub(crate) fn rewrite_computed(
    graph: &WordGraph,
    roots: &[Word],
    costs: &Costs,
    tape: &Expandable,
) -> (WordGraph, Vec<Word>) {
    let computed: Vec<_> = roots.iter().copied().filter(|&root| as_settled(graph, root).is_none()).collect();
    rewrite(graph, &computed, costs, tape)
}

fn as_settled(graph: &WordGraph, word: Word) -> Option<Settled> {
    match graph.node(word) {
        Node::Constant(value) => Some(Settled::Constant(*value)),
        Node::Input(index, bounds) if *bounds == Bounds::of_bits(graph.width()) => {
            Some(Settled::Input(*index))
        }
        Node::Input(index, bounds) => Some(Settled::Bounded(*index, *bounds)),
        Node::Bits(sources) => Some(Settled::Bits(sources.to_vec())),
        _ => None,
    }
}

/// Circuits with two results, which two nodes may each take one of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Twin {
    Division,
    WideProduct,
}

struct Lowering<'a> {
    graph: &'a WordGraph,
    usage: Usage,
    sums: Sums,
    offset_inputs: FxHashMap<Word, Arc<TapeSum>>,
    builder: Builder,
    words: Vec<Vec<Wire>>,
    twins: FxHashMap<(Twin, Sign, Word, Word), [Vec<Wire>; 2]>,
    /// The blocks of keystream, by tape and counter.
    blocks: FxHashMap<(u64, u64), Vec<Wire>>,
}

impl<'a> Lowering<'a> {
    fn new(graph: &'a WordGraph, roots: &[Word], style: Style, tape: &Expandable) -> Self {
        let usage = Usage::of(graph, roots);
        let sums = Sums::find(graph, &usage, &style.costs);
        let words = vec![Vec::new(); graph.len()];
        let mut builder = Builder::new(style, tape.clone());
        let is_long =
            |&word: &Word| matches!(graph.node(word), Node::TapeSum(sum) if sum.fields().len() >= LONG_SUM);
        builder.expect_long_sums(usage.live().filter(is_long).count());
        let offset_inputs =
            offset_inputs(graph, usage.live().filter(|&word| usage.reads(word) > 1), &builder.tape);
        Self {
            graph,
            usage,
            sums,
            offset_inputs,
            builder,
            words,
            twins: FxHashMap::default(),
            blocks: FxHashMap::default(),
        }
    }

    fn run(&mut self) {
        let graph = self.graph;
        let live: Vec<_> = graph.words().filter(|&word| self.usage.reads(word) > 0).collect();
        let mut counted = vec![false; graph.len()];
        for &word in &live {
            if let Some(Atom::Product(a, b)) = compound(graph, word)
                && graph.significant_bits(a).min(graph.significant_bits(b)) > NARROW_FACTOR
            {
                (counted[a.index()], counted[b.index()]) = (true, true);
            }
        }
        for word in live {
            if self.sums.is_fused(word) {
                continue;
            }
            self.builder.circuit.set_instruction(graph.instruction(word));
            let bits = match self.sums.form(graph, word) {
                Some(form) => self.sum(&form, self.usage.built_bits(graph, word)),
                None => self.node(word),
            };
            let bits = resized(&bits, graph.significant_bits(word) as usize);
            if counted[word.index()] || self.sums.is_shared(word) {
                self.builder.expect_counted(bits.iter().copied());
            }
            self.words[word.index()] = extended(&bits, graph.bounds(word).sign(), graph.width() as usize);
        }
    }

    fn sum(&mut self, form: &LinearForm, width: u32) -> Vec<Wire> {
        let (graph, mut sum, mut deferred) = (self.graph, Sum::new(width, form.constant.into()), Vec::new());
        for (&atom, &coefficient) in &form.terms {
            let coefficient = (coefficient & mask(width)).into();
            match atom {
                Atom::Word(word) => match (graph.node(word), self.offset_inputs.get(&word)) {
                    (Node::TapeSum(addend), _) if self.usage.reads(word) == 1 => {
                        deferred.push((addend.clone(), coefficient as u64))
                    }
                    (_, Some(addend)) if form.terms.len() >= LONG_SUM => {
                        deferred.push((addend.clone(), coefficient as u64))
                    }
                    _ => self.add_word(&mut sum, word, coefficient),
                },
                Atom::Ones(word) => {
                    self.words[word.index()].iter().for_each(|&bit| sum.add_bit(bit, coefficient))
                }
                Atom::Product(a, b) => {
                    let (a, b) = (&self.words[a.index()], &self.words[b.index()]);
                    self.builder.add_product(&mut sum, Sign::Unsigned, a, b, coefficient);
                }
            }
        }
        self.builder.weigh_tape_terms(&mut sum, &deferred, graph.width());
        self.builder.add_up(&sum)
    }

    fn add_word(&mut self, sum: &mut Sum, word: Word, coefficient: u128) {
        let (can_count, bits) = (self.builder.style.costs.selectors_dominate(), &self.words[word.index()]);
        let mut choices =
            Choices { graph: self.graph, usage: &self.usage, words: &self.words, builder: &mut self.builder };
        match can_count.then(|| choices.tree(word, coefficient)).flatten() {
            Some(addend) => sum.add_chosen(Chosen { word: bits.clone(), coefficient, addend }),
            None => sum.add_word(bits, coefficient),
        }
    }

    fn node(&mut self, word: Word) -> Vec<Wire> {
        let (builder, words) = (&mut self.builder, &self.words);
        let bits = |word: Word| words[word.index()].as_slice();
        // A chosen word stays packed for the next choice only if that is as wide, so widths are rounded up.
        let lanes = self.usage.built_bits(self.graph, word).next_power_of_two().max(8) as usize;
        let arm = |word: Word| &bits(word)[..lanes];
        match *self.graph.node(word) {
            Node::Constant(_) | Node::Input(..) | Node::Bits(_) => as_settled(self.graph, word)
                .into_iter()
                .flat_map(|settled| settled.sources(self.graph.width()))
                .map(|source| builder.circuit.source(source))
                .collect(),
            Node::TapeSum(ref deferred) => {
                let mut sum = Sum::new(self.usage.built_bits(self.graph, word), 0);
                builder.weigh_tape_terms(&mut sum, &[(deferred.clone(), 1)], self.graph.width());
                builder.add_up(&sum)
            }
            Node::Keystream { tape, word } => self.keystream(tape, word),
            Node::Unary(Unary::Not, a) => negated(bits(a)),
            Node::Unary(Unary::ReverseBits, a) => bits(a).iter().rev().copied().collect(),
            Node::Unary(Unary::ReverseBytes, a) => bits(a).rchunks(8).flatten().copied().collect(),
            Node::Unary(Unary::SignExtend(kept), a) => bits(a)[..kept as usize].to_vec(),
            Node::Unary(Unary::CountOnes, _) => unreachable!("sums are lowered from their forms"),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Select { condition, if_true, if_false } => {
                let selector = builder.any(bits(condition));
                builder.select(selector, arm(if_true), arm(if_false))
            }
            Node::Lookup { index, ref entries } => builder.lookup(
                bits(index),
                &entries.iter().map(|&entry| arm(entry)).collect::<Vec<_>>(),
                lanes,
            ),
            Node::Table { ref index, ref entries } => {
                let address =
                    index.iter().flat_map(|slice| slice.places().map(|place| bits(slice.word)[place]));
                builder.table(&address.collect::<Vec<_>>(), entries, self.graph.width() as usize)
            }
            Node::TapeLookup { index, ref numbers } => builder.tape_lookup(bits(index), numbers),
            Node::Hit { guard, index, cell, address_bits } => {
                let guard = builder.any(bits(guard));
                vec![builder.hit(guard, bits(index), cell, address_bits)]
            }
        }
    }

    /// The first word that is asked for builds every block of its tape that the roots need.
    fn keystream(&mut self, tape: u64, word: u64) -> Vec<Wire> {
        let (graph, words_per_block) = (self.graph, u64::from(BLOCK_BITS / self.graph.width()));
        let block = (tape, word / words_per_block);
        if !self.blocks.contains_key(&block) {
            let request = |node| match *graph.node(node) {
                Node::Keystream { tape: of, word } if of == tape && self.usage.reads(node) > 0 => {
                    Some(Request { counter: word / words_per_block, instruction: graph.instruction(node) })
                }
                _ => None,
            };
            let mut requests: Vec<_> = graph.words().filter_map(request).collect();
            requests.sort_by_key(|request| request.counter);
            requests.dedup_by_key(|request| request.counter);
            let key_bit =
                |bit| self.builder.circuit.source(BitSource::Tape(TapeBit::CipherKey { word: tape, bit }));
            let key: Vec<_> = (0..KEY_BITS).map(key_bit).collect();
            let blocks = self.builder.keystream(&key, &requests);
            self.blocks.extend(requests.iter().map(|request| (tape, request.counter)).zip(blocks));
        }
        let width = graph.width() as usize;
        self.blocks[&block][(word % words_per_block) as usize * width..][..width].to_vec()
    }

    fn binary(&mut self, op: Binary, left: Word, right: Word) -> Vec<Wire> {
        let builder = &mut self.builder;
        let (a, b) = (self.words[left.index()].as_slice(), self.words[right.index()].as_slice());
        let mut twin = |builder: &mut Builder, twin, sign| {
            let build = || match twin {
                Twin::Division => builder.divide(sign, a, b),
                Twin::WideProduct => {
                    let mut low = builder.wide_product(sign, a, b);
                    let high = low.split_off(a.len());
                    [low, high]
                }
            };
            self.twins.entry((twin, sign, left, right)).or_insert_with(build).clone()
        };
        match op {
            Binary::Add | Binary::Sub | Binary::Mul => unreachable!("sums are lowered from their forms"),
            Binary::And => builder.bitwise(BitGraph::and, a, b),
            Binary::Or => builder.bitwise(BitGraph::or, a, b),
            Binary::Xor => builder.bitwise(BitGraph::xor, a, b),
            Binary::ShiftLeft => builder.shift_left(a, b),
            Binary::ShiftRight(sign) => builder.shift_right(sign, a, b),
            Binary::RotateLeft => builder.rotate_left(a, b),
            Binary::RotateRight => builder.rotate_right(a, b),
            Binary::Equal => vec![builder.equal(a, b)],
            Binary::Less(sign) => vec![builder.less(sign, a, b)],
            Binary::AddOverflows(sign) => vec![builder.add_overflows(sign, a, b)],
            Binary::SubOverflows(sign) => vec![builder.subtract_overflows(sign, a, b)],
            Binary::Div(sign) => twin(builder, Twin::Division, sign)[0].clone(),
            Binary::Rem(sign) => twin(builder, Twin::Division, sign)[1].clone(),
            Binary::MulHigh(sign) => twin(builder, Twin::WideProduct, sign)[1].clone(),
            Binary::MulOverflows(sign) => {
                let wide = twin(builder, Twin::WideProduct, sign).concat();
                vec![builder.product_overflows(sign, &wide)]
            }
        }
    }
}

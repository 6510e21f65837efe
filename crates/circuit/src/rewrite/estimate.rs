//! Estimates what each word will cost where selectors dominate, for choosing between forms before any gate is built.
//!
//! A word costs some work of its own, and a selector for each bit of its operands that it selects by. A selector's
//! price depends on the bit: one of the tape is expanded, one with a narrow decision diagram over the tape is selected
//! by through that diagram, and any other is lifted. A wrong estimate costs time, and never changes an answer.

use crate::linear::{fuse_shared_multiples, is_sum, parts};
use crate::operation::{Binary, Unary};
use crate::settled::{BitSource, Expandable};
use crate::usage::Usage;
use crate::word_graph::{Node, Slice, Word, WordGraph};
use juliet_params::cmux::{COUNTER_BITS, DEGREE};
use juliet_params::{Sign, Work, mask};

const TAPE_SELECTOR_CMUXES: u64 = 9;
const DIAGRAM_SELECTOR_CMUXES: u64 = 24;
/// A diagram that has to remember this many bits, such as carries, is too wide.
const TOO_WIDE: u32 = 4;
/// Any function of so few bits has a small diagram.
const FEW_BITS: u32 = 6;
/// Stands for the terms of a product, which is always counted.
const MANY_TERMS: u32 = 3;

/// One way to get a word.
#[derive(Clone, Default)]
pub(super) struct Recipe {
    pub work: Work,
    /// The bits that it selects by.
    pub selectors: Vec<Slice>,
}

pub(super) struct Estimates<'a> {
    pub graph: &'a WordGraph,
    pub usage: &'a Usage,
    slices: Vec<Slice>,
    /// The bits of each word that may be set.
    spans: Vec<u64>,
    /// The bits that a diagram of each word over the tape has to remember. Only the tape and constants need none.
    memories: Vec<u32>,
    /// Which words are part of a larger sum, and so have no bits of their own.
    fused: Vec<bool>,
    /// Which of those are added to just one other word, whose bits need lifts.
    paired: Vec<bool>,
    /// Which words something selects by, were every adder to select by `a ^ b` alone.
    selected: Vec<bool>,
    /// How many shifted words each sum adds up.
    terms: Vec<u32>,
}

impl<'a> Estimates<'a> {
    pub fn of(graph: &'a WordGraph, usage: &'a Usage, tape: &Expandable) -> Self {
        let count = graph.len();
        let slices = graph.words().map(|word| Slice { word, mask: 0 }).collect();
        let (memories, fused, terms) = (vec![0; count], vec![false; count], vec![1; count]);
        let mut estimates = Self {
            graph,
            usage,
            slices,
            spans: vec![0; count],
            memories,
            fused,
            paired: vec![false; count],
            selected: vec![false; count],
            terms,
        };
        for word in usage.live().rev() {
            // A shift is a sum only as part of one.
            if estimates.wiring(word, 0).is_none() || estimates.fused[word.index()] {
                for (part, _) in parts(graph, word).unwrap_or_default() {
                    estimates.fused[part.index()] = usage.reads(part) == 1 && is_sum(graph, part);
                }
            }
        }
        fuse_shared_multiples(graph, usage, &mut estimates.fused);
        for word in usage.live() {
            estimates.spans[word.index()] = estimates.span(word) & mask(graph.range(word).bits());
            estimates.slices[word.index()] = estimates.trace(word);
            estimates.terms[word.index()] = estimates.count_terms(word);
            estimates.fused[word.index()] &= estimates.terms[word.index()] > 1 || !estimates.is_wiring(word);
            estimates.memories[word.index()] = estimates.memory(word, tape).min(TOO_WIDE);
            if let (Node::Binary(Binary::Add | Binary::Sub, a, b), false) =
                (graph.node(word), estimates.is_fused(word))
            {
                estimates.paired[a.index()] = estimates.needs_lifts(*b);
                estimates.paired[b.index()] = estimates.needs_lifts(*a);
            }
        }
        let selectors: Vec<_> = usage.live().flat_map(|word| estimates.recipe(word).selectors).collect();
        selectors.iter().for_each(|slice| estimates.selected[slice.word.index()] = true);
        estimates
    }

    /// How many bits of `word` are built.
    pub fn bits(&self, word: Word) -> u32 {
        self.usage.built_bits(self.graph, word)
    }

    /// The bits that those of `word` are copies or negations of.
    pub fn slice(&self, word: Word) -> Slice {
        self.slices[word.index()]
    }

    /// Whether `word` only moves, masks or negates bits of its first operand.
    pub fn is_wiring(&self, word: Word) -> bool {
        self.slice(word).word != word
    }

    /// Whether the readers of `word` would pay lifts for it if it were opaque, and do not as it is. A term of a sum has no
    /// bits, and a diagram grows on; but an adder of two words takes no more lifts than a count of one.
    pub fn spares_lifts(&self, word: Word) -> bool {
        self.selector(word) < Work::LIFT || (self.is_fused(word) && !self.paired[word.index()])
    }

    fn is_fused(&self, word: Word) -> bool {
        self.fused[word.index()]
    }

    /// The price of selecting by one bit of `word`.
    pub fn selector(&self, word: Word) -> Work {
        match self.memories[word.index()] {
            0 => Work::CMUX * TAPE_SELECTOR_CMUXES,
            TOO_WIDE => Work::LIFT,
            _ => Work::CMUX * DIAGRAM_SELECTOR_CMUXES,
        }
    }

    /// The price of selecting by all its bits.
    pub fn selectors(&self, word: Word) -> Work {
        self.selector(word) * self.slice(word).mask.count_ones().into()
    }

    /// Reading a table of entries with so many bits. A table is turned by true selectors, for which no diagram will do.
    pub fn table(&self, index: &[Slice], entries: usize, bits: u32) -> Recipe {
        let address_bits: u32 = index.iter().map(|slice| slice.mask.count_ones()).sum();
        let pages = (entries * bits.next_power_of_two() as usize / DEGREE) as u64;
        let is_diagram = |slice: &&Slice| (1..TOO_WIDE).contains(&self.memories[slice.word.index()]);
        let lifts: u32 = index.iter().filter(is_diagram).map(|slice| slice.mask.count_ones()).sum();
        let work = Work::CMUX * (pages + u64::from(address_bits + bits)) + Work::LIFT * lifts.into();
        Recipe { work, selectors: index.to_vec() }
    }

    /// Computing `word` as it is recorded.
    pub fn recipe(&self, word: Word) -> Recipe {
        let (bits, cmuxes) = (self.bits(word), |count: u32| Work::CMUX * count.into());
        let by = |work, words: &[Word]| {
            let built = words.iter().filter(|&&word| !self.is_fused(word));
            Recipe { work, selectors: built.map(|&word| self.slice(word)).collect() }
        };
        let is_counted = self.terms[word.index()] >= MANY_TERMS && !self.is_fused(word);
        let carries = if is_counted { carries(bits) } else { Work::FREE };
        match *self.graph.node(word) {
            _ if self.is_wiring(word) => Recipe::default(),
            Node::Constant(_) | Node::Input(..) | Node::Bits(_) | Node::Keystream { .. } => Recipe::default(),
            Node::TapeSum(_) => Recipe::default(),
            _ if self.is_concatenation(word) => Recipe::default(),
            Node::Unary(_, a) => by(cmuxes(self.bits(a)), &[a]),
            Node::Select { .. } if self.is_toggle(word) => Recipe::default(),
            Node::Select { condition, .. } => by(cmuxes(bits), &[condition]),
            Node::Lookup { index, ref entries } => by(cmuxes(bits) * entries.len() as u64, &[index]),
            Node::TapeLookup { index, ref numbers } => by(Work::CMUX * numbers.len() as u64, &[index]),
            Node::Table { ref index, ref entries } => {
                let address_bits = index.iter().map(|slice| slice.mask.count_ones()).sum();
                let work =
                    self.table(index, 0, bits).work + Work::CMUX * entries.picking_cmuxes(address_bits, bits);
                let traced = |slice: &Slice| self.trace_bits(*slice);
                Recipe { work, selectors: index.iter().map(traced).collect() }
            }
            Node::Hit { guard, index, address_bits, .. } => by(cmuxes(address_bits), &[guard, index]),
            Node::Binary(op, a, b) => {
                let (a_bits, b_bits, is_constant) =
                    (self.bits(a), self.bits(b), self.graph.value(b).is_some());
                let both = [a, b];
                let is_opaque =
                    |word| self.needs_lifts(word) && !self.selected[self.slice(word).word.index()];
                match op {
                    Binary::Xor => Recipe::default(),
                    Binary::And | Binary::Or => {
                        by(cmuxes(bits), &[if self.selectors(a) < self.selectors(b) { a } else { b }])
                    }
                    Binary::Mul if is_constant && is_counted => {
                        by(scaling(bits, self.graph.value(b).unwrap_or(0)), &[a])
                    }
                    Binary::Mul if is_constant => by(product(a_bits, 1), &[a]),
                    Binary::Mul => by(product(a_bits.max(b_bits), a_bits.min(b_bits)) + carries, &both),
                    Binary::MulHigh(_) | Binary::MulOverflows(_) => {
                        by(product(2 * a_bits, b_bits) + self::carries(a_bits + b_bits), &both)
                    }
                    // It is a product by the reciprocal, or else a subtraction for each bit of the quotient.
                    Binary::Div(_) | Binary::Rem(_) if is_constant => {
                        by(product(a_bits, 2) + self::carries(2 * a_bits + 2), &[a])
                    }
                    Binary::Div(_) | Binary::Rem(_) => by(Work::LIFT * u64::from(a_bits * b_bits / 2), &both),
                    Binary::ShiftLeft | Binary::ShiftRight(_) | Binary::RotateLeft | Binary::RotateRight => {
                        let count = self.trace_bits(Slice { word: b, mask: mask(b_bits.min(5)) });
                        Recipe { work: cmuxes(bits * b_bits.min(5)), selectors: vec![count] }
                    }
                    // The bits below the bound's lowest set bit cannot tip it.
                    Binary::Less(_) if is_constant => {
                        let idle =
                            self.graph.value(b).map_or(0, u64::trailing_zeros).min(self.graph.width() - 1);
                        Recipe {
                            work: cmuxes(a_bits),
                            selectors: vec![self.trace_bits(Slice { word: a, mask: !mask(idle) })],
                        }
                    }
                    // An adder selects by `a ^ b`, which is one lift where `a` and `b` would be two.
                    _ if both.into_iter().all(is_opaque) && self.slice(a).word != self.slice(b).word => {
                        by(Work::LIFT * a_bits.max(b_bits).into() + carries, &[])
                    }
                    _ => by(cmuxes(2 * a_bits.max(b_bits)) + carries, &both),
                }
            }
        }
    }

    fn needs_lifts(&self, word: Word) -> bool {
        self.memories[word.index()] == TOO_WIDE && !self.is_fused(word)
    }

    /// Whether `word` joins two words that have no bit in common, which takes no gate.
    fn is_concatenation(&self, word: Word) -> bool {
        matches!(*self.graph.node(word), Node::Binary(Binary::Or | Binary::Xor | Binary::Add, a, b)
            if self.spans[a.index()] & self.spans[b.index()] == 0 && !self.is_fused(a) && !self.is_fused(b))
    }

    fn span(&self, word: Word) -> u64 {
        let (graph, of) = (self.graph, |word: Word| self.spans[word.index()]);
        match *graph.node(word) {
            Node::Constant(value) => value,
            Node::Unary(op @ Unary::SignExtend(_), a) => op.apply(of(a), graph.width()),
            Node::Binary(Binary::And, a, b) => of(a) & of(b),
            Node::Binary(Binary::Or | Binary::Xor, a, b) => of(a) | of(b),
            Node::Binary(op @ (Binary::ShiftLeft | Binary::ShiftRight(_)), a, b) => {
                graph.value(b).map_or(u64::MAX, |count| op.apply(of(a), count, graph.width()))
            }
            _ => u64::MAX,
        }
    }

    /// Whether `word` is `c ? x ^ k : x` for one bit `c` and a constant `k`, which takes only exclusive ors.
    fn is_toggle(&self, word: Word) -> bool {
        let Node::Select { condition, if_true, if_false } = *self.graph.node(word) else { return false };
        let toggles = |arm, other| matches!(*self.graph.node(arm), Node::Binary(Binary::Xor, x, k) if x == other && self.graph.value(k).is_some());
        self.slice(condition).mask.count_ones() == 1
            && (toggles(if_true, if_false) || toggles(if_false, if_true))
    }

    fn count_terms(&self, word: Word) -> u32 {
        let Some(parts) = parts(self.graph, word) else {
            return if is_sum(self.graph, word) { MANY_TERMS } else { 1 };
        };
        let terms = |(part, scale): (Word, u64)| {
            signed_digits(Sign::Signed.read(scale, self.graph.width()) as u64)
                * if self.is_fused(part) { self.terms[part.index()] } else { 1 }
        };
        let secret = parts.into_iter().filter(|&(part, _)| self.graph.value(part).is_none());
        secret.map(terms).sum::<u32>().min(MANY_TERMS)
    }

    fn memory(&self, word: Word, tape: &Expandable) -> u32 {
        let (node, of) = (self.graph.node(word), |word: Word| self.memories[word.index()]);
        let (widest, all) =
            (|| node.operands().map(of).fold(1, u32::max), || node.operands().map(of).sum::<u32>());
        let is_constant = |word| self.graph.value(word).is_some();
        let is_cheap = |source: &BitSource| match source {
            BitSource::Constant(_) => true,
            BitSource::Tape(bit) => tape.contains(bit.word()),
            BitSource::Stored(_) => false,
        };
        match *node {
            _ if self.is_wiring(word) => of(self.slice(word).word),
            _ if self.is_concatenation(word) => node.operands().map(of).fold(0, u32::max),
            Node::Constant(_) => 0,
            // A test against a constant has one node for each bit, whether that is of the tape or lifted.
            Node::Binary(Binary::Equal | Binary::Less(_), a, b) if is_constant(a) || is_constant(b) => 1,
            Node::Hit { .. } => 1,
            Node::Lookup { ref entries, .. } if self.graph.values(entries).is_some() => 1,
            Node::Input(index, _) if tape.contains(index) => 0,
            Node::Bits(ref sources) if sources.iter().all(is_cheap) => 0,
            // This is the Strahler number, by which a chain stays thin and a tree does not.
            Node::Binary(Binary::And | Binary::Or | Binary::Xor, a, b) => widest().max(of(a).min(of(b)) + 1),
            Node::Binary(_, a, b)
                if all() == 0
                    && self.slice(a).mask.count_ones() + self.slice(b).mask.count_ones() <= FEW_BITS =>
            {
                1
            }
            Node::Binary(Binary::Add | Binary::Sub | Binary::Equal | Binary::Less(_), ..) => all() + 1,
            // A chain of tests with constant outcomes is a decision list, whose diagram is as thin.
            Node::Select { .. } if node.operands().any(is_constant) => widest(),
            Node::Select { .. } => all() + 1,
            _ => TOO_WIDE,
        }
    }

    fn trace(&self, word: Word) -> Slice {
        let needed = if self.graph.value(word).is_some() { 0 } else { mask(self.bits(word)) };
        let own = Slice { word, mask: needed };
        self.wiring(word, needed).map_or(own, |operand| self.trace_bits(operand))
    }

    /// Follows some bits back through wiring.
    fn trace_bits(&self, mut slice: Slice) -> Slice {
        loop {
            let (bits, is_signed) =
                (self.bits(slice.word), self.graph.bounds(slice.word).sign() == Sign::Signed);
            let needed = mask(bits);
            slice.mask &= mask(self.usage.low_bits(slice.word));
            slice.mask = if is_signed { sign_sources(slice.mask, bits) } else { slice.mask & needed };
            match self.wiring(slice.word, slice.mask) {
                _ if slice.mask == needed => return self.slice(slice.word),
                Some(operand) => slice = operand,
                None => return slice,
            }
        }
    }

    /// The bits of its first operand that `bits` of `word` copy, if it only moves, masks or negates them.
    fn wiring(&self, word: Word, bits: u64) -> Option<Slice> {
        let (graph, width) = (self.graph, self.graph.width());
        let (right, left) = (Binary::ShiftRight(Sign::Unsigned), Binary::ShiftLeft);
        let (word, mask) = match *graph.node(word) {
            Node::Unary(Unary::Not, a) => (a, bits),
            Node::Unary(op @ (Unary::ReverseBits | Unary::ReverseBytes), a) => (a, op.apply(bits, width)),
            Node::Unary(Unary::SignExtend(kept), a) => (a, sign_sources(bits, kept)),
            Node::Select { condition, if_true, if_false } if graph.range(condition).max == 1 => {
                (condition, u64::from((graph.value(if_true)? ^ graph.value(if_false)?) & bits != 0))
            }
            Node::Binary(op, a, b) => match (op, graph.value(b)?) {
                (Binary::Xor, _) => (a, bits),
                (Binary::And, kept) => (a, bits & kept),
                (Binary::Or, set) => (a, bits & !set),
                (Binary::ShiftLeft, count) => (a, right.apply(bits, count, width)),
                (Binary::ShiftRight(Sign::Unsigned), count) => (a, left.apply(bits, count, width)),
                (Binary::ShiftRight(Sign::Signed), count) => {
                    let extends = bits & !right.apply(mask(width), count, width) != 0;
                    (a, left.apply(bits, count, width) | u64::from(extends) << (width - 1))
                }
                (Binary::RotateLeft, count) => (a, Binary::RotateRight.apply(bits, count, width)),
                (Binary::RotateRight, count) => (a, Binary::RotateLeft.apply(bits, count, width)),
                (Binary::Mul, factor) if factor.is_power_of_two() => (a, bits / factor),
                (Binary::Div(Sign::Unsigned), by) if by.is_power_of_two() => (a, bits.wrapping_mul(by)),
                (Binary::Rem(Sign::Unsigned), by) if by.is_power_of_two() => (a, bits & (by - 1)),
                _ => return None,
            },
            _ => return None,
        };
        Some(Slice { word, mask })
    }
}

/// The bits that `bits` are copies of, in a word that extends the sign of its lowest `kept`.
fn sign_sources(bits: u64, kept: u32) -> u64 {
    if bits > mask(kept) { bits & mask(kept) | 1 << (kept - 1) } else { bits }
}

/// The lifts of the carries between the groups of columns of a count.
pub(super) fn carries(bits: u32) -> Work {
    Work::LIFT * u64::from(bits.saturating_sub(COUNTER_BITS).div_ceil(2))
}

/// Counting so many rows of a product, which get shorter as they move up.
pub(super) fn product(bits: u32, rows: u32) -> Work {
    Work::CMUX * u64::from(3 * rows * (bits - rows.min(bits) / 2))
}

/// Counting one word times a constant, whose terms are too few to carry much.
pub(super) fn scaling(bits: u32, factor: u64) -> Work {
    let lifts =
        if signed_digits(factor) < MANY_TERMS { 0 } else { bits.saturating_sub(COUNTER_BITS).div_ceil(3) };
    product(bits, 1) + Work::LIFT * lifts.into()
}

/// How many shifted copies a product by `factor` adds or subtracts.
fn signed_digits(factor: u64) -> u32 {
    (factor.wrapping_mul(3) ^ factor).count_ones()
}

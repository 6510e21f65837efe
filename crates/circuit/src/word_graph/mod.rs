//! The graph of word operations that a machine records, with constants folded and equal nodes shared.

mod extension;
mod fold;
mod rereading;
mod widths;

use crate::bounds::Bounds;
use crate::entries::Entries;
use crate::operation::{Binary, Unary};
use crate::range::Range;
use crate::settled::{BitSource, Settled};
use crate::weighing::TapeSum;
use juliet_params::{Sign, WordSize, mask};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Roughly the bit operations in one window. It bounds the memory that planning takes.
const WINDOW_WEIGHT: u64 = 1 << 15;
/// Less than a bit of keystream takes, so that a window holds up to 16 blocks to run side by side.
const KEYSTREAM_BIT_WEIGHT: u64 = 32;

/// A table is planned a page at a time, but a new one is held an entry at a time.
const TABLE_BITS_IN_A_WEIGHT: u64 = 256;
/// A longer lookup among constants is recorded as a table, so that no pass has to visit each entry.
const LONGEST_CONSTANT_LOOKUP: usize = 128;
/// A condition is followed through so many negations, or a flag that a loop toggles would take quadratic time.
pub(crate) const MOST_NEGATIONS: u32 = 64;

/// A handle to an encrypted word of one [`WordGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(u32);

impl Word {
    pub(crate) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Some bits of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slice {
    pub word: Word,
    pub mask: u64,
}

impl Slice {
    /// The places of its bits, lowest first.
    pub fn places(self) -> impl Iterator<Item = usize> {
        (0..64 - self.mask.leading_zeros() as usize).filter(move |place| self.mask >> place & 1 == 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(u64),
    /// The low bits of a word of the private tape, as a number that is known to lie within the bounds.
    Input(u64, Bounds),
    Bits(Arc<[BitSource]>),
    /// What an earlier window put off.
    TapeSum(Arc<TapeSum>),
    Unary(Unary, Word),
    Binary(Binary, Word, Word),
    Select {
        condition: Word,
        if_true: Word,
        if_false: Word,
    },
    Lookup {
        index: Word,
        entries: Arc<[Word]>,
    },
    /// The public entry at the address that the bits of `index` spell, lowest first.
    Table {
        index: Arc<[Slice]>,
        entries: Entries,
    },
    /// The word of the private tape whose number, counted from 1, is entry `index`. It is 0 past the last.
    TapeLookup {
        index: Word,
        numbers: Entries,
    },
    /// Whether `guard` holds and `index` equals `cell`, which has at most `address_bits` bits.
    Hit {
        guard: Word,
        index: Word,
        cell: u64,
        address_bits: u32,
    },
    /// The mask of word `word` of the enciphered tape that starts at word `tape` of the private one.
    Keystream {
        tape: u64,
        word: u64,
    },
}

impl Node {
    /// The words that this node reads, once for each time that it reads them.
    pub fn operands(&self) -> impl Iterator<Item = Word> + '_ {
        let slices: &[Slice] = if let Self::Table { index, .. } = self { index } else { &[] };
        let (fixed, entries): ([Option<Word>; 3], &[Word]) = match *self {
            Self::Constant(_) | Self::Input(..) | Self::Bits(_) | Self::Keystream { .. } => ([None; 3], &[]),
            Self::Table { .. } | Self::TapeSum(_) => ([None; 3], &[]),
            Self::Unary(_, a) | Self::TapeLookup { index: a, .. } => ([Some(a), None, None], &[]),
            Self::Binary(_, a, b) | Self::Hit { guard: a, index: b, .. } => ([Some(a), Some(b), None], &[]),
            Self::Select { condition, if_true, if_false } => ([condition, if_true, if_false].map(Some), &[]),
            Self::Lookup { index, ref entries } => ([Some(index), None, None], entries),
        };
        fixed
            .into_iter()
            .flatten()
            .chain(entries.iter().copied())
            .chain(slices.iter().map(|slice| slice.word))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    node: Node,
    range: Range,
    bounds: Bounds,
    instruction: u32,
}

/// One window of recorded work. A node's operands always come before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WordGraph {
    width: u32,
    instruction: u32,
    entries: Vec<Entry>,
    known: FxHashMap<Node, Word>,
    /// All reads of one table share its entries.
    tables: FxHashSet<Entries>,
    readings: rereading::Readings,
    weight: u64,
    carried: u64,
    most_words: u64,
}

impl WordGraph {
    /// An empty graph.
    pub fn new(size: WordSize) -> Self {
        let width = size.bits();
        Self {
            width,
            instruction: 0,
            entries: Vec::new(),
            known: FxHashMap::default(),
            tables: FxHashSet::default(),
            readings: FxHashMap::default(),
            weight: 0,
            carried: 0,
            most_words: u64::MAX,
        }
    }

    /// The same, but past so many words it records nothing and [has overflowed](Self::has_overflowed).
    pub fn holding_at_most(self, most_words: u64) -> Self {
        Self { most_words, ..self }
    }

    /// Whether it has dropped words, which leaves it of no use.
    pub fn has_overflowed(&self) -> bool {
        self.entries.len() as u64 > self.most_words
    }

    /// An empty graph of the same words.
    pub(crate) fn emptied(&self) -> Self {
        Self::new(WordSize::holding(self.width as usize))
    }

    /// The bits in a word.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Sets the instruction of the nodes made from now on.
    pub fn set_instruction(&mut self, instruction: u32) {
        self.instruction = instruction;
    }

    /// The instruction that was set last.
    pub fn latest_instruction(&self) -> u32 {
        self.instruction
    }

    /// The instruction that first computed `word`.
    pub fn instruction(&self, word: Word) -> u32 {
        self.entries[word.index()].instruction
    }

    /// Whether it holds the work of so many usual windows. Each word carried in from the last window allows this one
    /// more work, so that a program with much live data does not spend its time handing that data on.
    pub fn holds_windows(&self, windows: u64) -> bool {
        self.weight > windows * (WINDOW_WEIGHT + 8 * self.carried) || self.has_overflowed()
    }

    /// Whether it holds one part in `share` of a usual window's work, beside the words carried in.
    pub fn holds_share(&self, share: u64) -> bool {
        self.weight > WINDOW_WEIGHT / share + self.carried
    }

    /// Whether much of its work is tests of words against constants, with more than one test of some word.
    pub fn is_mostly_cases(&self) -> bool {
        let key = |word| match *self.node(word) {
            Node::Binary(Binary::Equal, key, case) if self.value(case).is_some_and(|case| case > 1) => {
                Some(key)
            }
            _ => None,
        };
        let keys: Vec<_> = self.words().filter_map(key).collect();
        4 * keys.iter().map(|&key| self.usual_bits([key])).sum::<u64>() > self.weight
            && keys.len() > FxHashSet::from_iter(&keys).len()
    }

    /// Word `index` of the private tape.
    pub fn input(&mut self, index: u64) -> Word {
        self.bounded_input(index, Bounds::of_bits(self.width))
    }

    /// The low bits of `word`, as a number. If it is an input, that must lie within `bounds`.
    pub fn within(&mut self, word: Word, bounds: Bounds) -> Word {
        match *self.node(word) {
            Node::Input(index, all) if all == Bounds::of_bits(self.width) => {
                self.bounded_input(index, bounds)
            }
            _ => self.cut(word, bounds.sign(), bounds.bits()),
        }
    }

    /// What masks word `word` of a tape under [Simon](crate::simon), whose first word is input `tape`.
    pub fn keystream(&mut self, tape: u64, word: u64) -> Word {
        let weight = KEYSTREAM_BIT_WEIGHT * u64::from(self.width);
        self.push(Node::Keystream { tape, word }, Range::up_to(mask(self.width)), weight)
    }

    /// A word that the server knows, cut to the width.
    pub fn constant(&mut self, value: u64) -> Word {
        let value = value & mask(self.width);
        self.push(Node::Constant(value), Range::exactly(value), 1)
    }

    /// A word from an earlier window.
    pub fn settled(&mut self, word: &Settled) -> Word {
        self.carried += 1;
        match word {
            Settled::Constant(value) => self.constant(*value),
            Settled::Input(index) => self.input(*index),
            Settled::Bounded(index, bounds) => self.bounded_input(*index, *bounds),
            Settled::Bits(sources) => self.bits(sources.as_slice().into()),
            Settled::Sum(sum) => match sum.as_offset_input() {
                Some((index, bounds)) => {
                    let (input, offset) = (self.bounded_input(index, bounds), self.constant(sum.constant()));
                    self.binary(Binary::Add, input, offset)
                }
                None => self.tape_sum(sum),
            },
        }
    }

    /// Records `op a`.
    pub fn unary(&mut self, op: Unary, a: Word) -> Word {
        match (op, self.node(a)) {
            (_, &Node::Constant(value)) => self.constant(op.apply(value, self.width)),
            (Unary::Not, &Node::Unary(Unary::Not, original)) => original,
            (Unary::SignExtend(bits), _) => self.sign_extend(a, bits),
            _ => {
                self.push(Node::Unary(op, a), Range::unary(op, self.range(a), self.width), self.width.into())
            }
        }
    }

    /// Records `a op b`.
    pub fn binary(&mut self, op: Binary, mut a: Word, mut b: Word) -> Word {
        if op.commutes() && (self.value(a).is_some(), a) > (self.value(b).is_some(), b) {
            (a, b) = (b, a);
        }
        let op = self.unsigned_if_alike(op, a, b);
        if let Some(word) = self.fold(op, a, b) {
            return word;
        }
        let width = self.usual_bits([a, b]);
        let weight = match op {
            Binary::Mul => width * width / 8,
            Binary::MulHigh(_) | Binary::MulOverflows(_) => width * width / 4,
            Binary::Div(_) | Binary::Rem(_) => width * width / 2,
            Binary::And | Binary::Or | Binary::Xor => self.widest([a, b]),
            _ => width,
        };
        self.push(Node::Binary(op, a, b), Range::binary(op, self.range(a), self.range(b), self.width), weight)
    }

    /// Records `condition != 0 ? if_true : if_false`.
    pub fn select(&mut self, mut condition: Word, mut if_true: Word, mut if_false: Word) -> Word {
        for _ in 0..MOST_NEGATIONS {
            let Some(opposite) = self.opposite(condition) else { break };
            (condition, if_true, if_false) = (opposite, if_false, if_true);
        }
        // An arm that asks the same question again already knows the answer.
        if let Node::Select { condition: inner, if_true: arm, .. } = *self.node(if_true)
            && inner == condition
        {
            if_true = arm;
        }
        if let Node::Select { condition: inner, if_false: arm, .. } = *self.node(if_false)
            && inner == condition
        {
            if_false = arm;
        }
        if self.range(condition).min > 0 || if_true == if_false {
            return if_true;
        }
        if self.range(condition).max == 0 {
            return if_false;
        }
        let range = match self.compared(condition, [if_true, if_false]) {
            Some((Sign::Unsigned, lesser)) if lesser == if_true => {
                let (a, b) = (self.range(if_true), self.range(if_false));
                Range { min: a.min.min(b.min), max: a.max.min(b.max) }
            }
            Some(_) => self.range(if_true).union(self.range(if_false)),
            None => match self.unextended(&[if_true, if_false]) {
                Some((arms, bits)) => {
                    let chosen = self.select(condition, arms[0], arms[1]);
                    return self.sign_extend(chosen, bits);
                }
                None => self.range(if_true).union(self.range(if_false)),
            },
        };
        let weight = self.widest([condition, if_true, if_false]);
        self.push(Node::Select { condition, if_true, if_false }, range, weight)
    }

    /// Records `entries[index]`, which is 0 out of range.
    pub fn lookup(&mut self, index: Word, entries: &[Word]) -> Word {
        let entries = &entries[..self.reach(index, entries.len())];
        if let Some(index) = self.value(index) {
            let entry = usize::try_from(index).ok().and_then(|index| entries.get(index));
            return entry.copied().unwrap_or_else(|| self.constant(0));
        }
        if let Some(values) = self.values(entries).filter(|_| entries.len() > LONGEST_CONSTANT_LOOKUP) {
            return self.public_lookup(index, values);
        }
        if let Some(found) = self.reread(index, entries).or_else(|| self.lookup_in_parts(index, entries)) {
            return found;
        }
        if let Some((entries, bits)) = self.unextended(entries) {
            let found = self.lookup(index, &entries);
            return self.sign_extend(found, bits);
        }
        let range = entries.iter().fold(Range::exactly(0), |range, &entry| range.union(self.range(entry)));
        let weight = self.usual_bits(entries.iter().copied()) * (1 + entries.len() as u64 / 4);
        let entries: Arc<[Word]> = entries.into();
        let found = self.push(Node::Lookup { index, entries: entries.clone() }, range, weight);
        self.remember(index, entries, found)
    }

    /// The same for entries that the server knows. Those of a long table get no nodes of their own.
    pub fn public_lookup(&mut self, index: Word, mut values: Vec<u64>) -> Word {
        values.truncate(self.reach(index, values.len()));
        if values.len() <= LONGEST_CONSTANT_LOOKUP {
            let entries: Vec<_> = values.into_iter().map(|value| self.constant(value)).collect();
            return self.lookup(index, &entries);
        }
        values.iter_mut().for_each(|value| *value &= mask(self.width));
        let entries = Entries::listed(values);
        match self.value(index) {
            Some(index) => self.constant(entries.run_at(index.into()).0),
            None => self.table([self.whole(index)].into_iter(), entries),
        }
    }

    /// Records `cells[index] = value`, which happens only if `guard` is not zero and `index` is in range.
    pub fn store(&mut self, guard: Word, index: Word, value: Word, cells: &mut [Word]) {
        let reach = self.reach(index, cells.len());
        let address_bits = reach.next_power_of_two().ilog2();
        let first = self.range(index).min;
        for (cell, word) in (0..).zip(&mut cells[..reach]).filter(|&(cell, _)| cell >= first) {
            let hit = self.hit(guard, index, cell, address_bits);
            *word = self.select(hit, value, *word);
        }
    }

    /// Records a [`Node::TapeLookup`].
    pub(crate) fn tape_lookup(&mut self, index: Word, numbers: Entries) -> Word {
        let weight = numbers.len() as u64 * 4;
        self.push(Node::TapeLookup { index, numbers }, Range::up_to(mask(self.width)), weight)
    }

    /// Records a [`Node::Table`]. It holds no copies of its entries' sign.
    pub(crate) fn table(&mut self, index: impl Iterator<Item = Slice>, entries: Entries) -> Word {
        let Some((entries, bits)) = entries.without_sign_copies(self.width) else {
            return self.plain_table(index.collect(), entries);
        };
        let found = self.plain_table(index.collect(), entries);
        self.sign_extend(found, bits)
    }

    fn plain_table(&mut self, index: Arc<[Slice]>, entries: Entries) -> Word {
        let address_bits = index.iter().map(|slice| slice.mask.count_ones()).sum();
        let range = entries.range(address_bits);
        let weight =
            self.usual_bits([]) + u64::from(range.bits()) * entries.len() as u64 / TABLE_BITS_IN_A_WEIGHT;
        let entries = self.tables.get(&entries).cloned().unwrap_or(entries);
        self.tables.insert(entries.clone());
        self.push(Node::Table { index, entries }, range, weight)
    }

    /// Records in this graph what `node` computes, with its operands renamed.
    pub(crate) fn copy(&mut self, node: &Node, renamed: impl Fn(Word) -> Word) -> Word {
        match *node {
            Node::Constant(value) => self.constant(value),
            Node::Input(index, bounds) => self.bounded_input(index, bounds),
            Node::Keystream { tape, word } => self.keystream(tape, word),
            Node::Bits(ref sources) => self.bits(sources.clone()),
            Node::TapeSum(ref sum) => self.tape_sum(sum),
            Node::Unary(op, a) => self.unary(op, renamed(a)),
            Node::Binary(op, a, b) => self.binary(op, renamed(a), renamed(b)),
            Node::Select { condition, if_true, if_false } => {
                self.select(renamed(condition), renamed(if_true), renamed(if_false))
            }
            Node::Lookup { index, ref entries } => {
                self.lookup(renamed(index), &entries.iter().map(|&entry| renamed(entry)).collect::<Vec<_>>())
            }
            Node::Table { ref index, ref entries } => self.table(
                index.iter().map(|&slice| Slice { word: renamed(slice.word), ..slice }),
                entries.clone(),
            ),
            Node::TapeLookup { index, ref numbers } => self.tape_lookup(renamed(index), numbers.clone()),
            Node::Hit { guard, index, cell, address_bits } => {
                self.hit(renamed(guard), renamed(index), cell, address_bits)
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Every word, operands first.
    pub(crate) fn words(&self) -> impl DoubleEndedIterator<Item = Word> + use<> {
        (0..self.entries.len() as u32).map(Word)
    }

    pub(crate) fn node(&self, word: Word) -> &Node {
        &self.entries[word.index()].node
    }

    pub(crate) fn range(&self, word: Word) -> Range {
        self.entries[word.index()].range
    }

    pub(crate) fn value(&self, word: Word) -> Option<u64> {
        self.range(word).constant()
    }

    /// Their values, if all are constants.
    pub(crate) fn values(&self, words: &[Word]) -> Option<Vec<u64>> {
        words.iter().map(|&word| self.value(word)).collect()
    }

    /// All the bits that `word` may have.
    pub(crate) fn whole(&self, word: Word) -> Slice {
        Slice { word, mask: mask(self.range(word).bits()) }
    }

    fn bounded_input(&mut self, index: u64, bounds: Bounds) -> Word {
        self.push(Node::Input(index, bounds), Range::up_to(mask(self.width)), 1)
    }

    fn tape_sum(&mut self, sum: &Arc<TapeSum>) -> Word {
        self.push(Node::TapeSum(sum.clone()), sum.range(), 1)
    }

    fn bits(&mut self, sources: Arc<[BitSource]>) -> Word {
        let gather = |set: fn(&BitSource) -> bool| {
            sources.iter().rfold(0, |word, bit| word << 1 | u64::from(set(bit)))
        };
        let min = gather(|source| *source == BitSource::Constant(true));
        let max = gather(|source| *source != BitSource::Constant(false));
        self.push(Node::Bits(sources), Range { min, max }, 1)
    }

    fn hit(&mut self, guard: Word, index: Word, cell: u64, address_bits: u32) -> Word {
        self.push(Node::Hit { guard, index, cell, address_bits }, Range::FLAG, 1)
    }

    /// How many of `len` cells `index` can name.
    fn reach(&self, index: Word, len: usize) -> usize {
        // A negative index is a large one.
        let is_beyond = len as u64 <= self.bounds(index).min as u64 & mask(self.width);
        let max = match self.bounds(index) {
            Bounds { min: ..0, max } if is_beyond => max.max(0) as u64,
            _ => self.range(index).max,
        };
        len.min(usize::try_from(max).unwrap_or(usize::MAX).saturating_add(1))
    }

    fn push(&mut self, node: Node, range: Range, weight: u64) -> Word {
        if self.has_overflowed() {
            return Word(0);
        }
        let bounds = Bounds::of_range(range, self.width).meet(self.bounds_of(&node));
        let range = range.meet(bounds.as_range(self.width));
        let node = range.constant().map_or(node, Node::Constant);
        *self.known.entry(node).or_insert_with_key(|node| {
            self.weight += weight;
            self.entries.push(Entry { node: node.clone(), range, bounds, instruction: self.instruction });
            Word(self.entries.len() as u32 - 1)
        })
    }
}

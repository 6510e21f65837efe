//! The three things that can stand in the place of the encrypted ALU.

use std::ops::Range;

use juliet_circuit::{Binary, Bounds, Unary, Word, WordGraph};
use juliet_params::mask;

use crate::executions::Executions;
use crate::keystream::Keystream;
use crate::liveness::LastReads;
use crate::mark::{ClearWord, Doubt, Mark};

/// Operations on encrypted words, with the meanings of [`WordGraph`]'s.
pub(crate) trait Alu {
    type Word: Copy;

    fn input(&mut self, index: u64) -> Self::Word;
    fn constant(&mut self, value: u64) -> Self::Word;
    fn unary(&mut self, op: Unary, a: Self::Word) -> Self::Word;
    fn binary(&mut self, op: Binary, a: Self::Word, b: Self::Word) -> Self::Word;
    fn select(&mut self, condition: Self::Word, if_true: Self::Word, if_false: Self::Word) -> Self::Word;
    fn lookup(&mut self, index: Self::Word, entries: &[Self::Word]) -> Self::Word;
    fn store(&mut self, guard: Self::Word, index: Self::Word, value: Self::Word, cells: &mut [Self::Word]);

    /// The low bits of an input, as a number that is known to lie within `bounds`.
    fn within(&mut self, input: Self::Word, bounds: Bounds) -> Self::Word;

    /// Whether two words are surely equal. It may only save work: every ALU must take the same path through a program.
    fn is_same(_a: Self::Word, _b: Self::Word) -> bool {
        false
    }

    /// A lookup among plaintext entries, if this ALU can do it without a word for each.
    fn public_lookup(
        &mut self,
        _index: Self::Word,
        _entries: impl Iterator<Item = Option<u64>>,
    ) -> Option<Self::Word> {
        None
    }

    /// An input that lies in `part` of the private tape, which is under a cipher.
    fn enciphered_input(&mut self, _part: Range<u64>, index: u64, _step: u64) -> Self::Word {
        self.input(index)
    }

    /// The value of a word, which only a simulation knows.
    #[inline(always)]
    fn reveal(_word: Self::Word) -> Option<u64> {
        None
    }

    /// The mark on a word. An ALU that gives no warnings keeps none.
    #[inline(always)]
    fn mark(_word: Self::Word) -> Option<Mark> {
        None
    }

    /// The word with this mark in place of its own.
    #[inline(always)]
    fn marked(word: Self::Word, _mark: Option<Mark>) -> Self::Word {
        word
    }

    /// Names the instruction that the work from now on belongs to.
    #[inline(always)]
    fn attribute_to(&mut self, _position: usize) {}

    /// Told when an encrypted word of memory is read.
    #[inline(always)]
    fn note_read(&mut self, _address: usize, _step: u64) {}

    /// Told of a `barrier`.
    fn barrier(&mut self) {}

    /// Whether the work so far should be evaluated before more is recorded.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }
}

/// Computes in the clear.
pub(crate) struct Clear {
    pub bits: u32,
    pub tape: Vec<ClearWord>,
}

impl Alu for Clear {
    type Word = ClearWord;

    fn input(&mut self, index: u64) -> ClearWord {
        self.tape[index as usize]
    }

    fn within(&mut self, input: ClearWord, bounds: Bounds) -> ClearWord {
        self.constant(bounds.read(input.bits))
    }

    #[inline]
    fn constant(&mut self, value: u64) -> ClearWord {
        (value & mask(self.bits)).into()
    }

    #[inline]
    fn unary(&mut self, op: Unary, a: ClearWord) -> ClearWord {
        op.apply(a.bits, self.bits).into()
    }

    #[inline]
    fn binary(&mut self, op: Binary, a: ClearWord, b: ClearWord) -> ClearWord {
        op.apply(a.bits, b.bits, self.bits).into()
    }

    #[inline]
    fn select(&mut self, condition: ClearWord, if_true: ClearWord, if_false: ClearWord) -> ClearWord {
        if condition.bits != 0 { if_true } else { if_false }
    }

    fn lookup(&mut self, index: ClearWord, entries: &[ClearWord]) -> ClearWord {
        usize::try_from(index.bits).ok().and_then(|index| entries.get(index)).copied().unwrap_or(0.into())
    }

    fn store(&mut self, guard: ClearWord, index: ClearWord, value: ClearWord, cells: &mut [ClearWord]) {
        if let Some(cell) = usize::try_from(index.bits).ok().and_then(|index| cells.get_mut(index))
            && guard.bits != 0
        {
            *cell = value;
        }
    }

    #[inline(always)]
    fn reveal(word: ClearWord) -> Option<u64> {
        Some(word.bits)
    }

    #[inline(always)]
    fn mark(word: ClearWord) -> Option<Mark> {
        word.mark()
    }

    #[inline(always)]
    fn marked(word: ClearWord, mark: Option<Mark>) -> ClearWord {
        word.marked(mark)
    }
}

/// Computes nothing. Control flow needs no secret, so a run on it meets every fault that a real one would.
#[derive(Default)]
pub(crate) struct Dry {
    pub last_reads: LastReads,
    pub executions: Executions,
}

impl Alu for Dry {
    /// The mark that the word has for some secrets.
    type Word = Option<Mark>;

    fn input(&mut self, _: u64) -> Self::Word {
        None
    }

    fn within(&mut self, _: Self::Word, _: Bounds) -> Self::Word {
        None
    }

    fn constant(&mut self, _: u64) -> Self::Word {
        None
    }

    fn unary(&mut self, _: Unary, _: Self::Word) -> Self::Word {
        None
    }

    fn binary(&mut self, op: Binary, _: Self::Word, _: Self::Word) -> Self::Word {
        self.executions.divisions += u64::from(matches!(op, Binary::Div(_) | Binary::Rem(_)));
        None
    }

    /// The condition may have tested a computed arm's sign, as in `g < 0 ? 0 : g`, but hardly a plaintext's.
    fn select(&mut self, _: Self::Word, if_true: Self::Word, if_false: Self::Word) -> Self::Word {
        [if_true, if_false].into_iter().flatten().find(|mark| mark.doubt == Doubt::NegativePlaintext)
    }

    fn lookup(&mut self, _: Self::Word, entries: &[Self::Word]) -> Self::Word {
        self.executions.reach(entries.len());
        entries.iter().find_map(|&entry| entry)
    }

    fn store(&mut self, guard: Self::Word, _: Self::Word, value: Self::Word, cells: &mut [Self::Word]) {
        self.executions.reach(cells.len());
        cells.iter_mut().for_each(|cell| *cell = self.select(guard, value, *cell));
    }

    fn enciphered_input(&mut self, _: Range<u64>, index: u64, step: u64) -> Self::Word {
        self.last_reads.note_tape(index, step);
        None
    }

    fn mark(word: Self::Word) -> Option<Mark> {
        word
    }

    fn marked(_: Self::Word, mark: Option<Mark>) -> Self::Word {
        mark
    }

    fn attribute_to(&mut self, position: usize) {
        self.executions.note(position);
    }

    fn note_read(&mut self, address: usize, step: u64) {
        self.last_reads.note(address, step);
    }
}

/// Records the work.
#[derive(Clone)]
pub(crate) struct Recorder {
    pub graph: WordGraph,
    pub keystream: Keystream<Word>,
    /// The instructions that have had the chance to record work.
    pub instructions: u64,
    /// Closes the window sooner than the graph would.
    pub most_instructions: u64,
    /// How many usual windows the graph may hold.
    pub windows: u64,
    /// Above 1, it closes at one part in so many of the usual size.
    pub share: u64,
    pub is_at_barrier: bool,
}

impl Recorder {
    /// Whether nothing but the graph's size has closed the window.
    pub fn may_grow(&self) -> bool {
        self.graph.holds_windows(self.windows) && !self.must_close()
    }

    fn must_close(&self) -> bool {
        self.is_at_barrier
            || self.instructions >= self.most_instructions
            || (self.share > 1 && self.graph.holds_share(self.share))
    }
}

impl Alu for Recorder {
    type Word = Word;

    fn input(&mut self, index: u64) -> Word {
        self.graph.input(index)
    }

    fn within(&mut self, input: Word, bounds: Bounds) -> Word {
        self.graph.within(input, bounds)
    }

    fn is_same(a: Word, b: Word) -> bool {
        a == b
    }

    fn enciphered_input(&mut self, part: Range<u64>, index: u64, _: u64) -> Word {
        self.keystream.read(&mut self.graph, part, index)
    }

    fn constant(&mut self, value: u64) -> Word {
        self.graph.constant(value)
    }

    fn unary(&mut self, op: Unary, a: Word) -> Word {
        self.graph.unary(op, a)
    }

    fn binary(&mut self, op: Binary, a: Word, b: Word) -> Word {
        self.graph.binary(op, a, b)
    }

    fn select(&mut self, condition: Word, if_true: Word, if_false: Word) -> Word {
        self.graph.select(condition, if_true, if_false)
    }

    fn lookup(&mut self, index: Word, entries: &[Word]) -> Word {
        self.graph.lookup(index, entries)
    }

    fn public_lookup(&mut self, index: Word, entries: impl Iterator<Item = Option<u64>>) -> Option<Word> {
        Some(self.graph.public_lookup(index, entries.collect::<Option<_>>()?))
    }

    fn store(&mut self, guard: Word, index: Word, value: Word, cells: &mut [Word]) {
        self.graph.store(guard, index, value, cells);
    }

    fn attribute_to(&mut self, position: usize) {
        self.instructions += 1;
        self.graph.set_instruction(position as u32);
    }

    fn barrier(&mut self) {
        self.is_at_barrier = true;
    }

    fn is_full(&self) -> bool {
        self.must_close() || self.graph.holds_windows(self.windows)
    }
}

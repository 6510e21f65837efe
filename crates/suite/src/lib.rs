//! Our own versions of the TERMinator programs, and the rest of the Juliet paper's evaluation.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! The programs are eJava, in `programs/`. Their tapes and expected outputs are made for each word size by
//! `models`, which share no code with the compiler or the machine.

mod catalogue;
mod draw;
mod models;

pub use catalogue::BENCHMARKS;

/// A program at one size.
#[derive(Clone, Copy, Debug)]
pub struct Benchmark {
    /// Its own name.
    pub name: &'static str,
    /// The name of its program, which it shares with the program's other sizes.
    pub program: &'static str,
    /// What it computes, in a line.
    pub summary: &'static str,
    /// The program's eJava.
    pub source: &'static str,
    /// The word sizes that suit it, rising.
    pub word_sizes: &'static [u32],
    model: fn(u32) -> Case,
}

/// The tapes of one run, and what it must print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The public tape.
    pub public: Vec<u64>,
    /// The private tape, with negative values in two's complement.
    pub private: Vec<u64>,
    /// Each print in order, then the answer. None is negative.
    pub expected: Vec<u64>,
}

impl Benchmark {
    /// The paper's 16 bits, or else the only size that suits it.
    pub fn usual_word_size(&self) -> u32 {
        if self.word_sizes.contains(&16) { 16 } else { self.word_sizes[0] }
    }

    /// Its run on words of `bits` bits, if they suit it. The same on every call.
    pub fn case(&self, bits: u32) -> Option<Case> {
        self.word_sizes.contains(&bits).then(|| (self.model)(bits))
    }
}

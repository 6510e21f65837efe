//! What a caller chooses about a compilation.

use std::path::Path;

use juliet_params::WordSize;

/// How hard the compiler works on the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimisation {
    /// Every operation of the source is emitted.
    Off,
    /// Constants and copies are propagated, and dead code is dropped.
    #[default]
    On,
}

/// Which programs the type checker accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// eJava as its reference describes it.
    #[default]
    Strict,
    /// Three errors become warnings, for programs written for the paper's compiler.
    Lenient,
    /// For a hidden program: every value is secret, so plaintext and encrypted types convert freely.
    Hidden,
}

/// What the compiler writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    /// Assembly.
    #[default]
    Jal,
    /// The IR as it stands before registers are allocated.
    Ir,
}

/// The settings of one compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options<'a> {
    /// Bits in an encrypted word.
    pub word_size: WordSize,
    /// Bits in an `int`; by default 32, or 64 beside 64-bit words.
    pub int_size: Option<WordSize>,
    /// The size of the register file; by default, as many as the compiler can use.
    pub registers: Option<u32>,
    /// Whether to optimise.
    pub optimisation: Optimisation,
    /// Whether to be lenient.
    pub dialect: Dialect,
    /// What to write.
    pub emit: Emit,
    /// Where the source lies. Without it, no other file is sought.
    pub path: Option<&'a Path>,
    /// The entry of plain Java, as `method`, `Class.method` or `method(int, long[])`.
    pub entry: Option<&'a str>,
    /// Parameters of the entry that are secret though the source does not say so.
    pub secret: &'a [String],
    /// The bound for methods that have no `@MaxRounds`.
    pub max_rounds: Option<u32>,
}

impl Options<'_> {
    pub(crate) fn int_size(&self) -> WordSize {
        self.int_size.unwrap_or(self.word_size.max(WordSize::INT))
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            word_size: WordSize::DEFAULT,
            int_size: None,
            registers: None,
            optimisation: Optimisation::default(),
            dialect: Dialect::default(),
            emit: Emit::default(),
            path: None,
            entry: None,
            secret: &[],
            max_rounds: None,
        }
    }
}

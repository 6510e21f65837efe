//! What a caller chooses about a compilation.

/// How hard the compiler works on the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimisation {
    /// `-O0`: every operation of the source is emitted.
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
    /// `--lenient`: three errors become warnings, for programs written for the paper's compiler.
    Lenient,
    /// `--hide-program`: every value is secret, so plaintext and encrypted types convert freely.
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
pub struct Options {
    /// Bits in an encrypted word: 8, 16, 32 or 64.
    pub word_bits: u32,
    /// Bits in an `int`; by default 32, or 64 beside 64-bit words.
    pub int_bits: Option<u32>,
    /// The size of the register file; by default, as many as the compiler can use.
    pub registers: Option<u32>,
    /// Whether to optimise.
    pub optimisation: Optimisation,
    /// Whether to be lenient.
    pub dialect: Dialect,
    /// What to write.
    pub emit: Emit,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            word_bits: 16,
            int_bits: None,
            registers: None,
            optimisation: Optimisation::default(),
            dialect: Dialect::default(),
            emit: Emit::default(),
        }
    }
}

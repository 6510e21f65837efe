//! The bounds on a program, which keep the compiler's stack, time and memory in hand.

/// The most that the files of a program may hold together.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// How many files a program may have.
pub const MAX_FILES: usize = 1_000;

/// How many files may lie between the entry's and another, each naming the next. Each costs a pass of the checker.
pub const MAX_FILE_DEPTH: usize = 32;

/// How many imports a file may have.
pub(crate) const MAX_IMPORTS: usize = 1_000;

/// How many names of classes may be sought as files.
pub(crate) const MAX_SOUGHT: usize = 100_000;

/// How many copies of the library's methods a program may need: one for each method and line that calls it.
pub(crate) const MAX_LIBRARY_COPIES: usize = 50_000;

/// How deep the arrays and records of an entry's parameters and result may nest.
pub(crate) const MAX_INTERFACE_DEPTH: usize = 30;

/// How many parameters, fields and enum constants those may hold in all.
pub(crate) const MAX_INTERFACE_PARTS: usize = 50_000;

/// A longer message of an exception is dropped.
pub(crate) const MAX_MESSAGE_BYTES: usize = 1_000;

/// So are those after this many constant texts.
pub(crate) const MAX_TEXTS: usize = 100_000;

/// How deep brackets, blocks and prefix operators may nest.
pub const MAX_NESTING: u32 = 1_000;

/// How many operators, or `else if` arms, may hang from one another.
pub const MAX_CHAIN: u32 = 10_000;

/// The fewest registers that the compiler can work with: `emux` reads three.
pub const MIN_REGISTERS: u32 = 3;

/// The most registers that the compiler uses.
pub(crate) const MAX_REGISTERS: u32 = 32;

/// How many ancestors, interfaces or enclosing classes a class may have.
pub(crate) const MAX_ANCESTORS: usize = 100;

/// How many methods of one class may share a name, or classes within its methods.
pub(crate) const MAX_OVERLOADS: usize = 100;

/// How many dimensions an array may have.
pub(crate) const MAX_DIMENSIONS: u8 = 32;

/// How many selections the oblivious blocks of a program may need: one per block and variable written in it.
pub(crate) const MAX_MERGES: usize = 1_000_000;

/// Errors past this many are counted and not shown; warnings likewise.
pub(crate) const MAX_DIAGNOSTICS: usize = 1_000;

/// The compiler's own stack: room for the deepest tree that the limits allow, even unoptimised.
/// Only the pages that it touches take memory.
pub(crate) const STACK_BYTES: usize = 256 << 20;

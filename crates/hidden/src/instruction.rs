//! The processor's instructions and events. Their numbers are part of the file formats: add at the end only.

use juliet_jal::Operation::{self, *};

/// How far below the top of the stack an instruction can reach.
pub(crate) const MAX_DEPTH: u64 = 127;

/// What an instruction does. Its fields `a`, `b` and `c` name cells, whose values are A, B and C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// Raises event `b` if A is zero.
    Require,
    /// Raises event `b`, with A as its value.
    Output,
    /// `c = A op B`.
    Compute(Operation),
    /// Jumps to address `c` if the test holds of A and B.
    Branch(Operation),
    /// `c = B` if A is not zero.
    MoveIf,
    /// `c` = the first free address if A is not zero, else 0.
    Mark,
    /// `c` = the address of A + 1 new words.
    Allocate,
    /// `c = RAM[A + B]`.
    Load,
    /// `RAM[A + B] = C`.
    Store,
    /// `c` = the length of array A.
    Length,
    /// `c = A[B]`, or a fault.
    LoadElement,
    /// As `LoadElement`, where the array is a tape.
    Read,
    /// `c = A[B]`, or 0.
    Lookup,
    /// `A[B] = C`, or a fault.
    StoreElement,
    /// `A[B] = C`, or nothing.
    Update,
    /// Puts A on the data stack.
    Push,
    /// `c` = word `b` of the data stack, which is dropped with all above it.
    Pop,
    /// `c` = word `b` of the data stack.
    Peek,
    /// Makes A word `b` of the data stack.
    Poke,
    /// Puts the next address on the return stack, and jumps to address `c`.
    Call,
    /// Takes an address off the return stack, and jumps there.
    Return,
    /// Puts A on the return stack.
    Keep,
    /// Takes `c` off the return stack.
    Restore,
}

const SPECIAL: [Op; 21] = {
    use Op::*;
    [
        Require,
        Output,
        MoveIf,
        Mark,
        Allocate,
        Load,
        Store,
        Length,
        LoadElement,
        Read,
        Lookup,
        StoreElement,
        Update,
        Push,
        Pop,
        Peek,
        Poke,
        Call,
        Return,
        Keep,
        Restore,
    ]
};

pub(crate) const TESTS: [Operation; 6] =
    [Equal, NotEqual, Less, GreaterOrEqual, LessSigned, GreaterOrEqualSigned];

/// Once both operands are lifted, all of these but the product take next to no bootstraps.
pub(crate) const ARITHMETIC: [Operation; 20] = [
    AddWrapping,
    SubWrapping,
    MulWrapping,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    RotateRight,
    ReverseBits,
    ReverseBytes,
    CountOnes,
    Min,
    MinSigned,
    Max,
    MaxSigned,
    AddOverflow,
    SubOverflow,
];

impl Op {
    pub const BITS: usize = 6;

    /// Every instruction, in the order of their numbers.
    pub fn all() -> impl Iterator<Item = Self> {
        let computed = TESTS.into_iter().chain(ARITHMETIC).map(Self::Compute);
        SPECIAL.into_iter().chain(TESTS.map(Self::Branch)).chain(computed)
    }

    pub fn number(self) -> u64 {
        Self::all().position(|op| op == self).expect("the translator emits only what the processor has")
            as u64
    }
}

/// What a cycle tells the client. Whatever follows the first that is no print means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Nothing,
    Print,
    PrintSigned,
    Answer,
    AnswerSigned,
    Halt,
    Trap,
    NoAnswer,
    Null,
    Index,
    EndOfTape,
    DivisionByZero,
    OutOfMemory,
    StackUnderflow,
}

impl Event {
    pub const MASK: u64 = 15;

    pub fn numbered(number: u64) -> Option<Self> {
        use Event::*;
        let outputs = [Nothing, Print, PrintSigned, Answer, AnswerSigned, Halt];
        let faults = [Trap, NoAnswer, Null, Index, EndOfTape, DivisionByZero, OutOfMemory, StackUnderflow];
        outputs.into_iter().chain(faults).find(|&event| event as u64 == number)
    }
}

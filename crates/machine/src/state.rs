//! All that a processor remembers.

use juliet_fhe::Output;
use juliet_params::Sign;

/// What a register or memory word holds. No instruction turns a handle into an integer or back.
#[derive(Clone, Copy)]
pub(crate) enum Value<W> {
    /// Cut to N bits, unless it is an address.
    Plain(u64),
    Encrypted(W),
}

impl<W> Value<W> {
    fn encrypted(self) -> Option<W> {
        if let Self::Encrypted(word) = self { Some(word) } else { None }
    }

    pub const ZERO: Self = Self::Plain(0);
}

/// One open `eif`.
#[derive(Clone, Copy)]
pub(crate) struct Guard<W> {
    /// 1 if this block is the chosen one of its `eif`, else 0.
    pub condition: W,
    /// 1 if this and every outer block is chosen.
    pub chosen: W,
    /// Memory allocated from here up belongs to the block.
    pub heap_start: u64,
    pub call_depth: u64,
    pub in_else: bool,
}

/// An output that is not yet in the result.
#[derive(Clone, Copy)]
pub(crate) enum Printed<W> {
    Unsigned(Value<W>),
    Signed(Value<W>),
}

impl<W> Printed<W> {
    pub fn parts(self) -> (Sign, Value<W>) {
        match self {
            Self::Unsigned(value) => (Sign::Unsigned, value),
            Self::Signed(value) => (Sign::Signed, value),
        }
    }
}

/// How a word of `bits` bits is shown.
pub(crate) fn output(sign: Sign, word: u64, bits: u32) -> Output {
    match sign {
        Sign::Unsigned => Output::Unsigned(sign.read(word, bits) as u64),
        Sign::Signed => Output::Signed(sign.read(word, bits) as i64),
    }
}

/// The parts of the state that hold no encrypted word.
#[derive(Clone, Default)]
pub(crate) struct Control {
    pub halted: bool,
    /// The next instruction.
    pub position: usize,
    pub steps: u64,
    pub outputs: u64,
    pub public_cursor: u64,
    pub private_cursor: u64,
    pub heap_end: u64,
    pub returns: Vec<u32>,
}

#[derive(Clone)]
pub(crate) struct State<W> {
    pub control: Control,
    /// Those that are missing are zero. A running processor keeps its constants after them.
    pub registers: Vec<Value<W>>,
    /// Up to the highest word written; the rest is zero.
    pub memory: Vec<Value<W>>,
    pub stack: Vec<Value<W>>,
    pub guards: Vec<Guard<W>>,
    pub printed: Vec<Printed<W>>,
}

impl<W> State<W> {
    pub fn start(program: &juliet_jal::Program) -> Self {
        // Address 0 is null, so it is never allocated.
        let control = Control { heap_end: program.header.reserved.max(1), ..Control::default() };
        Self { control, registers: vec![], memory: vec![], stack: vec![], guards: vec![], printed: vec![] }
    }

    /// Drops all but the outputs once the program has stopped, so that no work is done for the rest.
    pub fn forget_if_halted(&mut self) {
        if self.control.halted {
            (self.registers, self.memory, self.stack) = (vec![], vec![], vec![]);
        }
    }

    /// Every encrypted word, as often as it is held.
    pub fn words(&self) -> impl Iterator<Item = W>
    where
        W: Copy,
    {
        self.held_words().chain(self.printed_words())
    }

    /// Those that the program can still read.
    pub fn held_words(&self) -> impl Iterator<Item = W>
    where
        W: Copy,
    {
        let values = self.registers.iter().chain(&self.memory).chain(&self.stack);
        let words = values.filter_map(|value| value.encrypted());
        words.chain(self.guards.iter().flat_map(|guard| [guard.condition, guard.chosen]))
    }

    /// The encrypted words among its outputs.
    pub fn printed_words(&self) -> impl Iterator<Item = W>
    where
        W: Copy,
    {
        self.printed.iter().filter_map(|printed| printed.parts().1.encrypted())
    }

    /// Replaces every encrypted word.
    pub fn map<V>(self, mut replace: impl FnMut(W) -> V) -> State<V> {
        let mut value = |value| match value {
            Value::Plain(plain) => Value::Plain(plain),
            Value::Encrypted(word) => Value::Encrypted(replace(word)),
        };
        let [registers, memory, stack] = [self.registers, self.memory, self.stack]
            .map(|values| values.into_iter().map(&mut value).collect());
        let printed = self.printed.into_iter().map(|printed| match printed {
            Printed::Unsigned(shown) => Printed::Unsigned(value(shown)),
            Printed::Signed(shown) => Printed::Signed(value(shown)),
        });
        let printed = printed.collect();
        let guards =
            self.guards.into_iter().map(|Guard { condition, chosen, heap_start, call_depth, in_else }| {
                Guard {
                    condition: replace(condition),
                    chosen: replace(chosen),
                    heap_start,
                    call_depth,
                    in_else,
                }
            });
        State { control: self.control, registers, memory, stack, guards: guards.collect(), printed }
    }
}

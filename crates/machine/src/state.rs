//! All that a processor remembers.

use juliet_fhe::Output;
use juliet_params::Sign;

/// What a register or memory word holds. No instruction turns a handle into an integer or back.
#[derive(Clone, Copy)]
pub(crate) enum Value<W> {
    /// Cut to N bits, unless it is an address.
    Plain(u64),
    Encrypted(W),
    /// Under `.mixed`, an address other than null. With [`PICK`] set it is that of a pick among references.
    Reference(u64),
}

/// No address has this bit.
pub(crate) const PICK: u64 = 1 << 63;

impl<W> Value<W> {
    pub fn encrypted(self) -> Option<W> {
        if let Self::Encrypted(word) = self { Some(word) } else { None }
    }

    fn map<V>(self, replace: impl FnOnce(W) -> V) -> Value<V> {
        match self {
            Self::Plain(plain) => Value::Plain(plain),
            Self::Encrypted(word) => Value::Encrypted(replace(word)),
            Self::Reference(address) => Value::Reference(address),
        }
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

/// Where a path stands, and what it holds apart from memory.
#[derive(Clone)]
pub(crate) struct Path<W> {
    pub position: usize,
    pub call_depth: u64,
    pub stack_height: u64,
    /// The first 32 numbered registers, then the words of the stack that its `join` merges.
    pub values: Vec<Value<W>>,
}

/// A path that waits for its turn.
#[derive(Clone)]
pub(crate) struct Parked<W> {
    pub path: Path<W>,
    /// 0 if this is the real path, given that none parked before it is; else 1.
    pub is_passed: W,
    /// It knows no memory from here up.
    pub heap_end: u64,
    pub step: u64,
}

/// What only a program under `.mixed` has.
#[derive(Clone)]
pub(crate) struct Mixed<W> {
    pub parked: Vec<Parked<W>>,
    /// The latest `catch`.
    pub handler: Option<Path<W>>,
    pub thrown: Value<W>,
    pub exception: Value<W>,
    /// The address of the newest pick.
    pub newest_pick: u64,
    /// Counts the stores to fields of objects that a pick may name.
    pub epoch: u64,
}

impl<W> Default for Mixed<W> {
    fn default() -> Self {
        Self {
            parked: vec![],
            handler: None,
            thrown: Value::ZERO,
            exception: Value::ZERO,
            newest_pick: 0,
            epoch: 0,
        }
    }
}

impl<W> Path<W> {
    fn map<V>(self, mut replace: impl FnMut(W) -> V) -> Path<V> {
        let Self { position, call_depth, stack_height, values } = self;
        let values = values.into_iter().map(|value| value.map(&mut replace)).collect();
        Path { position, call_depth, stack_height, values }
    }
}

impl<W> Mixed<W> {
    fn words(&self) -> impl Iterator<Item = W>
    where
        W: Copy,
    {
        let paths = self.parked.iter().map(|parked| &parked.path).chain(&self.handler);
        let values = paths.flat_map(|path| &path.values).chain([&self.thrown, &self.exception]);
        values.filter_map(|value| value.encrypted()).chain(self.parked.iter().map(|parked| parked.is_passed))
    }

    fn map<V>(self, mut replace: impl FnMut(W) -> V) -> Mixed<V> {
        let parked = self.parked.into_iter().map(|Parked { path, is_passed, heap_end, step }| Parked {
            path: path.map(&mut replace),
            is_passed: replace(is_passed),
            heap_end,
            step,
        });
        Mixed {
            parked: parked.collect(),
            handler: self.handler.map(|path| path.map(&mut replace)),
            thrown: self.thrown.map(&mut replace),
            exception: self.exception.map(&mut replace),
            newest_pick: self.newest_pick,
            epoch: self.epoch,
        }
    }
}

/// An output that is not yet in the result.
#[derive(Clone, Copy)]
pub(crate) enum Printed<W> {
    Unsigned(Value<W>),
    Signed(Value<W>),
    /// It goes to the next run, and not into the result. A plaintext one has K bits.
    Kept(Value<W>),
}

impl<W> Printed<W> {
    pub fn parts(self) -> (Sign, Value<W>) {
        match self {
            Self::Unsigned(value) | Self::Kept(value) => (Sign::Unsigned, value),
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
    pub mixed: Mixed<W>,
}

impl<W> State<W> {
    pub fn start(program: &juliet_jal::Program) -> Self {
        // Address 0 is null, so it is never allocated.
        let control = Control { heap_end: program.header.reserved.max(1), ..Control::default() };
        Self {
            control,
            registers: vec![],
            memory: vec![],
            stack: vec![],
            guards: vec![],
            printed: vec![],
            mixed: Mixed::default(),
        }
    }

    /// Drops all but the outputs once the program has stopped, so that no work is done for the rest.
    pub fn forget_if_halted(&mut self) {
        if self.control.halted {
            (self.registers, self.memory, self.stack) = (vec![], vec![], vec![]);
            self.mixed = Mixed::default();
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
        words
            .chain(self.guards.iter().flat_map(|guard| [guard.condition, guard.chosen]))
            .chain(self.mixed.words())
    }

    /// The encrypted words among its outputs.
    pub fn printed_words(&self) -> impl Iterator<Item = W>
    where
        W: Copy,
    {
        self.printed.iter().filter_map(|printed| printed.parts().1.encrypted())
    }

    /// The words among its outputs that are kept.
    pub fn kept(&self) -> impl Iterator<Item = Value<W>>
    where
        W: Copy,
    {
        self.printed
            .iter()
            .filter_map(|&printed| if let Printed::Kept(kept) = printed { Some(kept) } else { None })
    }

    /// Replaces every encrypted word.
    pub fn map<V>(self, mut replace: impl FnMut(W) -> V) -> State<V> {
        let mut value = |value: Value<W>| value.map(&mut replace);
        let [registers, memory, stack] = [self.registers, self.memory, self.stack]
            .map(|values| values.into_iter().map(&mut value).collect());
        let printed = self.printed.into_iter().map(|printed| match printed {
            Printed::Unsigned(shown) => Printed::Unsigned(value(shown)),
            Printed::Signed(shown) => Printed::Signed(value(shown)),
            Printed::Kept(kept) => Printed::Kept(value(kept)),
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
        let guards = guards.collect();
        State {
            control: self.control,
            registers,
            memory,
            stack,
            guards,
            printed,
            mixed: self.mixed.map(replace),
        }
    }
}

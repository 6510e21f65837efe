//! The steps that an engine runs, with the type and the cost of each.

use juliet_circuit::BitSource;
use juliet_params::cmux::{COUNTER_BITS, SELECTOR_BYTES};
use juliet_params::{BIT_BYTES, Costs, EngineKind, Work};
use serde::{Deserialize, Serialize};
use std::ops::Not;

/// The result of an earlier step, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operand(u32);

impl Operand {
    /// The result of step `index`.
    pub fn of(index: usize) -> Self {
        Self(u32::try_from(index << 1).expect("a window has fewer than 2^31 steps"))
    }

    /// The index of the step.
    pub fn step(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether the result is negated.
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// This operand, negated if `negate` is set.
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Operand {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// The kind of ciphertext that a step yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// An LWE ciphertext of one bit.
    Bit,
    /// A GGSW ciphertext of one bit.
    Selector,
    /// Several bits that were made together, and that [`Step::Digit`] takes apart.
    Word {
        /// How many.
        bits: usize,
    },
}

impl ValueType {
    /// The memory that a value takes.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Bit => BIT_BYTES,
            Self::Selector => SELECTOR_BYTES,
            Self::Word { bits } => bits as u64 * BIT_BYTES,
        }
    }
}

/// One operation on ciphertexts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// Fetches a bit that needs no work.
    Load(BitSource),
    /// Puts a bit in the store under an id. No step may read this one.
    Keep(u64, Operand),
    /// A bootstrapped gate of the `gates` engine.
    Gate(GateStep<Operand>),
    /// Adds two bits.
    Xor([Operand; 2]),
    /// Turns a bit into a selector, by a circuit bootstrap.
    Lift(Operand),
    /// The bit that a selector holds, with the noise of a fresh bootstrap.
    Unlift(Operand),
    /// `[selector, if_true, if_false]`.
    Cmux([Operand; 3]),
    /// Counts selectors, into a word of digits.
    Count(Box<Count<Operand>>),
    /// One of a count's digits, numbered from its first.
    Digit(Operand, u8),
}

/// A gate on bits of type `B`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GateStep<B> {
    /// Exclusive or.
    Xor([B; 2]),
    /// Conjunction.
    And([B; 2]),
    /// `[selector, if_true, if_false]`, which takes two bootstraps.
    Mux([B; 3]),
}

impl<B> GateStep<B> {
    /// The same gate on other bits.
    pub fn map<C>(&self, f: impl FnMut(&B) -> C) -> GateStep<C> {
        match self {
            Self::Xor(bits) => GateStep::Xor(bits.each_ref().map(f)),
            Self::And(bits) => GateStep::And(bits.each_ref().map(f)),
            Self::Mux(bits) => GateStep::Mux(bits.each_ref().map(f)),
        }
    }

    fn bits(&self) -> &[B] {
        match self {
            Self::Xor(bits) | Self::And(bits) => bits,
            Self::Mux(bits) => bits,
        }
    }
}

/// Digits `first_digit..end_digit` of a weighted sum of selectors of type `S`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count<S> {
    /// The lowest digit yielded.
    pub first_digit: u8,
    /// The sum is taken modulo two to this power.
    pub end_digit: u8,
    /// The constant term.
    pub start: u16,
    /// The other terms.
    pub rows: Vec<CountRow<S>>,
}

/// Terms of a [`Count`] that count only if a guard is set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountRow<S> {
    /// Without one, the terms always count.
    pub guard: Option<S>,
    /// Each selector, with what it adds when set.
    pub terms: Vec<(S, u16)>,
}

impl<S> Count<S> {
    /// How many digits a count modulo 2^`end_digit` can yield: its table gives each value this many coefficients.
    pub fn room(end_digit: u8) -> usize {
        1 << (COUNTER_BITS - u32::from(end_digit))
    }

    /// The lowest digit that a count modulo 2^`end_digit` has [room](Self::room) for.
    pub(crate) fn lowest_digit(end_digit: u8) -> u8 {
        usize::from(end_digit).saturating_sub(Self::room(end_digit)) as u8
    }

    /// The same count of other selectors.
    pub fn map<'a, T>(&'a self, mut f: impl FnMut(&'a S) -> T) -> Count<T> {
        let row = |row: &'a CountRow<S>| CountRow {
            guard: row.guard.as_ref().map(&mut f),
            terms: row.terms.iter().map(|(selector, weight)| (f(selector), *weight)).collect(),
        };
        let rows = self.rows.iter().map(row).collect();
        Count { first_digit: self.first_digit, end_digit: self.end_digit, start: self.start, rows }
    }

    /// The selector of each CMUX.
    pub fn selectors(&self) -> impl Iterator<Item = &S> {
        self.rows
            .iter()
            .flat_map(|row| row.guard.iter().chain(row.terms.iter().map(|(selector, _)| selector)))
    }

    /// How many digits it yields.
    pub fn digits(&self) -> usize {
        self.end_digit.saturating_sub(self.first_digit).into()
    }
}

impl Step {
    /// The results that this step reads, once for each time that it reads them.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + '_ {
        let (fixed, count): (&[Operand], _) = match self {
            Self::Load(_) => (&[], None),
            Self::Keep(_, a) | Self::Lift(a) | Self::Unlift(a) | Self::Digit(a, _) => {
                (std::slice::from_ref(a), None)
            }
            Self::Gate(gate) => (gate.bits(), None),
            Self::Xor(operands) => (operands, None),
            Self::Cmux(operands) => (operands, None),
            Self::Count(count) => (&[], Some(count.selectors())),
        };
        fixed.iter().chain(count.into_iter().flatten()).copied()
    }

    /// This step with each operand's index changed to `moved(index)`.
    pub fn renumbered(&self, moved: impl Fn(usize) -> usize) -> Self {
        let f = |operand: &Operand| Operand::of(moved(operand.step())).negated_if(operand.is_negated());
        match self {
            Self::Load(source) => Self::Load(*source),
            Self::Keep(id, bit) => Self::Keep(*id, f(bit)),
            Self::Gate(gate) => Self::Gate(gate.map(f)),
            Self::Xor(bits) => Self::Xor(bits.each_ref().map(f)),
            Self::Lift(bit) => Self::Lift(f(bit)),
            Self::Unlift(selector) => Self::Unlift(f(selector)),
            Self::Cmux(operands) => Self::Cmux(operands.each_ref().map(f)),
            Self::Count(count) => Self::Count(Box::new(count.map(f))),
            Self::Digit(count, index) => Self::Digit(f(count), *index),
        }
    }

    /// The type of its result.
    pub fn yields(&self) -> ValueType {
        match self {
            Self::Lift(_) => ValueType::Selector,
            Self::Count(count) => ValueType::Word { bits: count.digits() },
            Self::Load(_) | Self::Keep(..) | Self::Gate(_) | Self::Xor(_) => ValueType::Bit,
            Self::Unlift(_) | Self::Cmux(_) | Self::Digit(..) => ValueType::Bit,
        }
    }

    /// Whether its operand at `position` may have this type.
    pub(crate) fn takes(&self, position: usize, operand: ValueType) -> bool {
        match (self, position) {
            (Self::Unlift(_) | Self::Count(_), _) | (Self::Cmux(_), 0) => operand == ValueType::Selector,
            (Self::Digit(_, place), _) => {
                matches!(operand, ValueType::Word { bits } if usize::from(*place) < bits)
            }
            (
                Self::Load(_) | Self::Keep(..) | Self::Gate(_) | Self::Xor(_) | Self::Lift(_) | Self::Cmux(_),
                _,
            ) => operand == ValueType::Bit,
        }
    }

    /// Whether `engine` has this step.
    pub(crate) fn runs_on(&self, engine: EngineKind) -> bool {
        match self {
            Self::Load(_) | Self::Keep(..) => true,
            Self::Gate(_) => engine == EngineKind::Gates,
            Self::Xor(_)
            | Self::Lift(_)
            | Self::Unlift(_)
            | Self::Cmux(_)
            | Self::Count(_)
            | Self::Digit(..) => engine == EngineKind::Cmux,
        }
    }

    /// What it costs on `engine`.
    pub fn work(&self, engine: EngineKind) -> Work {
        let costs = Costs::of(engine);
        match self {
            Self::Xor(_) | Self::Gate(GateStep::Xor(_)) => costs.xor,
            Self::Gate(GateStep::And(_)) => costs.and,
            Self::Cmux(_) | Self::Gate(GateStep::Mux(_)) => costs.mux,
            Self::Count(_) => costs.mux * self.cmuxes(),
            Self::Lift(_) => costs.selector,
            Self::Load(_) | Self::Keep(..) | Self::Unlift(_) | Self::Digit(..) => Work::FREE,
        }
    }

    /// How many blind rotations it takes.
    pub fn bootstraps(&self) -> u64 {
        match self {
            Self::Gate(GateStep::Mux(_)) => 2,
            Self::Gate(_) | Self::Lift(_) => 1,
            _ => 0,
        }
    }

    /// How many CMUXes it takes, apart from those inside bootstraps.
    pub fn cmuxes(&self) -> u64 {
        match self {
            Self::Cmux(_) => 1,
            Self::Count(count) => count.selectors().count() as u64,
            _ => 0,
        }
    }
}

//! The steps that an engine runs, with the type and the cost of each.

use juliet_circuit::{BitSource, Page, Piece};
use juliet_params::cmux::{DEGREE, EXPANSION_BYTES, PACKED_BYTES, SELECTOR_BYTES, SUM_BYTES};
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

/// A packed result of an earlier step, rotated for free. At half the modulus signs do not matter, so it is cyclic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Turned {
    /// The result, which is never negated.
    pub packed: Operand,
    /// The coefficient that is moved to the front. It is under [`DEGREE`].
    pub by: u16,
}

impl Turned {
    /// A result as it is.
    pub fn of(packed: Operand) -> Self {
        Self { packed, by: 0 }
    }

    /// The same, turned `by` further.
    pub fn further(self, by: usize) -> Self {
        Self { by: ((usize::from(self.by) + by) % DEGREE) as u16, ..self }
    }
}

/// A packed ciphertext that needs no work.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PackedSource {
    /// Bits that the server knows.
    Page(Box<Page>),
    /// A word of an [expandable](juliet_circuit::Expandable) tape, with each bit in its
    /// [lane](juliet_params::cmux::lane). The other coefficients hold junk.
    Tape(u64),
    /// What a pause left in the store.
    Stored(u64),
}

/// The kind of ciphertext that a step yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// An LWE ciphertext of one bit.
    Bit,
    /// A GGSW ciphertext of one bit.
    Selector,
    /// A GLWE ciphertext with a bit in each coefficient.
    Packed,
    /// A byte of the tape, one scheme switch short of its selectors.
    Expansion,
    /// An LWE ciphertext of a weighted sum of the tape's bits.
    Sum,
}

impl ValueType {
    /// The memory that a value takes.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Bit => BIT_BYTES,
            Self::Selector => SELECTOR_BYTES,
            Self::Packed => PACKED_BYTES,
            Self::Expansion => EXPANSION_BYTES,
            Self::Sum => SUM_BYTES,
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
    /// The bit that a lifted selector holds, with the noise of a fresh bootstrap.
    Unlift(Operand),
    /// `[selector, if_true, if_false]`.
    Cmux([Operand; 3]),
    /// Readies a byte of an [expandable](juliet_circuit::Expandable) tape to select. Each run of it has new errors.
    Expand {
        /// The word's index on the tape.
        word: u64,
        /// The byte's place in the word.
        byte: u8,
    },
    /// The selector of one bit of an expanded byte.
    Sibling(Operand, u8),
    /// Fetches a packed ciphertext that needs no work.
    LoadPacked(PackedSource),
    /// Puts each bit in its [lane](juliet_params::cmux::lane). The other coefficients hold junk.
    Pack(Box<[Operand]>),
    /// Selects between `[if_true, if_false]` in every coefficient.
    PackedCmux(Operand, [Turned; 2]),
    /// The bit at the front.
    Extract(Turned),
    /// Adds up weighted bits of an [expandable](juliet_circuit::Expandable) tape as an integer on the torus.
    Weigh(Box<Piece>),
    /// Adds two sums.
    Add([Operand; 2]),
    /// A sum, then the selectors of its digits so far, from the lowest. It gives the next digit, for a CMUX on each.
    Digit(Box<[Operand]>),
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

impl Step {
    /// The results that this step reads, once for each time that it reads them.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + '_ {
        let (plain, turned): (&[Operand], &[Turned]) = match self {
            Self::Load(_) | Self::Expand { .. } | Self::LoadPacked(_) | Self::Weigh(_) => (&[], &[]),
            Self::Keep(_, a) | Self::Lift(a) | Self::Unlift(a) | Self::Sibling(a, _) => {
                (std::slice::from_ref(a), &[])
            }
            Self::Gate(gate) => (gate.bits(), &[]),
            Self::Xor(operands) | Self::Add(operands) => (operands, &[]),
            Self::Cmux(operands) => (operands, &[]),
            Self::Pack(operands) | Self::Digit(operands) => (operands, &[]),
            Self::PackedCmux(selector, arms) => (std::slice::from_ref(selector), arms),
            Self::Extract(packed) => (&[], std::slice::from_ref(packed)),
        };
        plain.iter().copied().chain(turned.iter().map(|turned| turned.packed))
    }

    /// This step with each operand's index changed to `moved(index)`.
    pub fn renumbered(&self, moved: impl Fn(usize) -> usize) -> Self {
        let f = |operand: &Operand| Operand::of(moved(operand.step())).negated_if(operand.is_negated());
        let turned = |turned: &Turned| Turned { packed: f(&turned.packed), ..*turned };
        match self {
            Self::Load(_) | Self::Expand { .. } | Self::LoadPacked(_) | Self::Weigh(_) => self.clone(),
            Self::Keep(id, bit) => Self::Keep(*id, f(bit)),
            Self::Gate(gate) => Self::Gate(gate.map(f)),
            Self::Xor(bits) => Self::Xor(bits.each_ref().map(f)),
            Self::Lift(bit) => Self::Lift(f(bit)),
            Self::Unlift(selector) => Self::Unlift(f(selector)),
            Self::Cmux(operands) => Self::Cmux(operands.each_ref().map(f)),
            Self::Sibling(expansion, bit) => Self::Sibling(f(expansion), *bit),
            Self::Pack(bits) => Self::Pack(bits.iter().map(f).collect()),
            Self::PackedCmux(selector, arms) => Self::PackedCmux(f(selector), arms.each_ref().map(turned)),
            Self::Extract(packed) => Self::Extract(turned(packed)),
            Self::Add(sums) => Self::Add(sums.each_ref().map(f)),
            Self::Digit(operands) => Self::Digit(operands.iter().map(f).collect()),
        }
    }

    /// The type of its result.
    pub fn yields(&self) -> ValueType {
        match self {
            Self::Lift(_) | Self::Sibling(..) => ValueType::Selector,
            Self::Expand { .. } => ValueType::Expansion,
            Self::LoadPacked(_) | Self::Pack(_) | Self::PackedCmux(..) => ValueType::Packed,
            Self::Load(_) | Self::Keep(..) | Self::Gate(_) | Self::Xor(_) => ValueType::Bit,
            Self::Unlift(_) | Self::Cmux(_) | Self::Extract(_) | Self::Digit(_) => ValueType::Bit,
            Self::Weigh(_) | Self::Add(_) => ValueType::Sum,
        }
    }

    /// The type of its operand at `position`.
    pub(crate) fn takes(&self, position: usize) -> ValueType {
        match (self, position) {
            (Self::Unlift(_), _) | (Self::Cmux(_) | Self::PackedCmux(..), 0) => ValueType::Selector,
            (Self::Sibling(..), _) => ValueType::Expansion,
            (Self::PackedCmux(..) | Self::Extract(_), _) => ValueType::Packed,
            (Self::Add(_), _) | (Self::Digit(_), 0) => ValueType::Sum,
            (Self::Digit(_), _) => ValueType::Selector,
            _ => ValueType::Bit,
        }
    }

    /// Whether `engine` has this step.
    pub(crate) fn runs_on(&self, engine: EngineKind) -> bool {
        match self {
            Self::Load(_) | Self::Keep(..) => true,
            Self::Gate(_) => engine == EngineKind::Gates,
            _ => engine == EngineKind::Cmux,
        }
    }

    /// What it costs on `engine`.
    pub fn work(&self, engine: EngineKind) -> Work {
        let costs = Costs::of(engine);
        match self {
            Self::Xor(_) | Self::Gate(GateStep::Xor(_)) => costs.xor,
            Self::Gate(GateStep::And(_)) => costs.and,
            Self::Cmux(_) | Self::PackedCmux(..) | Self::Gate(GateStep::Mux(_)) => costs.mux,
            Self::Lift(_) => costs.selector,
            Self::Expand { .. } => Work::EXPANSION,
            Self::Sibling(..) => Work::SIBLING,
            Self::Weigh(piece) => piece.work(),
            Self::Add(_) => Work::FREE,
            Self::Digit(_) => costs.mux * self.cmuxes(),
            Self::Pack(bits) => Work::PACK * (bits.len() as u64).saturating_sub(1),
            Self::Load(_) | Self::LoadPacked(_) | Self::Keep(..) | Self::Unlift(_) | Self::Extract(_) => {
                Work::FREE
            }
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
            Self::Cmux(_) | Self::PackedCmux(..) => 1,
            Self::Digit(operands) => (operands.len() as u64).saturating_sub(1),
            _ => 0,
        }
    }
}

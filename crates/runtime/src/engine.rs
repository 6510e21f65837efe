//! What the scheduler asks of an engine.

use juliet_params::EngineKind;
use juliet_plan::{Count, GateStep};

/// A selector, or its negation.
pub struct Literal<'a, S> {
    /// The selector.
    pub selector: &'a S,
    /// Whether it counts when it holds 0.
    pub negated: bool,
}

/// Why an engine's hardware could not do its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineFailure(pub String);

/// Holds encrypted bits, and offers one or both sets of steps on them. Bootstraps come in batches.
pub trait Engine: Sync {
    /// An encrypted bit.
    type Bit: Send + Sync + Clone;
    /// A lifted bit.
    type Selector: Send + Sync + 'static;
    /// The length of what [`Self::write_bit`] writes.
    const SAVED_BIT_BYTES: usize;

    /// The steps of plans for [`EngineKind::Gates`], if it has them.
    fn gate_steps(&self) -> Option<&dyn GateSteps<Self::Bit>> {
        None
    }

    /// The steps of plans for [`EngineKind::Cmux`], if it has them.
    fn selector_steps(&self) -> Option<&dyn SelectorSteps<Self::Bit, Self::Selector>> {
        None
    }

    /// The most bootstrapped steps that it gains from running together.
    fn batch_size(&self) -> usize {
        1
    }

    /// How many batches it keeps in flight away from this processor, as on a GPU. Each gets a thread that only
    /// waits for it. With none, batches share the pool's threads with all other steps.
    fn queues(&self) -> usize {
        0
    }

    /// A bit that anyone can read.
    fn constant(&self, value: bool) -> Self::Bit;

    /// `!bit`.
    fn not(&self, bit: &Self::Bit) -> Self::Bit;

    /// Appends a bit exactly, for a checkpoint or another rank.
    fn write_bit(&self, bit: &Self::Bit, out: &mut Vec<u8>);

    /// The bit that [`Self::write_bit`] wrote.
    fn read_bit(&self, bytes: &[u8]) -> Self::Bit;
}

/// Bootstrapped gates on bits of type `B`.
pub trait GateSteps<B> {
    /// The result of each gate.
    fn gates(&self, batch: &[GateStep<&B>]) -> Vec<B>;
}

/// The steps that make and use selectors of type `S`, on bits of type `B`.
pub trait SelectorSteps<B, S> {
    /// `a ^ b`, without a bootstrap.
    fn xor(&self, a: &B, b: &B) -> B;

    /// Bootstraps bits into selectors. Only an engine with [queues](Engine::queues) may fail.
    fn lift(&self, batch: &[&B]) -> Result<Vec<S>, EngineFailure>;

    /// The bit that a selector holds, with the noise of a fresh bootstrap.
    fn unlift(&self, selector: &S) -> B;

    /// `selector ? if_true : if_false`.
    fn cmux(&self, selector: &S, if_true: &B, if_false: &B) -> B;

    /// The digits of a count, lowest first.
    fn count(&self, count: &Count<Literal<'_, S>>) -> Vec<B>;

    /// Appends a selector exactly, for another rank.
    fn write_selector(&self, selector: &S, out: &mut Vec<u8>);

    /// The selector that [`Self::write_selector`] wrote.
    fn read_selector(&self, bytes: &[u8]) -> S;
}

pub(crate) fn runs(engine: &impl Engine, kind: EngineKind) -> bool {
    match kind {
        EngineKind::Cmux => engine.selector_steps().is_some(),
        EngineKind::Gates => engine.gate_steps().is_some(),
    }
}

/// For a plan that the engine [`runs`].
pub(crate) fn selector_steps<E: Engine>(engine: &E) -> &dyn SelectorSteps<E::Bit, E::Selector> {
    engine.selector_steps().expect("the plan was made for this engine")
}

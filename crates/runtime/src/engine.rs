//! What the scheduler asks of an engine.

use juliet_plan::{Count, EngineKind, GateStep};

/// A selector, or its negation.
pub struct Polar<'a, S> {
    /// The selector.
    pub selector: &'a S,
    /// Whether it counts when it holds 0.
    pub negated: bool,
}

/// Why an engine's hardware could not finish a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineFailure(pub String);

/// Evaluates the steps of plans. It implements the methods of its own kind: [`Self::gates`] for
/// [`EngineKind::Gates`], and those after it for [`EngineKind::Cmux`]. Bootstraps come in batches.
pub trait Engine: Sync {
    /// An encrypted bit.
    type Bit: Send + Sync + Clone;
    /// A lifted bit.
    type Selector: Send + Sync + 'static;

    /// Whether it runs plans made for `kind`.
    fn runs(&self, kind: EngineKind) -> bool;

    /// The most bootstrapped steps that it gains from running together.
    fn batch_size(&self) -> usize {
        1
    }

    /// How many batches it keeps in flight away from this processor, as on a GPU. Each gets a thread that only
    /// waits for it. With none, batches share the pool's threads with all other steps.
    fn lanes(&self) -> usize {
        0
    }

    /// A bit that anyone can read.
    fn constant(&self, value: bool) -> Self::Bit;

    /// `!bit`.
    fn not(&self, bit: &Self::Bit) -> Self::Bit;

    /// Evaluates bootstrapped gates.
    fn gates(&self, _batch: &[GateStep<&Self::Bit>]) -> Vec<Self::Bit> {
        other_kind()
    }

    /// `a ^ b`, without a bootstrap.
    fn xor(&self, _a: &Self::Bit, _b: &Self::Bit) -> Self::Bit {
        other_kind()
    }

    /// Bootstraps bits into selectors.
    fn lift(&self, _batch: &[&Self::Bit]) -> Vec<Self::Selector> {
        other_kind()
    }

    /// The lift that the scheduler calls. An engine that can fail implements it in place of [`Self::lift`].
    fn try_lift(&self, batch: &[&Self::Bit]) -> Result<Vec<Self::Selector>, EngineFailure> {
        Ok(self.lift(batch))
    }

    /// The bit that a selector holds, with the noise of a fresh bootstrap.
    fn unlift(&self, _selector: &Self::Selector) -> Self::Bit {
        other_kind()
    }

    /// `selector ? if_true : if_false`.
    fn cmux(&self, _selector: &Self::Selector, _if_true: &Self::Bit, _if_false: &Self::Bit) -> Self::Bit {
        other_kind()
    }

    /// The digits of a count, lowest first.
    fn count(&self, _count: &Count<Polar<'_, Self::Selector>>) -> Vec<Self::Bit> {
        other_kind()
    }
}

fn other_kind() -> ! {
    unreachable!("this step belongs to another kind of engine")
}

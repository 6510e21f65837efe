//! The bits that outlive a plan.

use crate::engine::Engine;
use juliet_plan::{BitSource, TapeBit};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Bits by the id that a plan kept them under.
#[derive(Clone)]
pub struct Store<B> {
    bits: BTreeMap<u64, Arc<B>>,
    /// The selectors that a pause broke off, so that going on in this process need not lift them again.
    pub(crate) lifted: BTreeMap<u64, Arc<dyn Any + Send + Sync>>,
}

impl<B> Default for Store<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B> Store<B> {
    /// An empty store.
    pub fn new() -> Self {
        Self { bits: BTreeMap::new(), lifted: BTreeMap::new() }
    }

    /// The bit under `id`.
    pub fn get(&self, id: u64) -> Option<&B> {
        self.bits.get(&id).map(Arc::as_ref)
    }

    /// Puts `bit` under `id`.
    pub fn insert(&mut self, id: u64, bit: B) {
        self.share(id, Arc::new(bit));
    }

    /// Drops the bits whose ids fail `keep`.
    pub fn retain(&mut self, mut keep: impl FnMut(u64) -> bool) {
        self.bits.retain(|&id, _| keep(id));
    }

    /// Every id and bit, in order of id.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &B)> + ExactSizeIterator {
        self.bits.iter().map(|(&id, bit)| (id, bit.as_ref()))
    }

    /// Keeps a selector that a pause broke off, so that lifting the bit under `id` takes no work.
    pub fn hold<S: Send + Sync + 'static>(&mut self, id: u64, selector: Arc<S>) {
        self.lifted.insert(id, selector);
    }

    pub(crate) fn share(&mut self, id: u64, bit: Arc<B>) {
        self.bits.insert(id, bit);
    }
}

/// Loads a bit of the private tape.
pub type Tape<'a, B> = &'a (dyn Fn(TapeBit) -> B + Sync);

/// The bit at `source`.
pub fn fetch<E: Engine>(engine: &E, source: BitSource, tape: Tape<E::Bit>, store: &Store<E::Bit>) -> E::Bit {
    match source {
        BitSource::Constant(value) => engine.constant(value),
        BitSource::Tape(bit) => tape(bit),
        BitSource::Stored(id) => store.get(id).expect("a plan loads only what was stored").clone(),
    }
}

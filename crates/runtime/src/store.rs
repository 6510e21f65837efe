//! The ciphertexts that outlive a plan.

use crate::engine::Engine;
use crate::tape::Tape;
use juliet_params::BIT_BYTES;
use juliet_params::cmux::PACKED_BYTES;
use juliet_plan::BitSource;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Bits by the id that a plan kept them under, and what a pause broke off.
pub struct Store<E: Engine> {
    pub(crate) bits: BTreeMap<u64, Arc<E::Bit>>,
    /// Only a pause leaves these. Their ids are none of the bits'.
    pub(crate) packed: BTreeMap<u64, Arc<E::Packed>>,
    /// The selectors that a pause broke off, so that going on in this process need not lift them again.
    pub(crate) lifted: BTreeMap<u64, Arc<E::Selector>>,
}

impl<E: Engine> Default for Store<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Engine> Clone for Store<E> {
    fn clone(&self) -> Self {
        Self { bits: self.bits.clone(), packed: self.packed.clone(), lifted: self.lifted.clone() }
    }
}

impl<E: Engine> Store<E> {
    /// An empty store.
    pub fn new() -> Self {
        Self { bits: BTreeMap::new(), packed: BTreeMap::new(), lifted: BTreeMap::new() }
    }

    /// The bit under `id`.
    pub fn get(&self, id: u64) -> Option<&E::Bit> {
        self.bits.get(&id).map(Arc::as_ref)
    }

    /// The packed ciphertext under `id`.
    pub fn get_packed(&self, id: u64) -> Option<&E::Packed> {
        self.packed.get(&id).map(Arc::as_ref)
    }

    /// Puts `bit` under `id`.
    pub fn insert(&mut self, id: u64, bit: E::Bit) {
        self.bits.insert(id, Arc::new(bit));
    }

    /// Puts `packed` under `id`.
    pub fn insert_packed(&mut self, id: u64, packed: E::Packed) {
        self.packed.insert(id, Arc::new(packed));
    }

    /// Drops the ciphertexts whose ids fail `keep`.
    pub fn retain(&mut self, mut keep: impl FnMut(u64) -> bool) {
        self.bits.retain(|&id, _| keep(id));
        self.packed.retain(|&id, _| keep(id));
    }

    /// Every bit and its id, in order of id.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &E::Bit)> + ExactSizeIterator {
        self.bits.iter().map(|(&id, bit)| (id, bit.as_ref()))
    }

    /// Every packed ciphertext and its id, in order of id.
    pub fn iter_packed(&self) -> impl DoubleEndedIterator<Item = (u64, &E::Packed)> + ExactSizeIterator {
        self.packed.iter().map(|(&id, packed)| (id, packed.as_ref()))
    }

    /// Keeps a selector that a pause broke off, so that lifting the bit under `id` takes no work.
    pub fn hold(&mut self, id: u64, selector: Arc<E::Selector>) {
        self.lifted.insert(id, selector);
    }

    /// What it counts for in a memory budget.
    pub fn bytes(&self) -> u64 {
        self.bits.len() as u64 * BIT_BYTES + self.packed.len() as u64 * PACKED_BYTES
    }
}

/// The bit at `source`.
pub fn fetch<E: Engine>(engine: &E, source: BitSource, tape: &dyn Tape<E>, store: &Store<E>) -> E::Bit {
    match source {
        BitSource::Constant(value) => engine.constant(value),
        BitSource::Tape(bit) => tape.bit(engine, bit),
        BitSource::Stored(id) => store.get(id).expect("a plan loads only what was stored").clone(),
    }
}

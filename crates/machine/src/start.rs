//! What an encrypted run starts from: a snapshot, and the ciphertexts that it speaks of.

use juliet_plan::Plan;
use juliet_runtime::{Engine, Store};

use crate::backend::Backend;
use crate::snapshot::Snapshot;
use crate::{CheckpointError, Machine, Program};

/// The ciphertexts that a run has made so far.
pub(crate) struct Ciphertexts<B: Backend> {
    pub store: Store<B::Engine>,
    pub results: B::Results,
    pub kept: B::Kept,
}

/// All that an encrypted run starts from. It refreshes each stored bit before it uses it.
pub(crate) struct Start<B: Backend> {
    /// The machine's program, or the one that a checkpoint was saved with.
    pub program: Program,
    pub snapshot: Snapshot,
    /// What is left of the plan of the window that the snapshot ends.
    pub unfinished: Plan,
    pub made: Ciphertexts<B>,
}

impl<B: Backend> Start<B> {
    /// At the first instruction.
    pub fn new(machine: &Machine, backend: &B) -> Result<Self, CheckpointError> {
        let snapshot = Snapshot::start(machine);
        let bytes = machine.first_stack.map_or(&[][..], |stack| &stack.bytes);
        let store = read_store(backend.engine(), &Vec::from_iter(0..snapshot.next_stored), bytes)?;
        let made = Ciphertexts { store, results: backend.no_results(), kept: backend.nothing_kept() };
        Ok(Self { program: machine.program.clone(), snapshot, unfinished: Plan::new(backend.kind()), made })
    }
}

/// The store that holds the bits of `bytes` under `ids`.
pub(crate) fn read_store<E: Engine>(
    engine: &E,
    ids: &[u64],
    bytes: &[u8],
) -> Result<Store<E>, CheckpointError> {
    if ids.len().checked_mul(E::SAVED_BIT_BYTES) != Some(bytes.len()) {
        return Err(CheckpointError::Inconsistent);
    }
    let mut store = Store::new();
    ids.iter()
        .zip(bytes.chunks_exact(E::SAVED_BIT_BYTES))
        .for_each(|(&id, bit)| store.insert(id, engine.read_bit(bit)));
    Ok(store)
}

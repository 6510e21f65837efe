//! What an evaluation computes on: ciphertexts, or clear bits in their place.

use std::io;

use juliet_fhe::server::Computed;
use juliet_params::EngineKind;
use juliet_plan::Plan;
use juliet_runtime::{Control, Engine, Outcome, Store, Tape};

use crate::CheckpointError;

/// An output that is ready for the result.
pub(crate) type Ready<E> = Computed<<E as Engine>::Bit, <E as Engine>::Sum>;

/// An engine with its private tapes, and the forms that its results and checkpoints take.
pub(crate) trait Backend: Sync {
    type Engine: Engine;
    /// The outputs so far.
    type Results;

    fn engine(&self) -> &Self::Engine;
    fn kind(&self) -> EngineKind;
    fn threads(&self) -> usize;
    fn execute(&self, plan: &Plan, store: &mut Store<Self::Engine>, control: &Control) -> Outcome;

    fn tape(&self) -> &dyn Tape<Self::Engine>;
    /// What tells these private tapes from others.
    fn tape_identity(&self) -> Vec<u8>;
    /// What tells those under a cipher from others, even from others of the same words.
    fn enciphered_identity(&self) -> Vec<u8> {
        Vec::new()
    }

    fn no_results(&self) -> Self::Results;
    fn append(&self, results: &mut Self::Results, outputs: Vec<Ready<Self::Engine>>);
    fn save_results(&self, results: &Self::Results, out: &mut Vec<u8>) -> io::Result<()>;
    fn restore_results(&self, bytes: &[u8]) -> Option<Self::Results>;

    /// Makes a checkpoint file of a saved run.
    fn seal(&self, body: Vec<u8>) -> io::Result<Vec<u8>>;
    /// The version of its format, and the saved run.
    fn unseal(&self, file: &[u8]) -> Result<(u16, Vec<u8>), CheckpointError>;
}

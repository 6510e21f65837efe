//! What an evaluation computes on: ciphertexts, or clear bits in their place.

use std::io;

use juliet_fhe::server::Computed;
use juliet_plan::{EngineKind, Plan};
use juliet_runtime::{Control, Engine, Outcome, Store};

use crate::CheckpointError;
use crate::cluster::Cluster;
use crate::windows::Window;

pub(crate) type Bit<M> = <<M as Medium>::Engine as Engine>::Bit;

/// An engine with its private tapes, and the forms that its results and checkpoints take.
pub(crate) trait Medium: Sync {
    type Engine: Engine;
    /// The outputs so far.
    type Results;
    /// The length of a saved bit.
    const BIT_BYTES: usize;

    fn engine(&self) -> &Self::Engine;
    fn kind(&self) -> EngineKind;
    /// Bit `bit` of word `word` of one of the private tapes.
    fn tape_bit(&self, part: usize, word: u64, bit: u32) -> Bit<Self>;
    /// What tells these private tapes from others.
    fn tape_identity(&self) -> Vec<u8>;
    /// What tells those under a cipher from others, even from others of the same words.
    fn enciphered_identity(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Runs a plan, by default on the current rayon pool.
    fn execute(
        &self,
        plan: &Plan,
        tape: &(dyn Fn(u64, u32) -> Bit<Self> + Sync),
        store: &mut Store<Bit<Self>>,
        control: &Control,
    ) -> Outcome {
        juliet_runtime::execute(self.engine(), plan, tape, store, control)
    }

    /// The cluster that [`Self::execute`] uses.
    fn cluster(&self) -> Option<&Cluster> {
        None
    }

    fn no_results(&self) -> Self::Results;
    fn append(&self, results: &mut Self::Results, outputs: Vec<Computed<Bit<Self>>>);
    /// Shown each window before it runs.
    fn observe(&self, _results: &mut Self::Results, _window: &Window) {}

    fn save_bit(&self, bit: &Bit<Self>, out: &mut Vec<u8>);
    fn restore_bit(&self, bytes: &[u8]) -> Bit<Self>;
    fn save_results(&self, results: &Self::Results, out: &mut Vec<u8>) -> io::Result<()>;
    fn restore_results(&self, bytes: &[u8]) -> Option<Self::Results>;
    /// Makes a checkpoint file of a saved run.
    fn seal(&self, body: Vec<u8>) -> io::Result<Vec<u8>>;
    fn unseal(&self, file: &[u8]) -> Result<Vec<u8>, CheckpointError>;
}

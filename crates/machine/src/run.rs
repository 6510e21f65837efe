//! Runs a program on ciphertexts.

use std::io;

use juliet_fhe::device::with_device;
use juliet_fhe::server::{self, Computed, Evaluator, Job};
use juliet_fhe::{EncryptedResult, EncryptedTape, EvaluationKey};
use juliet_plan::{EngineKind, Plan};
use juliet_runtime::{Control, Outcome, Store, execute};

use crate::cluster::{Cluster, Wired};
use crate::evaluate::evaluate;
use crate::medium::Medium;
use crate::processor::Setting;
use crate::tapes::Layout;
use crate::{CheckpointError, Error, Machine, Stats, TapeRole, Warning};

/// What an encrypted run gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The outputs, for [`SecretKey::decrypt`](crate::SecretKey::decrypt).
    pub result: EncryptedResult,
    /// Tapes with values left unread, and negative plaintexts that can be read as unsigned.
    pub warnings: Vec<Warning>,
    /// What it took.
    pub stats: Stats,
}

impl Machine<'_> {
    /// Runs the program on encrypted tapes, which are read in order, as one.
    ///
    /// The work is done on the current rayon pool: call this inside `ThreadPool::install` to use your own.
    /// Any [`Fault`](crate::Fault) comes before the first bootstrap.
    pub fn run(&self, key: &EvaluationKey, private: &[(&str, &EncryptedTape)]) -> Result<Evaluation, Error> {
        for &(name, tape) in private {
            let checked = key.check_tape(tape, self.program.word_bits());
            checked.map_err(|mismatch| Error::Tape { name: name.to_owned(), mismatch })?;
        }
        let layout =
            Layout::new(TapeRole::Private, private.iter().map(|&(name, tape)| (name, tape.len() as u64)))
                .under(private.iter().map(|(_, tape)| tape.cipher()));
        let run = Run { setting: self.setting(&layout)?, key, tapes: private };
        match self.device {
            Some(device) => with_device(key, device, run).map_err(Error::Engine)?,
            None => server::with_evaluator(key, run),
        }
    }
}

struct Run<'a> {
    setting: Setting<'a>,
    key: &'a EvaluationKey,
    tapes: &'a [(&'a str, &'a EncryptedTape)],
}

impl Job for Run<'_> {
    type Output = Result<Evaluation, Error>;

    fn run<E: Evaluator>(self, evaluator: &E) -> Self::Output {
        let Self { setting, key, tapes } = self;
        let cluster = setting.machine.cluster.inspect(|cluster| cluster.brief(evaluator, key, tapes));
        let medium = Ciphertexts { evaluator, key, tapes, cluster, word_bits: setting.program.word_bits() };
        let (result, warnings, stats) = evaluate(setting, &medium)?;
        Ok(Evaluation { result, warnings, stats })
    }
}

struct Ciphertexts<'a, E> {
    evaluator: &'a E,
    key: &'a EvaluationKey,
    tapes: &'a [(&'a str, &'a EncryptedTape)],
    cluster: Option<&'a Cluster>,
    word_bits: u32,
}

impl<E: Evaluator> Medium for Ciphertexts<'_, E> {
    type Engine = E;
    type Results = EncryptedResult;
    const BIT_BYTES: usize = E::BIT_BYTES;

    fn engine(&self) -> &E {
        self.evaluator
    }

    fn kind(&self) -> EngineKind {
        self.key.engine()
    }

    fn tape_bit(&self, part: usize, word: u64, bit: u32) -> E::Bit {
        server::tape_bit(self.evaluator, self.tapes[part].1, word, bit)
    }

    fn tape_identity(&self) -> Vec<u8> {
        self.tapes.iter().flat_map(|(_, tape)| tape.digest()).collect()
    }

    fn enciphered_identity(&self) -> Vec<u8> {
        self.tapes
            .iter()
            .filter(|(_, tape)| tape.cipher().is_some())
            .flat_map(|(_, tape)| tape.digest())
            .collect()
    }

    fn execute(
        &self,
        plan: &Plan,
        tape: &(dyn Fn(u64, u32) -> E::Bit + Sync),
        store: &mut Store<E::Bit>,
        control: &Control,
    ) -> Outcome {
        match self.cluster {
            Some(cluster) => cluster.leader().execute(&Wired(self.evaluator), plan, tape, store, control),
            None => execute(self.evaluator, plan, tape, store, control),
        }
    }

    fn cluster(&self) -> Option<&Cluster> {
        self.cluster
    }

    fn no_results(&self) -> EncryptedResult {
        server::empty_result(self.key, self.word_bits)
    }

    fn append(&self, results: &mut EncryptedResult, outputs: Vec<Computed<E::Bit>>) {
        server::append(results, self.evaluator, outputs);
    }

    fn save_bit(&self, bit: &E::Bit, out: &mut Vec<u8>) {
        self.evaluator.save(bit, out);
    }

    fn restore_bit(&self, bytes: &[u8]) -> E::Bit {
        self.evaluator.restore(bytes)
    }

    fn save_results(&self, results: &EncryptedResult, out: &mut Vec<u8>) -> io::Result<()> {
        results.write(out)
    }

    fn restore_results(&self, bytes: &[u8]) -> Option<EncryptedResult> {
        let suits = |result: &EncryptedResult| {
            (result.key_id(), result.word_bits()) == (self.key.id(), self.word_bits)
        };
        EncryptedResult::read(bytes).ok().filter(suits)
    }

    fn seal(&self, body: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        server::write_checkpoint(&mut file, self.key, self.word_bits, &body)?;
        Ok(file)
    }

    fn unseal(&self, file: &[u8]) -> Result<Vec<u8>, CheckpointError> {
        Ok(server::read_checkpoint(file, self.key, self.word_bits)?)
    }
}

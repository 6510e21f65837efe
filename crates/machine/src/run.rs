//! Runs a program on ciphertexts.

use std::io;

use juliet_circuit::BitSource;
use juliet_fhe::server::{self, Computed, Evaluator, Executor, Job, Keeping, Tapes, ThisProcessor};
use juliet_fhe::{EncryptedResult, EncryptedTape, EvaluationKey};
use juliet_params::EngineKind;
use juliet_plan::Plan;
use juliet_runtime::{Control, Outcome, Store, Tape};

use crate::backend::Backend;
use crate::evaluate::{Evaluated, evaluate};
use crate::processor::Context;
use crate::snapshot::SavedStack;
use crate::tapes::Layout;
use crate::{CheckpointError, Error, Machine, Stats, TapeShape, Warning, WarningKind};

/// What an encrypted run gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The outputs, for [`SecretKey::decrypt`](crate::SecretKey::decrypt).
    pub result: EncryptedResult,
    /// The words that the program has kept, as a private tape for a later run. There is one, however short, if the
    /// program has a `keep` or the machine [keeps its outputs](Machine::keep_outputs).
    pub kept: Option<EncryptedTape>,
    /// Likely mistakes, as far as the server can see them.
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
        #[cfg(feature = "gpu")]
        if let Some(device) = self.device {
            return Ok(run_on(self, device, key, private)?.0);
        }
        Ok(run_on(self, &ThisProcessor, key, private)?.0)
    }
}

pub(crate) fn run_on(
    machine: &Machine,
    executor: &impl Executor,
    key: &EvaluationKey,
    private: &[(&str, &EncryptedTape)],
) -> Result<(Evaluation, SavedStack), Error> {
    for &(name, tape) in private {
        let checked = key.check_tape(tape, machine.program.word_bits());
        checked.map_err(|mismatch| Error::Tape { name: name.to_owned(), mismatch })?;
    }
    let tapes: Vec<_> = private.iter().map(|&(_, tape)| tape).collect();
    let layout = Layout::private(private.iter().map(|&(name, tape)| (name, TapeShape::of(tape))));
    let run = Run { context: machine.context(&layout)?, executor, key, tapes: &tapes };
    let (mut evaluation, stack) =
        executor.host(key, &tapes, run).map_err(|failure| Error::Engine(failure.0))??;
    evaluation.stats.device = executor.device();
    evaluation.warnings.extend(unproved(private));
    Ok((evaluation, stack))
}

/// A run that has all but its engine, whose type only the key knows.
struct Run<'a, X> {
    context: Context<'a>,
    executor: &'a X,
    key: &'a EvaluationKey,
    tapes: &'a [&'a EncryptedTape],
}

impl<X: Executor> Job for Run<'_, X> {
    type Output = Result<(Evaluation, SavedStack), Error>;

    fn run<E: Evaluator>(self, evaluator: &E) -> Self::Output {
        let Self { context, executor, key, tapes } = self;
        let (joined, word_bits) = (Tapes::new(tapes), context.program.word_bits());
        let backend = Encrypted { evaluator, executor, key, tapes, joined, word_bits };
        let Evaluated { results: result, kept, warnings, stats, stack } = evaluate(context, &backend)?;
        Ok((Evaluation { result, kept: kept.map(|kept| kept.to_tape()), warnings, stats }, stack))
    }
}

/// One warning for all the tapes that others may have made.
fn unproved(tapes: &[(&str, &EncryptedTape)]) -> Option<Warning> {
    let mut names = tapes.iter().filter(|(_, tape)| tape.is_contributed()).map(|&(name, _)| name);
    let subject = match (names.next()?, names.count()) {
        (name, 0) => format!("{name} was"),
        (name, 1) => format!("{name} and one other tape were"),
        (name, others) => format!("{name} and {others} other tapes were"),
    };
    Some(Warning {
        kind: WarningKind::UnprovedInput,
        message: format!(
            "{subject} encrypted under the public key, with no proof of honesty: a contributor who crafts \
             a tape can make the outputs spell bits of the secret key"
        ),
        hint: Some("show the outputs to no contributor, or trust each one with the secret key"),
        location: None,
    })
}

struct Encrypted<'a, E, X> {
    evaluator: &'a E,
    executor: &'a X,
    key: &'a EvaluationKey,
    tapes: &'a [&'a EncryptedTape],
    joined: Tapes<'a>,
    word_bits: u32,
}

impl<E: Evaluator, X: Executor> Backend for Encrypted<'_, E, X> {
    type Engine = E;
    type Results = EncryptedResult;
    type Kept = Keeping;

    fn engine(&self) -> &E {
        self.evaluator
    }

    fn kind(&self) -> EngineKind {
        self.key.engine()
    }

    fn threads(&self) -> usize {
        self.executor.threads()
    }

    fn execute(&self, plan: &Plan, store: &mut Store<E>, control: &Control) -> Outcome {
        self.executor.execute(self.evaluator, plan, &self.joined, store, control)
    }

    fn tape(&self) -> &dyn Tape<E> {
        &self.joined
    }

    fn tape_identity(&self) -> Vec<u8> {
        self.tapes.iter().flat_map(|tape| tape.digest()).collect()
    }

    fn exact_identity(&self) -> Vec<u8> {
        let tapes = self.tapes.iter().filter(|tape| tape.is_kept() || tape.cipher().is_some());
        tapes.flat_map(|tape| tape.digest()).collect()
    }

    fn no_results(&self) -> EncryptedResult {
        server::empty_result(self.key, self.word_bits)
    }

    fn append(&self, results: &mut EncryptedResult, outputs: Vec<Computed<E::Bit, E::Sum>>) {
        server::append(results, self.evaluator, outputs);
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

    fn nothing_kept(&self) -> Keeping {
        Keeping::new(self.key, self.word_bits)
    }

    fn keep(&self, kept: &mut Keeping, store: &Store<E>, bits: &[BitSource]) {
        kept.extend(self.evaluator, &self.joined, store, bits);
    }

    fn save_kept(&self, kept: &Keeping) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        kept.to_tape().write(&mut file).map(|()| file)
    }

    fn restore_kept(&self, bytes: &[u8]) -> Option<Keeping> {
        let tape = EncryptedTape::read(bytes).ok()?;
        self.key.check_tape(&tape, self.word_bits).ok().and_then(|()| Keeping::after(&tape))
    }

    fn seal(&self, body: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        server::write_checkpoint(&mut file, self.key, self.word_bits, &body)?;
        Ok(file)
    }

    fn unseal(&self, file: &[u8]) -> Result<(u16, Vec<u8>), CheckpointError> {
        Ok(server::read_checkpoint(file, self.key, self.word_bits)?)
    }
}

//! `juliet run`: simulated, as a server, or as client and server at once.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use juliet_diagnostic::Diagnostic;
use juliet_machine::{
    Checkpoints, Device, EncryptedTape, Error, Evaluation, EvaluationKey, SecretKey, WarningKind,
};

use crate::arguments::Run;
use crate::checkpoint::CheckpointFile;
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::hidden_run::Tape;
use crate::input::{self, Input};
use crate::job::{self, Job};
use crate::progress::Bar;
use crate::{device, netlist, signals, stats, tapes, terminal};

pub fn run(arguments: &Run) -> Result {
    check_usage(arguments)?;
    device::check_usage(arguments)?;
    let job = Job::load(arguments)?;
    if arguments.simulate {
        return job.hidden.as_ref().map_or_else(|| simulate(&job), |hidden| hidden.simulate(&job));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(job.threads()).build();
    let pool = pool.map_err(|error| {
        Diagnostic::error(format!("{} threads cannot be started: {error}", job.threads()))
    })?;
    pool.install(|| run_encrypted(&job))
}

fn check_usage(arguments: &Run) -> Result {
    let complaint = match (&arguments.key, &arguments.eval_key, &arguments.output) {
        _ if arguments.stats.as_deref().is_some_and(input::is_standard) => {
            "standard output holds the results alone, so --stats needs a file"
        }
        _ if arguments.evaluation.cipher.is_some() && arguments.evaluation.checkpoint.is_some() => {
            "a checkpoint needs the same cipher key on each attempt: run `juliet encrypt --cipher` first"
        }
        (None, Some(_), None) => "a server cannot decrypt: name a file for the encrypted result with -o",
        (None, None, Some(_)) => "-o writes an encrypted result, so it needs --eval-key or --key",
        _ => return Ok(()),
    };
    Err(Failure::usage(complaint))
}

fn simulate(job: &Job) -> Result {
    let stats_file = job.destination(&job.arguments.stats)?;
    let read = |path| Ok((input::name(path), tapes::parse(Input::open(path)?, job.word_bits())?));
    let tapes: Vec<_> = job.paths.private.iter().map(|path| read(path)).collect::<Result<_>>()?;
    check_ports(job, tapes.iter().map(|(_, tape)| (tape.words().len() as u64, tape.words())))?;
    let tapes: Vec<_> = tapes.iter().map(|(name, tape)| (name.as_str(), tape)).collect();
    let start = Instant::now();
    let simulation = job.machine().simulate_tapes(&tapes).map_err(|error| {
        if let Error::Fault(fault) = &error {
            // The fault matters more than a failure to print what came before it.
            terminal::print_lines(fault.outputs()).ok();
        }
        job::explain(error)
    })?;
    let seconds = start.elapsed().as_secs_f64();
    job::show_warnings(&simulation.warnings);
    stats::write(stats_file.as_ref(), &stats::of_simulation(&simulation, seconds))?;
    terminal::print_lines(&simulation.outputs)
}

/// Holds the private tapes to a netlist's ports, given each one's length and what is clear of it.
fn check_ports<'a>(job: &Job, tapes: impl Iterator<Item = (u64, &'a [u64])>) -> Result {
    let mut start = 0;
    for (path, (length, words)) in job.paths.private.iter().zip(tapes) {
        netlist::check_tape(job.loaded.private_ports.as_ref(), path, start, words)?;
        start += length;
    }
    Ok(())
}

/// A private tape as it was given.
enum Given {
    Clear(Vec<u64>),
    Encrypted(EncryptedTape),
}

impl Given {
    fn read(path: &Path, job: &Job) -> Result<Self> {
        if let Some(hidden) = &job.hidden {
            return Ok(match hidden.tape(job)? {
                Tape::Clear(words) => Self::Clear(words.to_vec()),
                Tape::Encrypted(tape) => Self::Encrypted(tape.clone()),
            });
        }
        let input = Input::open(path)?;
        match (input.is_ours(), &job.arguments.key, &job.arguments.eval_key) {
            (false, None, Some(_)) => {
                let hint = "a server reads the files that `juliet encrypt` writes";
                input
                    .read(|reader| EncryptedTape::read(reader))
                    .map(Self::Encrypted)
                    .map_err(|failure| failure.hint(hint))
            }
            (false, ..) => tapes::read(input, job.word_bits()).map(Self::Clear),
            (true, None, None) => {
                input.read(|reader| EncryptedTape::read(reader))?;
                Err(Failure::in_file(
                    path,
                    "this tape is encrypted, so the run needs its key: pass --eval-key",
                ))
            }
            (true, ..) => input.read(|reader| EncryptedTape::read(reader)).map(Self::Encrypted),
        }
    }

    fn words(&self) -> u64 {
        match self {
            Self::Clear(words) => words.len() as u64,
            Self::Encrypted(tape) => tape.len() as u64,
        }
    }

    fn clear_words(&self) -> &[u64] {
        match self {
            Self::Clear(words) => words,
            Self::Encrypted(_) => &[],
        }
    }

    /// The tape, and what a checkpoint knows it by. A clear one is encrypted afresh on each attempt.
    fn seal(self, secret: Option<&SecretKey>, job: &Job) -> Result<(EncryptedTape, [u8; 32])> {
        match self {
            Self::Encrypted(tape) => {
                let digest = tape.digest();
                Ok((tape, digest))
            }
            Self::Clear(words) => {
                let secret = secret.expect("only a client reads clear tapes");
                let tape = match job.arguments.evaluation.cipher {
                    Some(cipher) => secret.encrypt_under(cipher.into(), &words, job.word_bits()),
                    None => secret.encrypt(&words, job.word_bits()),
                };
                let tape = tape.map_err(|error| Diagnostic::error(error.to_string()))?;
                Ok((tape, secret.fingerprint(&words)))
            }
        }
    }
}

struct Keys {
    secret: Option<SecretKey>,
    evaluation: EvaluationKey,
}

impl Keys {
    /// Reads the keys that were given, and makes those that were not.
    fn get(job: &Job, checkpoint: Option<&mut CheckpointFile>) -> Result<Self> {
        let mut secret = None;
        if let Some(path) = &job.arguments.key {
            let key = secret.insert(Input::open(path)?.read(|reader| SecretKey::read(reader))?);
            job.check_engine(path, key.engine())?;
        }
        if let Some(path) = &job.arguments.eval_key {
            let evaluation = Input::open(path)?.read(|reader| EvaluationKey::read(reader))?;
            job.check_engine(path, evaluation.engine())?;
            if secret.as_ref().is_some_and(|secret| secret.id() != evaluation.id()) {
                return Err(Failure::in_file(
                    path,
                    "wrong key: this one was not made from the secret key given",
                ));
            }
            return Ok(Self { secret, evaluation });
        }
        let secret = match (secret, checkpoint) {
            (Some(secret), _) => secret,
            (None, Some(checkpoint)) => checkpoint.run_key(job.engine())?,
            (None, None) => SecretKey::generate(job.engine()),
        };
        Ok(Self { evaluation: secret.evaluation_key(), secret: Some(secret) })
    }
}

/// Everything that can be refused is, before the long work starts.
fn run_encrypted(job: &Job) -> Result {
    let Run { output, stats, evaluation: settings, .. } = job.arguments;
    let result_file = job.destination(output)?.map(Destination::for_binary).transpose()?;
    let stats_file = job.destination(stats)?;
    let state_file =
        job.destination(&job.arguments.hiding.state)?.map(Destination::for_binary).transpose()?;
    let open = |path| CheckpointFile::open(path, &job.files_other_than(&settings.checkpoint));
    let mut checkpoint = settings.checkpoint.as_deref().map(open).transpose()?;
    let given: Vec<_> = job.paths.private.iter().map(|path| Given::read(path, job)).collect::<Result<_>>()?;
    check_ports(job, given.iter().map(|tape| (tape.words(), tape.clear_words())))?;
    let device = device::open(settings.device)?;

    let (Evaluation { result, mut warnings, stats, .. }, secret) =
        evaluate(job, given, checkpoint.as_mut(), device.as_ref())?;

    let mut ending = Ok(());
    if job.hidden.is_some() {
        // The others would be about the processor, and not the program.
        warnings.retain(|warning| warning.kind() == WarningKind::UnprovedInput);
    }
    job::show_warnings(&warnings);
    let delivered = match (&job.hidden, result_file, secret) {
        (Some(hidden), result_file, secret) => {
            hidden.deliver(result, secret.as_ref(), [result_file, state_file]).map(|how| ending = how)
        }
        (None, Some(destination), _) => destination.write(|file| result.write(file)),
        (None, None, secret) => {
            let outputs = secret.expect("a server has -o").decrypt(&result);
            terminal::print_lines(outputs.map_err(|mismatch| Diagnostic::error(mismatch.to_string()))?)
        }
    };
    match checkpoint {
        Some(checkpoint) if delivered.is_ok() => checkpoint.remove(),
        Some(checkpoint) => checkpoint.mention(),
        None => {}
    }
    let stats = device::named_in(stats::of_run(&stats), device.as_ref());
    stats::write(stats_file.as_ref(), &stats).and(delivered).and(ending)
}

fn evaluate(
    job: &Job,
    given: Vec<Given>,
    mut checkpoint: Option<&mut CheckpointFile>,
    device: Option<&Device>,
) -> Result<(Evaluation, Option<SecretKey>)> {
    let names: Vec<_> = job.paths.private.iter().map(|path| input::name(path)).collect();
    if job.arguments.eval_key.is_none() {
        let lengths: Vec<_> =
            names.iter().zip(&given).map(|(name, tape)| (name.as_str(), tape.words())).collect();
        job.machine().check(&lengths).map_err(job::explain)?;
    }
    let mut interrupted = Arc::default();
    if let Some(checkpoint) = &checkpoint {
        interrupted = signals::catch()?;
        if checkpoint.saved.is_some() {
            terminal::status(&format!("Resuming from {}", checkpoint.path().display()));
        }
    }

    let bar = Bar::new("preparing keys");
    let Keys { secret, evaluation: key } = Keys::get(job, checkpoint.as_deref_mut())?;
    let sealed = given.into_iter().map(|tape| tape.seal(secret.as_ref(), job));
    let (tapes, identities): (Vec<_>, Vec<_>) = sealed.collect::<Result<_>>()?;
    for (path, tape) in job.paths.private.iter().zip(&tapes) {
        key.check_tape(tape, job.word_bits()).map_err(|mismatch| Failure::in_file(path, mismatch))?;
    }
    key.prepare();

    bar.stage("planning");
    let checkpoint = checkpoint.as_deref();
    let program_identity = job.loaded.identity();
    let mut machine = job.machine().on_progress(|progress| bar.count(progress)).cancel_on(&interrupted);
    if let Some(device) = device {
        machine = machine.device(device);
    }
    if let Some(checkpoint) = checkpoint {
        let checkpoints = Checkpoints::new(|bytes| checkpoint.save(bytes))
            .every(job.arguments.evaluation.checkpoint_every)
            .and_when_finished()
            .program_identity(&program_identity)
            .private_identity(identities.as_flattened());
        machine = machine.checkpoints(match &checkpoint.saved {
            Some(saved) => checkpoints.resume_from(saved),
            None => checkpoints,
        });
    }
    let tapes: Vec<_> = names.iter().map(String::as_str).zip(&tapes).collect();
    match (machine.run(&key, &tapes), checkpoint) {
        (Ok(evaluation), _) => Ok((evaluation, secret)),
        (Err(Error::Cancelled), Some(checkpoint)) => Err(checkpoint.interruption()),
        (Err(Error::Checkpoint(cause)), Some(checkpoint)) => Err(checkpoint.refusal(cause)),
        (Err(Error::Save(cause)), Some(checkpoint)) => Err(checkpoint.save_failure(&cause)),
        (Err(error), _) => Err(job::explain(error)),
    }
}

//! What `run` and `cost` do differently for a hidden program: the machine runs the processor on its image.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use juliet_diagnostic::Diagnostic;
use juliet_hidden::{HiddenProgram, HiddenResult, Image, MAX_CYCLES, Shape, Start};
use juliet_machine::{EncryptedResult, EncryptedTape, FileKind, Machine, SavedStack, SecretKey};
use serde_json::json;

use crate::arguments::Run;
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::hidden::{self, Hiding, Unhidden};
use crate::input::{self, Input};
use crate::job::Job;
use crate::program::Loaded;
use crate::tapes::TapePaths;
use crate::{stats, terminal};

enum Subject {
    Clear(Box<Unhidden>),
    Encrypted(Box<HiddenProgram>),
}

pub struct HiddenRun {
    subject: Subject,
    /// The tapes that go into the image.
    pub paths: TapePaths,
    cycles: u64,
    image: OnceLock<Image>,
    last_state: OnceLock<SavedStack>,
}

/// The processor's private tape.
pub enum Tape<'a> {
    Clear(&'a [u64]),
    Encrypted(&'a EncryptedTape),
}

impl HiddenRun {
    /// Whether the flags or the program's file make this a hidden run.
    pub fn is_asked_for(arguments: &Run) -> Result<bool> {
        let Hiding { state, sizes } = &arguments.hiding;
        let is_hidden = arguments.translation.hide_program || is_encrypted(&arguments.program);
        if !is_hidden && (state.is_some() || sizes.rom.or(sizes.ram).is_some()) {
            return Err(Failure::usage("--rom, --ram and --state need --hide-program"));
        }
        Ok(is_hidden)
    }

    /// The run and its processor.
    pub fn load(arguments: &Run, paths: TapePaths) -> Result<(Self, Loaded)> {
        let Run { program: path, translation, hiding: Hiding { sizes, state }, .. } = arguments;
        arguments.ports.expect_none()?;
        if arguments.evaluation.cipher.is_some() {
            return Err(Failure::usage(
                "--cipher is for tapes, and a hidden program has its tapes inside it",
            ));
        }
        if state.as_deref().is_some_and(input::is_standard) {
            return Err(Failure::usage("--state needs a file"));
        }
        let subject = if is_encrypted(path) {
            if sizes.rom.or(sizes.ram).is_some() || paths.all().next().is_some() {
                return Err(Failure::usage(
                    "a hidden program holds its sizes and tapes: give them to `juliet hide`",
                ));
            }
            let program = Input::open(path)?.read(|reader| HiddenProgram::read(reader))?;
            if translation.word_size.is_some_and(|bits| bits != program.shape.word_bits()) {
                return Err(Failure::in_file(
                    path,
                    format!("its words have {} bits", program.shape.word_bits()),
                ));
            }
            Subject::Encrypted(Box::new(program))
        } else {
            Subject::Clear(Box::new(Unhidden::load(path, translation, sizes)?))
        };
        let cycles = match arguments.cycles {
            Some(cycles @ 1..=MAX_CYCLES) => cycles,
            Some(_) => {
                return Err(Failure::usage(format!(
                    "one run takes at least 1 and at most {MAX_CYCLES} cycles"
                )));
            }
            None if arguments.simulate => MAX_CYCLES,
            None => {
                return Err(Failure::usage(
                    "a hidden program needs --cycles N: `run --hide-program --simulate` tells how many",
                ));
            }
        };
        let run = Self { subject, paths, cycles, image: OnceLock::new(), last_state: OnceLock::new() };
        let (shape, state) = (run.shape(), run.progress().map(|(state, _)| state.bytes()));
        let processor =
            juliet_hidden::processor(shape, cycles, state.map_or(Start::Fresh, |_| Start::Continued));
        let numbers = [shape.rom_bytes(), shape.ram_bytes(), cycles].map(u64::to_le_bytes);
        let identity = [numbers.as_flattened(), state.unwrap_or_default()].concat();
        Ok((run, Loaded::generated(processor, identity)))
    }

    fn shape(&self) -> Shape {
        match &self.subject {
            Subject::Clear(program) => program.shape,
            Subject::Encrypted(program) => program.shape,
        }
    }

    fn progress(&self) -> Option<&(SavedStack, HiddenResult)> {
        match &self.subject {
            Subject::Clear(_) => None,
            Subject::Encrypted(program) => program.progress.as_ref(),
        }
    }

    pub fn prepare<'a>(&'a self, machine: Machine<'a>, arguments: &Run) -> Machine<'a> {
        let mut machine = juliet_hidden::machine_for(machine);
        if let Some((state, _)) = self.progress() {
            machine = machine.start_with_stack(state);
        }
        if arguments.hiding.state.is_some() { machine.keep_stack(&self.last_state) } else { machine }
    }

    pub fn simulate(&self, job: &Job) -> Result {
        let Subject::Clear(program) = &self.subject else {
            return Err(Failure::usage(
                "this program is encrypted: simulate its source, with --hide-program",
            ));
        };
        let (stats_file, image) = (job.destination(&job.arguments.stats)?, program.image(&self.paths)?);
        let started = Instant::now();
        let report = image.simulate(self.cycles);
        let stats = json!({
            "engine": "simulate",
            "threads": 1,
            "bootstraps": 0,
            "bootstrap_depth": 0,
            "evaluate_seconds": started.elapsed().as_secs_f64(),
            "steps": report.cycles,
            "cycles": report.cycles,
            "code_bytes": image.code_bytes(),
        });
        stats::write(stats_file.as_ref(), &stats)?;
        terminal::print_lines(&report.outputs)?;
        hidden::conclude(&report, Some(&image), |error| {
            error.hint("raise `--cycles`, or look for an endless loop")
        })
    }

    /// Refuses keys that cannot serve, and gives what the processor reads.
    pub fn tape(&self, job: &Job) -> Result<Tape<'_>> {
        let Run { key, eval_key, hiding, .. } = job.arguments;
        match (&self.subject, key, eval_key) {
            (Subject::Clear(_), None, Some(_)) => {
                Err(Failure::usage("a server runs the file that `juliet hide` writes"))
            }
            (Subject::Clear(_), None, None) if hiding.state.is_some() => {
                Err(Failure::usage("--state needs --key, as a run's own key ends with it"))
            }
            (Subject::Clear(program), ..) => {
                let image = program.image(&self.paths)?;
                Ok(Tape::Clear(self.image.get_or_init(|| image).words()))
            }
            (Subject::Encrypted(_), None, None) => {
                Err(Failure::usage("this program is encrypted, so the run needs its key: pass --eval-key"))
            }
            (Subject::Encrypted(program), ..) => {
                if program.progress.is_some() {
                    let warning =
                        "continuing a run tells the server one decrypted bit: that it had not halted";
                    terminal::show([Diagnostic::warning(warning)
                        .hint("fix the number of cycles beforehand, for the longest input that may occur")]);
                }
                Ok(Tape::Encrypted(&program.tape))
            }
        }
    }

    /// Writes the files of a finished run. Once they are safe, the inner result says how the program ended.
    pub fn deliver(
        &self,
        latest: EncryptedResult,
        secret: Option<&SecretKey>,
        [result_file, state_file]: [Option<Destination>; 2],
    ) -> Result<Result> {
        let mismatch = |mismatch| Diagnostic::error(format!("{mismatch}"));
        let result = HiddenResult::new(self.progress().map(|(_, earlier)| earlier.clone()), latest);
        if let Some((destination, state)) = state_file.zip(self.last_state.get()) {
            let shape = self.shape();
            let tape = match (&self.subject, secret.zip(self.image.get())) {
                (Subject::Encrypted(program), _) => program.tape.clone(),
                (Subject::Clear(_), client) => {
                    let (secret, image) = client.expect("only a client has the program in the clear");
                    secret.encrypt(image.words(), shape.word_bits()).map_err(mismatch)?
                }
            };
            let program = HiddenProgram { shape, tape, progress: Some((state.clone(), result.clone())) };
            destination.write(|file| program.write(file))?;
        }
        if let Some(destination) = result_file {
            return destination.write(|file| result.write(file)).map(Ok);
        }
        let report = result.decrypt(secret.expect("a server has -o")).map_err(mismatch)?;
        terminal::print_lines(&report.outputs)?;
        Ok(hidden::conclude_decrypted(&report, self.image.get()))
    }
}

fn is_encrypted(path: &Path) -> bool {
    let says_so = || Input::open(path).is_ok_and(|input| input.kind() == Some(FileKind::HiddenProgram));
    path.extension().is_some_and(|extension| extension == "hidden") || (path.is_file() && says_so())
}

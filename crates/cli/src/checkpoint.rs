//! The checkpoint file of a run.

use std::fs::{self, TryLockError};
use std::io;
use std::path::Path;

use juliet::{EngineKind, FileError, FileInfo, FileKind, SecretKey};
use juliet_diagnostic::Diagnostic;
use juliet_files::{Access, Lock, Target};

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::paths;
use crate::terminal;

const START_AGAIN: &str = "name another checkpoint file, or remove this one to start again";

pub struct CheckpointFile {
    target: Target,
    /// What an earlier run saved.
    pub saved: Option<Vec<u8>>,
    /// Where a run that made its own secret key keeps it.
    run_key: Option<Target>,
    /// Held until the run's key has been dealt with.
    _lock: Option<Lock>,
}

impl CheckpointFile {
    pub fn open(path: &Path, others: &[&Path]) -> Result<Self> {
        if paths::is_standard(path) {
            return Err(Failure::usage("--checkpoint needs a file"));
        }
        let target = Target::check_output(path, others)?;
        let mut file = Self { _lock: lock(&target)?, target, saved: None, run_key: None };
        file.target.remove_drafts();
        if path.exists() {
            let info = Input::open(path)?.read(|reader| FileInfo::read(reader));
            let kind = info.map_err(|failure| failure.hint(START_AGAIN))?.kind();
            if kind != FileKind::Checkpoint {
                return Err(file
                    .refusal(format!("this is the wrong kind of file: a Juliet {kind}, not a checkpoint")));
            }
            file.saved =
                Some(fs::read(path).map_err(|error| Failure::in_file(path, FileError::from(error)))?);
        }
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.target.path
    }

    pub fn refusal(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::in_file(self.path(), cause).hint(START_AGAIN)
    }

    /// The secret key of a run that is both client and server. It is kept beside the checkpoint, as the
    /// saved ciphertexts are useless without it.
    pub fn run_key(&mut self, engine: EngineKind) -> Result<SecretKey> {
        let target = Target::check(&self.path().with_added_extension("run-key"))?;
        target.remove_drafts();
        let key = if self.saved.is_none() {
            let key = SecretKey::generate(engine);
            target
                .replace(Access::OwnerOnly, |file| key.write(file))
                .map_err(|error| target.failure(&error))?;
            key
        } else if target.path.exists() {
            Input::open(&target.path)?.read(|reader| SecretKey::read(reader))?
        } else {
            let missing = target.path.display();
            return Err(
                self.refusal(format!("the checkpoint was made under another key, as {missing} is missing"))
            );
        };
        if key.engine() != engine {
            return Err(self.refusal(format!("the checkpoint is of a run on the {} engine", key.engine())));
        }
        self.run_key = Some(target);
        Ok(key)
    }

    pub fn save(&self, bytes: &[u8]) -> io::Result<()> {
        self.target.replace(Access::Usual, |file| file.write_all(bytes))
    }

    pub fn save_failure(&self, error: &io::Error) -> Failure {
        self.target.failure(error).into()
    }

    pub fn interruption(&self) -> Failure {
        let cause = if self.path().exists() {
            "the run was interrupted and saved here; the same command resumes it"
        } else {
            "the run was interrupted before it had any work to save"
        };
        Failure::in_file(self.path(), cause)
    }

    /// Says that the work outlasts a run whose outputs went astray.
    pub fn mention(&self) {
        if self.path().exists() {
            terminal::status(&format!(
                "The work is kept in {}; the same command resumes it",
                self.path().display()
            ));
        }
    }

    /// Clears up after a finished run.
    pub fn remove(self) {
        remove(&self.target);
    }
}

/// A run's own key lasts as long as the checkpoint that needs it.
impl Drop for CheckpointFile {
    fn drop(&mut self) {
        if let (Some(key), Ok(false)) = (&self.run_key, self.path().try_exists()) {
            remove(key);
        }
    }
}

/// Some network file systems have no locks, and that is no reason to stop a run.
fn lock(target: &Target) -> Result<Option<Lock>> {
    match Lock::try_take(&target.real.with_added_extension("run-lock")) {
        Ok(lock) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => {
            Err(Failure::in_file(&target.path, "another run is using this checkpoint")
                .hint("wait for that run, stop it, or name another checkpoint file"))
        }
        Err(TryLockError::Error(error)) => {
            let warning = Diagnostic::warning(format!("{} cannot be locked: {error}", target.path.display()));
            terminal::show([warning.hint("start no other run on it until this one has ended")]);
            Ok(None)
        }
    }
}

fn remove(target: &Target) {
    if let Err(error) = target.remove() {
        terminal::show([Diagnostic::warning(format!(
            "{} cannot be removed: {error}",
            target.path.display()
        ))]);
    }
}

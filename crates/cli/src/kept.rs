//! The file of `--kept` or `--output-tape`, which one process at a time may replace.
//!
//! Renaming the new state into place is what makes a call count. That file holds the call's result too, and the
//! result's own file follows it. So a crash leaves the old state and no new result, or the new state with its result.

use std::fs::TryLockError;
use std::io::{self, Write};
use std::path::Path;

use juliet::EncryptedResult;
use juliet_files::{Access, Lock, Target};

use crate::failure::{Failure, Result};
use crate::paths;

pub struct KeptFile {
    target: Target,
    _lock: Lock,
}

impl KeptFile {
    /// Takes the lock, which must come before the state is read.
    pub fn open(path: &Path, others: &[&Path]) -> Result<Self> {
        if paths::is_standard(path) {
            return Err(Failure::usage("what is kept for another run needs a file, and not `-`"));
        }
        let target = Target::check_output(path, others)?;
        let lock =
            Lock::try_take(&target.real.with_added_extension("run-lock")).map_err(|error| match error {
                TryLockError::WouldBlock => Failure::in_file(path, "another run is using this kept state")
                    .hint("run this call again once that one has ended"),
                TryLockError::Error(error) => {
                    Failure::in_file(path, format!("the file cannot be locked: {error}"))
                }
            })?;
        target.remove_drafts();
        Ok(Self { target, _lock: lock })
    }

    /// The same, for what does not follow from the state in the file.
    pub fn create(path: &Path, others: &[&Path]) -> Result<Self> {
        let file = Self::open(path, others)?;
        Ok(Self { target: file.target.sparing_state()?, ..file })
    }

    pub fn path(&self) -> &Path {
        &self.target.path
    }

    pub fn replace(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        Ok(self.target.replace(Access::Usual, write).map_err(|error| self.target.failure(&error))?)
    }

    /// Replaces the state and then the result's file. The inner result says whether that was delivered.
    pub fn replace_beside(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        file: &Target,
        result: &EncryptedResult,
    ) -> Result<Result> {
        let (own, other) = (|error| self.target.failure(&error), |error| file.failure(&error));
        let state = self.target.draft(Access::Usual, write).map_err(own)?;
        file.remove_drafts();
        let result = file.draft(Access::Usual, |draft| result.write(draft)).map_err(other)?;
        // An older result must not pass for this call's, and the old state has a copy of the last.
        file.remove().map_err(other)?;
        self.target.replace_before(state, file).map_err(own)?;
        Ok(file.replace_with(result).map_err(|error| other(error).into()))
    }

    /// For a result that went astray after the state was replaced.
    pub fn undelivered(&self, failure: Failure) -> Failure {
        let path = self.path().display();
        failure.hint(format!(
            "the call has been made: `juliet decrypt {path} --last-result --key KEY` gives its result"
        ))
    }
}

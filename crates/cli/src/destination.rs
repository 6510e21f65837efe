//! Where a command's output goes, and whether it can, which is found out beforehand.

use std::fs::{self, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use juliet_diagnostic::Diagnostic;
use juliet_files::{Access, Target, unwritable};

use crate::failure::{Failure, Result};
use crate::{paths, terminal};

/// A place that was writable a moment ago.
pub enum Destination {
    /// For text, of which a reader may want only the start.
    StandardOutput,
    /// Standard output for a file that is of use only whole.
    Piped,
    /// A device, pipe or open descriptor, which cannot be replaced.
    Stream(PathBuf),
    File(Target),
}

impl Destination {
    /// Checks a path for a command's output. It may not be a key, a kept state, Java or one of the `others` in use.
    pub fn check(path: &Path, others: &[&Path]) -> Result<Self> {
        if paths::is_standard(path) {
            return Ok(Self::StandardOutput);
        }
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
            .iter()
            .any(|own| path.starts_with(own));
        if fs::metadata(path).is_ok_and(|found| !found.is_dir() && (is_descriptor || !found.is_file())) {
            return Ok(Self::Stream(path.into()));
        }
        Ok(Self::File(Target::check_output(path, others)?.sparing_state()?))
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(_))
    }

    /// Refuses to pour binary data onto a terminal.
    pub fn for_binary(self) -> Result<Self> {
        match self {
            Self::StandardOutput if io::stdout().is_terminal() => {
                Err(Failure::usage("encrypted data is binary: name a file with -o, or redirect the output"))
            }
            Self::StandardOutput => Ok(Self::Piped),
            _ => Ok(self),
        }
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        match self {
            Self::StandardOutput => terminal::print(write),
            Self::Piped => terminal::print(write).map_err(|failure| match failure {
                Failure::ClosedPipe => {
                    Diagnostic::error("the file was not delivered: the reader of standard output has gone")
                        .into()
                }
                other => other,
            }),
            Self::Stream(path) => {
                let stream = OpenOptions::new().append(true).open(path);
                Ok(stream
                    .and_then(|mut stream| write(&mut stream))
                    .map_err(|error| unwritable(path, &error))?)
            }
            Self::File(target) => {
                Ok(target.replace(Access::Usual, write).map_err(|error| target.failure(&error))?)
            }
        }
    }

    pub fn write_json(&self, json: &serde_json::Value) -> Result {
        self.write(|file| writeln!(file, "{json:#}"))
    }
}

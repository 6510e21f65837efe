//! What a server returns, and what it decrypts to.

use std::fmt;
use std::io::{self, Read, Write};
use std::sync::Arc;

use juliet_diagnostic::{Hint, Setting};
use juliet_hidden::{HiddenResult, Image};
use juliet_machine::{FileError, FileKind, Output, SecretKey};

use crate::named::NamedResult;
use crate::{Error, Exception, hidden};

/// Enough to hold the header of any of our files, and none of a key.
pub const HEAD_BYTES: u64 = 56;

/// The encrypted outputs of a program of any kind.
#[derive(Clone)]
pub struct EncryptedResult(pub(crate) Body);

#[derive(Clone)]
pub(crate) enum Body {
    Ordinary(juliet_machine::EncryptedResult),
    Named(NamedResult),
    /// With the image, where client and server are one process. It is never written.
    Hidden(HiddenResult, Option<Arc<Image>>),
}

/// What a program gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Each print in order, then the answer.
    pub outputs: Vec<Output>,
    /// The cycles after which a hidden program halted.
    pub cycles: Option<u64>,
    /// What a plain Java method has returned, as JSON, unless it threw. It is a text so that no digit is lost.
    pub value: Option<String>,
    /// What it has thrown.
    pub exception: Option<Exception>,
}

impl Outcome {
    /// That of a program with tapes.
    pub(crate) fn printed(outputs: Vec<Output>, cycles: Option<u64>) -> Self {
        Self { outputs, cycles, value: None, exception: None }
    }
}

impl EncryptedResult {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(mut reader: impl Read) -> Result<Self, FileError> {
        let mut head = Vec::new();
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let file = head.as_slice().chain(reader);
        Ok(Self(match FileKind::of(&head) {
            Some(FileKind::HiddenResult) => Body::Hidden(HiddenResult::read(file)?, None),
            Some(FileKind::NamedResult) => Body::Named(NamedResult::read(file)?.1),
            _ => Body::Ordinary(juliet_machine::EncryptedResult::read(file)?),
        }))
    }

    /// Writes the result as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        match &self.0 {
            Body::Ordinary(result) => result.write(writer),
            Body::Named(result) => result.write(writer),
            Body::Hidden(result, _) => result.write(writer),
        }
    }

    pub(crate) fn decrypt(&self, key: &SecretKey) -> Result<Outcome, Error> {
        match &self.0 {
            Body::Ordinary(result) => Ok(Outcome::printed(key.decrypt(result)?, None)),
            Body::Named(result) => result.method.outcome(key.decrypt(&result.outputs)?),
            Body::Hidden(result, image) => {
                let advice = "let a simulation tell the cycles beforehand; to go on instead, keep each run's state and run that";
                hidden::outcome(result.decrypt(key)?, image.as_deref(), |error| {
                    error
                        .note("asking for more cycles tells the server one decrypted bit, that it had not halted")
                        .hint(Hint::about([Setting::Simulation, Setting::KeptState], advice))
                })
            }
        }
    }
}

impl fmt::Debug for EncryptedResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("EncryptedResult").finish_non_exhaustive()
    }
}

//! The container, for kinds of file whose bodies another crate lays out.

use std::io::{self, Read, Write};

use crate::header::Header;
use crate::identity::Owner;
use crate::{EncryptedResult, EncryptedTape, FileError, FileKind, container};

/// The key set and word size that a file's header names, taken from something in the file.
#[derive(Clone, Copy)]
pub struct Label(Owner, u32);

impl From<&EncryptedTape> for Label {
    fn from(tape: &EncryptedTape) -> Self {
        Self(tape.header.owner, tape.word_bits())
    }
}

impl From<&EncryptedResult> for Label {
    fn from(result: &EncryptedResult) -> Self {
        Self(result.owner, result.word_bits)
    }
}

/// Writes a file.
pub fn write(
    writer: impl Write,
    kind: FileKind,
    Label(owner, word_bits): Label,
    body: &[u8],
) -> io::Result<()> {
    container::write(writer, &Header { word_bits, ..Header::new(kind, owner, body) }, body)
}

/// The body of a sound file of this kind.
pub fn read(reader: impl Read, kind: FileKind) -> Result<Vec<u8>, FileError> {
    container::read(reader, kind).map(|(_, body)| body)
}

/// The error for a body that is not as any release writes it.
pub fn damaged(cause: &'static str) -> FileError {
    FileError::damaged(cause)
}

/// The error for a body that only a later release can read.
pub fn newer(field: &'static str, value: u16) -> FileError {
    FileError::Newer { field, value }
}

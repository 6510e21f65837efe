//! Opens the files that a command reads.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use juliet::internal::{HEAD_BYTES, Language};
use juliet::{FileError, FileKind};

use crate::failure::{Failure, Result};
use crate::flags::units::Bytes;
use crate::paths::is_standard;

/// A file or standard input whose start has been looked at. It is not buffered, as it may be a secret.
pub struct Input<'a> {
    pub path: &'a Path,
    reader: Chain<Cursor<Vec<u8>>, Box<dyn Read>>,
    length: Option<u64>,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let open = || {
            let (mut reader, length): (Box<dyn Read>, _) = if is_standard(path) {
                (Box::new(io::stdin()), None)
            } else {
                let file = File::open(path)?;
                let length = file.metadata()?.len();
                (Box::new(file), Some(length))
            };
            let mut head = Vec::new();
            reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
            Ok(Self { path, reader: Cursor::new(head).chain(reader), length })
        };
        open().map_err(|error: io::Error| Failure::in_file(path, FileError::from(error)))
    }

    fn head(&self) -> &[u8] {
        self.reader.get_ref().0.get_ref()
    }

    /// Whether this is a key, encrypted tape, result or checkpoint, sound or not.
    pub fn is_ours(&self) -> bool {
        FileKind::is_marked(self.head())
    }

    pub fn kind(&self) -> Option<FileKind> {
        FileKind::of(self.head())
    }

    /// Reads one of our own files.
    pub fn read<T>(
        mut self,
        read: impl FnOnce(&mut dyn Read) -> std::result::Result<T, FileError>,
    ) -> Result<T> {
        read(&mut self.reader).map_err(|error| Failure::in_file(self.path, error))
    }

    /// Reads the text of `what`, refusing more than `limit` bytes.
    pub fn text(self, what: &str, limit: u64) -> Result<Vec<u8>> {
        let path = self.path;
        if self.is_ours() {
            let kind = self.kind().map_or("key or encrypted file".into(), |kind| kind.to_string());
            return Err(Failure::in_file(path, format!("this is a Juliet {kind}, not the text of {what}")));
        }
        let too_long = || Failure::in_file(path, format!("{what} may be at most {} long", Bytes(limit)));
        if self.length.is_some_and(|length| length > limit) {
            return Err(too_long());
        }
        let mut bytes = Vec::new();
        self.read(|reader| Ok(reader.take(limit + 1).read_to_end(&mut bytes)?))?;
        if bytes.len() as u64 > limit { Err(too_long()) } else { Ok(bytes) }
    }
}

/// The text of a program, within its language's limit.
pub fn program_text(path: &Path) -> Result<Vec<u8>> {
    let limit = Language::of(path)?.max_source_bytes();
    Input::open(path)?.text("a program", limit as u64)
}

pub fn check_one_standard<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result {
    match paths.into_iter().filter(|path| is_standard(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::usage("only one file can be `-`")),
    }
}

//! The `--cipher` flag, and what `cost` must know of the private tapes to count their decryption.

use std::path::Path;

use clap::ValueEnum;
use juliet_machine::{Cipher, FileInfo, FileKind, TapeShape};

use crate::failure::{Failure, Result};
use crate::input::{self, Input};
use crate::job::Job;
use crate::tapes;

#[derive(Clone, Copy, ValueEnum)]
pub enum CipherChoice {
    /// Simon 64/128 in counter mode
    Simon,
}

impl From<CipherChoice> for Cipher {
    fn from(choice: CipherChoice) -> Self {
        match choice {
            CipherChoice::Simon => Self::Simon,
        }
    }
}

/// With no cipher in play the tapes do not matter. With one, each tape's length says where the next starts.
pub fn shapes(job: &Job) -> Result<Vec<(String, TapeShape)>> {
    let (paths, cipher) = (&job.paths.private, job.arguments.evaluation.cipher.map(Cipher::from));
    let headers: Vec<_> = paths.iter().map(|path| header(path)).collect::<Result<_>>()?;
    if paths.is_empty() || (cipher.is_none() && headers.iter().flatten().all(|info| info.cipher().is_none()))
    {
        return Ok(vec![(String::new(), TapeShape::endless(cipher))]);
    }
    let shape = |index: usize| match headers[index] {
        Some(info) if info.word_bits() != Some(job.word_bits()) => {
            let cause = format!("wrong word size: the program has {}-bit words", job.word_bits());
            Err(Failure::in_file(&paths[index], cause))
        }
        Some(info) => Ok(TapeShape::new(info.words().unwrap_or(0), info.cipher())),
        None if index + 1 == paths.len() => Ok(TapeShape::endless(cipher)),
        None => Ok(TapeShape::new(
            tapes::read(Input::open(&paths[index])?, job.word_bits())?.len() as u64,
            cipher,
        )),
    };
    (0..paths.len()).map(|index| Ok((input::name(&paths[index]), shape(index)?))).collect()
}

/// What an encrypted tape says of itself. A pipe is left alone, as it might never end.
fn header(path: &Path) -> Result<Option<FileInfo>> {
    let opened = (path.is_file() && !input::is_standard(path)).then(|| Input::open(path).ok()).flatten();
    let tape = opened.filter(|input| input.kind() == Some(FileKind::EncryptedTape));
    tape.map(|input| input.read(|reader| FileInfo::read(reader))).transpose()
}

//! Reads as little of the private tapes as a cost needs.

use std::path::Path;

use juliet::{Cipher, FileInfo, FileKind, Inputs, TapeShape};

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::job::{Job, Secrecy};
use crate::{paths, tapes};

/// With no cipher in play the private tapes do not matter. With one, each tape's length says where the next starts.
pub fn inputs(job: &Job) -> Result<Inputs> {
    if job.secrecy != Secrecy::Open {
        return Ok(Inputs::new());
    }
    let (private, word_bits) = (&job.tapes.private, job.program.word_bits());
    let cipher = job.arguments.evaluation.cipher.map(Cipher::from);
    let mut inputs = job.tapes.read_public(&job.program)?.cipher(cipher);
    let headers: Vec<_> = private.iter().map(|path| header(path)).collect::<Result<_>>()?;
    if cipher.is_none() && headers.iter().flatten().all(|info| info.cipher().is_none()) {
        return Ok(inputs);
    }
    for (index, (path, header)) in private.iter().zip(headers).enumerate() {
        let shape = match header {
            Some(info) if info.word_bits() != Some(word_bits) => {
                return Err(Failure::in_file(
                    path,
                    format!("wrong word size: the program has {word_bits}-bit words"),
                ));
            }
            Some(info) => TapeShape::new(info.words().unwrap_or(0), info.cipher()),
            None if index + 1 == private.len() => TapeShape::endless(cipher),
            None => TapeShape::new(tapes::read(Input::open(path)?, word_bits)?.words().len() as u64, cipher),
        };
        inputs = inputs.unknown_tape(&paths::name(path), shape);
    }
    Ok(inputs)
}

/// What an encrypted tape says of itself. A pipe is left alone, as it might never end.
fn header(path: &Path) -> Result<Option<FileInfo>> {
    let opened = (path.is_file() && !paths::is_standard(path)).then(|| Input::open(path).ok()).flatten();
    let tape = opened.filter(|input| input.kind() == Some(FileKind::EncryptedTape));
    tape.map(|input| input.read(|reader| FileInfo::read(reader))).transpose()
}

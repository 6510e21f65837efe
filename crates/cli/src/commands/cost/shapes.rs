//! Reads as little of the private inputs as a cost needs.

use std::path::Path;

use juliet::{Cipher, EngineKind, FileInfo, FileKind, Inputs, TapeShape, internal};

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::job::{Job, Secrecy};
use crate::{paths, tapes};

pub fn inputs(job: &Job, lengths: &[(String, Vec<u64>)]) -> Result<Inputs> {
    let with_lengths =
        |inputs: Inputs, (name, lengths): &(String, Vec<u64>)| inputs.lengths(name, lengths.clone());
    match job.program.interface() {
        Some(interface) => {
            Ok(internal::read_named(interface, &lengths.iter().fold(job.named_inputs()?, with_lengths))?
                .inputs)
        }
        None if lengths.is_empty() => tape_inputs(job),
        None => Err(Failure::usage("this program reads tapes, and --length is for a method's secret arrays")),
    }
}

/// The private tapes matter only if one is under a cipher or the public key, or in an old layout. Then each tape's
/// length says where the next starts.
fn tape_inputs(job: &Job) -> Result<Inputs> {
    if job.secrecy != Secrecy::Open {
        return Ok(Inputs::new());
    }
    let (private, word_bits) = (&job.tapes.private, job.program.word_bits());
    let cipher = job.arguments.evaluation.cipher.map(Cipher::from);
    let mut inputs = job.tapes.read_public(&job.program)?.cipher(cipher);
    let headers: Vec<_> = private.iter().map(|path| header(path)).collect::<Result<_>>()?;
    let is_usual = |info: &FileInfo| {
        let is_own = info.encrypted_with() == Some(FileKind::SecretKey);
        info.cipher().is_none() && (info.version() > 1 && is_own || info.engine() == EngineKind::Gates)
    };
    if cipher.is_none() && headers.iter().flatten().all(is_usual) {
        return Ok(inputs);
    }
    for (index, (path, header)) in private.iter().zip(headers).enumerate() {
        if header.is_some_and(|info| info.word_bits() != Some(word_bits)) {
            return Err(Failure::in_file(
                path,
                format!("wrong word size: the program has {word_bits}-bit words"),
            ));
        }
        let shape = match header.as_ref().and_then(TapeShape::of_file) {
            Some(shape) => shape,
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

//! The two files of a hidden run: the program that the server gets, and the result that it returns.

use std::io::{self, Read, Write};

use juliet_fhe::{EncryptedResult, EncryptedTape, FileError, FileKind, Mismatch, SecretKey, envelope};
use juliet_machine::internal::SavedStack;
use juliet_params::WordSize;

use crate::{Report, Shape};

/// Names the instruction set and the layout of an image.
const PROCESSOR: u16 = 1;

/// An encrypted image, and how far it has run.
#[derive(Clone)]
pub struct HiddenProgram {
    /// The processor that it is for.
    pub shape: Shape,
    /// The image.
    pub tape: EncryptedTape,
    /// The state after the cycles so far, if there were any, and their results.
    pub saved: Option<(SavedStack, HiddenResult)>,
}

/// What each run of a hidden program has printed, in order. There is at least one.
#[derive(Clone)]
pub struct HiddenResult(Vec<EncryptedResult>);

impl HiddenProgram {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        let body = envelope::read(reader, FileKind::HiddenProgram)?;
        let mut parts = split(&body)?.into_iter();
        let mut size = || Some(u64::from_le_bytes(parts.next()?.try_into().ok()?));
        let (rom_bytes, ram_bytes) = size().zip(size()).ok_or_else(misfit)?;
        let tape = EncryptedTape::read(parts.next().ok_or_else(misfit)?)?;
        let word_size = WordSize::new(tape.word_bits()).ok_or_else(misfit)?;
        let shape = Shape::new(word_size, Some(rom_bytes), Some(ram_bytes)).map_err(|_| misfit())?;
        let saved = match parts.next() {
            Some(stack) => {
                let stack = SavedStack { words: shape.state_words(), bytes: stack.to_vec() };
                Some((stack, HiddenResult::parse(parts)?))
            }
            None => None,
        };
        let suits = |(_, HiddenResult(results)): &(_, _)| {
            (results[0].key_id(), results[0].word_bits()) == (tape.key_id(), tape.word_bits())
        };
        if tape.len() as u64 != shape.tape_words() || !saved.iter().all(suits) {
            return Err(misfit());
        }
        Ok(Self { shape, tape, saved })
    }

    /// Writes the program as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let mut body = PROCESSOR.to_le_bytes().to_vec();
        for size in [self.shape.rom_bytes, self.shape.ram_bytes] {
            append(&mut body, |part| part.write_all(&size.to_le_bytes()))?;
        }
        append(&mut body, |part| self.tape.write(part))?;
        if let Some((stack, results)) = &self.saved {
            append(&mut body, |part| part.write_all(&stack.bytes))?;
            results.append_to(&mut body)?;
        }
        envelope::write(writer, FileKind::HiddenProgram, (&self.tape).into(), &body)
    }
}

impl HiddenResult {
    /// The results of the earlier runs, if any, and then the latest.
    pub fn new(earlier: Option<Self>, latest: EncryptedResult) -> Self {
        Self(earlier.into_iter().flat_map(|earlier| earlier.0).chain([latest]).collect())
    }

    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        Self::parse(split(&envelope::read(reader, FileKind::HiddenResult)?)?.into_iter())
    }

    fn parse<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Result<Self, FileError> {
        let results: Vec<_> = parts.map(EncryptedResult::read).collect::<Result<_, _>>()?;
        if results.is_empty() { Err(misfit()) } else { Ok(Self(results)) }
    }

    /// Writes the result as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let mut body = PROCESSOR.to_le_bytes().to_vec();
        self.append_to(&mut body)?;
        envelope::write(writer, FileKind::HiddenResult, (&self.0[0]).into(), &body)
    }

    fn append_to(&self, body: &mut Vec<u8>) -> io::Result<()> {
        self.0.iter().try_for_each(|result| append(body, |part| result.write(part)))
    }

    /// What the program has done since its first cycle.
    pub fn decrypt(&self, key: &SecretKey) -> Result<Report, Mismatch> {
        let printed: Vec<_> = self.0.iter().map(|result| key.decrypt(result)).collect::<Result<_, _>>()?;
        Ok(Report::read(&printed.concat(), self.0[0].word_bits()))
    }
}

fn misfit() -> FileError {
    envelope::damaged("its parts do not fit together")
}

fn append(body: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<()> {
    let mut part = Vec::new();
    write(&mut part)?;
    body.extend((part.len() as u64).to_le_bytes());
    body.append(&mut part);
    Ok(())
}

fn split(body: &[u8]) -> Result<Vec<&[u8]>, FileError> {
    let (&processor, mut rest) = body.split_first_chunk().ok_or_else(misfit)?;
    if u16::from_le_bytes(processor) != PROCESSOR {
        return Err(envelope::newer("processor", u16::from_le_bytes(processor)));
    }
    let mut parts = Vec::new();
    while let Some((&length, after)) = rest.split_first_chunk() {
        let length = usize::try_from(u64::from_le_bytes(length)).map_err(|_| misfit())?;
        let part;
        (part, rest) = after.split_at_checked(length).ok_or_else(misfit)?;
        parts.push(part);
    }
    if rest.is_empty() { Ok(parts) } else { Err(misfit()) }
}

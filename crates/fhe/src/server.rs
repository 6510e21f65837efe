//! What the machine needs to evaluate: an engine, input bits, results and checkpoints. No secret.

use std::io::{self, Read, Write};

use juliet_circuit::TapeBit;
use juliet_circuit::simon::KEY_BITS;
use juliet_params::EngineKind;
use juliet_runtime::Timings;
use rayon::prelude::*;

use crate::engines::with_scheme;
pub use crate::executor::{Executor, ThisProcessor};
use crate::header::Header;
pub use crate::result::BLOCK_BITS;
use crate::result::{Block, Entry};
pub use crate::scheme::Evaluator;
use crate::scheme::Scheme;
use crate::{EncryptedResult, EncryptedTape, EvaluationKey, FileError, FileKind, Output, container};

/// Work that can run on any engine.
pub trait Job {
    /// What it gives.
    type Output;

    /// Does the work.
    fn run<E: Evaluator>(self, evaluator: &E) -> Self::Output;
}

/// Runs a job on the engine that a key is for.
pub fn with_evaluator<J: Job>(key: &EvaluationKey, job: J) -> J::Output {
    with_scheme!(key.engine(), S => job.run(key.evaluator::<S>()))
}

/// Times an engine on this machine, with no key.
pub fn timings(engine: EngineKind) -> Timings {
    with_scheme!(engine, S => S::timings())
}

/// About the most memory that an engine's evaluation key takes, as read and as expanded.
pub fn key_bytes(engine: EngineKind) -> u64 {
    with_scheme!(engine, S => S::EVALUATION_KEY_BYTES + S::EXPANDED_KEY_BYTES) as u64
}

/// Tapes that have passed [`EvaluationKey::check_tape`], read in order as one.
pub struct Tapes<'a> {
    tapes: &'a [&'a EncryptedTape],
    /// The index of each one's first word.
    starts: Vec<u64>,
}

impl<'a> Tapes<'a> {
    /// These tapes as one.
    pub fn new(tapes: &'a [&'a EncryptedTape]) -> Self {
        let starts =
            tapes.iter().scan(0, |next, tape| Some(std::mem::replace(next, *next + tape.header.words)));
        Self { tapes, starts: starts.collect() }
    }

    /// Loads one bit.
    ///
    /// # Panics
    /// If the tapes have no such bit.
    pub fn load<E: Evaluator>(&self, evaluator: &E, bit: TapeBit) -> E::Bit {
        let part = self.starts.partition_point(|&start| start <= bit.word()) - 1;
        let tape = self.tapes[part];
        let masked_bytes = tape.cipher().map_or(0, |_| tape.len() * tape.word_bits() as usize / 8);
        let (encrypted, masked) = tape.body.split_at(tape.body.len() - masked_bytes);
        match bit.at(bit.word() - self.starts[part]) {
            TapeBit::CipherKey { bit, .. } => {
                assert!(tape.cipher().is_some() && bit < KEY_BITS, "no bit {bit} of a cipher's key");
                evaluator.tape_bit(tape.header.sealer, encrypted, bit as usize)
            }
            TapeBit::Word { word, bit } => {
                assert!(word < tape.header.words && bit < tape.word_bits(), "no bit {bit} of word {word}");
                let index = word as usize * tape.word_bits() as usize + bit as usize;
                match tape.cipher() {
                    Some(_) => evaluator.constant(masked[index / 8] >> (index % 8) & 1 == 1),
                    None => evaluator.tape_bit(tape.header.sealer, encrypted, index),
                }
            }
        }
    }
}

/// An output that is ready for the result. Bits come least significant first.
pub enum Computed<B> {
    /// One that the server knows.
    Plain(Output),
    /// An encrypted word to show as unsigned.
    Unsigned(Vec<B>),
    /// An encrypted word to show as signed.
    Signed(Vec<B>),
}

/// A result with no outputs yet.
pub fn empty_result(key: &EvaluationKey, word_bits: u32) -> EncryptedResult {
    EncryptedResult { owner: key.owner, word_bits, entries: Vec::new(), blocks: Vec::new() }
}

/// Packs outputs onto the end of a result. Each call starts a block, so give many at once.
///
/// # Panics
/// If a word is not as wide as the result's.
pub fn append<E: Evaluator>(result: &mut EncryptedResult, evaluator: &E, outputs: Vec<Computed<E::Bit>>) {
    let mut bits = Vec::new();
    for output in outputs {
        let (entry, word) = match output {
            Computed::Plain(output) => (Entry::Plain(output), None),
            Computed::Unsigned(word) => (Entry::Unsigned, Some(word)),
            Computed::Signed(word) => (Entry::Signed, Some(word)),
        };
        result.entries.push(entry);
        if let Some(word) = word {
            assert_eq!(word.len(), result.word_bits as usize);
            bits.extend(word);
        }
    }
    let pack = |bits: &[E::Bit]| Block { bits: bits.len(), packed: evaluator.pack(bits) };
    result.blocks.par_extend(bits.par_chunks(BLOCK_BITS).map(pack));
}

/// Wraps a saved run in a checkpoint file.
pub fn write_checkpoint(
    writer: impl Write,
    key: &EvaluationKey,
    word_bits: u32,
    body: &[u8],
) -> io::Result<()> {
    container::write(
        writer,
        &Header { word_bits, ..Header::new(FileKind::Checkpoint, key.owner, body) },
        body,
    )
}

/// Unwraps a saved run, and refuses one of another key set or word size.
pub fn read_checkpoint(
    mut reader: impl Read,
    key: &EvaluationKey,
    word_bits: u32,
) -> Result<Vec<u8>, FileError> {
    let header = container::read_header(&mut reader, FileKind::Checkpoint)?;
    key.admit(&header, word_bits)?;
    let mut body = Vec::new();
    container::read_body(reader, &header, &mut body)?;
    Ok(body)
}

//! Runs the lowered, planned graph on clear bits: the oracle for all that lies between a program and an engine.
//!
//! This serves Juliet's own tests. It is no part of the stable API.

use std::io;

use juliet_circuit::simon::{self, BLOCK_BITS, KEY_PLACE};
use juliet_circuit::{Graph, Sign};
use juliet_fhe::Output;
use juliet_fhe::server::Computed;
use juliet_plan::{EngineKind, Plan};
use juliet_runtime::ClearEngine;

use crate::evaluate::evaluate;
use crate::medium::Medium;
use crate::state::output;
use crate::windows::Window;
use crate::{CheckpointError, Cipher, Error, Machine, Stats};

/// What a run on clear bits gives.
#[derive(Debug)]
pub struct ClearRun {
    /// Each print in order, then the answer.
    pub outputs: Vec<Output>,
    /// What an engine would have done.
    pub stats: Stats,
    /// All that the server could have observed of each window.
    pub windows: Vec<(Graph, Plan)>,
}

impl Machine<'_> {
    /// As [`run`](Self::run), with the plan for `engine` evaluated on clear bits.
    #[doc(hidden)]
    pub fn run_on_clear_bits(
        &self,
        engine: EngineKind,
        private: &[(&str, &[u64])],
    ) -> Result<ClearRun, Error> {
        self.run_on_enciphered_bits(engine, private, &vec![None; private.len()])
    }

    /// The same, where each tape that has a key is first masked with Simon's keystream.
    #[doc(hidden)]
    pub fn run_on_enciphered_bits(
        &self,
        engine: EngineKind,
        private: &[(&str, &[u64])],
        keys: &[Option<u128>],
    ) -> Result<ClearRun, Error> {
        let layout =
            self.join_clear_tapes(private)?.0.under(keys.iter().map(|key| key.map(|_| Cipher::Simon)));
        let medium = ClearBits { kind: engine, tapes: private, keys, word_bits: self.program.word_bits() };
        let (results, _, stats) = evaluate(self.setting(&layout)?, &medium)?;
        Ok(ClearRun { outputs: results.outputs, stats, windows: results.windows })
    }

    /// Closes a window after so many encrypted instructions.
    #[doc(hidden)]
    pub fn window_instructions(mut self, count: u64) -> Self {
        self.window_instructions = count.max(1);
        self
    }
}

struct ClearBits<'a> {
    kind: EngineKind,
    tapes: &'a [(&'a str, &'a [u64])],
    keys: &'a [Option<u128>],
    word_bits: u32,
}

#[derive(Default)]
struct Results {
    outputs: Vec<Output>,
    windows: Vec<(Graph, Plan)>,
}

impl Medium for ClearBits<'_> {
    type Engine = ClearEngine;
    type Results = Results;
    const BIT_BYTES: usize = 1;

    fn engine(&self) -> &ClearEngine {
        &ClearEngine
    }

    fn kind(&self) -> EngineKind {
        self.kind
    }

    fn tape_bit(&self, part: usize, word: u64, bit: u32) -> bool {
        let (place, block_bits) = (word * u64::from(self.word_bits) + u64::from(bit), u64::from(BLOCK_BITS));
        let mask = match self.keys[part] {
            Some(key) if bit >= KEY_PLACE => return key >> (bit - KEY_PLACE) & 1 == 1,
            Some(key) => simon::encrypt(&simon::round_keys(key), place / block_bits) >> (place % block_bits),
            None => 0,
        };
        (self.tapes[part].1[word as usize] >> bit ^ mask) & 1 == 1
    }

    fn tape_identity(&self) -> Vec<u8> {
        self.tapes.iter().flat_map(|(_, words)| *words).flat_map(|word| word.to_le_bytes()).collect()
    }

    fn no_results(&self) -> Results {
        Results::default()
    }

    fn append(&self, results: &mut Results, outputs: Vec<Computed<bool>>) {
        let read = |sign, bits: Vec<bool>| {
            output(sign, bits.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit)), bits.len() as u32)
        };
        results.outputs.extend(outputs.into_iter().map(|computed| match computed {
            Computed::Plain(output) => output,
            Computed::Unsigned(bits) => read(Sign::Unsigned, bits),
            Computed::Signed(bits) => read(Sign::Signed, bits),
        }));
    }

    fn observe(&self, results: &mut Results, window: &Window) {
        results.windows.push((window.graph.clone(), window.plan.clone()));
    }

    fn save_bit(&self, bit: &bool, out: &mut Vec<u8>) {
        out.push((*bit).into());
    }

    fn restore_bit(&self, bytes: &[u8]) -> bool {
        bytes[0] != 0
    }

    fn save_results(&self, results: &Results, out: &mut Vec<u8>) -> io::Result<()> {
        let tagged = results.outputs.iter().map(|&output| match output {
            Output::Unsigned(value) => Ok(value),
            Output::Signed(value) => Err(value),
        });
        bincode::serialize_into(out, &tagged.collect::<Vec<_>>()).map_err(io::Error::other)
    }

    fn restore_results(&self, bytes: &[u8]) -> Option<Results> {
        let tagged: Vec<Result<u64, i64>> = bincode::deserialize(bytes).ok()?;
        let outputs = tagged.into_iter().map(|value| value.map_or_else(Output::Signed, Output::Unsigned));
        Some(Results { outputs: outputs.collect(), windows: Vec::new() })
    }

    fn seal(&self, body: Vec<u8>) -> io::Result<Vec<u8>> {
        Ok(body)
    }

    fn unseal(&self, file: &[u8]) -> Result<Vec<u8>, CheckpointError> {
        Ok(file.to_vec())
    }
}

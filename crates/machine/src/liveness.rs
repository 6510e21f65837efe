//! Which encrypted words of memory a program will never read again.
//!
//! The heap is never freed, so without this every array that a loop ever made would be evaluated and kept.

use rustc_hash::FxHashMap;

use crate::state::{State, Value};

/// The tape of a cost report may be endless. A word that is not noted is only deciphered more often.
const MOST_TAPE_WORDS: usize = 1 << 22;

/// The last step of a dry pass that read each encrypted word.
#[derive(Default)]
pub(crate) struct LastReads {
    memory: Vec<u64>,
    /// The words of the private tape that are under a cipher.
    tape: FxHashMap<u64, u64>,
}

impl LastReads {
    pub fn note(&mut self, address: usize, step: u64) {
        if address >= self.memory.len() {
            self.memory.resize(address + 1, 0);
        }
        self.memory[address] = step;
    }

    pub fn note_tape(&mut self, index: u64, step: u64) {
        if self.tape.len() < MOST_TAPE_WORDS {
            self.tape.insert(index, step);
        }
    }

    pub fn of_tape(&self, index: u64) -> u64 {
        self.tape.get(&index).copied().unwrap_or(0)
    }

    /// Clears the dead words of a state that the same dry pass went through.
    pub fn sweep<W>(&self, state: &mut State<W>) {
        let last_reads = self.memory.iter().chain(std::iter::repeat(&0));
        for (value, &last_read) in state.memory.iter_mut().zip(last_reads) {
            if last_read <= state.control.steps && matches!(value, Value::Encrypted(_)) {
                *value = Value::ZERO;
            }
        }
    }
}

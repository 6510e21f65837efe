//! Which encrypted words of memory a program will never read again.
//!
//! The heap is never freed, so without this every array that a loop ever made would be evaluated and kept.

use crate::state::{State, Value};

/// For each address, the last step of a dry pass that read an encrypted word there.
#[derive(Default)]
pub(crate) struct LastReads(Vec<u64>);

impl LastReads {
    pub fn note(&mut self, address: usize, step: u64) {
        if address >= self.0.len() {
            self.0.resize(address + 1, 0);
        }
        self.0[address] = step;
    }

    /// Clears the dead words of a state that the same dry pass went through.
    pub fn sweep<W>(&self, state: &mut State<W>) {
        let last_reads = self.0.iter().chain(std::iter::repeat(&0));
        for (value, &last_read) in state.memory.iter_mut().zip(last_reads) {
            if last_read <= state.control.steps && matches!(value, Value::Encrypted(_)) {
                *value = Value::ZERO;
            }
        }
    }
}

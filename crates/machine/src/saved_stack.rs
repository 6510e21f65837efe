//! Carries a program's stack from the end of one run to the start of another.
//!
//! This serves the processor of hidden programs. It is no part of the stable API.

use std::sync::OnceLock;

use juliet_circuit::{Settled, Source};
use juliet_runtime::{Store, fetch};

use crate::medium::{Bit, Medium};
use crate::state::Value;
use crate::windows::Parked;
use crate::{CheckpointError, Machine};

/// Encrypted words with their bits as a checkpoint holds them. A run refreshes each before it uses it.
#[derive(Clone, Debug)]
pub struct SavedStack {
    words: u64,
    bytes: Vec<u8>,
}

impl SavedStack {
    /// A stack of `words` words. The run that takes it checks the length of `bytes`.
    pub fn new(words: u64, bytes: Vec<u8>) -> Self {
        Self { words, bytes }
    }

    /// The bits, from the lowest of the bottom word on.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<'a> Machine<'a> {
    /// Starts an encrypted run, or its cost, with these words on the stack.
    #[doc(hidden)]
    pub fn start_with_stack(mut self, stack: &'a SavedStack) -> Self {
        self.first_stack = Some(stack);
        self
    }

    /// Has an encrypted run leave its last stack, which must hold only encrypted words, in `place`.
    #[doc(hidden)]
    pub fn keep_stack(mut self, place: &'a OnceLock<SavedStack>) -> Self {
        self.last_stack = Some(place);
        self
    }

    /// Closes a window at the encrypted instruction with this label, however much work it holds.
    #[doc(hidden)]
    pub fn windows_end_at(mut self, label: &'a str) -> Self {
        self.window_end = Some(label);
        self
    }

    /// The processor before its first window.
    pub(crate) fn start(&self) -> Parked {
        let (mut parked, width) = (Parked::start(self.program.jal()), u64::from(self.program.word_bits()));
        for word in 0..self.first_stack.map_or(0, |stack| stack.words) {
            parked.state.stack.push(Value::Encrypted(word as u32));
            parked
                .words
                .push(Settled::Bits((word * width..(word + 1) * width).map(Source::Stored).collect()));
            parked.next_stored += width;
        }
        parked
    }

    /// The bits that [`start`](Self::start) refers to.
    pub(crate) fn first_store<M: Medium>(&self, medium: &M) -> Result<Store<Bit<M>>, CheckpointError> {
        let mut store = Store::new();
        if let Some(SavedStack { words, bytes }) = self.first_stack {
            if bytes.len() as u64 != words * u64::from(self.program.word_bits()) * M::BIT_BYTES as u64 {
                return Err(CheckpointError::Inconsistent);
            }
            for (id, bytes) in (0..).zip(bytes.chunks_exact(M::BIT_BYTES)) {
                store.insert(id, medium.restore_bit(bytes));
            }
        }
        Ok(store)
    }

    pub(crate) fn leave_stack<M: Medium>(
        &self,
        medium: &M,
        parked: &Parked,
        tape: &(impl Fn(u64, u32) -> Bit<M> + Sync),
        store: &Store<Bit<M>>,
    ) {
        let Some(place) = self.last_stack else { return };
        let mut stack = SavedStack::new(0, Vec::new());
        for value in &parked.state.stack {
            let Value::Encrypted(index) = *value else { continue };
            for source in parked.words[index as usize].sources(self.program.word_bits()) {
                medium.save_bit(&fetch(medium.engine(), source, tape, store), &mut stack.bytes);
            }
            stack.words += 1;
        }
        place.get_or_init(|| stack);
    }
}

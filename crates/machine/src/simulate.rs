//! Runs a program in the clear.

use juliet_fhe::Output;

use crate::alu::Clear;
use crate::machine::check_words;
use crate::processor::Processor;
use crate::state::{Printed, State, Value, output};
use crate::tapes::Layout;
use crate::{Error, Machine, TapeRole, Warning};

/// What a run in the clear gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// Each print in order, then the answer.
    pub outputs: Vec<Output>,
    /// Likely mistakes, in the order met.
    pub warnings: Vec<Warning>,
    /// The steps taken, as [`Limits::steps`](crate::Limits::steps) counts them.
    pub steps: u64,
}

impl Machine<'_> {
    /// Gives the outputs that an encrypted run would decrypt to, at once and with no key.
    ///
    /// The private tapes are read in order, as one. Their words have K bits.
    pub fn simulate(&self, private: &[(&str, &[u64])]) -> Result<Simulation, Error> {
        let (layout, tape) = self.join_clear_tapes(private)?;
        let alu = Clear { bits: self.program.word_bits(), tape };
        let mut processor = Processor::new(self.setting(&layout)?, alu, State::start(self.program.jal()));
        let outcome = processor.run().map(|()| processor.take_warnings());
        let (_, state) = processor.finish();
        let show = |printed: Printed<u64>| match printed.parts() {
            (sign, Value::Plain(plain)) => output(sign, plain, self.program.int_bits()),
            (sign, Value::Encrypted(word)) => output(sign, word, self.program.word_bits()),
        };
        let outputs = state.printed.into_iter().map(show).collect();
        match outcome {
            Ok(warnings) => Ok(Simulation { outputs, warnings, steps: state.control.steps }),
            Err(Error::Fault(mut fault)) => {
                fault.outputs = outputs;
                Err(fault.into())
            }
            Err(other) => Err(other),
        }
    }

    pub(crate) fn join_clear_tapes(&self, private: &[(&str, &[u64])]) -> Result<(Layout, Vec<u64>), Error> {
        private.iter().try_for_each(|(name, words)| check_words(name, words, self.program.word_bits()))?;
        let parts = private.iter().map(|&(name, words)| (name, words.len() as u64));
        Ok((
            Layout::new(TapeRole::Private, parts),
            private.iter().flat_map(|(_, words)| *words).copied().collect(),
        ))
    }
}

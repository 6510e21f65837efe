//! Reads what the processor printed: an event and a value for each cycle.

use std::fmt;

use juliet_fhe::Output;
use juliet_params::Sign;

use crate::instruction::Event;

/// What a hidden program did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// Each print in order, then the answer.
    pub outputs: Vec<Output>,
    /// The cycles up to its end, or all that were run.
    pub cycles: u64,
    /// Where that left it.
    pub ending: Ending,
}

/// How a hidden program stands after its cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It answered, or stopped on purpose.
    Halted,
    /// It needs more cycles.
    Running,
    /// It went wrong.
    Faulted(Fault),
}

/// A run-time error. `Display` gives its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub(crate) event: Option<Event>,
    pub(crate) address: u64,
}

impl Report {
    /// Reads the outputs of a processor with words of `word_bits` bits, from its first cycle on.
    pub fn read(printed: &[Output], word_bits: u32) -> Self {
        let word = |output| match output {
            Output::Unsigned(word) => word,
            Output::Signed(word) => word.cast_unsigned(),
        };
        let mut report = Self { outputs: Vec::new(), cycles: 0, ending: Ending::Running };
        for &[event, value] in printed.as_chunks().0 {
            let (event, value) = (Event::numbered(word(event)), word(value));
            report.cycles += 1;
            match event {
                Some(Event::Nothing | Event::Halt) => {}
                Some(Event::Print | Event::Answer) => report.outputs.push(Output::Unsigned(value)),
                Some(Event::PrintSigned | Event::AnswerSigned) => {
                    report.outputs.push(Output::Signed(Sign::Signed.read(value, word_bits) as i64));
                }
                _ => return Self { ending: Ending::Faulted(Fault { event, address: value }), ..report },
            }
            if matches!(event, Some(Event::Answer | Event::AnswerSigned | Event::Halt)) {
                return Self { ending: Ending::Halted, ..report };
            }
        }
        report
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.event {
            Some(Event::Trap) => "the program stopped with a run-time error",
            Some(Event::NoAnswer) => "the program ended without an answer",
            Some(Event::Null) => "a null reference was used",
            Some(Event::Index) => "an index or a jump's target is out of range",
            Some(Event::EndOfTape) => "the program read past the end of a tape",
            Some(Event::DivisionByZero) => "division by zero",
            Some(Event::OutOfMemory) => "the RAM is full, or a size or address is out of range",
            Some(Event::StackUnderflow) => "the program took more off a stack than was on it",
            _ => "the processor reported an event that no program raises",
        })
    }
}

//! A translated program: the words to encrypt, and what the client keeps to explain a fault.

use juliet_diagnostic::{Diagnostic, Hint, Location, Setting};
use juliet_machine::{Machine, Program};

use crate::instruction::Event;
use crate::processor::simulator;
use crate::{Fault, Report, Shape};

/// The ROM and the initial RAM of a hidden program.
pub struct Image {
    pub(crate) shape: Shape,
    pub(crate) words: Vec<u64>,
    /// For each instruction of the ROM that is in use, where it came from.
    pub(crate) origins: Vec<Origin>,
}

#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub location: Option<Location>,
    /// What a fault here means, where the translator knows better than the processor.
    pub message: Option<String>,
}

impl Image {
    /// The processor that it is for.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The processor's private tape.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The bytes of ROM that the program fills.
    pub fn code_bytes(&self) -> u64 {
        Shape::bytes_of_code(self.origins.len())
    }

    /// Runs the processor in the clear until the program ends, or for `cycles`.
    pub fn simulate(&self, cycles: u64) -> Report {
        let program: Program = simulator(self.shape, cycles);
        let simulation = Machine::new(&program).simulate(&[("image", &self.words)]);
        Report::read(&simulation.expect("the processor meets no fault").outputs, self.shape.word_bits())
    }

    /// A fault, at its line of the program.
    pub fn explain(&self, fault: Fault) -> Diagnostic {
        let origin = self.origins.get(fault.address as usize).cloned().unwrap_or_default();
        let error = match fault.event {
            Some(Event::OutOfMemory) => Diagnostic::error(fault.to_string()).hint(Hint::about(
                [Setting::RamSize],
                format!("give it a RAM of more than {} bytes", self.shape.ram_bytes),
            )),
            _ => Diagnostic::error(origin.message.unwrap_or_else(|| fault.to_string())),
        };
        Diagnostic { location: origin.location, ..error }
    }
}

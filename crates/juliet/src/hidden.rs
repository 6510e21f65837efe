//! Hidden programs. The machine runs a fixed processor, whose one private tape holds the program and its inputs.

use std::fmt;
use std::io::{self, Read, Write};
use std::sync::Arc;

use juliet_diagnostic::{Diagnostic, Hint, Setting, Source};
use juliet_hidden::{Ending, HiddenResult, Image, MAX_CYCLES, Report, Shape, Start};
use juliet_machine::internal::{Internal, SavedStack};
use juliet_machine::{FileError, Machine};

use crate::inputs::{PrivateTape, Sealed, Tapes};
use crate::program::{Compiled, Kind};
use crate::{Error, ErrorKind, Outcome};

/// An encrypted program with its inputs, and with the state that it has reached if it has run.
///
/// A client makes one with [`hide`](crate::Client::hide), and a server runs it through
/// [`Program::from_hidden`](crate::Program::from_hidden).
#[derive(Clone)]
pub struct HiddenProgram(pub(crate) juliet_hidden::HiddenProgram);

impl HiddenProgram {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        juliet_hidden::HiddenProgram::read(reader).map(Self)
    }

    /// Writes the program as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        self.0.write(writer)
    }

    /// The bits in each of the program's words.
    pub fn word_bits(&self) -> u32 {
        self.0.shape.word_bits()
    }

    pub(crate) fn compile(self, name: &str, cycles: u64) -> Result<Compiled, Error> {
        let juliet_hidden::HiddenProgram { shape, tape, saved } = self.0;
        let warning = saved.as_ref().map(|_| {
            Diagnostic::warning("continuing a run tells the server one decrypted bit: that it had not halted")
                .hint("fix the number of cycles beforehand, for the longest input that may occur")
        });
        let subject = Subject::Encrypted { sealed: Arc::new(tape.into()), saved };
        Hidden { name: name.to_owned(), shape, cycles: Some(cycles), subject }
            .compile(Vec::from_iter(warning))
    }
}

impl fmt::Debug for HiddenProgram {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HiddenProgram").field("shape", &self.0.shape).finish_non_exhaustive()
    }
}

/// A hidden program, and how long to run it.
pub(crate) struct Hidden {
    pub name: String,
    pub shape: Shape,
    /// Only a simulation can do without.
    pub cycles: Option<u64>,
    pub subject: Subject,
}

pub(crate) enum Subject {
    /// As its client has it.
    Clear { source: Source, jal: juliet_jal::Program },
    /// As a server has it, with the state and the results of its earlier runs.
    Encrypted { sealed: Arc<Sealed>, saved: Option<(SavedStack, HiddenResult)> },
}

/// A hidden program in the clear with its tapes inside it, and what tells it from another program.
#[derive(Clone)]
pub(crate) struct LaidOut {
    pub image: Arc<Image>,
    shape: Shape,
    source: Arc<str>,
}

impl Hidden {
    pub fn compile(self, warnings: Vec<Diagnostic>) -> Result<Compiled, Error> {
        let (shape, cycles, state) =
            (self.shape, self.most_cycles(), self.saved().map(|(state, _)| &state.bytes));
        if !(1..=MAX_CYCLES).contains(&cycles) {
            let message = format!("one run takes at least 1 and at most {MAX_CYCLES} cycles");
            return Err(Error::saying(ErrorKind::Usage, message));
        }
        let processor =
            juliet_hidden::processor(shape, cycles, state.map_or(Start::Fresh, |_| Start::Continued));
        let numbers = [shape.rom_bytes(), shape.ram_bytes(), cycles].map(u64::to_le_bytes);
        let identity = [numbers.as_flattened(), state.map_or(&[], Vec::as_slice)].concat();
        Ok(Compiled::new(processor, &identity, warnings, Kind::Hidden(Box::new(self))))
    }

    pub fn most_cycles(&self) -> u64 {
        self.cycles.unwrap_or(MAX_CYCLES)
    }

    pub fn saved(&self) -> Option<&(SavedStack, HiddenResult)> {
        match &self.subject {
            Subject::Clear { .. } => None,
            Subject::Encrypted { saved, .. } => saved.as_ref(),
        }
    }

    /// Readies a machine for an encrypted run, or its cost.
    pub fn prepare<'a>(&'a self, machine: Machine<'a>) -> Result<Machine<'a>, Error> {
        if self.cycles.is_none() {
            let hint = Hint::about([Setting::Cycles], "a simulation tells how many to give it");
            let error = Diagnostic::error("an encrypted run of a hidden program needs a number of cycles");
            return Err(Error::new(ErrorKind::Usage, [error.hint(hint)]));
        }
        Ok(machine.starting_with(self.saved().map(|(state, _)| state)))
    }

    /// Its cost depends on neither of the program's tapes, only on the format that it was encrypted in.
    pub fn tapes_to_plan(&self) -> Tapes<'static> {
        let private = match &self.subject {
            Subject::Clear { .. } => Vec::new(),
            Subject::Encrypted { sealed, .. } => {
                vec![(self.name.clone(), PrivateTape::Encrypted(sealed.clone()))]
            }
        };
        Tapes { private, ..Tapes::default() }
    }

    /// The processor's tape, given the program's.
    pub fn tape(&self, tapes: Tapes) -> Result<PrivateTape<'static>, Error> {
        match (&self.subject, &tapes.public, &tapes.private[..]) {
            (Subject::Encrypted { sealed, .. }, None, []) => Ok(PrivateTape::Encrypted(sealed.clone())),
            (Subject::Encrypted { .. }, ..) => Err(Error::saying(
                ErrorKind::Usage,
                "this hidden program holds its tapes, so it takes no others",
            )),
            (Subject::Clear { source, .. }, None, [(_, PrivateTape::Encrypted(sealed))])
                if sealed.hidden.is_some() =>
            {
                let is_other =
                    |hidden: &LaidOut| hidden.shape != self.shape || *hidden.source != *source.text();
                if sealed.hidden.as_ref().is_some_and(is_other) {
                    let message = "these inputs were encrypted together with another hidden program";
                    return Err(Error::saying(ErrorKind::Input, message));
                }
                Ok(PrivateTape::Encrypted(sealed.clone()))
            }
            (Subject::Clear { source, .. }, ..) => {
                let (image, source) = (Arc::new(self.image(&tapes)?), source.text().into());
                Ok(PrivateTape::Image(LaidOut { image, shape: self.shape, source }))
            }
        }
    }

    /// Lays the program out with its tapes.
    pub fn image(&self, tapes: &Tapes) -> Result<Image, Error> {
        let Subject::Clear { source, jal } = &self.subject else {
            return Err(Error::saying(
                ErrorKind::Usage,
                "this program is encrypted: only its source can be simulated",
            ));
        };
        if tapes.cipher.is_some() {
            let message = "a cipher is for tapes, and a hidden program has its tapes inside it";
            return Err(Error::saying(ErrorKind::Usage, message));
        }
        let public = tapes.public.as_ref().map_or(&[][..], |(_, tape)| tape.words());
        let private: Vec<_> = tapes.clear()?.iter().flat_map(|(_, tape)| tape.words()).copied().collect();
        juliet_hidden::translate(jal, source, juliet_hidden::Tapes { public, private: &private }, self.shape)
            .map_err(|error| Error::new(ErrorKind::Program, [error]))
    }
}

/// What a hidden program printed, if it halted. The image, if it is at hand, gives a fault its line.
pub(crate) fn outcome(
    report: Report,
    image: Option<&Image>,
    if_running: impl FnOnce(Diagnostic) -> Diagnostic,
) -> Result<Outcome, Error> {
    let Report { outputs, cycles, ending } = report;
    let (kind, error) = match (ending, image) {
        (Ending::Halted, _) => return Ok(Outcome::printed(outputs, Some(cycles))),
        (Ending::Running, _) => {
            let message = format!(
                "the program has not halted after {cycles} cycle{}",
                if cycles == 1 { "" } else { "s" }
            );
            (ErrorKind::NotHalted, if_running(Diagnostic::error(message)))
        }
        (Ending::Faulted(fault), Some(image)) => (ErrorKind::Fault, image.explain(fault)),
        (Ending::Faulted(fault), None) => {
            let hint = Hint::about(
                [Setting::Hiding, Setting::Simulation],
                "a simulation of its source names the line",
            );
            (ErrorKind::Fault, Diagnostic::error(format!("in cycle {cycles}: {fault}")).hint(hint))
        }
    };
    Err(Error::new(kind, [error]).after(outputs))
}

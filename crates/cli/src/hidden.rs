//! Hidden programs: their flags, and the client's side of them.

use std::path::{Path, PathBuf};

use clap::Args;
use juliet_diagnostic::{Diagnostic, Source};
use juliet_ejava::Emit;
use juliet_hidden::{Ending, Image, Report, Shape, Tapes};
use juliet_jal::Settings;

use crate::arguments::Translation;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::program::{self, Language};
use crate::tapes::{self, TapePaths};
use crate::terminal;
use crate::units::Bytes;

#[derive(Args)]
#[command(next_help_heading = "Hidden programs")]
pub struct Sizes {
    /// Size of the ROM, a power of two up to 4KiB [default: 512]
    #[arg(long, value_name = "SIZE")]
    pub rom: Option<Bytes>,
    /// Size of the RAM, a power of two up to 16KiB [default: 512]
    #[arg(long, value_name = "SIZE")]
    pub ram: Option<Bytes>,
}

#[derive(Args)]
#[command(next_help_heading = "Hidden programs")]
pub struct Hiding {
    /// Also write the program with the state that it reached; running that file continues it
    #[arg(long, value_name = "FILE", conflicts_with = "simulate")]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub sizes: Sizes,
}

/// A program in the clear, as the client has it.
pub struct Unhidden {
    source: Source,
    jal: juliet_jal::Program,
    pub shape: Shape,
}

impl Unhidden {
    pub fn load(path: &Path, translation: &Translation, sizes: &Sizes) -> Result<Self> {
        let language = Language::of(path)?;
        let source = language.read(path)?;
        let jal = if language == Language::EJava {
            let text = program::compile(&source, translation, Emit::Jal)?;
            juliet_jal::assemble(&Source::new(source.name(), text), Settings::default())
        } else if language == Language::Jal {
            let Translation { word_size: word_bits, int_size: int_bits, registers, .. } = *translation;
            juliet_jal::assemble(&source, Settings { word_bits, int_bits, registers })
        } else {
            return Err(Failure::usage("only eJava and JAL programs can be hidden"));
        };
        let jal = jal.map_err(Failure::Fault)?;
        let shape = Shape::new(jal.word_bits, sizes.rom.map(|size| size.0), sizes.ram.map(|size| size.0));
        Ok(Self { source, jal, shape: shape.map_err(|error| Failure::usage(error.message))? })
    }

    /// Lays the program out with its tapes.
    pub fn image(&self, paths: &TapePaths) -> Result<Image> {
        let read = |paths: &[PathBuf]| {
            let tapes = paths.iter().map(|path| tapes::read(Input::open(path)?, self.shape.word_bits()));
            tapes.collect::<Result<Vec<_>>>().map(|tapes| tapes.concat())
        };
        let (public, private) = (read(paths.public.as_slice())?, read(&paths.private)?);
        let tapes = Tapes { public: &public, private: &private };
        Ok(juliet_hidden::translate(&self.jal, &self.source, tapes, self.shape)?)
    }
}

/// Says how a program ended. The image, if it is at hand, gives a fault its line.
pub fn conclude(
    report: &Report,
    image: Option<&Image>,
    if_running: impl FnOnce(Diagnostic) -> Diagnostic,
) -> Result {
    let cycles = format!("{} cycle{}", report.cycles, if report.cycles == 1 { "" } else { "s" });
    let error = match (report.ending, image) {
        (Ending::Halted, _) => {
            terminal::status(&format!("The program halted after {cycles}"));
            return Ok(());
        }
        (Ending::Running, _) => {
            if_running(Diagnostic::error(format!("the program has not halted after {cycles}")))
        }
        (Ending::Faulted(fault), Some(image)) => image.explain(fault),
        (Ending::Faulted(fault), None) => Diagnostic::error(format!("in cycle {}: {fault}", report.cycles))
            .hint("`juliet run --hide-program --simulate` on its source names the line"),
    };
    Err(error.into())
}

/// As [`conclude`], for what an encrypted run has left.
pub fn conclude_decrypted(report: &Report, image: Option<&Image>) -> Result {
    conclude(report, image, |error| {
        error
            .note("asking for more cycles tells the server one decrypted bit, that it had not halted")
            .hint("fix the number beforehand with `--simulate`; to go on, run the file that `--state` wrote")
    })
}

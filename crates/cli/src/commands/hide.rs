//! `juliet hide`.

use std::path::PathBuf;

use clap::Args;
use juliet_hidden::HiddenProgram;

use super::encrypt::Key;
use crate::arguments::{Tapes, Translation};
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::hidden::{Sizes, Unhidden};
use crate::input;
use crate::tapes::TapePaths;

#[derive(Args)]
#[command(after_help = "Examples:
  juliet run prog.ejava --tapes --hide-program --simulate
  juliet hide prog.ejava --tapes --key keys/secret.key -o prog.hidden
  juliet run prog.hidden --cycles 100 --eval-key keys/eval.key -o result.enc")]
pub struct Hide {
    /// An .ejava, .java, .jal or .asm file
    program: PathBuf,
    /// secret.key or public.key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Where to write, or - for standard output [default: the program's name with .hidden]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    tapes: Tapes,
    #[command(flatten)]
    translation: Translation,
    #[command(flatten)]
    sizes: Sizes,
}

pub fn hide(arguments: &Hide) -> Result {
    let Hide { program, key, output, tapes, translation, sizes } = arguments;
    let paths = TapePaths::find(program, tapes)?;
    input::check_one_standard(paths.all().chain([key.as_path()]))?;
    let used: Vec<_> = paths.all().chain([program.as_path(), key]).collect();
    let output = output.clone().unwrap_or_else(|| program.with_extension("hidden"));
    let destination = Destination::check(&output, &used)?.for_binary()?;
    let image =
        Unhidden::load(program, &Translation { hide_program: true, ..*translation }, sizes)?.image(&paths)?;
    let (shape, words) = (image.shape(), image.words());
    let tape = match Key::read(key)? {
        Key::Secret(key) => key.encrypt(words, shape.word_bits()),
        Key::Public(key) => key.encrypt(words, shape.word_bits()),
    };
    let tape = tape.map_err(|mismatch| Failure::in_file(program, mismatch))?;
    destination.write(|file| HiddenProgram { shape, tape, progress: None }.write(file))
}

//! `juliet hide`.

use juliet::{Client, Contributor};

use crate::destination::Destination;
use crate::failure::Result;
use crate::flags::Hide;
use crate::keys::Key;
use crate::tapes::TapePaths;
use crate::{input, source};

pub fn hide(arguments: &Hide) -> Result {
    let Hide { program: path, key, output, tapes, translation, sizes } = arguments;
    let tapes = TapePaths::find(path, tapes)?;
    input::check_one_standard(tapes.all().chain([key.as_path()]))?;
    let used: Vec<_> = tapes.all().chain([path.as_path(), key]).collect();
    let output = output.clone().unwrap_or_else(|| path.with_extension("hidden"));
    let destination = Destination::check(&output, &used)?.for_binary()?;
    let program = source::compile(&sizes.apply(translation.compiler().hidden()), path, &translation.entry)?;
    let inputs = tapes.read_clear(&program)?;
    let hidden = match Key::read(key)? {
        Key::Secret(key) => Client::new(key).hide(&program, inputs)?,
        Key::Public(key) => Contributor::new(key).hide(&program, inputs)?,
    };
    destination.write(|file| hidden.write(file))
}

//! Gathers the inputs of a plain Java method from flags and files.

use std::path::{Path, PathBuf};

use juliet::internal::MAX_INPUT_BYTES;
use juliet::{EncryptedInputs, FileKind, Inputs, KeptState, Parameter};

use crate::failure::{Failure, Result};
use crate::flags::{Assigned, Named};
use crate::input::Input;
use crate::paths;

/// Those in the clear, those of `--private`, and the kept ones.
pub fn all(named: &Named, private: &[PathBuf]) -> Result<Inputs> {
    let inputs = private.iter().try_fold(clear(named)?, |inputs, path| with_encrypted(inputs, path))?;
    named.kept.as_deref().into_iter().try_fold(inputs, with_kept)
}

/// Refuses a secret that is given in the clear.
pub fn check_for_server(clear: &[Parameter]) -> Result {
    clear.iter().find(|given| given.is_secret()).map_or(Ok(()), |secret| {
        Err(Failure::usage(format!(
            "`{}` is secret, so a server takes it only from a file that `juliet encrypt --for` has written",
            secret.name()
        )))
    })
}

/// Those of `--inputs` and `--input`.
pub fn clear(named: &Named) -> Result<Inputs> {
    let inputs = named.objects.iter().try_fold(Inputs::new(), |inputs, path| with_object(inputs, path))?;
    named.values.iter().try_fold(inputs, |inputs, (parameter, value)| {
        Ok(match value {
            Assigned::Text(text) => inputs.text(parameter, text),
            Assigned::File(path) => inputs.file(parameter, &paths::name(path), text(path)?),
        })
    })
}

pub fn with_object(inputs: Inputs, path: &Path) -> Result<Inputs> {
    Ok(inputs.object(&paths::name(path), text(path)?))
}

fn text(path: &Path) -> Result<Vec<u8>> {
    Input::open(path)?.text("an input", MAX_INPUT_BYTES as u64)
}

/// Adds a file of `--private`.
fn with_encrypted(inputs: Inputs, path: &Path) -> Result<Inputs> {
    let input = Input::open(path)?;
    let hint = match input.kind() {
        Some(FileKind::KeptState) => "give it with --kept",
        None if !input.is_ours() => "give values in the clear with --inputs FILE, or --input NAME=@FILE",
        _ => "`juliet encrypt --for` writes the files that this program reads",
    };
    let encrypted =
        input.read(|reader| EncryptedInputs::read(reader)).map_err(|failure| failure.hint(hint))?;
    Ok(inputs.encrypted(&paths::name(path), encrypted))
}

/// Adds the file of `--kept`.
fn with_kept(inputs: Inputs, path: &Path) -> Result<Inputs> {
    let hint =
        |failure: Failure| failure.hint("`juliet encrypt --for PROGRAM --kept FILE` makes the first state");
    let state = Input::open(path).map_err(hint)?.read(|reader| KeptState::read(reader))?;
    Ok(inputs.kept(&paths::name(path), state))
}

//! `juliet encrypt TAPE`.

use std::path::Path;

use juliet_diagnostic::Diagnostic;

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::flags::Encrypt;
use crate::input::{self, Input};
use crate::keys::Key;
use crate::paths;
use crate::{tapes, terminal};

pub fn encrypt(arguments: &Encrypt, tape: &Path) -> Result {
    let Encrypt { key, output, word_size, cipher, .. } = arguments;
    input::check_one_standard([tape, key])?;
    let output = output.clone().unwrap_or_else(|| tape.with_extension("enc"));
    let destination = Destination::check(&output, &[tape, key])?.for_binary()?;
    let key = Key::read(key)?;
    let words = tapes::read(Input::open(tape)?, *word_size)?.into_words();
    if words.is_empty() {
        terminal::show([Diagnostic::warning(format!("{} holds no values", paths::name(tape)))]);
    }
    let encrypted = match (key, cipher.map(Into::into)) {
        (Key::Secret(key), None) => key.encrypt(&words, *word_size),
        (Key::Public(key), None) => key.encrypt(&words, *word_size),
        (Key::Secret(key), Some(cipher)) => key.encrypt_under(cipher, &words, *word_size),
        (Key::Public(key), Some(cipher)) => key.encrypt_under(cipher, &words, *word_size),
    };
    let encrypted = encrypted.map_err(|mismatch| Failure::in_file(tape, mismatch))?;
    destination.write(|file| encrypted.write(file))
}

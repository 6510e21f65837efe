//! `juliet encrypt`.

use std::path::Path;

use juliet_diagnostic::Diagnostic;
use juliet_machine::{FileKind, PublicKey, SecretKey};

use crate::arguments::Encrypt;
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::input::{self, Input};
use crate::{tapes, terminal};

pub enum Key {
    Secret(SecretKey),
    Public(PublicKey),
}

impl Key {
    pub fn read(path: &Path) -> Result<Self> {
        let key = Input::open(path)?;
        match key.kind() {
            Some(FileKind::PublicKey) => key.read(|reader| PublicKey::read(reader)).map(Self::Public),
            _ => key.read(|reader| SecretKey::read(reader)).map(Self::Secret),
        }
    }
}

pub fn encrypt(arguments: &Encrypt) -> Result {
    let Encrypt { tape, key, output, word_size, cipher } = arguments;
    input::check_one_standard([tape.as_path(), key])?;
    let output = output.clone().unwrap_or_else(|| tape.with_extension("enc"));
    let destination = Destination::check(&output, &[tape, key])?.for_binary()?;
    let key = Key::read(key)?;
    let words = tapes::read(Input::open(tape)?, *word_size)?;
    if words.is_empty() {
        terminal::show([Diagnostic::warning(format!("{} holds no values", input::name(tape)))]);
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

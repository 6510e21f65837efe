//! `juliet decrypt`.

use juliet::{EncryptedResult, EncryptedTape, Error, ErrorKind, FileKind, KeptState, internal};

use crate::failure::{self, Failure, Result};
use crate::flags::Decrypt;
use crate::input::{self, Input};
use crate::{keys, outputs, terminal};

pub fn decrypt(Decrypt { result: path, key, last_result }: &Decrypt) -> Result {
    input::check_one_standard([path.as_path(), key])?;
    let (client, input) = (keys::client(key)?, Input::open(path)?);
    let unsuitable = |error: Error| Failure::in_file(path, failure::message(&error));
    if input.kind() == Some(FileKind::EncryptedTape) {
        let tape = input.read(|reader| EncryptedTape::read(reader))?;
        if !tape.is_kept() {
            return Err(Failure::in_file(
                path,
                "this is the wrong kind of file: it is an encrypted tape, not a result",
            ));
        }
        return terminal::print_lines(internal::decrypt_output_tape(&client, &tape).map_err(unsuitable)?);
    }
    let result = if *last_result || input.kind() == Some(FileKind::KeptState) {
        let state = input.read(|reader| KeptState::read(reader))?;
        if !last_result {
            return terminal::print_lines([client.decrypt_kept(&state).map_err(unsuitable)?]);
        }
        state.last_result().ok_or_else(|| Failure::in_file(path, "no call has been made on this state"))?
    } else {
        input.read(|reader| EncryptedResult::read(reader))?
    };
    match client.decrypt(&result) {
        Err(error) if error.kind() == ErrorKind::Input => Err(unsuitable(error)),
        outcome => outputs::print(outcome)?,
    }
}

//! `juliet decrypt`.

use juliet_hidden::HiddenResult;
use juliet_machine::{EncryptedResult, FileKind, SecretKey};

use crate::arguments::Decrypt;
use crate::failure::{Failure, Result};
use crate::input::{self, Input};
use crate::{hidden, terminal};

pub fn decrypt(arguments: &Decrypt) -> Result {
    input::check_one_standard([arguments.result.as_path(), &arguments.key])?;
    let key = Input::open(&arguments.key)?.read(|reader| SecretKey::read(reader))?;
    let result = Input::open(&arguments.result)?;
    if result.kind() == Some(FileKind::HiddenResult) {
        let report = result.read(|reader| HiddenResult::read(reader))?.decrypt(&key);
        let report = report.map_err(|mismatch| Failure::in_file(&arguments.result, mismatch))?;
        terminal::print_lines(&report.outputs)?;
        return hidden::conclude_decrypted(&report, None);
    }
    let result = result.read(|reader| EncryptedResult::read(reader))?;
    terminal::print_lines(
        key.decrypt(&result).map_err(|mismatch| Failure::in_file(&arguments.result, mismatch))?,
    )
}

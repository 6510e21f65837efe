//! `juliet decrypt`.

use juliet_machine::{EncryptedResult, SecretKey};

use crate::arguments::Decrypt;
use crate::failure::{Failure, Result};
use crate::input::{self, Input};
use crate::terminal;

pub fn decrypt(arguments: &Decrypt) -> Result {
    input::check_one_standard([arguments.result.as_path(), &arguments.key])?;
    let key = Input::open(&arguments.key)?.read(|reader| SecretKey::read(reader))?;
    let result = Input::open(&arguments.result)?.read(|reader| EncryptedResult::read(reader))?;
    terminal::print_lines(
        key.decrypt(&result).map_err(|mismatch| Failure::in_file(&arguments.result, mismatch))?,
    )
}

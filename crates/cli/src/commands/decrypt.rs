//! `juliet decrypt`.

use juliet::{EncryptedResult, ErrorKind};

use crate::failure::{self, Failure, Result};
use crate::flags::Decrypt;
use crate::input::{self, Input};
use crate::{keys, outputs};

pub fn decrypt(arguments: &Decrypt) -> Result {
    input::check_one_standard([arguments.result.as_path(), &arguments.key])?;
    let client = keys::client(&arguments.key)?;
    let result = Input::open(&arguments.result)?.read(|reader| EncryptedResult::read(reader))?;
    match client.decrypt(&result) {
        Err(error) if error.kind() == ErrorKind::Input => {
            Err(Failure::in_file(&arguments.result, failure::message(&error)))
        }
        outcome => outputs::print(outcome)?,
    }
}

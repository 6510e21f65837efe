//! Finds a service's bearer token. It is never a flag's value, which other users of the machine could read.

use std::path::Path;

use juliet_remote::protocol::Token;

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::paths;

const MAX_FILE_BYTES: u64 = 64 << 10;

/// From the file, or else from the environment.
pub fn find(file: Option<&Path>) -> Result<Option<Token>> {
    let Some(path) = file else {
        let text = std::env::var_os(Token::VARIABLE).filter(|text| !text.is_empty());
        let token = text.map(|text| text.to_string_lossy().parse()).transpose();
        return token.map_err(|cause| Failure::usage(format!("{}: {cause}", Token::VARIABLE)));
    };
    let text = juliet_diagnostic::decode(&Input::open(path)?.text("a token", MAX_FILE_BYTES)?);
    let text = text.map_err(|error| error.in_file(&paths::name(path)))?;
    text.parse().map(Some).map_err(|cause| Failure::in_file(path, cause))
}

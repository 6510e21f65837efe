//! Writes files whole or not at all, for the command, the service and Python.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod key_folder;
mod lock;
mod target;

use std::fmt::Display;
use std::path::Path;

use juliet_diagnostic::Diagnostic;

pub use crate::key_folder::{EVALUATION_KEY, Existing, KeyFolder, PUBLIC_KEY, SECRET_KEY};
pub use crate::lock::Lock;
pub use crate::target::{Access, Target, unwritable};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// An error about a whole file.
pub fn in_file(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("{}: {cause}", path.display()))
}

/// Makes a folder and those above it, unless it is there.
pub fn make_folder(path: &Path) -> Result {
    std::fs::create_dir_all(path)
        .map_err(|error| in_file(path, format!("the folder cannot be made: {error}")))
}

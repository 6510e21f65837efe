//! Makes files in folders, and replaces none.

use std::fs;
use std::path::PathBuf;

use juliet_files::{Access, Target, make_folder};

use crate::failure::{Failure, Result};

/// Writes nothing if another file is in the way of any. One that is already as it should be is left alone.
pub fn create(files: &[(PathBuf, String)]) -> Result {
    let mut targets = Vec::new();
    for (path, text) in files {
        if path.symlink_metadata().is_ok() {
            if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
                continue;
            }
            return Err(
                Failure::in_file(path, "another file already exists here").hint("name another folder")
            );
        }
        make_folder(path.parent().expect("it was joined to a folder"))?;
        targets.push((Target::check(path)?, text));
    }
    for (target, text) in targets {
        let draft = target.draft(Access::Usual, |file| file.write_all(text.as_bytes()));
        draft.and_then(|draft| target.create_with(draft)).map_err(|error| target.failure(&error))?;
    }
    Ok(())
}

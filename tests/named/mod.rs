//! Plain Java methods through the command: their examples, their inputs and their kept state.

mod examples;
mod inputs;
mod jobs;
mod kept;

use std::fs;

use crate::harness::{Folder, repository};

const KEYS: &str = "--key secret.key --eval-key eval.key";

/// A folder with the keys, and `java/examples`.
fn examples() -> Folder {
    let folder = Folder::with_keys();
    folder.copy("java/examples", "");
    fs::create_dir(folder.path("stats")).unwrap();
    folder.write("stats/Numbers.java", fs::read(repository("java/examples/stats/Numbers.java")).unwrap());
    folder
}

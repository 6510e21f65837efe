//! `juliet init`.

use crate::failure::{Failure, Result};
use crate::flags::Init;
use crate::{new_files, paths, terminal};

macro_rules! starter {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../starter/", $name)))),*]
    };
}

const FILES: [(&str, &str); 9] = starter![
    "Millionaires.java",
    "inputs.json",
    "juliet/Decimals.java",
    "juliet/Hashed.java",
    "juliet/Kept.java",
    "juliet/MaxRounds.java",
    "juliet/Range.java",
    "juliet/Secret.java",
    "juliet/Text.java"
];

pub fn init(Init { folder }: &Init) -> Result {
    if paths::is_standard(folder) {
        return Err(Failure::usage("init writes several files, so it needs a folder"));
    }
    let files = FILES.map(|(name, text)| (folder.join(name), text.to_owned()));
    new_files::create(&files)?;
    let [program, inputs] = [0, 1].map(|index| files[index].0.display());
    terminal::status(&format!("Run it with: juliet run {program} --inputs {inputs}"));
    Ok(())
}

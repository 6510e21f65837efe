//! Writes benchmarks out as files for `juliet run`.

use std::fs;
use std::path::{Path, PathBuf};

use super::trial::Trial;
use crate::destination::{Access, Target};
use crate::failure::{Failure, Result};
use crate::paths;
use crate::terminal;

pub fn export(trials: &[Trial], folder: &Path) -> Result {
    if paths::is_standard(folder) {
        return Err(Failure::usage("--export writes several files, so it needs a folder"));
    }
    let files: Vec<_> = trials.iter().flat_map(|trial| files(trial, folder)).collect();
    let mut targets = Vec::new();
    for (path, text) in &files {
        if path.symlink_metadata().is_ok() {
            if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
                continue;
            }
            return Err(
                Failure::in_file(path, "another file already exists here").hint("name another folder")
            );
        }
        let parent = path.parent().expect("it was joined to a folder");
        fs::create_dir_all(parent)
            .map_err(|error| Failure::in_file(parent, format!("the folder cannot be made: {error}")))?;
        targets.push((Target::check(path)?, text));
    }
    for (target, text) in targets {
        let draft = target.draft(Access::Usual, |file| file.write_all(text.as_bytes()));
        draft.and_then(|draft| target.create_with(draft)).map_err(|error| target.failure(&error))?;
    }
    if let Some((trial, (program, _))) = trials.first().zip(files.first()) {
        let (program, bits) = (program.display(), trial.word_bits);
        terminal::status(&format!("Run them as in: juliet run {program} --tapes --word-size {bits}"));
    }
    Ok(())
}

fn files(Trial { benchmark, word_bits, case }: &Trial, folder: &Path) -> [(PathBuf, String); 4] {
    let stem = folder.join(word_bits.to_string()).join(benchmark.name);
    let lines = |words: &[u64]| words.iter().map(|word| format!("{word}\n")).collect();
    [
        (stem.with_extension("ejava"), benchmark.source.to_owned()),
        (stem.with_extension("pubtape"), lines(&case.public)),
        (stem.with_extension("auxtape"), lines(&case.private)),
        (stem.with_extension("expected"), lines(&case.expected)),
    ]
}

//! Writes benchmarks out as files for `juliet run`.

use std::path::{Path, PathBuf};

use super::trial::Trial;
use crate::failure::{Failure, Result};
use crate::{new_files, paths, terminal};

pub fn export(trials: &[Trial], folder: &Path) -> Result {
    if paths::is_standard(folder) {
        return Err(Failure::usage("--export writes several files, so it needs a folder"));
    }
    let files: Vec<_> = trials.iter().flat_map(|trial| files(trial, folder)).collect();
    new_files::create(&files)?;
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

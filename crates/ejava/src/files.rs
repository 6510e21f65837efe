//! Finds the files of the classes that a program names, by package and folder.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use juliet_diagnostic::{Diagnostic, Source};

use crate::limits::{MAX_FILE_DEPTH, MAX_FILES, MAX_SOURCE_BYTES};
use crate::sources::Sources;

/// Classes that no file at hand declares, each as its package and its name.
pub type Sought = BTreeSet<(String, String)>;

pub struct Finder<'p> {
    /// The first file.
    path: &'p Path,
    tried: Sought,
    /// Canonical, so that no file is read twice.
    read: BTreeSet<PathBuf>,
    depth: usize,
}

impl<'p> Finder<'p> {
    pub fn new(path: &'p Path) -> Self {
        Self { path, tried: Sought::new(), read: fs::canonicalize(path).into_iter().collect(), depth: 0 }
    }

    /// Adds the files that exist, and says whether there was one. `home` is the package of the first file.
    pub fn add(&mut self, home: &str, sought: Sought, sources: &mut Sources) -> Result<bool, Diagnostic> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let (root, before) = (root_above(folder, home), sources.iter().len());
        for (package, name) in sought.into_iter().filter(|class| self.tried.insert(class.clone())) {
            let within: PathBuf = package.split('.').collect();
            let beside = (package == home).then(|| folder.to_owned());
            let folders = [beside, root.as_ref().map(|root| root.join(&within)), Some(folder.join(&within))];
            let mut paths = folders.into_iter().flatten().map(|folder| folder.join(format!("{name}.java")));
            if let Some(path) = paths.find(|path| path.is_file())
                && self.read.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone()))
            {
                sources.push(read(&path, sources)?);
            }
        }
        let has_grown = sources.iter().len() > before;
        self.depth += usize::from(has_grown);
        if self.depth > MAX_FILE_DEPTH {
            let message = format!("its files name one another in a chain past the limit of {MAX_FILE_DEPTH}");
            return Err(refusal(sources.first().name(), &message).hint("put several classes in one file"));
        }
        Ok(has_grown)
    }
}

/// The folder that holds the packages, if `folder` is that of `package`.
fn root_above(folder: &Path, package: &str) -> Option<PathBuf> {
    let within: PathBuf = package.split('.').collect();
    let above = |folder: &Path| {
        let root = folder.ancestors().nth(within.components().count());
        root.filter(|_| folder.ends_with(&within)).map(Path::to_owned)
    };
    above(folder).or_else(|| above(&fs::canonicalize(Path::new(".").join(folder)).ok()?))
}

fn refusal(file: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("{file}: {cause}"))
}

fn read(path: &Path, sources: &Sources) -> Result<Source, Diagnostic> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    if sources.iter().len() == MAX_FILES {
        let fault = refusal(&name, &format!("this file is past the limit of {MAX_FILES} for a program"));
        return Err(fault.hint("put several classes in one file"));
    }
    let room = MAX_SOURCE_BYTES.saturating_sub(sources.iter().map(|(source, _)| source.text().len()).sum());
    let outcome = File::open(path).and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes));
    if outcome.map_err(|error| refusal(&name, &error.to_string()))? > room {
        let cause = format!("with this file the program is past the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(refusal(&name, &cause).hint("pass its data as an input"));
    }
    Source::from_bytes(name, &bytes)
}

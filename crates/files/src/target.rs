//! Writes a file whole or not at all, and finds out beforehand whether it can.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use juliet::internal::HEAD_BYTES;
use juliet::{FileKind, KeptState};
use juliet_diagnostic::Diagnostic;
use tempfile::{NamedTempFile, PersistError};

use crate::{Result, in_file};

const DRAFT_SUFFIX: &str = ".partial";
const DRAFT_LETTERS: usize = 6;
/// As on Linux.
const MOST_LINKS: usize = 40;

/// Who may read a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// As the file that it replaces, or as any new file.
    Usual,
    /// For a secret.
    OwnerOnly,
}

/// A regular file, which is written by renaming a finished draft over it.
pub struct Target {
    /// As the user wrote it.
    pub path: PathBuf,
    /// Absolute, with links followed, so that a link to the file stays a link.
    pub real: PathBuf,
}

impl Target {
    /// Refuses a path that cannot be written.
    pub fn check(path: &Path) -> Result<Self> {
        let check = || {
            let target = Self { path: path.into(), real: resolve(path)? };
            match fs::metadata(&target.real) {
                Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
                Ok(_) => drop(OpenOptions::new().write(true).open(&target.real)?),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            // A byte, as a full disk still takes an empty file.
            target.draft(Access::OwnerOnly, |file| file.write_all(&[0]))?;
            Ok(target)
        };
        check().map_err(|error| unwritable(path, &error))
    }

    /// Refuses a kept state that has been through a call, of which there is no other copy.
    pub fn sparing_state(self) -> Result<Self> {
        match self.state() {
            Some(state) if state.calls() > 0 => {
                let failure = in_file(&self.path, "writing here would destroy the kept state in this file");
                Err(failure.hint("name another file, or remove this one to start afresh"))
            }
            _ => Ok(self),
        }
    }

    /// The kept state that is there now, if any.
    pub fn state(&self) -> Option<KeptState> {
        self.kind().filter(|&kind| kind == FileKind::KeptState)?;
        KeptState::read(File::open(&self.real).ok()?).ok()
    }

    /// That of the file which is there now, if it is one of ours.
    fn kind(&self) -> Option<FileKind> {
        let mut head = Vec::new();
        File::open(&self.real).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).ok()?;
        FileKind::of(&head)
    }

    /// As [`check`](Self::check), for what may not replace a key, Java or one of the `others` in use.
    pub fn check_output(path: &Path, others: &[&Path]) -> Result<Self> {
        let target = Self::check(path)?;
        if let Some(kind @ (FileKind::SecretKey | FileKind::PublicKey | FileKind::EvaluationKey)) =
            target.kind()
        {
            return Err(in_file(path, format!("writing here would destroy the {kind} in this file")));
        }
        if others.iter().any(|other| resolve(other).is_ok_and(|other| other == target.real)) {
            return Err(in_file(
                path,
                "the command uses this file for something else, so it cannot be written",
            ));
        }
        // The program may import it, which is not known until it is compiled.
        if target.real.extension().is_some_and(|extension| extension == "java") && target.real.exists() {
            return Err(in_file(path, "writing here would destroy the Java source in this file"));
        }
        Ok(target)
    }

    fn folder(&self) -> &Path {
        self.real.parent().unwrap_or(&self.real)
    }

    /// Short enough to fit in a file name however long the target's is.
    fn draft_prefix(&self) -> OsString {
        let name = self.real.file_name().unwrap_or_default().to_string_lossy();
        format!(".{}.", &name[..name.floor_char_boundary(200)]).into()
    }

    /// Writes the contents beside the target, and onto the disk. Dropping the draft removes it.
    pub fn draft(
        &self,
        access: Access,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<NamedTempFile> {
        let prefix = self.draft_prefix();
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).rand_bytes(DRAFT_LETTERS).suffix(DRAFT_SUFFIX);
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if access == Access::Usual { 0o666 } else { 0o600 },
        );
        let mut draft = builder.make_in(self.folder(), |path| options.open(path))?;
        if let (Access::Usual, Ok(existing)) = (access, fs::metadata(&self.real)) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        write(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    /// Renames a draft over the file.
    pub fn replace_with(&self, draft: NamedTempFile) -> io::Result<()> {
        self.settle(draft.persist(&self.real))
    }

    /// As [`replace_with`](Self::replace_with), where `next` is replaced straight after. If they share a folder, it
    /// is synced only then, so that next to no time passes between the two.
    pub fn replace_before(&self, draft: NamedTempFile, next: &Self) -> io::Result<()> {
        match draft.persist(&self.real) {
            Ok(_) if self.folder() == next.folder() => Ok(()),
            renamed => self.settle(renamed),
        }
    }

    /// Fails if the file has come to exist.
    pub fn create_with(&self, draft: NamedTempFile) -> io::Result<()> {
        self.settle(draft.persist_noclobber(&self.real))
    }

    /// A finished draft that cannot take the target's place is kept, and the error names it.
    fn settle(&self, renamed: std::result::Result<File, PersistError>) -> io::Result<()> {
        let outcome = renamed.map(drop).map_err(|PersistError { error, file }| {
            io::Error::new(
                error.kind(),
                format!("{error}; its contents are kept in {}", keep(file).display()),
            )
        });
        self.sync_folder();
        outcome
    }

    /// Drafts the contents, and puts them in place.
    pub fn replace(
        &self,
        access: Access,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.replace_with(self.draft(access, write)?)
    }

    /// Makes a rename last through a power cut, on the systems that can.
    fn sync_folder(&self) {
        File::open(self.folder()).and_then(|folder| folder.sync_all()).ok();
    }

    /// Removes drafts that a killed run left behind. Any that cannot be removed do no harm.
    pub fn remove_drafts(&self) {
        let prefix = self.draft_prefix();
        remove_drafts_in(self.folder(), |stem| {
            stem.strip_prefix(prefix.as_encoded_bytes()).is_some_and(|letters| letters.len() == DRAFT_LETTERS)
        });
    }

    /// The same for every file of a folder that is Juliet's alone.
    pub fn remove_all_drafts(folder: &Path) {
        remove_drafts_in(folder, |_| true);
    }

    /// Removes the file, if it is there.
    pub fn remove(&self) -> io::Result<()> {
        fs::remove_file(&self.real)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }

    /// Says that the file cannot be written.
    pub fn failure(&self, error: &io::Error) -> Diagnostic {
        unwritable(&self.path, error)
    }
}

fn remove_drafts_in(folder: &Path, is_litter: impl Fn(&[u8]) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().strip_suffix(DRAFT_SUFFIX.as_bytes()).is_some_and(&is_litter)
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Keeps a draft, if it can under a name that is in sight and that no later run takes for litter.
pub(crate) fn keep(mut draft: NamedTempFile) -> PathBuf {
    draft.disable_cleanup(true);
    let name = draft.path().file_stem().unwrap_or_default().to_string_lossy();
    let kept = draft.path().with_file_name(format!("{}.kept", &name[1..]));
    draft.persist_noclobber(&kept).map_or_else(|failure| failure.file.path().into(), |_| kept)
}

/// Says that this file cannot be written.
pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    in_file(path, format!("the file cannot be written: {error}"))
}

/// The absolute path of the file that writing to `path` would make, through any links, dangling ones too.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Err(error) = path.canonicalize() else { break };
        // `Path` overlooks a final `/` or `/.`, which name a folder.
        let is_last =
            |name: &&std::ffi::OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
        let name = path.file_name().filter(is_last).ok_or(error)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = folder.canonicalize()?;
        match fs::read_link(&path) {
            Ok(destination) => path = folder.join(destination),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    path.canonicalize()
}

//! The folder that holds the three keys of a key set.

use std::fs::File;
use std::path::{Path, PathBuf};

use juliet::{EvaluationKey, PublicKey, SecretKey};
use juliet_diagnostic::{Hint, Setting};

use crate::{Access, Result, Target, in_file, make_folder, target};

/// The name of the secret key's file.
pub const SECRET_KEY: &str = "secret.key";
/// That of the public key's.
pub const PUBLIC_KEY: &str = "public.key";
/// That of the evaluation key's.
pub const EVALUATION_KEY: &str = "eval.key";

/// What becomes of keys that are in the way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// They stay, and nothing is written.
    Kept,
    /// They are lost.
    Replaced,
}

/// A folder that could take a key set a moment ago.
pub struct KeyFolder {
    folder: PathBuf,
    existing: Existing,
    secret: Target,
    public: Target,
    evaluation: Target,
}

impl KeyFolder {
    /// Makes the folder if need be.
    pub fn check(folder: &Path, existing: Existing) -> Result<Self> {
        make_folder(folder)?;
        let target = |name| {
            let path = folder.join(name);
            if existing == Existing::Kept && path.symlink_metadata().is_ok() {
                let advice = "name another folder, or replace the keys and lose what they encrypted";
                let hint = Hint::about([Setting::ReplacingKeys], advice);
                return Err(in_file(&path, "a key already exists here").hint(hint));
            }
            Target::check(&path)
        };
        let (secret, public, evaluation) =
            (target(SECRET_KEY)?, target(PUBLIC_KEY)?, target(EVALUATION_KEY)?);
        Ok(Self { folder: folder.into(), existing, secret, public, evaluation })
    }

    /// All three are on the disk before any takes its place, so a full disk leaves an old set whole.
    pub fn save(&self, secret: &SecretKey, public: &PublicKey, evaluation: &EvaluationKey) -> Result {
        let drafts = [
            (&self.evaluation, self.evaluation.draft(Access::Usual, |file| evaluation.write(file))),
            (&self.public, self.public.draft(Access::Usual, |file| public.write(file))),
            (&self.secret, self.secret.draft(Access::OwnerOnly, |file| secret.write(file))),
        ];
        let drafts = drafts
            .into_iter()
            .map(|(target, draft)| Ok((target, draft.map_err(|error| target.failure(&error))?)));
        let mut drafts = drafts.collect::<Result<Vec<_>>>()?.into_iter();
        // Several of these at once, as under a launcher, must not leave a set of mixed keys. Not every system can lock.
        let _turn = File::open(&self.folder).and_then(|folder| folder.lock().map(|()| folder));
        while let Some((target, draft)) = drafts.next() {
            let placed = match self.existing {
                Existing::Kept => target.create_with(draft),
                Existing::Replaced => target.replace_with(draft),
            };
            if let Err(error) = placed {
                let rest: Vec<_> =
                    drafts.map(|(_, draft)| target::keep(draft).display().to_string()).collect();
                let failure = target.failure(&error);
                return Err(match &rest[..] {
                    [] => failure,
                    rest => failure.hint(format!("the rest of the new set is in {}", rest.join(" and "))),
                });
            }
        }
        Ok(())
    }
}

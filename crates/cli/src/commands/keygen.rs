//! `juliet keygen`.

use std::fs::{self, File};

use juliet::SecretKey;

use crate::destination::{self, Access, Target};
use crate::failure::{Failure, Result};
use crate::flags::Keygen;
use crate::progress::Bar;
use crate::terminal;

pub fn keygen(arguments: &Keygen) -> Result {
    let folder = &arguments.output;
    if crate::paths::is_standard(folder) {
        return Err(Failure::usage("keys are never printed: name a folder with -o"));
    }
    fs::create_dir_all(folder)
        .map_err(|error| Failure::in_file(folder, format!("the folder cannot be made: {error}")))?;
    let target = |name| {
        let path = folder.join(name);
        if !arguments.force && path.symlink_metadata().is_ok() {
            let hint =
                "name another folder, or pass --force to replace the keys and lose what they encrypted";
            return Err(Failure::in_file(&path, "a key already exists here").hint(hint));
        }
        Target::check(&path)
    };
    let (secret, public, evaluation) = (target("secret.key")?, target("public.key")?, target("eval.key")?);

    let bar = Bar::new("making keys");
    let key = SecretKey::generate(arguments.engine.into());
    let (public_key, evaluation_key) = (key.public_key(), key.evaluation_key());
    // All three are on the disk before any takes its place, so a full disk leaves an old set whole.
    let drafts = [
        (&evaluation, evaluation.draft(Access::Usual, |file| evaluation_key.write(file))),
        (&public, public.draft(Access::Usual, |file| public_key.write(file))),
        (&secret, secret.draft(Access::OwnerOnly, |file| key.write(file))),
    ];
    let drafts = drafts
        .into_iter()
        .map(|(target, draft)| Ok((target, draft.map_err(|error| target.failure(&error))?)));
    let mut drafts = drafts.collect::<Result<Vec<_>>>()?.into_iter();
    // Several of these at once, as under a launcher, must not leave a set of mixed keys. Not every system can lock.
    let _turn = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    while let Some((target, draft)) = drafts.next() {
        let placed = if arguments.force { target.replace_with(draft) } else { target.create_with(draft) };
        if let Err(error) = placed {
            let rest: Vec<_> =
                drafts.map(|(_, draft)| destination::keep(draft).display().to_string()).collect();
            let failure = target.failure(&error);
            return Err(match &rest[..] {
                [] => failure,
                rest => failure.hint(format!("the rest of the new set is in {}", rest.join(" and "))),
            });
        }
    }
    drop(bar);
    terminal::status(&format!("Wrote {} (keep it to yourself)", secret.path.display()));
    terminal::status(&format!("Wrote {} (for others who contribute inputs)", public.path.display()));
    terminal::status(&format!("Wrote {} (for the server)", evaluation.path.display()));
    Ok(())
}

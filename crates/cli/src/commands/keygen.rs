//! `juliet keygen`.

use std::fs;

use juliet_machine::SecretKey;

use crate::arguments::Keygen;
use crate::destination::{Access, Target};
use crate::failure::{Failure, Result};
use crate::progress::Bar;
use crate::terminal;

pub fn keygen(arguments: &Keygen) -> Result {
    let folder = &arguments.output;
    if crate::input::is_standard(folder) {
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
    for (target, draft) in drafts.collect::<Result<Vec<_>>>()? {
        let placed = if arguments.force { target.replace_with(draft) } else { target.create_with(draft) };
        placed.map_err(|error| target.failure(&error))?;
    }
    drop(bar);
    terminal::status(&format!("Wrote {} (keep it to yourself)", secret.path.display()));
    terminal::status(&format!("Wrote {} (for others who contribute inputs)", public.path.display()));
    terminal::status(&format!("Wrote {} (for the server)", evaluation.path.display()));
    Ok(())
}

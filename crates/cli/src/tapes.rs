//! Finds a run's tapes, and reads those in the clear.

use std::path::{Path, PathBuf};

use juliet::internal::{MAX_TAPE_BYTES, parse_tape};
use juliet::{ClearTape, Inputs, Program};

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::paths;
use crate::{flags, terminal};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Public,
    Private,
}

impl Role {
    fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match (name.as_str(), name.rsplit_once('.')) {
            ("pub.txt", _) | (_, Some((_, "pubtape"))) => Ok(Self::Public),
            ("priv.txt", _) | (_, Some((_, "auxtape" | "enc"))) => Ok(Self::Private),
            _ => Err(Failure::usage(format!(
                "the name `{}` does not say which tape it is: call it *.pubtape or pub.txt, *.auxtape or \
                 priv.txt, or give it with --public or --private",
                path.display()
            ))),
        }
    }
}

pub struct TapePaths {
    pub public: Option<PathBuf>,
    pub private: Vec<PathBuf>,
}

impl TapePaths {
    pub fn find(program: &Path, arguments: &flags::Tapes) -> Result<Self> {
        let mut paths = Self { public: arguments.public.clone(), private: arguments.private.clone() };
        if arguments.by_name.as_ref().is_some_and(Vec::is_empty) {
            let beside = Self::beside(program);
            paths.public = paths.public.or(beside.public);
            if paths.private.is_empty() {
                paths.private = beside.private;
            }
        }
        for path in arguments.by_name.iter().flatten() {
            match Role::of(path)? {
                Role::Public if paths.public.is_none() => paths.public = Some(path.clone()),
                Role::Public => return Err(Failure::usage("a run has one public tape, but two are given")),
                Role::Private if arguments.private.is_empty() => paths.private.push(path.clone()),
                Role::Private => {
                    return Err(Failure::usage(
                        "give the private tapes all with --tapes or all with --private",
                    ));
                }
            }
        }
        Ok(paths)
    }

    /// The tapes that share a program's folder and stem.
    fn beside(program: &Path) -> Self {
        let sibling = |extension| {
            Some(program.with_extension(extension)).filter(|path| path.symlink_metadata().is_ok())
        };
        Self { public: sibling("pubtape"), private: sibling("auxtape").into_iter().collect() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Path> {
        self.public.iter().chain(&self.private).map(PathBuf::as_path)
    }

    /// The public tape alone.
    pub fn read_public(&self, program: &Program) -> Result<Inputs> {
        let Some(path) = &self.public else { return Ok(Inputs::new()) };
        Ok(Inputs::new().public_tape(&paths::name(path), read(Input::open(path)?, program.int_bits())?))
    }

    /// All of them, in the clear.
    pub fn read_clear(&self, program: &Program) -> Result<Inputs> {
        self.private.iter().try_fold(self.read_public(program)?, |inputs, path| {
            Ok(inputs.private_tape(&paths::name(path), read(Input::open(path)?, program.word_bits())?))
        })
    }
}

/// Reads a tape of `bits`-bit words, and shows its warnings.
pub fn read(input: Input, bits: u32) -> Result<ClearTape> {
    let name = paths::name(input.path);
    let (tape, warnings) = parse_tape(&name, &input.text("a tape", MAX_TAPE_BYTES)?, bits)?;
    terminal::show(warnings);
    Ok(tape)
}

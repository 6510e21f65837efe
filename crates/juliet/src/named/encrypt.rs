//! Encrypts named inputs, each in the bytes that its range needs.

use std::sync::Arc;

use juliet_diagnostic::Diagnostic;
use juliet_interface::Role;

use super::call::unsuitable;
use super::files::Contents;
use super::{Call, EncryptedInputs, KeptState, Source};
use crate::inputs::Sealed;
use crate::sealer::Sealer;
use crate::{Error, Inputs};

/// A long input is cut into tapes of so many words, so that little else is in memory while each is made or read.
const TAPE_WORDS: usize = 1 << 16;

impl Call<'_> {
    /// The same inputs, with no secret left in the clear.
    pub fn encrypt(&self, key: &dyn Sealer) -> Result<Inputs, Error> {
        let mut sources = self.sources(&[Role::Public]);
        if self.has_clear(Role::Secret) {
            sources.push(Source::Encrypted {
                file: "an input".into(),
                inputs: self.encrypt_secret(key, &|_| {})?,
            });
        }
        if self.has_clear(Role::Kept) {
            sources.push(Source::Kept {
                file: "the kept state".into(),
                state: self.encrypt_kept(key, &|_| {})?,
            });
        }
        Ok(Inputs::of_sources(sources))
    }

    fn has_clear(&self, role: Role) -> bool {
        self.clear().any(|(_, parameter, _)| parameter.role == role)
    }

    pub fn encrypt_secret(&self, key: &dyn Sealer, progress: &dyn Fn(f64)) -> Result<EncryptedInputs, Error> {
        if !self.has_clear(Role::Secret) {
            let cause = format!(
                "no secret parameter of `{}` is given, so there is nothing to encrypt",
                self.interface.name()
            );
            return Err(unsuitable(Diagnostic::error(cause)));
        }
        Ok(EncryptedInputs(self.seal(Role::Secret, key, progress)))
    }

    pub fn encrypt_kept(&self, key: &dyn Sealer, progress: &dyn Fn(f64)) -> Result<KeptState, Error> {
        let mut kept =
            self.interface.parameters().enumerate().filter(|(_, parameter)| parameter.is_kept()).peekable();
        let is_given = |place| self.clear().any(|(given, ..)| given == place);
        let cause = match (kept.peek().is_some(), kept.find(|&(place, _)| !is_given(place))) {
            (true, None) => return Ok(KeptState::first(self.seal(Role::Kept, key, progress))),
            (true, Some((_, lacking))) => format!("a kept state needs a value for `{}`", lacking.name()),
            (false, _) => format!("`{}` has no @Kept parameter", self.interface.name()),
        };
        Err(unsuitable(Diagnostic::error(cause)))
    }

    fn seal(&self, role: Role, key: &dyn Sealer, progress: &dyn Fn(f64)) -> Contents {
        let given: Vec<_> = self.clear().filter(|(_, parameter, _)| parameter.role == role).collect();
        let (total, mut done) = (given.iter().map(|(.., value)| value.words().len()).sum::<usize>(), 0);
        let seal = |words, widths| {
            let tape = key.seal_narrow(words, widths);
            Arc::new(Sealed { identity: key.identity(words, &tape), tape, hidden: None })
        };
        let all_widths: Vec<_> =
            given.iter().map(|(_, parameter, value)| value.shape().widths(&parameter.ty)).collect();
        let mut tapes = Vec::new();
        for ((.., value), widths) in given.iter().zip(&all_widths) {
            for (words, widths) in value.words().chunks(TAPE_WORDS).zip(widths.chunks(TAPE_WORDS)) {
                tapes.push(seal(words, widths));
                done += words.len();
                progress(done as f64 / total as f64);
            }
        }
        // A file takes its key's identity from a tape.
        if tapes.is_empty() {
            tapes.push(seal(&[], &[]));
        }
        let shapes = given.iter().map(|(place, _, value)| (*place, value.shape().clone())).collect();
        Contents { interface: self.interface.clone(), shapes, tapes }
    }
}

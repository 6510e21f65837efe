//! Which key set a file belongs to.

use std::fmt;

use juliet_params::EngineKind;
use zeroize::Zeroizing;

use crate::{FileKind, Mismatch, engines};

/// Names a key set. It is a hash of the secret key, and all that is made under that key carries it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyId(pub(crate) [u8; 16]);

impl fmt::Display for KeyId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for KeyId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "KeyId({self})")
    }
}

/// The key set that something belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub engine: EngineKind,
    pub id: KeyId,
}

impl Owner {
    pub fn of_secret(engine: EngineKind, secret: &[u8]) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key("juliet 1 key identity"));
        hasher.update(&[engines::code(engine)]).update(secret);
        let mut id = [0; 16];
        id.copy_from_slice(&hasher.finalize().as_bytes()[..16]);
        Self { engine, id: KeyId(id) }
    }

    /// Refuses data of `kind` that `found` owns, unless that is this key set.
    pub fn admit(self, kind: FileKind, found: Self) -> Result<(), Mismatch> {
        if found.engine != self.engine {
            Err(Mismatch::Engine { kind, found: found.engine, expected: self.engine })
        } else if found.id != self.id {
            Err(Mismatch::Key { kind, found: found.id, expected: self.id })
        } else {
            Ok(())
        }
    }
}

//! The three keys of a key set.

use std::any::Any;
use std::fmt;
use std::io::{self, Read, Write};
use std::sync::OnceLock;

use juliet_params::EngineKind;
use zeroize::Zeroizing;

use crate::engines::with_scheme;
use crate::header::Header;
use crate::identity::Owner;
use crate::randomness::Random;
use crate::scheme::{Scheme, Sealer};
use crate::{
    Cipher, EncryptedResult, EncryptedTape, FileError, FileKind, KeyId, Mismatch, Output, container,
};

/// The client's key: it encrypts, decrypts and makes the other two. It is wiped when dropped.
pub struct SecretKey {
    pub(crate) owner: Owner,
    pub(crate) bytes: Zeroizing<Vec<u8>>,
}

impl SecretKey {
    /// Draws a new key for an engine from the system's source of randomness.
    pub fn generate(engine: EngineKind) -> Self {
        let bytes = Random::fresh().bits(with_scheme!(engine, S => S::SECRET_BYTES));
        Self { owner: Owner::of_secret(engine, &bytes), bytes }
    }

    /// Reads what [`write`](Self::write) wrote. A buffered reader would keep a copy that is not wiped.
    pub fn read(mut reader: impl Read) -> Result<Self, FileError> {
        let header = container::read_header(&mut reader, FileKind::SecretKey)?;
        let mut bytes = Zeroizing::new(Vec::new());
        container::read_body(reader, &header, &mut bytes)?;
        let owner = Owner::of_secret(header.owner.engine, &bytes);
        if owner != header.owner || with_scheme!(owner.engine, S => S::secret(&bytes).is_none()) {
            return Err(FileError::damaged("it does not hold the key that it names"));
        }
        Ok(Self { owner, bytes })
    }

    pub(crate) fn secret<S: Scheme>(&self) -> S::Secret {
        S::secret(&self.bytes).expect("a secret key is checked when it is made")
    }

    /// Makes the server's key. Each one made from this key works on the same tapes and checkpoints.
    pub fn evaluation_key(&self) -> EvaluationKey {
        let bytes = with_scheme!(self.owner.engine, S => S::evaluation_key(&self.secret::<S>(), &mut Random::fresh()));
        EvaluationKey { owner: self.owner, bytes, expanded: OnceLock::new() }
    }

    /// Makes a key with which others can encrypt tapes, but not decrypt them.
    pub fn public_key(&self) -> PublicKey {
        let bytes = with_scheme!(self.owner.engine, S => S::public_key(&self.secret::<S>()));
        PublicKey { owner: self.owner, bytes }
    }

    /// Encrypts words of `word_bits` bits. Negative values come as two's complement in that width.
    pub fn encrypt(&self, words: &[u64], word_bits: u32) -> Result<EncryptedTape, Mismatch> {
        self.seal(None, words, word_bits)
    }

    /// As [`encrypt`](Self::encrypt), under a block cipher with a fresh key. Only that key is encrypted as usual.
    pub fn encrypt_under(
        &self,
        cipher: Cipher,
        words: &[u64],
        word_bits: u32,
    ) -> Result<EncryptedTape, Mismatch> {
        self.seal(Some(cipher), words, word_bits)
    }

    fn seal(&self, cipher: Option<Cipher>, words: &[u64], word_bits: u32) -> Result<EncryptedTape, Mismatch> {
        EncryptedTape::seal(
            self.owner,
            Sealer::Secret,
            cipher,
            words,
            word_bits,
            |bits| with_scheme!(self.owner.engine, S => S::encrypt(&self.secret::<S>(), bits)),
        )
    }

    /// The outputs of a run: each print in order, then the answer.
    pub fn decrypt(&self, result: &EncryptedResult) -> Result<Vec<Output>, Mismatch> {
        self.owner.admit(FileKind::EncryptedResult, result.owner)?;
        with_scheme!(self.owner.engine, S => {
            let secret = self.secret::<S>();
            Ok(result.open(|packed, bits| S::decrypt(&secret, packed, bits), |packed| S::part_phases(&secret, packed)))
        })
    }

    /// A hash that only this key's holder can compute, to recognise private words without exposing them.
    pub fn fingerprint(&self, words: &[u64]) -> [u8; 32] {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key("juliet 1 tape fingerprint"));
        hasher.update(&self.bytes);
        for word in words {
            hasher.update(&word.to_le_bytes());
        }
        hasher.finalize().into()
    }
}

/// Lets anyone encrypt a tape that only the secret key can read.
#[derive(Clone)]
pub struct PublicKey {
    owner: Owner,
    bytes: Vec<u8>,
}

impl PublicKey {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        container::read(reader, FileKind::PublicKey)
            .map(|(header, bytes)| Self { owner: header.owner, bytes })
    }

    /// Encrypts words of `word_bits` bits. Negative values come as two's complement in that width.
    pub fn encrypt(&self, words: &[u64], word_bits: u32) -> Result<EncryptedTape, Mismatch> {
        self.seal(None, words, word_bits)
    }

    /// As [`encrypt`](Self::encrypt), under a block cipher with a fresh key. Only that key is encrypted as usual.
    pub fn encrypt_under(
        &self,
        cipher: Cipher,
        words: &[u64],
        word_bits: u32,
    ) -> Result<EncryptedTape, Mismatch> {
        self.seal(Some(cipher), words, word_bits)
    }

    fn seal(&self, cipher: Option<Cipher>, words: &[u64], word_bits: u32) -> Result<EncryptedTape, Mismatch> {
        EncryptedTape::seal(
            self.owner,
            Sealer::Public,
            cipher,
            words,
            word_bits,
            |bits| with_scheme!(self.owner.engine, S => S::encrypt_public(&self.bytes, bits)),
        )
    }
}

/// The server's key: it computes on encrypted data and cannot read it.
pub struct EvaluationKey {
    pub(crate) owner: Owner,
    pub(crate) bytes: Vec<u8>,
    expanded: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl EvaluationKey {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        let (header, bytes) = container::read(reader, FileKind::EvaluationKey)?;
        Ok(Self { owner: header.owner, bytes, expanded: OnceLock::new() })
    }

    /// Expands the key into its working form, on the current rayon pool. The first run does so otherwise.
    pub fn prepare(&self) {
        with_scheme!(self.owner.engine, S => {
            self.evaluator::<S>();
        });
    }

    pub(crate) fn evaluator<S: Scheme<Evaluator: Send + 'static>>(&self) -> &S::Evaluator {
        // Not `get_or_init`: while expanding, this thread may steal a job that wants the same key.
        if self.expanded.get().is_none() {
            self.expanded.set(Box::new(S::evaluator(&self.bytes))).ok();
        }
        self.expanded.get().and_then(|any| any.downcast_ref()).expect("a key has one engine")
    }

    /// Checks that a tape was encrypted under this key set, in words of `word_bits` bits.
    pub fn check_tape(&self, tape: &EncryptedTape, word_bits: u32) -> Result<(), Mismatch> {
        self.admit(&tape.header, word_bits)
    }

    pub(crate) fn admit(&self, header: &Header, word_bits: u32) -> Result<(), Mismatch> {
        self.owner.admit(header.kind, header.owner)?;
        if header.word_bits == word_bits {
            Ok(())
        } else {
            Err(Mismatch::WordSize { kind: header.kind, found: header.word_bits, expected: word_bits })
        }
    }
}

macro_rules! key_methods {
    ($($key:ident),*) => {$(
        impl $key {
            /// The engine that this key is for.
            pub fn engine(&self) -> EngineKind {
                self.owner.engine
            }

            /// The key set that it belongs to.
            pub fn id(&self) -> KeyId {
                self.owner.id
            }

            /// Writes the key as a file.
            pub fn write(&self, writer: impl Write) -> io::Result<()> {
                container::write(writer, &Header::new(FileKind::$key, self.owner, &self.bytes), &self.bytes)
            }
        }

        impl fmt::Debug for $key {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut fields = formatter.debug_struct(stringify!($key));
                fields.field("engine", &self.owner.engine).field("id", &self.owner.id).finish_non_exhaustive()
            }
        }
    )*};
}
key_methods!(SecretKey, PublicKey, EvaluationKey);

//! What the two keys that encrypt have in common.

use juliet_fhe::narrow::SealNarrow;
use juliet_machine::{Cipher, EncryptedTape, Mismatch, PublicKey, SecretKey};

/// A key that encrypts.
pub trait Sealer: SealNarrow {
    /// Encrypts words of this size.
    fn tape(&self, words: &[u64], word_bits: u32, cipher: Option<Cipher>) -> Result<EncryptedTape, Mismatch>;
    /// What a checkpoint knows the tape of these words by.
    fn identity(&self, words: &[u64], tape: &EncryptedTape) -> [u8; 32];
}

impl Sealer for SecretKey {
    fn tape(&self, words: &[u64], word_bits: u32, cipher: Option<Cipher>) -> Result<EncryptedTape, Mismatch> {
        cipher.map_or_else(
            || self.encrypt(words, word_bits),
            |cipher| self.encrypt_under(cipher, words, word_bits),
        )
    }

    fn identity(&self, words: &[u64], _: &EncryptedTape) -> [u8; 32] {
        self.fingerprint(words)
    }
}

impl Sealer for PublicKey {
    fn tape(&self, words: &[u64], word_bits: u32, cipher: Option<Cipher>) -> Result<EncryptedTape, Mismatch> {
        cipher.map_or_else(
            || self.encrypt(words, word_bits),
            |cipher| self.encrypt_under(cipher, words, word_bits),
        )
    }

    fn identity(&self, _: &[u64], tape: &EncryptedTape) -> [u8; 32] {
        tape.digest()
    }
}

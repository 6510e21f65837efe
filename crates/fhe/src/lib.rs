//! Keys, ciphertext formats and the engines (internal to Juliet).

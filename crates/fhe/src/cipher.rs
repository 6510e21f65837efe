//! Tapes under a block cipher: the cipher's key is encrypted as usual, and the words are only masked.

use std::fmt;

use juliet_circuit::simon::{self, BLOCK_BITS, KEY_BITS};
use zeroize::Zeroizing;

use crate::randomness::Random;

/// A block cipher that keeps a tape as small as its plaintext. The server pays to take it off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cipher {
    /// Simon 64/128 in counter mode.
    Simon,
}

impl fmt::Display for Cipher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Simon => "Simon 64/128 in counter mode",
        })
    }
}

impl Cipher {
    /// The body of a tape: a fresh key as `encrypt` leaves it, then the masked bits.
    pub(crate) fn seal(self, bits: &[bool], encrypt: impl FnOnce(&[bool]) -> Vec<u8>) -> Vec<u8> {
        let drawn = Random::fresh().bits::<u8>(KEY_BITS as usize);
        let key = Zeroizing::new(drawn.iter().map(|&bit| bit == 1).collect::<Vec<_>>());
        let round_keys = Zeroizing::new(simon::round_keys(number(&key)));
        let mut body = encrypt(&key);
        for (counter, block) in (0..).zip(bits.chunks(BLOCK_BITS as usize)) {
            let masked = number(block) as u64 ^ simon::encrypt(&round_keys, counter);
            body.extend(&masked.to_le_bytes()[..block.len() / 8]);
        }
        body
    }
}

fn number(bits: &[bool]) -> u128 {
    bits.iter().rfold(0, |number, &bit| number << 1 | u128::from(bit))
}

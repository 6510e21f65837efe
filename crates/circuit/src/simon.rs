//! Simon 64/128 in the clear. A tape under it is masked with the encryptions of 0, 1, 2 and so on.

use std::array::from_fn;

/// The bits in a block.
pub const BLOCK_BITS: u32 = 64;
/// The bits in a key.
pub const KEY_BITS: u32 = 128;
pub(crate) const ROUNDS: usize = 44;
pub(crate) const KEY_WORDS: usize = 4;

/// The start of the cipher's sequence z3, one bit for each round key that is derived.
const SEQUENCE: &[u8; ROUNDS - KEY_WORDS] = b"1101101110101100011001011110000001001000";

/// The key of each round.
pub type RoundKeys = [u32; ROUNDS];

/// Expands a key, whose lowest 32 bits serve the first round.
pub fn round_keys(key: u128) -> RoundKeys {
    let mut keys: RoundKeys = from_fn(|round| key.unbounded_shr(32 * round as u32) as u32);
    for round in KEY_WORDS..ROUNDS {
        let mixed = keys[round - 1].rotate_right(3) ^ keys[round - 3];
        keys[round] = keys[round - KEY_WORDS] ^ mixed ^ mixed.rotate_right(1) ^ round_constant(round);
    }
    keys
}

pub(crate) fn round_constant(round: usize) -> u32 {
    !3 ^ u32::from(SEQUENCE[round - KEY_WORDS] == b'1')
}

/// Encrypts one block, whose high half is the cipher's left word.
pub fn encrypt(keys: &RoundKeys, block: u64) -> u64 {
    let (left, right) = keys.iter().fold(((block >> 32) as u32, block as u32), |(left, right), key| {
        (left.rotate_left(1) & left.rotate_left(8) ^ left.rotate_left(2) ^ right ^ key, left)
    });
    u64::from(left) << 32 | u64::from(right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_vector_holds() {
        let keys = round_keys(0x1b1a1918_13121110_0b0a0908_03020100);
        assert_eq!(encrypt(&keys, 0x656b696c_20646e75), 0x44c8fc20_b9dfa07a);
    }
}

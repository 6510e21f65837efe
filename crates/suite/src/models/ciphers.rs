//! Simon, Speck and Jenkins's hash.
//!
//! The ciphers' keys and blocks are their designers' test vectors. Only the key schedules are computed here.

use crate::Case;
use crate::draw::mask;

const MESSAGE: &[u8] = b"The quick brown fox jumps over the lazy dog";

const SIMON_Z0: &[u8; 62] = b"11111010001001010110000111001101111101000100101011000011100110";
const SIMON_Z2: &[u8; 62] = b"10101111011100000011010010011000101000010001111110010110110011";

struct Vector {
    rounds: usize,
    plaintext: [u64; 2],
    ciphertext: [u64; 2],
}

impl Vector {
    fn decryption(&self, round_keys: Vec<u64>) -> Case {
        let private = self.ciphertext.into_iter().chain(round_keys.into_iter().rev()).collect();
        Case { public: vec![self.rounds as u64], private, expected: self.plaintext.into() }
    }
}

/// The key of both ciphers' vectors, least significant word first.
fn key(bits: u32) -> Vec<u64> {
    match bits {
        16 => vec![0x0100, 0x0908, 0x1110, 0x1918],
        32 => vec![0x0302_0100, 0x0b0a_0908, 0x1312_1110],
        _ => vec![0x0706_0504_0302_0100, 0x0f0e_0d0c_0b0a_0908],
    }
}

fn rotate_right(word: u64, count: u32, bits: u32) -> u64 {
    (word >> count | word << (bits - count)) & mask(bits)
}

pub fn simon(bits: u32) -> Case {
    let vector = match bits {
        16 => Vector { rounds: 32, plaintext: [0x6565, 0x6877], ciphertext: [0xc69b, 0xe9bb] },
        32 => Vector {
            rounds: 42,
            plaintext: [0x6f72_2067, 0x6e69_6c63],
            ciphertext: [0x5ca2_e27f, 0x111a_8fc8],
        },
        _ => Vector {
            rounds: 68,
            plaintext: [0x6373_6564_2073_7265, 0x6c6c_6576_6172_7420],
            ciphertext: [0x4968_1b1e_1e54_fe3f, 0x65aa_832a_f84e_0bbc],
        },
    };
    let sequence = if bits == 16 { SIMON_Z0 } else { SIMON_Z2 };
    let mut keys = key(bits);
    let words = keys.len();
    for (round, digit) in (words..vector.rounds).zip(sequence.iter().cycle()) {
        let mixed = rotate_right(keys[round - 1], 3, bits) ^ if words == 4 { keys[round - 3] } else { 0 };
        let constant = mask(bits) ^ 3 ^ u64::from(digit - b'0');
        keys.push(constant ^ keys[round - words] ^ mixed ^ rotate_right(mixed, 1, bits));
    }
    vector.decryption(keys)
}

pub fn speck(bits: u32) -> Case {
    let vector = match bits {
        16 => Vector { rounds: 22, plaintext: [0x6574, 0x694c], ciphertext: [0xa868, 0x42f2] },
        32 => Vector {
            rounds: 26,
            plaintext: [0x7461_4620, 0x736e_6165],
            ciphertext: [0x9f79_52ec, 0x4175_946c],
        },
        _ => Vector {
            rounds: 32,
            plaintext: [0x6c61_7669_7571_6520, 0x7469_2065_6461_6d20],
            ciphertext: [0xa65d_9851_7978_3265, 0x7860_fedf_5c57_0d18],
        },
    };
    let (alpha, beta) = if bits == 16 { (7, 2) } else { (8, 3) };
    let mut keys = key(bits);
    let mut others = keys.split_off(1);
    for round in 0..vector.rounds - 1 {
        let sum = keys[round].wrapping_add(rotate_right(others[round], alpha, bits)) & mask(bits);
        let other = sum ^ round as u64;
        others.push(other);
        keys.push(rotate_right(keys[round], bits - beta, bits) ^ other);
    }
    vector.decryption(keys)
}

pub fn jenkins(bits: u32) -> Case {
    let private: Vec<_> = MESSAGE.iter().map(|&byte| u64::from(byte)).collect();
    let stir = |hash: u64, factor: u64, shift: u32| {
        let product = hash.wrapping_mul(factor) & mask(bits);
        product ^ product >> shift
    };
    let hash = private.iter().fold(0, |hash: u64, &byte| stir(hash.wrapping_add(byte), 1025, 6));
    let hash = stir(hash, 9, 11).wrapping_mul(32_769) & mask(bits);
    Case { public: vec![private.len() as u64], private, expected: vec![hash] }
}

#[test]
fn the_hash_has_its_published_value_at_32_bits() {
    assert_eq!(jenkins(32).expected, [0x519e_91f5]);
}

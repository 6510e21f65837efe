//! Encrypts tapes under either key, and loads single bits of them. Every `DEGREE` bits make a GLWE ciphertext.
//!
//! Encryption is modulo 2^64. Files keep the top halves of the result, which gives nothing away.

use juliet_kernel::{Bit, Glwe};
use juliet_params::cmux::{DEGREE, RANK};
use rayon::prelude::*;

use super::MASK_WORDS;
use super::secret::{Secret, add_ring_errors};
use super::seeded::{Purpose, SEED_BYTES, Seed, words};
use crate::polynomial::add_products;
use crate::randomness::Random;
use crate::scheme::Sealer;

/// As many encryptions of zero as the key has polynomials, so that hiding their blend is as hard as the key.
pub const PUBLIC_KEY_BYTES: usize = SEED_BYTES + RANK * 8 * DEGREE;
const PUBLIC_BLOCK_BYTES: usize = 4 * (MASK_WORDS + DEGREE);

pub fn tape_bytes(sealer: Sealer, bits: usize) -> usize {
    match sealer {
        Sealer::Secret => SEED_BYTES + 4 * bits,
        Sealer::Public => 4 * (bits.div_ceil(DEGREE) * MASK_WORDS + bits),
    }
}

pub fn public_key(secret: &Secret) -> Vec<u8> {
    let mut random = Random::fresh();
    let seed = Seed(random.bytes());
    let bodies =
        (0..RANK).flat_map(|row| secret.ring_body(&seed.ring_mask(Purpose::PublicKey, row), [], &mut random));
    seed.0.into_iter().chain(bodies.flat_map(u64::to_le_bytes)).collect()
}

pub fn encrypt(secret: &Secret, bits: &[bool]) -> Vec<u8> {
    let seed = Seed(Random::fresh().bytes());
    let block = |random: &mut Random, (index, bits): (usize, &[bool])| {
        let body = secret.ring_body(&seed.ring_mask(Purpose::Tape, index), encoded(bits), random);
        top_halves(&body[..bits.len()])
    };
    let mut tape = seed.0.to_vec();
    tape.par_extend(bits.par_chunks(DEGREE).enumerate().map_init(Random::fresh, block).flatten_iter());
    tape
}

pub fn encrypt_public(public_key: &[u8], bits: &[bool]) -> Vec<u8> {
    let seed = Seed::at_start_of(public_key);
    let row =
        |(index, body)| seed.ring_mask(Purpose::PublicKey, index).into_iter().chain(words(body)).collect();
    let rows: Vec<Vec<u64>> = public_key[SEED_BYTES..].chunks(8 * DEGREE).enumerate().map(row).collect();
    let block = |random: &mut Random, bits: &[bool]| {
        let (blend, mut glwe) = (random.bits(MASK_WORDS), vec![0; MASK_WORDS + DEGREE]);
        add_ring_errors(&mut glwe, random);
        for (row, factor) in rows.iter().zip(blend.chunks(DEGREE)) {
            glwe.chunks_mut(DEGREE)
                .zip(row.chunks(DEGREE))
                .for_each(|(sum, part)| add_products(sum, part, factor));
        }
        glwe[MASK_WORDS..].iter_mut().zip(encoded(bits)).for_each(|(word, bit)| *word ^= bit);
        top_halves(&glwe[..MASK_WORDS + bits.len()])
    };
    bits.par_chunks(DEGREE).map_init(Random::fresh, block).flatten_iter().collect()
}

pub fn load(sealer: Sealer, tape: &[u8], index: usize) -> Bit {
    let (block, place) = (index / DEGREE, index % DEGREE);
    let widened =
        |bytes: &[u8], index: usize| u64::from(u32::from_le_bytes(bytes.as_chunks().0[index])) << 32;
    let (mut glwe, body) = match sealer {
        Sealer::Secret => {
            (Seed::at_start_of(tape).ring_mask(Purpose::Tape, block), widened(&tape[SEED_BYTES..], index))
        }
        Sealer::Public => {
            let block = &tape[block * PUBLIC_BLOCK_BYTES..];
            ((0..MASK_WORDS).map(|index| widened(block, index)).collect(), widened(block, MASK_WORDS + place))
        }
    };
    glwe.resize(MASK_WORDS + DEGREE, 0);
    glwe[MASK_WORDS + place] = body;
    Bit::extract(&Glwe::from_words(&glwe), place)
}

fn encoded(bits: &[bool]) -> impl Iterator<Item = u64> {
    bits.iter().map(|&bit| u64::from(bit) << 63)
}

fn top_halves(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| ((word.wrapping_add(1 << 31) >> 32) as u32).to_le_bytes()).collect()
}

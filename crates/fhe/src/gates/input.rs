//! Encrypts tapes for the `gates` engine, and loads single bits of them.

use rayon::prelude::*;
use tfhe::core_crypto::algorithms::polynomial_algorithms::polynomial_wrapping_monic_monomial_mul_assign;
use tfhe::core_crypto::algorithms::slice_algorithms::slice_wrapping_dot_product;
use tfhe::core_crypto::prelude::*;

use super::secret::{Secret, add_long_errors};
use super::{LONG, MODULUS, SEED_BYTES, encode, from_bytes, keys, mask_seed, to_bytes};
use crate::polynomial::add_products;
use crate::randomness::Random;
use crate::scheme::Sealer;

/// Each bit has a mask seed of its own, so that any one can be loaded alone.
fn seeded_bit(tape_seed: &[u8], index: usize, body: u32) -> SeededLweCiphertext<u32> {
    let mut hasher = blake3::Hasher::new_derive_key("juliet 1 gates tape mask");
    let seed = hasher.update(tape_seed).update(&(index as u64).to_le_bytes()).finalize();
    SeededLweCiphertext::from_scalar(body, LweSize(LONG + 1), mask_seed(seed.as_bytes()), MODULUS)
}

pub fn encrypt(secret: &Secret, bits: &[bool]) -> Vec<u8> {
    let mut random = Random::fresh();
    let seed: [u8; SEED_BYTES] = random.bytes();
    let mut bodies: Vec<_> = bits.iter().map(|&bit| encode(bit)).collect();
    add_long_errors(&mut bodies, &mut random);
    bodies.par_iter_mut().enumerate().for_each(|(index, body)| {
        let blank = seeded_bit(&seed, index, 0).decompress_into_lwe_ciphertext();
        *body = body.wrapping_add(slice_wrapping_dot_product(blank.get_mask().as_ref(), secret.long()));
    });
    seed.into_iter().chain(to_bytes(&bodies)).collect()
}

/// Every `LONG` bits make a block: one mask, then a body for each bit, as in tfhe-rs's compact lists.
pub fn encrypt_public(public_key: &[u8], bits: &[bool]) -> Vec<u8> {
    let key = keys::public_key(public_key);
    let encrypt = |random: &mut Random, bits: &[bool]| {
        let (blend, mut block) = (random.bits(LONG), vec![0; 2 * LONG]);
        add_long_errors(&mut block, random);
        let (mask, bodies) = block.split_at_mut(LONG);
        add_products(mask, key.get_mask().as_ref(), &blend);
        add_products(bodies, key.get_body().as_ref(), &blend);
        bodies.reverse();
        bodies.iter_mut().zip(bits).for_each(|(body, &bit)| *body = body.wrapping_add(encode(bit)));
        to_bytes(&block[..LONG + bits.len()]).collect::<Vec<_>>()
    };
    bits.par_chunks(LONG).map_init(Random::fresh, encrypt).flatten_iter().collect()
}

pub fn load(sealer: Sealer, tape: &[u8], index: usize) -> LweCiphertextOwned<u32> {
    let value_at = |offset: usize| u32::from_le_bytes(std::array::from_fn(|byte| tape[offset + byte]));
    match sealer {
        Sealer::Secret => {
            let body = value_at(SEED_BYTES + 4 * index);
            seeded_bit(&tape[..SEED_BYTES], index, body).decompress_into_lwe_ciphertext()
        }
        Sealer::Public => {
            let (block, place) = (index / LONG * 8 * LONG, index % LONG);
            let mut values = from_bytes(&tape[block..block + 4 * LONG]);
            let mut mask = Polynomial::from_container(values.as_mut_slice());
            polynomial_wrapping_monic_monomial_mul_assign(&mut mask, MonomialDegree(place));
            values.reserve_exact(1);
            values.push(value_at(block + 4 * (LONG + place)));
            LweCiphertext::from_container(values, MODULUS)
        }
    }
}

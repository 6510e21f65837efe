//! Encrypts tapes for the `gates` engine, and loads single bits of them.

use rayon::prelude::*;
use tfhe::core_crypto::algorithms::polynomial_algorithms::polynomial_wrapping_monic_monomial_mul_assign;
use tfhe::core_crypto::commons::generators::{DeterministicSeeder, NoiseRandomGenerator};
use tfhe::core_crypto::prelude::*;

use super::keys::Secret;
use super::{LONG, MODULUS, PARAMETERS, SEED_BYTES, encode, fresh_seed, from_bytes, mask_seed, to_bytes};
use crate::scheme::Sealer;

/// Each bit has a mask seed of its own, so that any one can be loaded alone.
fn seeded_bit(tape_seed: &[u8], index: usize, body: u32) -> SeededLweCiphertext<u32> {
    let mut hasher = blake3::Hasher::new_derive_key("juliet 1 gates tape mask");
    let seed = hasher.update(tape_seed).update(&(index as u64).to_le_bytes()).finalize();
    SeededLweCiphertext::from_scalar(body, LweSize(LONG + 1), mask_seed(seed.as_bytes()), MODULUS)
}

pub fn encrypt(secret: &Secret, bits: &[bool]) -> Vec<u8> {
    let mut tape = fresh_seed();
    let noise_seeder = || DeterministicSeeder::<DefaultRandomGenerator>::new(new_seeder().seed());
    let encrypt = |seeder: &mut DeterministicSeeder<_>, (index, &bit)| {
        let mut ciphertext = seeded_bit(&tape, index, 0);
        let noise = PARAMETERS.glwe_noise_distribution;
        encrypt_seeded_lwe_ciphertext(&secret.long(), &mut ciphertext, Plaintext(encode(bit)), noise, seeder);
        ciphertext.into_scalar()
    };
    let bodies: Vec<u32> = bits.par_iter().enumerate().map_init(noise_seeder, encrypt).collect();
    tape.extend(to_bytes(&bodies));
    tape
}

/// Every `LONG` bits make a block: one mask, then a body for each bit.
pub fn encrypt_public(public_key: &[u8], bits: &[bool]) -> Vec<u8> {
    let key = from_bytes(&public_key[SEED_BYTES..]);
    let key = SeededLweCompactPublicKey::from_container(key, mask_seed(public_key), MODULUS);
    let key = key.decompress_into_lwe_compact_public_key();
    let encrypt = |bits: &[bool]| {
        let mut block =
            LweCompactCiphertextList::new(0, LweSize(LONG + 1), LweCiphertextCount(bits.len()), MODULUS);
        let plain = PlaintextList::from_container(bits.iter().map(|&bit| encode(bit)).collect::<Vec<_>>());
        let mut generator = NoiseRandomGenerator::<DefaultRandomGenerator>::new(new_seeder().as_mut());
        let noise = PARAMETERS.glwe_noise_distribution;
        encrypt_lwe_compact_ciphertext_list_with_compact_public_key(
            &key,
            &mut block,
            &plain,
            noise,
            noise,
            &mut generator,
        );
        to_bytes(&block.into_container()).collect::<Vec<_>>()
    };
    bits.par_chunks(LONG).flat_map_iter(encrypt).collect()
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

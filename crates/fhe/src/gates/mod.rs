//! The `gates` engine: `tfhe::boolean`, with a bootstrap for every gate.

mod evaluator;
mod input;
mod keys;
mod secret;

use juliet_runtime::Timings;
use tfhe::boolean::parameters::{BooleanParameters, PARAMETERS_ERROR_PROB_2_POW_MINUS_165_KS_PBS};
use tfhe::core_crypto::commons::math::random::{CompressionSeed, Seed};
use tfhe::core_crypto::prelude::*;
use zeroize::Zeroizing;

use crate::randomness::Random;
use crate::scheme::{Scheme, Sealed, Sealer, TapeLayout};

/// tfhe-rs puts its failures at 2^-166.8 a gate. Of its two sets under 2^-128, this one holds bits under
/// the long key, whose length is a power of two as a compact public key needs.
const PARAMETERS: BooleanParameters = PARAMETERS_ERROR_PROB_2_POW_MINUS_165_KS_PBS;
/// The length of the key that bootstrapping rotates by.
const SHORT: usize = PARAMETERS.lwe_dimension.0;
/// The length of the key that bits are held under.
const LONG: usize = PARAMETERS.glwe_dimension.0 * PARAMETERS.polynomial_size.0;
const MODULUS: CiphertextModulus<u32> = CiphertextModulus::new_native();
const SEED_BYTES: usize = 16;
/// A result keeps the top half of each coefficient. That adds at most `LONG + 1` errors of 2^-17,
/// under 1/60 in all, where 1/8 would flip a bit.
const PACKED_BIT_BYTES: usize = 2 * (LONG + 1);

pub(crate) struct Gates;

impl Scheme for Gates {
    type Secret = secret::Secret;
    type Evaluator = evaluator::GateEvaluator;

    const SECRET_BYTES: usize = SHORT + LONG;
    const EVALUATION_KEY_BYTES: usize = keys::BOOTSTRAP_KEY_BYTES + keys::SWITCHING_KEY_BYTES;
    const EXPANDED_KEY_BYTES: usize = keys::EXPANDED_BYTES;
    const PUBLIC_KEY_BYTES: usize = SEED_BYTES + 4 * LONG;
    const TAPE_VERSION: u16 = 1;
    const KEPT_BLOCK_BITS: usize = 1;

    fn secret(bytes: &[u8]) -> Option<Self::Secret> {
        secret::Secret::from_bytes(bytes)
    }

    fn evaluation_key(secret: &Self::Secret, random: &mut Random) -> Vec<u8> {
        secret.evaluation_key(random)
    }

    fn public_key(secret: &Self::Secret) -> Vec<u8> {
        secret.public_key()
    }

    fn evaluator(evaluation_key: &[u8]) -> Self::Evaluator {
        evaluator::GateEvaluator::new(keys::expand(evaluation_key))
    }

    fn tape_bytes(layout: TapeLayout, bits: usize) -> usize {
        match layout.sealer {
            Sealer::Secret => SEED_BYTES + 4 * bits,
            Sealer::Public => 4 * (bits.div_ceil(LONG) * LONG + bits),
        }
    }

    fn encrypt(secret: &Self::Secret, bits: &[bool]) -> Vec<u8> {
        input::encrypt(secret, bits)
    }

    fn encrypt_public(public_key: &[u8], bits: &[bool]) -> Vec<u8> {
        input::encrypt_public(public_key, bits)
    }

    fn decrypt_tape(secret: &Self::Secret, tape: Sealed, bits: usize) -> Zeroizing<Vec<bool>> {
        let bit = |index| is_true(secret, &input::load(tape.layout.sealer, tape.bytes, index));
        Zeroizing::new((0..bits).map(bit).collect())
    }

    fn packed_bytes(bits: usize) -> usize {
        bits * PACKED_BIT_BYTES
    }

    fn decrypt(secret: &Self::Secret, packed: &[u8], bits: usize) -> Zeroizing<Vec<bool>> {
        let decrypt = |bit: &[u8]| {
            let widened = bit.as_chunks().0.iter().map(|&half| u32::from(u16::from_le_bytes(half)) << 16);
            is_true(secret, &LweCiphertext::from_container(widened.collect(), MODULUS))
        };
        Zeroizing::new(packed.chunks_exact(PACKED_BIT_BYTES).take(bits).map(decrypt).collect())
    }

    fn decrypt_kept(secret: &Self::Secret, block: &[u8]) -> Zeroizing<Vec<bool>> {
        Zeroizing::new(vec![is_true(secret, &LweCiphertext::from_container(from_bytes(block), MODULUS))])
    }

    fn timings() -> Timings {
        evaluator::timings()
    }
}

/// `tfhe::boolean` holds true at 1/8 and false at -1/8.
fn encode(bit: bool) -> u32 {
    (u32::from(bit) << 30).wrapping_sub(1 << 29)
}

fn is_true(secret: &secret::Secret, bit: &LweCiphertextOwned<u32>) -> bool {
    decrypt_lwe_ciphertext(&LweSecretKey::from_container(secret.long()), bit).0.cast_signed() >= 0
}

fn to_bytes(values: &[u32]) -> impl Iterator<Item = u8> {
    values.iter().flat_map(|value| value.to_le_bytes())
}

fn from_bytes(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&value| u32::from_le_bytes(value)).collect()
}

/// The seed of public masks that `bytes` starts with.
fn mask_seed(bytes: &[u8]) -> CompressionSeed {
    Seed(u128::from_le_bytes(std::array::from_fn(|index| bytes[index]))).into()
}

//! The secret keys of the `gates` engine, and the keys that are made from them.
//!
//! tfhe-rs's own key generation leaves secrets in freed memory. So it only expands the masks of a key whose
//! bodies are blank, and the bodies are computed here, in its layout.

use rayon::prelude::*;
use tfhe::core_crypto::algorithms::slice_algorithms::slice_wrapping_dot_product;
use tfhe::core_crypto::prelude::*;
use zeroize::Zeroizing;

use super::keys::{self, BOOTSTRAP_KEY_BYTES, SWITCHING_KEY_BYTES};
use super::{LONG, PARAMETERS, SEED_BYTES, SHORT, to_bytes};
use crate::polynomial::add_products;
use crate::randomness::Random;

const POLYNOMIAL_SIZE: usize = PARAMETERS.polynomial_size.0;
/// A GGSW ciphertext has this many rows at each level: one for each polynomial of the key, and one for the bit.
const ROWS: usize = PARAMETERS.glwe_dimension.0 + 1;

/// The short key, then the long one.
pub struct Secret(Zeroizing<Vec<u32>>);

impl Secret {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        crate::randomness::widen_secret_bits(bytes).map(Self)
    }

    fn short(&self) -> &[u32] {
        &self.0[..SHORT]
    }

    pub fn long(&self) -> &[u32] {
        &self.0[SHORT..]
    }

    pub fn evaluation_key(&self, random: &mut Random) -> Vec<u8> {
        let bootstrap =
            seeded(BOOTSTRAP_KEY_BYTES, random, |blank, random| self.bootstrap_bodies(blank, random));
        let switching =
            seeded(SWITCHING_KEY_BYTES, random, |blank, random| self.switching_bodies(blank, random));
        [bootstrap, switching].concat()
    }

    /// A GGSW encryption of each bit of the short key, under the long one.
    fn bootstrap_bodies(&self, blank: &[u8], random: &mut Random) -> Vec<u32> {
        let (levels, errors) = (PARAMETERS.pbs_level.0, random.forks());
        let body = |(index, row): (usize, &[u32])| {
            let weight = weight(PARAMETERS.pbs_base_log, levels, index / ROWS % levels);
            let (bit, mut body) = (self.short()[index / ROWS / levels] * weight, vec![0; POLYNOMIAL_SIZE]);
            match self.long().chunks(POLYNOMIAL_SIZE).nth(index % ROWS) {
                Some(key) => {
                    body.iter_mut().zip(key).for_each(|(word, key)| *word = (key * bit).wrapping_neg())
                }
                None => body[0] = bit,
            }
            add_long_errors(&mut body, &mut errors(index));
            add_products(&mut body, &row[..LONG], self.long());
            body
        };
        let rows = keys::bootstrap_key(blank).par_decompress_into_lwe_bootstrap_key().into_container();
        rows.par_chunks(LONG + POLYNOMIAL_SIZE).enumerate().flat_map_iter(body).collect()
    }

    /// Each bit of the long key at each level, under the short one.
    fn switching_bodies(&self, blank: &[u8], random: &mut Random) -> Vec<u32> {
        let levels = PARAMETERS.ks_level.0;
        let body = |(index, row): (usize, &[u32])| {
            let message =
                self.long()[index / levels] * weight(PARAMETERS.ks_base_log, levels, index % levels);
            slice_wrapping_dot_product(&row[..SHORT], self.short()).wrapping_add(message)
        };
        let rows = keys::switching_key(blank).decompress_into_lwe_keyswitch_key().into_container();
        let mut bodies: Vec<_> = rows.chunks(SHORT + 1).enumerate().map(body).collect();
        random.add_errors(&mut bodies, PARAMETERS.lwe_noise_distribution.gaussian_std_dev().0);
        bodies
    }

    /// Joye's compact public key: one ring sample under the long key, reversed.
    pub fn public_key(&self) -> Vec<u8> {
        seeded(SEED_BYTES + 4 * LONG, &mut Random::fresh(), |blank, random| {
            let reversed: Zeroizing<Vec<_>> = Zeroizing::new(self.long().iter().rev().copied().collect());
            let mut body = vec![0; LONG];
            add_long_errors(&mut body, random);
            add_products(&mut body, keys::public_key(blank).get_mask().as_ref(), &reversed);
            body
        })
    }
}

/// Adds the errors of an encryption under the long key.
pub fn add_long_errors(words: &mut [u32], random: &mut Random) {
    random.add_errors(words, PARAMETERS.glwe_noise_distribution.gaussian_std_dev().0);
}

/// A key of `length` bytes: a new seed, then the `bodies` that suit the masks of that key with none.
fn seeded(
    length: usize,
    random: &mut Random,
    bodies: impl FnOnce(&[u8], &mut Random) -> Vec<u32>,
) -> Vec<u8> {
    let seed: [u8; SEED_BYTES] = random.bytes();
    let mut blank = seed.to_vec();
    blank.resize(length, 0);
    seed.into_iter().chain(to_bytes(&bodies(&blank, random))).collect()
}

/// tfhe-rs lists a gadget's levels from the least significant.
fn weight(base_log: DecompositionBaseLog, levels: usize, place: usize) -> u32 {
    1 << (u32::BITS as usize - base_log.0 * (levels - place))
}

/// Too little noise would pass every other test. Under a key of zeros, every body is its error.
#[test]
fn errors_are_as_wide_as_the_parameters_ask() {
    use super::{from_bytes, input};

    let secret = Secret::from_bytes(&[0; SHORT + LONG]).unwrap();
    let (key, public) = (secret.evaluation_key(&mut Random::fresh()), secret.public_key());
    let (bootstrap, switching) = key.split_at(BOOTSTRAP_KEY_BYTES);
    let tape = input::encrypt(&secret, &[true; LONG]);
    for (bytes, expected) in [(bootstrap, -30.0), (switching, -16.51), (&public, -30.0), (&tape, -30.0)] {
        // The shift takes off a tape's message.
        let errors: Vec<_> = from_bytes(&bytes[SEED_BYTES..]).iter().map(|&e| (e << 3) as i32 >> 3).collect();
        let variance = errors.iter().map(|&e| f64::from(e).powi(2)).sum::<f64>() / errors.len() as f64;
        assert!((variance.log2() / 2.0 - 32.0 - expected).abs() < 0.15, "{variance} for 2^{expected}");
    }
}

//! The secret keys, and encryption under them.

use juliet_params::cmux::{DEGREE, SMALL_DIMENSION};
use tfhe::core_crypto::algorithms::slice_algorithms::slice_wrapping_dot_product;
use tfhe::core_crypto::commons::noise_formulas::secure_noise::minimal_lwe_variance_for_132_bits_security_gaussian;
use tfhe::core_crypto::prelude::LweDimension;
use zeroize::Zeroizing;

use super::MASK_WORDS;
use crate::polynomial::add_products;
use crate::randomness::Random;

/// The small key, then the large one, a word for each bit.
pub struct Secret(Zeroizing<Vec<u64>>);

impl Secret {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        crate::randomness::widen_secret_bits(bytes).map(Self)
    }

    /// A key for a trial, which no file will hold.
    #[cfg(any(test, feature = "gpu"))]
    pub fn fresh() -> Self {
        Self(Random::fresh().bits(SMALL_DIMENSION + MASK_WORDS))
    }

    pub fn small(&self) -> &[u64] {
        &self.0[..SMALL_DIMENSION]
    }

    pub fn large(&self) -> &[u64] {
        &self.0[SMALL_DIMENSION..]
    }

    /// The error in a bit that should hold `value`, which is near 1/2 if it does not.
    #[cfg(any(test, feature = "gpu"))]
    pub fn error(&self, bit: &juliet_kernel::Bit, value: bool) -> f64 {
        let (body, mask) = bit.words().split_last().expect("a bit has a body");
        let mut phase = body ^ u32::from(value) << 31;
        for (mask, key) in mask.chunks(DEGREE).zip(self.large().chunks(DEGREE)) {
            let wrapped =
                mask[1..].iter().zip(key.iter().rev()).map(|(word, &bit)| word.wrapping_mul(bit as u32));
            phase = wrapped.fold(phase, u32::wrapping_add).wrapping_sub(mask[0].wrapping_mul(key[0] as u32));
        }
        f64::from(phase as i32) / 2f64.powi(32)
    }

    /// The phase of each coefficient of a GLWE ciphertext in doubles, out of 2^64.
    #[cfg(feature = "gpu")]
    pub fn phases(&self, coefficients: &[f64]) -> Vec<u64> {
        let word = |value: &f64| ((value - value.round()) * 2f64.powi(64)) as i64 as u64;
        let (words, mut masked) = (coefficients.iter().map(word).collect::<Vec<_>>(), vec![0; DEGREE]);
        add_products(&mut masked, &words[..MASK_WORDS], self.large());
        words[MASK_WORDS..].iter().zip(masked).map(|(body, masked)| body.wrapping_sub(masked)).collect()
    }

    /// The body of a GLWE encryption of `message`, whose missing coefficients are zero.
    pub fn ring_body(
        &self,
        mask: &[u64],
        message: impl IntoIterator<Item = u64>,
        random: &mut Random,
    ) -> Vec<u64> {
        let mut body = vec![0; DEGREE];
        body.iter_mut().zip(message).for_each(|(word, message)| *word = message);
        add_ring_errors(&mut body, random);
        add_products(&mut body, mask, self.large());
        body
    }

    /// The body of an LWE encryption of `message` under the small key, modulo 2^16.
    pub fn small_body(&self, mask: &[u16; SMALL_DIMENSION], message: u16, random: &mut Random) -> u16 {
        let masked = slice_wrapping_dot_product(&mask.map(u64::from), self.small()) as u16;
        let mut body = [masked.wrapping_add(message)];
        random.add_errors(&mut body, secure_deviation(SMALL_DIMENSION, u16::BITS));
        body[0]
    }
}

/// Adds the errors of an encryption under the large key.
pub fn add_ring_errors(words: &mut [u64], random: &mut Random) {
    random.add_errors(words, secure_deviation(MASK_WORDS, u64::BITS));
}

/// What tfhe-rs's fit to the lattice estimator asks of Gaussian errors, for 132 bits of security.
fn secure_deviation(dimension: usize, modulus_bits: u32) -> f64 {
    let modulus = 2f64.powi(modulus_bits as i32);
    minimal_lwe_variance_for_132_bits_security_gaussian(LweDimension(dimension), modulus).0.sqrt()
}

/// Too little noise would pass every other test.
#[test]
fn errors_are_as_wide_as_security_asks() {
    let (secret, mut random) = (Secret::fresh(), Random::fresh());
    let log2_variance =
        |samples: Vec<f64>| (samples.iter().map(|e| e * e).sum::<f64>() / samples.len() as f64).log2();
    let ring = (0..20).flat_map(|_| secret.ring_body(&[0; MASK_WORDS], [], &mut random));
    assert!((log2_variance(ring.map(|e| e as i64 as f64 / 2f64.powi(64)).collect()) + 96.64).abs() < 0.1);
    let small = (0..20_000).map(|_| secret.small_body(&[0; SMALL_DIMENSION], 0, &mut random));
    assert!((log2_variance(small.map(|e| f64::from(e as i16) / 65536.0).collect()) + 26.10).abs() < 0.1);
}

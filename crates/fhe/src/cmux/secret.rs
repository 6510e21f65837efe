//! The secret keys, and encryption under them.

use juliet_kernel::Bit;
use juliet_kernel::parameters::{DEGREE, SMALL_DIMENSION};
use tfhe::core_crypto::algorithms::polynomial_algorithms::polynomial_wrapping_add_multisum_assign;
use tfhe::core_crypto::algorithms::slice_algorithms::slice_wrapping_dot_product;
use tfhe::core_crypto::commons::math::random::RandomGenerator;
use tfhe::core_crypto::commons::noise_formulas::secure_noise::minimal_lwe_variance_for_132_bits_security_gaussian;
use tfhe::core_crypto::prelude::*;
use zeroize::Zeroizing;

use super::MASK_WORDS;

/// The small key, then the large one, a word for each bit.
pub struct Secret(Zeroizing<Vec<u64>>);

impl Secret {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        crate::randomness::widen_secret_bits(bytes).map(Self)
    }

    pub fn small(&self) -> &[u64] {
        &self.0[..SMALL_DIMENSION]
    }

    pub fn large(&self) -> &[u64] {
        &self.0[SMALL_DIMENSION..]
    }

    /// The error in a bit that should hold `value`, which is near 1/2 if it does not.
    pub fn error(&self, bit: &Bit, value: bool) -> f64 {
        let (body, mask) = bit.words().split_last().expect("a bit has a body");
        let mut phase = body ^ u32::from(value) << 31;
        for (mask, key) in mask.chunks(DEGREE).zip(self.large().chunks(DEGREE)) {
            let wrapped =
                mask[1..].iter().zip(key.iter().rev()).map(|(word, &bit)| word.wrapping_mul(bit as u32));
            phase = wrapped.fold(phase, u32::wrapping_add).wrapping_sub(mask[0].wrapping_mul(key[0] as u32));
        }
        f64::from(phase as i32) / 2f64.powi(32)
    }

    /// The body of a GLWE encryption of `message`, whose missing coefficients are zero.
    pub fn ring_body(
        &self,
        mask: &[u64],
        message: impl IntoIterator<Item = u64>,
        errors: &mut Errors,
    ) -> Vec<u64> {
        let mut body = errors.ring();
        body.iter_mut().zip(message).for_each(|(word, message)| *word = word.wrapping_add(message));
        add_products(&mut body, mask, self.large());
        body
    }

    /// The body of an LWE encryption of `message` under the small key, modulo 2^16.
    pub fn small_body(&self, mask: &[u16; SMALL_DIMENSION], message: u16, errors: &mut Errors) -> u16 {
        let masked = slice_wrapping_dot_product(&mask.map(u64::from), self.small()) as u16;
        masked.wrapping_add(message).wrapping_add(errors.small())
    }
}

/// Adds to `sum` the product of each polynomial in `left` with its like in `right`.
pub fn add_products(sum: &mut [u64], left: &[u64], right: &[u64]) {
    let list = |words| PolynomialList::from_container(words, PolynomialSize(DEGREE));
    polynomial_wrapping_add_multisum_assign(&mut Polynomial::from_container(sum), &list(left), &list(right));
}

/// Gaussian errors, as wide as tfhe-rs's fit to the lattice estimator asks for 132 bits of security.
pub struct Errors(RandomGenerator<DefaultRandomGenerator>);

impl Errors {
    pub fn fresh() -> Self {
        Self(RandomGenerator::new(new_seeder().seed()))
    }

    /// One for each coefficient of a polynomial.
    pub fn ring(&mut self) -> Vec<u64> {
        let mut errors = vec![0; DEGREE];
        self.0.fill_slice_with_random_from_distribution(&mut errors, secure(MASK_WORDS, 64));
        errors
    }

    fn small(&mut self) -> u16 {
        let error: u64 = self.0.random_from_distribution(secure(SMALL_DIMENSION, 16));
        (error.wrapping_add(1 << 47) >> 48) as u16
    }
}

fn secure(dimension: usize, modulus_bits: i32) -> Gaussian<f64> {
    let variance =
        minimal_lwe_variance_for_132_bits_security_gaussian(LweDimension(dimension), 2f64.powi(modulus_bits));
    Gaussian::from_dispersion_parameter(variance, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Too little noise would pass every other test.
    #[test]
    fn errors_are_as_wide_as_security_asks() {
        let mut errors = Errors::fresh();
        let log2_variance =
            |samples: Vec<f64>| (samples.iter().map(|e| e * e).sum::<f64>() / samples.len() as f64).log2();
        let ring = (0..20).flat_map(|_| errors.ring()).map(|e| e as i64 as f64 / 2f64.powi(64)).collect();
        let small = (0..20_000).map(|_| f64::from(errors.small() as i16) / 65536.0).collect();
        assert!((log2_variance(ring) + 96.64).abs() < 0.1);
        assert!((log2_variance(small) + 26.10).abs() < 0.1);
    }
}

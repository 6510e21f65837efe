//! Products by a secret polynomial, modulo `X^N + 1`.
//!
//! tfhe-rs multiplies by Karatsuba's method, in buffers that it does not wipe, and those hold sums of key bits.
//! Every secret factor here is binary, so a product is a sum of rotations, which needs no such buffer.

use tfhe::core_crypto::prelude::UnsignedInteger;
use zeroize::{Zeroize, Zeroizing};

/// So many coefficients of the sum stay in registers while all rotations are added to them.
const BLOCK: usize = 32;

/// Adds to `sum` the product of each polynomial in `factors` with its like in `bits`, whose coefficients are 0 or 1.
pub fn add_products<W: UnsignedInteger + Zeroize>(sum: &mut [W], factors: &[W], bits: &[W]) {
    let size = sum.len();
    assert!(size.is_multiple_of(BLOCK) && factors.len() == bits.len());
    for (factor, bits) in factors.chunks(size).zip(bits.chunks(size)) {
        // `-p, p`, so that each rotation of `p` is a slice.
        let negated = factor.iter().map(|word| word.wrapping_neg());
        let unrolled: Zeroizing<Vec<W>> = Zeroizing::new(negated.chain(factor.iter().copied()).collect());
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (index, block) in sum.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                    let rotations = unrolled[..size + (index + 1) * BLOCK].windows(BLOCK).rev();
                    let mut total = *block;
                    for (rotation, bit) in rotations.zip(bits) {
                        let mask = bit.wrapping_neg();
                        for place in 0..BLOCK {
                            total[place] = total[place].wrapping_add(rotation[place] & mask);
                        }
                    }
                    *block = total;
                }
            },
        );
    }
}

#[test]
fn products_equal_those_of_tfhe_rs() {
    use tfhe::core_crypto::algorithms::polynomial_algorithms::polynomial_wrapping_add_multisum_assign;
    use tfhe::core_crypto::prelude::{Polynomial, PolynomialList, PolynomialSize};

    let mut random = crate::randomness::Random::keyed(&[2; 32], 0);
    let bits = random.bits::<u64>(256);
    let mut words = |count| (0..count).map(|_| u64::from_le_bytes(random.bytes())).collect::<Vec<_>>();
    let (factors, mut sum) = (words(256), words(128));
    let mut expected = Polynomial::from_container(sum.clone());
    let list = |words| PolynomialList::from_container(words, PolynomialSize(128));
    polynomial_wrapping_add_multisum_assign(&mut expected, &list(&factors[..]), &list(&bits[..]));
    add_products(&mut sum, &factors, &bits);
    assert_eq!(sum, expected.into_container());
}

//! Seeds and secret bits from tfhe-rs's generator, which the system seeds.

use tfhe::core_crypto::prelude::*;
use zeroize::Zeroizing;

/// 16 bytes to expand public masks from.
pub fn fresh_seed() -> Vec<u8> {
    new_seeder().seed().0.to_le_bytes().to_vec()
}

/// Uniform bits, a byte for each.
pub fn secret_bits(count: usize) -> Zeroizing<Vec<u8>> {
    let mut generator = SecretRandomGenerator::<DefaultRandomGenerator>::new(new_seeder().seed());
    let mut bytes = Zeroizing::new(vec![0; count]);
    generate_binary_lwe_secret_key(&mut LweSecretKey::from_container(bytes.as_mut_slice()), &mut generator);
    bytes
}

/// A word for each of [`secret_bits`], unless some byte is no bit.
pub fn widen_secret_bits<W: From<u8> + zeroize::Zeroize>(bytes: &[u8]) -> Option<Zeroizing<Vec<W>>> {
    let is_binary = bytes.iter().fold(0, |all, byte| all | byte) <= 1;
    is_binary.then(|| Zeroizing::new(bytes.iter().map(|&bit| bit.into()).collect()))
}

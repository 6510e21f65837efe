//! The layout of the keys of the `gates` engine.

use tfhe::boolean::server_key::{CompressedServerKey, ServerKey};
use tfhe::core_crypto::prelude::*;

use super::{LONG, MODULUS, PARAMETERS, SEED_BYTES, SHORT, from_bytes, mask_seed};

const GLWE_SIZE: GlweSize = GlweSize(PARAMETERS.glwe_dimension.0 + 1);
pub const BOOTSTRAP_KEY_BYTES: usize =
    SEED_BYTES + 4 * SHORT * PARAMETERS.pbs_level.0 * GLWE_SIZE.0 * PARAMETERS.polynomial_size.0;
pub const SWITCHING_KEY_BYTES: usize = SEED_BYTES + 4 * LONG * PARAMETERS.ks_level.0;
/// The bootstrap key is held twice while it is converted: as integers, and at twice the size as spectra.
pub const EXPANDED_BYTES: usize = 3 * GLWE_SIZE.0 * BOOTSTRAP_KEY_BYTES + (SHORT + 1) * SWITCHING_KEY_BYTES;

pub fn bootstrap_key(bytes: &[u8]) -> SeededLweBootstrapKeyOwned<u32> {
    SeededLweBootstrapKey::from_container(
        from_bytes(&bytes[SEED_BYTES..]),
        GLWE_SIZE,
        PARAMETERS.polynomial_size,
        PARAMETERS.pbs_base_log,
        PARAMETERS.pbs_level,
        mask_seed(bytes),
        MODULUS,
    )
}

pub fn switching_key(bytes: &[u8]) -> SeededLweKeyswitchKeyOwned<u32> {
    SeededLweKeyswitchKey::from_container(
        from_bytes(&bytes[SEED_BYTES..]),
        PARAMETERS.ks_base_log,
        PARAMETERS.ks_level,
        LweSize(SHORT + 1),
        mask_seed(bytes),
        MODULUS,
    )
}

pub fn public_key(bytes: &[u8]) -> LweCompactPublicKeyOwned<u32> {
    SeededLweCompactPublicKey::from_container(from_bytes(&bytes[SEED_BYTES..]), mask_seed(bytes), MODULUS)
        .decompress_into_lwe_compact_public_key()
}

pub fn expand(evaluation_key: &[u8]) -> ServerKey {
    let (bootstrap, switching) = evaluation_key.split_at(BOOTSTRAP_KEY_BYTES);
    let order = PARAMETERS.encryption_key_choice.into();
    CompressedServerKey::from_raw_parts(bootstrap_key(bootstrap), switching_key(switching), order)
        .decompress()
}

/// A key of the right shape that belongs to no secret, good only for timing.
pub fn stand_in() -> ServerKey {
    let p = PARAMETERS;
    let mut bootstrap = FourierLweBootstrapKey::new(
        p.lwe_dimension,
        GLWE_SIZE,
        p.polynomial_size,
        p.pbs_base_log,
        p.pbs_level,
    );
    // Untouched pages would all be one page in the cache, and time far too well.
    bootstrap.as_mut_view().data().fill(1e-3.into());
    let switching = LweKeyswitchKey::new(
        0x9e37_79b9,
        p.ks_base_log,
        p.ks_level,
        LweDimension(LONG),
        p.lwe_dimension,
        MODULUS,
    );
    ServerKey::from_raw_parts(bootstrap, switching, p.encryption_key_choice.into())
}

//! Makes and expands the keys of the `gates` engine.

use tfhe::boolean::server_key::{CompressedServerKey, ServerKey};
use tfhe::core_crypto::prelude::*;
use zeroize::Zeroizing;

use super::{LONG, MODULUS, PARAMETERS, SEED_BYTES, SHORT, fresh_seed, from_bytes, mask_seed, to_bytes};

const GLWE_SIZE: GlweSize = GlweSize(PARAMETERS.glwe_dimension.0 + 1);
pub const BOOTSTRAP_KEY_BYTES: usize =
    SEED_BYTES + 4 * SHORT * PARAMETERS.pbs_level.0 * GLWE_SIZE.0 * PARAMETERS.polynomial_size.0;
pub const SWITCHING_KEY_BYTES: usize = SEED_BYTES + 4 * LONG * PARAMETERS.ks_level.0;
/// The bootstrap key is held twice while it is converted: as integers, and at twice the size as spectra.
pub const EXPANDED_BYTES: usize = 3 * GLWE_SIZE.0 * BOOTSTRAP_KEY_BYTES + (SHORT + 1) * SWITCHING_KEY_BYTES;

/// The short key, then the long one. tfhe-rs only ever borrows them, as its own types are not wiped.
pub struct Secret(Zeroizing<Vec<u32>>);

impl Secret {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        crate::randomness::widen_secret_bits(bytes).map(Self)
    }

    fn short(&self) -> LweSecretKey<&[u32]> {
        LweSecretKey::from_container(&self.0[..SHORT])
    }

    pub fn long(&self) -> LweSecretKey<&[u32]> {
        LweSecretKey::from_container(&self.0[SHORT..])
    }

    pub fn evaluation_key(&self) -> Vec<u8> {
        let mut seeder = new_seeder();
        let blank = |length| {
            let mut bytes = fresh_seed();
            bytes.resize(length, 0);
            bytes
        };

        let mut bytes = blank(BOOTSTRAP_KEY_BYTES);
        let mut bootstrap = bootstrap_key(&bytes);
        let ring_key = GlweSecretKey::from_container(&self.0[SHORT..], PARAMETERS.polynomial_size);
        let noise = PARAMETERS.glwe_noise_distribution;
        par_generate_seeded_lwe_bootstrap_key(
            &self.short(),
            &ring_key,
            &mut bootstrap,
            noise,
            seeder.as_mut(),
        );
        bytes.truncate(SEED_BYTES);
        bytes.extend(to_bytes(&bootstrap.into_container()));

        let second = blank(SWITCHING_KEY_BYTES);
        let mut switching = switching_key(&second);
        let noise = PARAMETERS.lwe_noise_distribution;
        generate_seeded_lwe_keyswitch_key(
            &self.long(),
            &self.short(),
            &mut switching,
            noise,
            seeder.as_mut(),
        );
        bytes.extend(&second[..SEED_BYTES]);
        bytes.extend(to_bytes(&switching.into_container()));
        bytes
    }

    pub fn public_key(&self) -> Vec<u8> {
        let mut bytes = fresh_seed();
        let mut key = SeededLweCompactPublicKey::new(0, LweDimension(LONG), mask_seed(&bytes), MODULUS);
        let noise = PARAMETERS.glwe_noise_distribution;
        generate_seeded_lwe_compact_public_key(&self.long(), &mut key, noise, new_seeder().as_mut());
        bytes.extend(to_bytes(&key.into_container()));
        bytes
    }
}

fn bootstrap_key(bytes: &[u8]) -> SeededLweBootstrapKeyOwned<u32> {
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

fn switching_key(bytes: &[u8]) -> SeededLweKeyswitchKeyOwned<u32> {
    SeededLweKeyswitchKey::from_container(
        from_bytes(&bytes[SEED_BYTES..]),
        PARAMETERS.ks_base_log,
        PARAMETERS.ks_level,
        LweSize(SHORT + 1),
        mask_seed(bytes),
        MODULUS,
    )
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

//! ML-DSA (FIPS 204), in its pure form.

mod input;
mod keys;
mod sign;
mod verify;

use crate::named::named_enum;
use crate::sys;

pub use input::{MlDsaInput, MlDsaMu};
pub use keys::{MlDsaExpandedKey, MlDsaExpandedPublicKey, MlDsaKey};
pub use sign::MlDsaSignJob;
pub use verify::{MlDsaPublicKey, MlDsaVerifyJob};

named_enum! {
    /// A parameter set of ML-DSA.
    pub enum MlDsa("ML-DSA parameter set") -> (sys::ecc_mldsa_id, usize, usize) {
        MlDsa44 = "ml-dsa-44" => (sys::ECC_MLDSA_44, 1312, 2420),
        MlDsa65 = "ml-dsa-65" => (sys::ECC_MLDSA_65, 1952, 3309),
        MlDsa87 = "ml-dsa-87" => (sys::ECC_MLDSA_87, 2592, 4627),
    }
}

impl MlDsa {
    /// The length of a private key, which is the seed.
    pub const SEED_LEN: usize = sys::ECC_MLDSA_SEED_BYTES as usize;

    /// The length of the randomness in a signature.
    pub const RANDOM_LEN: usize = sys::ECC_MLDSA_RANDOM_BYTES as usize;

    /// The length of mu.
    pub const MU_LEN: usize = sys::ECC_MLDSA_MU_BYTES as usize;

    /// The longest context.
    pub const MAX_CONTEXT_LEN: usize = sys::ECC_MLDSA_MAX_CONTEXT_BYTES as usize;

    /// The length of a public key.
    pub const fn public_key_len(self) -> usize {
        self.spec().1
    }

    /// The length of a signature.
    pub const fn signature_len(self) -> usize {
        self.spec().2
    }

    /// The heap memory of an [`MlDsaExpandedKey`]: 28, 48 or 80 KiB.
    pub fn expanded_len(self) -> usize {
        self.sizes().expanded_private_key
    }

    /// The heap memory of an [`MlDsaExpandedPublicKey`]: 20, 36 or 64 KiB.
    pub fn expanded_public_len(self) -> usize {
        self.sizes().expanded_public_key
    }

    /// What the core writes, and so the size of every output.
    fn sizes(self) -> sys::ecc_mldsa_sizes {
        // SAFETY: it takes any value, and reads only constants.
        unsafe { sys::ecc_mldsa_sizes_of(self.raw()) }
    }

    const fn raw(self) -> sys::ecc_mldsa_id {
        self.spec().0
    }
}

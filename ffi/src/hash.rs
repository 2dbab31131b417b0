//! SHA-2, SHA-3 and Keccak-256.

use crate::call::{PENDING, raw_jobs, slots};
use crate::named::named_enum;
use crate::{Batch, Bytes, Engine, sys};

/// The output of any [`Hash`](enum@Hash).
pub type Digest = Bytes<{ sys::ECC_MAX_DIGEST_BYTES as usize }>;

named_enum! {
    /// A hash function.
    pub enum Hash("hash") -> (sys::ecc_hash_id, usize) {
        Sha256 = "sha256" => (sys::ECC_SHA256, 32),
        Sha384 = "sha384" => (sys::ECC_SHA384, 48),
        Sha512 = "sha512" => (sys::ECC_SHA512, 64),
        Sha3_256 = "sha3-256" => (sys::ECC_SHA3_256, 32),
        Sha3_384 = "sha3-384" => (sys::ECC_SHA3_384, 48),
        Sha3_512 = "sha3-512" => (sys::ECC_SHA3_512, 64),
        /// SHA3-256 with Keccak's own padding, as in Ethereum:
        Keccak256 = "keccak-256" => (sys::ECC_KECCAK_256, 32),
    }
}

impl Hash {
    /// The SHA-2 functions among them.
    pub const SHA2: &[Self] = &[Self::Sha256, Self::Sha384, Self::Sha512];

    /// The length of a digest.
    pub const fn digest_len(self) -> usize {
        self.spec().1
    }

    pub(crate) const fn raw(self) -> sys::ecc_hash_id {
        self.spec().0
    }
}

raw_jobs!(sys::ecc_hash_job);

impl Engine {
    /// Hashes each message. Their lengths may differ.
    pub fn hash(&self, hash: Hash, messages: &[impl AsRef<[u8]>]) -> Batch<Digest> {
        self.batch(|call| {
            let mut digests = slots(messages.len(), || Digest::zeroed(hash.digest_len()));
            let describe = |i: usize, digest: &mut Digest| {
                Ok(Some(sys::ecc_hash_job {
                    message: messages[i].as_ref().into(),
                    digest: digest.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the messages are borrowed, and a slot has room for any digest.
            unsafe { call.run(sys::ecc_hash, hash.raw(), &mut digests, describe) };
            digests
        })
    }
}

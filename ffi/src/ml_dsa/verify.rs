//! ML-DSA verification.

use super::{MlDsa, MlDsaExpandedPublicKey, MlDsaInput};
use crate::call::{PENDING, raw_jobs};
use crate::{Batch, Engine, Field, sys};

/// The signer's key. One call may mix both forms.
#[derive(Clone, Copy, Debug)]
pub enum MlDsaPublicKey<'a> {
    /// As FIPS 204 encodes it.
    Encoded(&'a [u8]),
    /// The faster form for a key that is used again.
    Expanded(&'a MlDsaExpandedPublicKey),
}

/// A job of [`Engine::ml_dsa_verify`].
#[derive(Clone, Copy)]
pub struct MlDsaVerifyJob<'a> {
    /// The signer's key.
    pub public_key: MlDsaPublicKey<'a>,
    /// What was signed.
    pub input: MlDsaInput<'a>,
    /// Of any length; the wrong one makes it invalid.
    pub signature: &'a [u8],
}

raw_jobs!(sys::ecc_mldsa_verify_job);

impl Engine {
    /// Checks each signature. **A wrong or malformed signature is `Ok(false)`**; errors are for a
    /// bad key, context or mu.
    pub fn ml_dsa_verify(&self, set: MlDsa, jobs: &[MlDsaVerifyJob<'_>]) -> Batch<bool> {
        self.batch(|call| {
            let describe = |i: usize| {
                let (encoded, expanded_public_key) = match jobs[i].public_key {
                    MlDsaPublicKey::Encoded(key) => (
                        Field::PublicKey.exactly(set.public_key_len(), key)?,
                        std::ptr::null(),
                    ),
                    MlDsaPublicKey::Expanded(key) => (&[][..], key.raw(set)?),
                };
                Ok(sys::ecc_mldsa_verify_job {
                    public_key: encoded.into(),
                    expanded_public_key,
                    input: jobs[i].input.raw()?,
                    signature: jobs[i].signature.into(),
                    status: PENDING,
                })
            };
            // SAFETY: the core expanded the keys for this set, they and the inputs are borrowed,
            // and there is no output.
            unsafe { call.verify(sys::ecc_mldsa_verify, set.raw(), jobs.len(), describe) }
        })
    }
}

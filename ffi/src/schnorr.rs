//! Schnorr signatures on secp256k1 (BIP-340). Taproot's tweaks and key derivation are not offered.

use std::fmt;

use crate::bytes::wipe;
use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::key::{RawKeys, with_random};
use crate::key_table::Tables;
use crate::named::named_enum;
use crate::{Batch, Bytes, DhCurve, Engine, Field, Key, KeyTable, PrivateKey, Result, sys};

const KEY_LEN: usize = sys::ECC_SCHNORR_KEY_BYTES as usize;
const SIGNATURE_LEN: usize = sys::ECC_SCHNORR_SIGNATURE_BYTES as usize;

/// A Schnorr signature: the x-coordinate of R, then s.
pub type SchnorrSignature = Bytes<SIGNATURE_LEN>;

named_enum! {
    /// A Schnorr scheme whose public keys are x-coordinates.
    pub enum Schnorr("Schnorr algorithm") -> (sys::ecc_schnorr_id, DhCurve) {
        Bip340 = "bip340" => (sys::ECC_BIP340, DhCurve::Secp256k1),
    }
}

impl Schnorr {
    /// The curve whose private keys it takes.
    pub const fn curve(self) -> DhCurve {
        self.spec().1
    }

    /// The length of a private key, and of a public key.
    pub const fn key_len(self) -> usize {
        KEY_LEN
    }

    /// The length of a signature.
    pub const fn signature_len(self) -> usize {
        SIGNATURE_LEN
    }

    pub(crate) const fn raw(self) -> sys::ecc_schnorr_id {
        self.spec().0
    }
}

/// An expanded private key, wiped on drop. [`Engine::schnorr_keys`] and
/// [`Engine::generate_schnorr_keys`] make it.
#[derive(Clone)]
pub struct SchnorrKey {
    scheme: Schnorr,
    private_key: PrivateKey,
    expanded: sys::ecc_schnorr_key,
}

impl SchnorrKey {
    /// The scheme that it signs in.
    pub fn scheme(&self) -> Schnorr {
        self.scheme
    }

    /// The big-endian scalar, as it was given or drawn.
    pub fn private_key(&self) -> &PrivateKey {
        &self.private_key
    }

    /// The key that verifies its signatures.
    pub fn public_key(&self) -> &[u8] {
        &self.expanded.public_key
    }
}

impl Drop for SchnorrKey {
    fn drop(&mut self) {
        wipe(&mut self.expanded.scalar);
    }
}

impl fmt::Debug for SchnorrKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchnorrKey").finish_non_exhaustive()
    }
}

/// A job of [`Engine::schnorr_sign`].
#[derive(Clone, Copy)]
pub struct SchnorrSignJob<'a> {
    /// The signer's key.
    pub key: Key<'a, SchnorrKey>,
    /// Of any length. It is signed as it is, not hashed first.
    pub message: &'a [u8],
}

/// A job of [`Engine::schnorr_verify`].
#[derive(Clone, Copy)]
pub struct SchnorrVerifyJob<'a> {
    /// An x-coordinate.
    pub public_key: &'a [u8],
    /// What was signed.
    pub message: &'a [u8],
    /// Of any length; the wrong one makes it invalid.
    pub signature: &'a [u8],
}

raw_jobs!(
    sys::ecc_schnorr_keygen_job,
    sys::ecc_schnorr_sign_job,
    sys::ecc_schnorr_verify_job
);

impl Call {
    fn schnorr_keys(
        &mut self,
        scheme: Schnorr,
        private_keys: &[impl AsRef<[u8]>],
    ) -> Vec<Result<SchnorrKey>> {
        let mut keys = slots(private_keys.len(), || SchnorrKey {
            scheme,
            private_key: PrivateKey::zeroed(KEY_LEN),
            expanded: sys::ecc_schnorr_key {
                scalar: [0; _],
                public_key: [0; _],
            },
        });
        let describe = |i: usize, key: &mut SchnorrKey| {
            let private_key = Field::PrivateKey.exactly(KEY_LEN, private_keys[i].as_ref())?;
            key.private_key.set(private_key);
            Ok(Some(sys::ecc_schnorr_keygen_job {
                private_key: private_key.into(),
                key: &raw mut key.expanded,
                status: PENDING,
            }))
        };
        // SAFETY: the private keys are borrowed, and each expanded key is in its own slot.
        unsafe { self.run(sys::ecc_schnorr_keygen, scheme.raw(), &mut keys, describe) };
        keys
    }

    fn schnorr_sign(
        &mut self,
        scheme: Schnorr,
        jobs: &[SchnorrSignJob<'_>],
        aux: &[&[u8]],
    ) -> Vec<Result<SchnorrSignature>> {
        let keys = RawKeys::load(jobs.iter().map(|job| Some(job.key)), |raw| {
            self.uncounted().schnorr_keys(scheme, raw)
        });
        let mut signatures = slots(jobs.len(), || SchnorrSignature::zeroed(SIGNATURE_LEN));
        let describe = |i: usize, signature: &mut SchnorrSignature| {
            Ok(Some(sys::ecc_schnorr_sign_job {
                key: &raw const keys.get(i, jobs[i].key)?.expanded,
                message: jobs[i].message.into(),
                aux: aux[i].into(),
                signature: signature.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the core expanded the keys, they and the inputs are borrowed, and a slot has room
        // for a signature.
        unsafe {
            self.run(
                sys::ecc_schnorr_sign,
                scheme.raw(),
                &mut signatures,
                describe,
            )
        };
        signatures
    }
}

impl Engine {
    /// Expands each private key, which also gives its public key.
    pub fn schnorr_keys(
        &self,
        scheme: Schnorr,
        private_keys: &[impl AsRef<[u8]>],
    ) -> Batch<SchnorrKey> {
        self.batch(|call| call.schnorr_keys(scheme, private_keys))
    }

    /// Makes `n` keys from the operating system's randomness.
    pub fn generate_schnorr_keys(&self, scheme: Schnorr, n: usize) -> Batch<SchnorrKey> {
        let curve = scheme.curve();
        self.batch(|call| curve.with_random_keys(n, |keys| call.schnorr_keys(scheme, keys)))
    }

    /// Signs each message, with fresh auxiliary randomness.
    pub fn schnorr_sign(
        &self,
        scheme: Schnorr,
        jobs: &[SchnorrSignJob<'_>],
    ) -> Batch<SchnorrSignature> {
        self.batch(|call| {
            with_random(jobs.len(), KEY_LEN, |aux| {
                call.schnorr_sign(scheme, jobs, aux)
            })
        })
    }

    /// For known-answer tests only: a nonce that repeats helps a fault attack.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_schnorr_sign_with_aux(
        &self,
        scheme: Schnorr,
        jobs: &[SchnorrSignJob<'_>],
        aux: &[&[u8]],
    ) -> Batch<SchnorrSignature> {
        self.batch(|call| call.schnorr_sign(scheme, jobs, aux))
    }

    /// Checks each signature. **A wrong or malformed signature is `Ok(false)`**; errors are for
    /// a key of the wrong length, or one that is not the x-coordinate of a point.
    pub fn schnorr_verify(&self, scheme: Schnorr, jobs: &[SchnorrVerifyJob<'_>]) -> Batch<bool> {
        self.schnorr_verify_with_tables(scheme, jobs, &[])
    }

    /// As [`Self::schnorr_verify`], and faster for each job that has its key's table in `tables`.
    ///
    /// # Panics
    ///
    /// Unless `tables` is empty or as long as `jobs`.
    pub fn schnorr_verify_with_tables(
        &self,
        scheme: Schnorr,
        jobs: &[SchnorrVerifyJob<'_>],
        tables: &[Option<&KeyTable>],
    ) -> Batch<bool> {
        let tables = Tables::new(self, scheme, jobs.len(), tables);
        let describe = |i: usize, table| {
            let job = &jobs[i];
            Ok(sys::ecc_schnorr_verify_job {
                public_key: Field::PublicKey.exactly(KEY_LEN, job.public_key)?.into(),
                message: job.message.into(),
                signature: job.signature.into(),
                status: PENDING,
                table,
            })
        };
        let kernels = [sys::ecc_schnorr_verify, sys::ecc_schnorr_verify_fixed];
        let keys = (tables, |i: usize| jobs[i].public_key);
        // SAFETY: the inputs are borrowed, there is no output, and the tables are this scheme's.
        self.batch(|call| unsafe {
            call.verify_with_tables(kernels, scheme.raw(), jobs.len(), keys, describe)
        })
    }
}

//! EdDSA (RFC 8032) and qDSA.

use std::fmt;

use crate::bytes::wipe;
use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::key::{RawKeys, same_algorithm, with_random};
use crate::key_table::Tables;
use crate::named::named_enum;
use crate::{Batch, Bytes, Engine, Error, Field, Key, KeyTable, PrivateKey, Result, sys};

/// An EdDSA signature: R, then S.
pub type Signature = Bytes<{ 2 * sys::ECC_EDDSA_MAX_KEY_BYTES as usize }>;

named_enum! {
    /// EdDSA on a curve, or its relative qDSA.
    pub enum Eddsa("EdDSA algorithm") -> (sys::ecc_eddsa_id, usize) {
        Ed25519 = "ed25519" => (sys::ECC_ED25519, 32),
        Ed448 = "ed448" => (sys::ECC_ED448, 57),
        /// qDSA on Curve25519, which signs much as EdDSA does but has no context and no prehash.
        /// Verification accepts both s and -s.
        Qdsa25519 = "qdsa25519" => (sys::ECC_QDSA25519, 32),
        /// The same signatures. The public key has its sign in the top bit, so only s is accepted.
        Qdsa25519Strict = "qdsa25519-strict" => (sys::ECC_QDSA25519_STRICT, 32),
    }
}

impl Eddsa {
    /// The longest context.
    pub const MAX_CONTEXT_LEN: usize = sys::ECC_EDDSA_MAX_CONTEXT_BYTES as usize;

    /// The length of PH(message).
    pub const PREHASH_LEN: usize = sys::ECC_EDDSA_PREHASH_BYTES as usize;

    /// The length of a private key, and of a public key.
    pub const fn key_len(self) -> usize {
        self.spec().1
    }

    /// The length of a signature.
    pub const fn signature_len(self) -> usize {
        2 * self.key_len()
    }

    /// Whether it has a context and a prehashed variant.
    pub const fn has_variants(self) -> bool {
        matches!(self, Self::Ed25519 | Self::Ed448)
    }

    pub(crate) const fn raw(self) -> sys::ecc_eddsa_id {
        self.spec().0
    }
}

/// An expanded private key, wiped on drop.
///
/// It can only be made from a private key, by [`Engine::signing_keys`] or
/// [`Engine::generate_signing_keys`]: signing with a public key that is not its own would give the
/// private key away.
#[derive(Clone)]
pub struct SigningKey {
    curve: Eddsa,
    private_key: PrivateKey,
    expanded: sys::ecc_eddsa_key,
}

impl SigningKey {
    /// The curve that it signs on.
    pub fn curve(&self) -> Eddsa {
        self.curve
    }

    /// The RFC 8032 private key that it was expanded from.
    pub fn private_key(&self) -> &PrivateKey {
        &self.private_key
    }

    /// The key that verifies its signatures.
    pub fn public_key(&self) -> &[u8] {
        &self.expanded.public_key[..self.curve.key_len()]
    }
}

impl Drop for SigningKey {
    fn drop(&mut self) {
        wipe(&mut self.expanded.scalar);
        wipe(&mut self.expanded.prefix);
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey")
            .field("curve", &self.curve)
            .finish_non_exhaustive()
    }
}

/// Which variant of EdDSA a job uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EddsaMode {
    /// Plain EdDSA. On Ed25519, a context that is not empty selects Ed25519ctx.
    #[default]
    Pure,
    /// The ph variant, of a whole message.
    Prehash,
    /// The ph variant, where the message is already PH(message).
    Prehashed,
}

/// What is signed or verified.
#[derive(Clone, Copy, Default)]
pub struct EddsaInput<'a> {
    /// The message, or its digest in [`EddsaMode::Prehashed`].
    pub message: &'a [u8],
    /// At most [`Eddsa::MAX_CONTEXT_LEN`] bytes.
    pub context: &'a [u8],
    /// The variant.
    pub mode: EddsaMode,
}

impl<'a> EddsaInput<'a> {
    /// A message for plain EdDSA, with no context.
    pub fn new(message: &'a [u8]) -> Self {
        Self {
            message,
            ..Self::default()
        }
    }

    fn raw(self, curve: Eddsa) -> Result<sys::ecc_eddsa_input> {
        let variants = [
            (Field::Context, !self.context.is_empty()),
            (Field::Prehash, self.mode != EddsaMode::Pure),
        ];
        for (field, asked) in variants {
            if asked && !curve.has_variants() {
                let algorithm = curve.name();
                return Err(Error::Unused { field, algorithm });
            }
        }
        Field::Context.at_most(Eddsa::MAX_CONTEXT_LEN, self.context.len())?;
        let mode = match self.mode {
            EddsaMode::Pure => sys::ECC_EDDSA_PURE,
            EddsaMode::Prehash => sys::ECC_EDDSA_PREHASH,
            EddsaMode::Prehashed => {
                Field::Digest.exactly(Eddsa::PREHASH_LEN, self.message)?;
                sys::ECC_EDDSA_PREHASHED
            }
        };
        Ok(sys::ecc_eddsa_input {
            message: self.message.into(),
            context: self.context.into(),
            mode,
        })
    }
}

/// A job of [`Engine::sign`].
#[derive(Clone, Copy)]
pub struct SignJob<'a> {
    /// The signer's key.
    pub key: Key<'a, SigningKey>,
    /// What to sign.
    pub input: EddsaInput<'a>,
}

/// A job of [`Engine::verify`].
#[derive(Clone, Copy)]
pub struct VerifyJob<'a> {
    /// The signer's key.
    pub public_key: &'a [u8],
    /// What was signed.
    pub input: EddsaInput<'a>,
    /// Of any length; the wrong one makes it invalid.
    pub signature: &'a [u8],
}

raw_jobs!(
    sys::ecc_eddsa_keygen_job,
    sys::ecc_eddsa_sign_job,
    sys::ecc_eddsa_verify_job
);

impl Call {
    fn signing_keys(
        &mut self,
        curve: Eddsa,
        private_keys: &[impl AsRef<[u8]>],
    ) -> Vec<Result<SigningKey>> {
        let mut keys = slots(private_keys.len(), || SigningKey {
            curve,
            private_key: PrivateKey::zeroed(curve.key_len()),
            expanded: sys::ecc_eddsa_key {
                scalar: [0; _],
                prefix: [0; _],
                public_key: [0; _],
            },
        });
        let describe = |i: usize, key: &mut SigningKey| {
            let private_key =
                Field::PrivateKey.exactly(curve.key_len(), private_keys[i].as_ref())?;
            key.private_key.set(private_key);
            Ok(Some(sys::ecc_eddsa_keygen_job {
                private_key: private_key.into(),
                key: &raw mut key.expanded,
                status: PENDING,
            }))
        };
        // SAFETY: the private keys are borrowed, and each expanded key is in its own slot.
        unsafe { self.run(sys::ecc_eddsa_keygen, curve.raw(), &mut keys, describe) };
        keys
    }
}

impl Engine {
    /// Expands each private key, which also gives its public key.
    pub fn signing_keys(
        &self,
        curve: Eddsa,
        private_keys: &[impl AsRef<[u8]>],
    ) -> Batch<SigningKey> {
        self.batch(|call| call.signing_keys(curve, private_keys))
    }

    /// Makes `n` signing keys from the operating system's randomness.
    pub fn generate_signing_keys(&self, curve: Eddsa, n: usize) -> Batch<SigningKey> {
        self.batch(|call| with_random(n, curve.key_len(), |keys| call.signing_keys(curve, keys)))
    }

    /// Signs each input. Signatures are deterministic.
    pub fn sign(&self, curve: Eddsa, jobs: &[SignJob<'_>]) -> Batch<Signature> {
        self.batch(|call| {
            let keys = RawKeys::load(jobs.iter().map(|job| Some(job.key)), |raw| {
                call.uncounted().signing_keys(curve, raw)
            });
            let mut signatures = slots(jobs.len(), || Signature::zeroed(curve.signature_len()));
            let describe = |i: usize, signature: &mut Signature| {
                let key = keys.get(i, jobs[i].key)?;
                same_algorithm(curve.name(), key.curve.name())?;
                Ok(Some(sys::ecc_eddsa_sign_job {
                    key: &raw const key.expanded,
                    input: jobs[i].input.raw(curve)?,
                    signature: signature.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the core expanded the keys for this curve, they and the inputs are borrowed,
            // and a slot has room for any signature.
            unsafe { call.run(sys::ecc_eddsa_sign, curve.raw(), &mut signatures, describe) };
            signatures
        })
    }

    /// Checks each signature. **A wrong or malformed signature is `Ok(false)`**; errors are for
    /// a bad key, context or digest.
    ///
    /// A key of small order is an error. Otherwise the verdict is OpenSSL's, whatever else is in the
    /// batch. For Ed25519: cofactorless, R compared as bytes, S below the order, non-canonical keys
    /// accepted. For Ed448: cofactored, S below the order, the key and R canonical and with x other
    /// than 0.
    pub fn verify(&self, curve: Eddsa, jobs: &[VerifyJob<'_>]) -> Batch<bool> {
        self.verify_with_tables(curve, jobs, &[])
    }

    /// As [`Self::verify`], and faster for each job that has its key's table in `tables`.
    ///
    /// # Panics
    ///
    /// Unless `tables` is empty or as long as `jobs`.
    pub fn verify_with_tables(
        &self,
        curve: Eddsa,
        jobs: &[VerifyJob<'_>],
        tables: &[Option<&KeyTable>],
    ) -> Batch<bool> {
        let tables = Tables::new(self, curve, jobs.len(), tables);
        self.batch(|call| {
            let describe = |i: usize, table| {
                let VerifyJob {
                    public_key,
                    input,
                    signature,
                } = jobs[i];
                Ok(sys::ecc_eddsa_verify_job {
                    public_key: Field::PublicKey
                        .exactly(curve.key_len(), public_key)?
                        .into(),
                    input: input.raw(curve)?,
                    signature: signature.into(),
                    status: PENDING,
                    table,
                })
            };
            let kernels = [sys::ecc_eddsa_verify, sys::ecc_eddsa_verify_fixed];
            let keys = (tables, |i: usize| jobs[i].public_key);
            // SAFETY: the inputs are borrowed, there is no output, and the tables are this curve's.
            let mut verdicts = unsafe {
                call.verify_with_tables(kernels, curve.raw(), jobs.len(), keys, describe)
            };
            for verdict in &mut verdicts {
                if let Err(error @ Error::LowOrderPoint) = verdict {
                    *error = Error::SmallOrderKey;
                }
            }
            verdicts
        })
    }
}

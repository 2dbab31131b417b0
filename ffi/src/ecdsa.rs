//! ECDSA (FIPS 186-5) with the deterministic nonces of RFC 6979.

use der::asn1::{AnyRef, UintRef};
use der::{Decode, Encode};

use crate::call::{PENDING, raw_jobs, slots};
use crate::key_table::Tables;
use crate::named::named_enum;
use crate::{Batch, Bytes, DhCurve, Engine, Error, Field, Hash, KeyTable, Result, sys};

const MAX_RAW_LEN: usize = sys::ECC_ECDSA_MAX_SIGNATURE_BYTES as usize;

/// The sequence's header, and those of two integers. P-521's never need a sign byte.
const MAX_DER_LEN: usize = 3 + 2 * 2 + MAX_RAW_LEN;

/// An ECDSA signature, in the [`SignatureFormat`] that its job asked for.
pub type EcdsaSignature = Bytes<MAX_DER_LEN>;

struct Spec {
    raw: sys::ecc_ecdsa_id,
    curve: DhCurve,
    hash: Hash,
    hashes: &'static [Hash],
    formats: &'static [SignatureFormat],
}

const fn nist(raw: sys::ecc_ecdsa_id, curve: DhCurve, hash: Hash) -> Spec {
    Spec {
        raw,
        curve,
        hash,
        hashes: Hash::SHA2,
        formats: &[SignatureFormat::Der, SignatureFormat::Raw],
    }
}

named_enum! {
    /// A curve for ECDSA.
    pub enum Ecdsa("ECDSA algorithm") -> Spec {
        P256 = "ecdsa-p256" => nist(sys::ECC_ECDSA_P256, DhCurve::P256, Hash::Sha256),
        P384 = "ecdsa-p384" => nist(sys::ECC_ECDSA_P384, DhCurve::P384, Hash::Sha384),
        P521 = "ecdsa-p521" => nist(sys::ECC_ECDSA_P521, DhCurve::P521, Hash::Sha512),
        /// With libsecp256k1's signatures: s is in the lower half of its range, and the nonce comes
        /// from SHA-256 whatever the hash.
        Secp256k1 = "ecdsa-secp256k1" => Spec {
            raw: sys::ECC_ECDSA_SECP256K1,
            curve: DhCurve::Secp256k1,
            hash: Hash::Sha256,
            hashes: &[Hash::Sha256, Hash::Sha384, Hash::Sha512, Hash::Keccak256],
            formats: SignatureFormat::ALL,
        },
    }
}

impl Ecdsa {
    /// The curve of its keys, which [`Engine::key_pairs`] and [`Engine::generate_key_pairs`] make.
    pub const fn curve(self) -> DhCurve {
        self.spec().curve
    }

    /// The hash that matches its strength.
    pub const fn hash(self) -> Hash {
        self.spec().hash
    }

    /// The hashes that a job may name.
    pub const fn hashes(self) -> &'static [Hash] {
        self.spec().hashes
    }

    /// The formats that a job may name.
    pub const fn formats(self) -> &'static [SignatureFormat] {
        self.spec().formats
    }

    /// The length of a [`SignatureFormat::Raw`] signature.
    pub const fn raw_signature_len(self) -> usize {
        2 * self.curve().private_key_len()
    }

    pub(crate) const fn raw(self) -> sys::ecc_ecdsa_id {
        self.spec().raw
    }

    fn check_format(self, format: SignatureFormat) -> Result<()> {
        match self.formats().contains(&format) {
            true => Ok(()),
            false => Err(Error::FormatNotOffered(format, self)),
        }
    }
}

named_enum! {
    /// How the two integers of an ECDSA signature are written.
    #[derive(Default)]
    pub enum SignatureFormat("format") -> Option<usize> {
        /// An ASN.1 sequence, as in X.509 and OpenSSL:
        #[default]
        Der = "der" => None,
        /// r, then s, each as wide as a private key, as in JWS:
        Raw = "raw" => Some(0),
        /// r, s and a byte, 0 or 1, by which the public key can be recovered. Only this format
        /// refuses an s in the upper half. For secp256k1 alone:
        Recoverable = "recoverable" => Some(1),
    }
}

impl SignatureFormat {
    /// The length of a signature, or `None` where it varies.
    pub const fn signature_len(self, curve: Ecdsa) -> Option<usize> {
        match self.spec() {
            Some(extra) => Some(curve.raw_signature_len() + extra),
            None => None,
        }
    }

    /// From the core's signature, which has a recovery byte on a curve that offers one.
    fn write(self, curve: Ecdsa, signature: &[u8]) -> EcdsaSignature {
        match self.signature_len(curve) {
            Some(len) => Bytes::copied(&signature[..len]),
            None => to_der(&signature[..curve.raw_signature_len()]),
        }
    }

    /// For the core. A malformed signature becomes an empty one, so that the key is still checked.
    fn read(self, curve: Ecdsa, signature: &[u8]) -> EcdsaSignature {
        let read = match self.signature_len(curve) {
            Some(len) => (signature.len() == len).then(|| Bytes::copied(signature)),
            None => from_der(curve, signature),
        };
        read.unwrap_or(Bytes::zeroed(0))
    }
}

fn to_der(raw: &[u8]) -> EcdsaSignature {
    let (r, s) = raw.split_at(raw.len() / 2);
    let integers = [r, s].map(|half| UintRef::new(half).expect("it is short"));
    let mut buffer = [0; MAX_DER_LEN];
    let encoded = integers.encode_to_slice(&mut buffer);
    Bytes::copied(encoded.expect("there is room for any signature"))
}

/// `None` unless `der` is exactly the one encoding of two integers that fit the curve.
fn from_der(curve: Ecdsa, der: &[u8]) -> Option<EcdsaSignature> {
    let width = curve.raw_signature_len() / 2;
    let mut raw = [0; MAX_RAW_LEN];
    let integers = AnyRef::from_der(der)
        .ok()?
        .sequence(|reader| der::Result::Ok([UintRef::decode(reader)?, UintRef::decode(reader)?]));
    for (half, integer) in raw.chunks_exact_mut(width).zip(integers.ok()?) {
        let digits = integer.as_bytes();
        half[width.checked_sub(digits.len())?..].copy_from_slice(digits);
    }
    Some(Bytes::copied(&raw[..2 * width]))
}

/// What is signed or verified.
#[derive(Clone, Copy)]
pub struct EcdsaInput<'a> {
    /// The message, or its digest.
    pub message: &'a [u8],
    /// Hashes the message and, on the NIST curves, derives the nonce.
    pub hash: Hash,
    /// Whether `message` is already the digest, which must have the hash's length.
    pub is_digest: bool,
}

impl<'a> EcdsaInput<'a> {
    /// A whole message.
    pub fn new(hash: Hash, message: &'a [u8]) -> Self {
        Self {
            message,
            hash,
            is_digest: false,
        }
    }

    fn raw(self, curve: Ecdsa) -> Result<sys::ecc_ecdsa_input> {
        if !curve.hashes().contains(&self.hash) {
            return Err(Error::HashNotOffered(self.hash, curve));
        }
        if self.is_digest {
            Field::Digest.exactly(self.hash.digest_len(), self.message)?;
        }
        Ok(sys::ecc_ecdsa_input {
            message: self.message.into(),
            hash: self.hash.raw(),
            is_digest: self.is_digest,
        })
    }
}

/// A job of [`Engine::ecdsa_sign`].
#[derive(Clone, Copy)]
pub struct EcdsaSignJob<'a> {
    /// A big-endian scalar of the curve's width.
    pub private_key: &'a [u8],
    /// What to sign.
    pub input: EcdsaInput<'a>,
    /// How to write the signature.
    pub format: SignatureFormat,
}

/// A job of [`Engine::ecdsa_verify`].
#[derive(Clone, Copy)]
pub struct EcdsaVerifyJob<'a> {
    /// A SEC 1 point, compressed or not.
    pub public_key: &'a [u8],
    /// What was signed.
    pub input: EcdsaInput<'a>,
    /// Of any length; the wrong one makes it invalid.
    pub signature: &'a [u8],
    /// The only format in which the signature is read.
    pub format: SignatureFormat,
}

raw_jobs!(sys::ecc_ecdsa_sign_job, sys::ecc_ecdsa_verify_job);

impl Engine {
    /// Signs each input. Signatures are deterministic. On the NIST curves, s may lie in either
    /// half of its range.
    pub fn ecdsa_sign(&self, curve: Ecdsa, jobs: &[EcdsaSignJob<'_>]) -> Batch<EcdsaSignature> {
        self.batch(|call| {
            let blank = || EcdsaSignature::zeroed(curve.raw_signature_len() + 1);
            let mut signatures = slots(jobs.len(), blank);
            let key_len = curve.curve().private_key_len();
            let describe = |i: usize, signature: &mut EcdsaSignature| {
                curve.check_format(jobs[i].format)?;
                let private_key = Field::PrivateKey.exactly(key_len, jobs[i].private_key)?;
                Ok(Some(sys::ecc_ecdsa_sign_job {
                    private_key: private_key.into(),
                    input: jobs[i].input.raw(curve)?,
                    signature: signature.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the inputs are borrowed, and a slot has room for any signature.
            unsafe { call.run(sys::ecc_ecdsa_sign, curve.raw(), &mut signatures, describe) };
            for (job, slot) in jobs.iter().zip(&mut signatures) {
                if let Ok(signature) = slot {
                    *signature = job.format.write(curve, signature);
                }
            }
            signatures
        })
    }

    /// Checks each signature. **A wrong or malformed signature is `Ok(false)`**; errors are for
    /// a bad key or digest, and for a hash or a format that the curve does not have.
    pub fn ecdsa_verify(&self, curve: Ecdsa, jobs: &[EcdsaVerifyJob<'_>]) -> Batch<bool> {
        self.ecdsa_verify_with_tables(curve, jobs, &[])
    }

    /// As [`Self::ecdsa_verify`], and faster for each job that has its key's table in `tables`.
    ///
    /// # Panics
    ///
    /// Unless `tables` is empty or as long as `jobs`.
    pub fn ecdsa_verify_with_tables(
        &self,
        curve: Ecdsa,
        jobs: &[EcdsaVerifyJob<'_>],
        tables: &[Option<&KeyTable>],
    ) -> Batch<bool> {
        let tables = Tables::new(self, curve, jobs.len(), tables);
        self.batch(|call| {
            let decode = |job: &EcdsaVerifyJob<'_>| job.format.read(curve, job.signature);
            let decoded: Vec<_> = jobs.iter().map(decode).collect();
            let describe = |i: usize, table| {
                let job = &jobs[i];
                curve.check_format(job.format)?;
                Ok(sys::ecc_ecdsa_verify_job {
                    public_key: curve.curve().public_key(Field::PublicKey, job.public_key)?,
                    input: job.input.raw(curve)?,
                    signature: decoded[i][..].into(),
                    status: PENDING,
                    table,
                })
            };
            let kernels = [sys::ecc_ecdsa_verify, sys::ecc_ecdsa_verify_fixed];
            let keys = (tables, |i: usize| jobs[i].public_key);
            // SAFETY: the inputs are borrowed, there is no output, and the tables are this curve's.
            unsafe { call.verify_with_tables(kernels, curve.raw(), jobs.len(), keys, describe) }
        })
    }
}

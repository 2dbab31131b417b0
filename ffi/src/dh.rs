//! Diffie-Hellman.

use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::key::with_accepted_random;
use crate::named::named_enum;
use crate::{Batch, Engine, Error, Field, PrivateKey, PublicKey, Result, Secret, sys};

/// The result of an exchange or of a KEM.
pub type SharedSecret = Secret<{ sys::ECC_MAX_SHARED_SECRET_BYTES as usize }>;

const SEC1_IDENTITY: &[u8] = &[0];

struct Spec {
    raw: sys::ecc_dh_id,
    private_key: usize,
    public_key: usize,
    shared_secret: usize,
}

named_enum! {
    /// A curve for key exchange.
    pub enum DhCurve("key exchange algorithm") -> Spec {
        X25519 = "x25519" => Spec { raw: sys::ECC_X25519, private_key: 32, public_key: 32, shared_secret: 32 },
        X448 = "x448" => Spec { raw: sys::ECC_X448, private_key: 56, public_key: 56, shared_secret: 56 },
        P256 = "ecdh-p256" => Spec { raw: sys::ECC_ECDH_P256, private_key: 32, public_key: 65, shared_secret: 32 },
        P384 = "ecdh-p384" => Spec { raw: sys::ECC_ECDH_P384, private_key: 48, public_key: 97, shared_secret: 48 },
        P521 = "ecdh-p521" => Spec { raw: sys::ECC_ECDH_P521, private_key: 66, public_key: 133, shared_secret: 66 },
        /// A binary curve. It is in no standard, and its formats are this project's own.
        Gls254 = "ecdh-gls254" => Spec { raw: sys::ECC_ECDH_GLS254, private_key: 32, public_key: 32, shared_secret: 32 },
        Secp256k1 = "ecdh-secp256k1" => Spec { raw: sys::ECC_ECDH_SECP256K1, private_key: 32, public_key: 65, shared_secret: 32 },
    }
}

impl DhCurve {
    /// The length of a private key.
    pub const fn private_key_len(self) -> usize {
        self.spec().private_key
    }

    /// The length of a public key. Compressed SEC 1 points are read too.
    pub const fn public_key_len(self) -> usize {
        self.spec().public_key
    }

    /// The length of a shared secret.
    pub const fn shared_secret_len(self) -> usize {
        self.spec().shared_secret
    }

    pub(crate) const fn raw(self) -> sys::ecc_dh_id {
        self.spec().raw
    }

    /// Whether its public keys are SEC 1 points, as on the NIST curves and secp256k1.
    pub const fn has_sec1_keys(self) -> bool {
        matches!(self, Self::P256 | Self::P384 | Self::P521 | Self::Secp256k1)
    }

    /// Whether `key` has the length of a compressed SEC 1 point.
    pub(crate) const fn is_compressed(self, key: &[u8]) -> bool {
        self.has_sec1_keys() && key.len() == 1 + self.private_key_len()
    }

    /// `key`, if its length suits a public key.
    pub(crate) fn public_key(self, field: Field, key: &[u8]) -> Result<sys::ecc_bytes> {
        if self.has_sec1_keys() && key == SEC1_IDENTITY {
            return Err(Error::InvalidPoint);
        }
        if !self.is_compressed(key) {
            field.exactly(self.public_key_len(), key)?;
        }
        Ok(key.into())
    }

    /// Gives `body` `n` fresh private keys.
    pub(crate) fn with_random_keys<T>(
        self,
        n: usize,
        body: impl FnOnce(&[&[u8]]) -> Vec<Result<T>>,
    ) -> Vec<Result<T>> {
        // SAFETY: there are `n` keys of this curve's length.
        let accept = |keys: &mut [u8]| unsafe {
            sys::ecc_dh_keys_from_random(self.raw(), keys.as_mut_ptr(), n)
        };
        with_accepted_random(n, self.private_key_len(), accept, body)
    }
}

/// A private key and its public key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyPair {
    /// As it was given or drawn. RFC 7748's clamping happens at each use.
    pub private_key: PrivateKey,
    /// What the other party needs.
    pub public_key: PublicKey,
}

impl KeyPair {
    pub(crate) fn blank(curve: DhCurve) -> Self {
        Self {
            private_key: PrivateKey::zeroed(curve.private_key_len()),
            public_key: PublicKey::zeroed(curve.public_key_len()),
        }
    }
}

/// A type that [`Call::key_pairs`] can fill.
pub(crate) trait HoldsKeyPair {
    fn pair(&mut self) -> &mut KeyPair;
}

impl HoldsKeyPair for KeyPair {
    fn pair(&mut self) -> &mut Self {
        self
    }
}

/// A job of [`Engine::exchange`].
#[derive(Clone, Copy)]
pub struct ExchangeJob<'a> {
    /// Our key.
    pub private_key: &'a [u8],
    /// The other party's key.
    pub peer_public_key: &'a [u8],
}

raw_jobs!(
    sys::ecc_dh_keygen_job,
    sys::ecc_dh_normalize_job,
    sys::ecc_dh_shared_job
);

impl Call {
    pub(crate) fn exchange<'a>(
        &mut self,
        curve: DhCurve,
        n: usize,
        job: impl Fn(usize) -> Result<ExchangeJob<'a>>,
    ) -> Vec<Result<SharedSecret>> {
        let mut secrets = slots(n, || SharedSecret::zeroed(curve.shared_secret_len()));
        let describe = |i: usize, secret: &mut SharedSecret| {
            let ExchangeJob {
                private_key,
                peer_public_key,
            } = job(i)?;
            Field::PrivateKey.exactly(curve.private_key_len(), private_key)?;
            Ok(Some(sys::ecc_dh_shared_job {
                private_key: private_key.into(),
                peer_public_key: curve.public_key(Field::PeerPublicKey, peer_public_key)?,
                shared_secret: secret.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the keys are borrowed, and a slot has room for any shared secret.
        unsafe { self.run(sys::ecc_dh_shared, curve.raw(), &mut secrets, describe) };
        secrets
    }

    /// Fills a `blank()` pair from each private key. `field` names the keys in errors.
    pub(crate) fn key_pairs<P: HoldsKeyPair>(
        &mut self,
        curve: DhCurve,
        field: Field,
        private_keys: &[impl AsRef<[u8]>],
        blank: impl FnMut() -> P,
    ) -> Vec<Result<P>> {
        let mut pairs = slots(private_keys.len(), blank);
        let describe = |i: usize, pair: &mut P| {
            let private_key = field.exactly(curve.private_key_len(), private_keys[i].as_ref())?;
            let pair = pair.pair();
            pair.private_key.set(private_key);
            Ok(Some(sys::ecc_dh_keygen_job {
                private_key: private_key.into(),
                public_key: pair.public_key.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the private keys are borrowed, and a slot has room for any public key.
        unsafe { self.run(sys::ecc_dh_keygen, curve.raw(), &mut pairs, describe) };
        pairs
    }

    pub(crate) fn normalize_public_keys(
        &mut self,
        curve: DhCurve,
        keys: &[impl AsRef<[u8]>],
    ) -> Vec<Result<PublicKey>> {
        let mut normal = slots(keys.len(), || PublicKey::zeroed(curve.public_key_len()));
        let describe = |i: usize, key: &mut PublicKey| {
            Ok(Some(sys::ecc_dh_normalize_job {
                given: curve.public_key(Field::PublicKey, keys[i].as_ref())?,
                public_key: key.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the keys are borrowed, and a slot has room for any public key.
        unsafe { self.run(sys::ecc_dh_normalize, curve.raw(), &mut normal, describe) };
        normal
    }
}

impl Engine {
    /// Derives the public key of each private key.
    pub fn key_pairs(&self, curve: DhCurve, private_keys: &[impl AsRef<[u8]>]) -> Batch<KeyPair> {
        let blank = || KeyPair::blank(curve);
        self.batch(|call| call.key_pairs(curve, Field::PrivateKey, private_keys, blank))
    }

    /// Makes `n` key pairs from the operating system's randomness.
    pub fn generate_key_pairs(&self, curve: DhCurve, n: usize) -> Batch<KeyPair> {
        let blank = || KeyPair::blank(curve);
        self.batch(|call| {
            curve.with_random_keys(n, |keys| {
                call.key_pairs(curve, Field::PrivateKey, keys, blank)
            })
        })
    }

    /// Checks that each SEC 1 key is on its curve, and uncompresses it. Other keys come back as
    /// they are: those of GLS254 must be of prime order, and the rest need only the right length.
    pub fn normalize_public_keys(
        &self,
        curve: DhCurve,
        keys: &[impl AsRef<[u8]>],
    ) -> Batch<PublicKey> {
        self.batch(|call| call.normalize_public_keys(curve, keys))
    }

    /// Computes each raw shared secret. Pass it through a KDF before using it as a key.
    ///
    /// A low-order peer key fails its job with [`Error::LowOrderPoint`], and one that is not on a
    /// SEC 1 curve, or not of prime order on GLS254, with [`Error::InvalidPoint`].
    pub fn exchange(&self, curve: DhCurve, jobs: &[ExchangeJob<'_>]) -> Batch<SharedSecret> {
        self.batch(|call| call.exchange(curve, jobs.len(), |i| Ok(jobs[i])))
    }
}

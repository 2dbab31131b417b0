//! The KEMs and their lengths.

use super::ml_kem::Set;
use crate::key::with_random;
use crate::named::named_enum;
use crate::{DhCurve, Error, Field, Kdf, Result, sys};

/// Which of the core's kernels run a KEM.
#[derive(Clone, Copy)]
pub(super) enum Family {
    Dh(DhCurve),
    MlKem(Set),
}

const fn ml_kem(raw: sys::ecc_mlkem_id, lengths: [usize; 2], curve: Option<DhCurve>) -> Family {
    Family::MlKem(Set {
        raw,
        lengths,
        curve,
    })
}

// Of the public key and of the ciphertext (FIPS 203, table 3).
const ML_KEM_512: [usize; 2] = [800, 768];
const ML_KEM_768: [usize; 2] = [1184, 1088];
const ML_KEM_1024: [usize; 2] = [1568, 1568];

named_enum! {
    /// A KEM of HPKE: a DHKEM of RFC 9180, or ML-KEM alone or in a hybrid as in draft-ietf-hpke-pq.
    pub enum Kem("HPKE algorithm") -> (u16, Family, Kdf) {
        X25519 = "hpke-x25519" => (0x0020, Family::Dh(DhCurve::X25519), Kdf::HkdfSha256),
        X448 = "hpke-x448" => (0x0021, Family::Dh(DhCurve::X448), Kdf::HkdfSha512),
        P256 = "hpke-p256" => (0x0010, Family::Dh(DhCurve::P256), Kdf::HkdfSha256),
        P384 = "hpke-p384" => (0x0011, Family::Dh(DhCurve::P384), Kdf::HkdfSha384),
        P521 = "hpke-p521" => (0x0012, Family::Dh(DhCurve::P521), Kdf::HkdfSha512),
        /// ML-KEM-768 with X25519:
        XWing = "hpke-x-wing" => (0x647a, ml_kem(sys::ECC_MLKEM768_X25519, ML_KEM_768, Some(DhCurve::X25519)), Kdf::HkdfSha256),
        MlKem512 = "hpke-ml-kem-512" => (0x0040, ml_kem(sys::ECC_MLKEM512, ML_KEM_512, None), Kdf::HkdfSha256),
        MlKem768 = "hpke-ml-kem-768" => (0x0041, ml_kem(sys::ECC_MLKEM768, ML_KEM_768, None), Kdf::HkdfSha256),
        MlKem1024 = "hpke-ml-kem-1024" => (0x0042, ml_kem(sys::ECC_MLKEM1024, ML_KEM_1024, None), Kdf::HkdfSha384),
        MlKem768P256 = "hpke-ml-kem-768-p256" => (0x0050, ml_kem(sys::ECC_MLKEM768_P256, ML_KEM_768, Some(DhCurve::P256)), Kdf::HkdfSha256),
        MlKem1024P384 = "hpke-ml-kem-1024-p384" => (0x0051, ml_kem(sys::ECC_MLKEM1024_P384, ML_KEM_1024, Some(DhCurve::P384)), Kdf::HkdfSha384),
    }
}

impl Kem {
    /// Its id in the IANA registry.
    pub const fn id(self) -> u16 {
        self.spec().0
    }

    pub(super) const fn family(self) -> Family {
        self.spec().1
    }

    /// The curve of its keys, or of their elliptic part. ML-KEM alone has none.
    pub const fn curve(self) -> Option<DhCurve> {
        match self.family() {
            Family::Dh(curve) => Some(curve),
            Family::MlKem(set) => set.curve,
        }
    }

    /// Whether it is ML-KEM or a hybrid with it.
    pub const fn is_post_quantum(self) -> bool {
        matches!(self.family(), Family::MlKem(_))
    }

    /// Whether a sender can add its own key, as with the DHKEMs.
    pub const fn has_authenticated_mode(self) -> bool {
        !self.is_post_quantum()
    }

    pub(super) fn plain_ml_kem(self) -> Option<Set> {
        match self.family() {
            Family::MlKem(set) if set.curve.is_none() => Some(set),
            _ => None,
        }
    }

    /// The default KDF of the key schedule, which is also the one inside a DHKEM.
    pub const fn kdf(self) -> Kdf {
        self.spec().2
    }

    /// The length of a private key, and the least length of a seed.
    pub const fn private_key_len(self) -> usize {
        match self.family() {
            Family::Dh(curve) => curve.private_key_len(),
            Family::MlKem(set) => set.private_key_len(),
        }
    }

    /// The length of a public key.
    pub const fn public_key_len(self) -> usize {
        match self.family() {
            Family::Dh(curve) => curve.public_key_len(),
            Family::MlKem(set) => set.lengths[0] + set.point_len(),
        }
    }

    /// The length of an encapsulated key.
    pub const fn enc_len(self) -> usize {
        match self.family() {
            Family::Dh(curve) => curve.public_key_len(),
            Family::MlKem(set) => set.lengths[1] + set.point_len(),
        }
    }

    /// The length of a shared secret.
    pub const fn shared_secret_len(self) -> usize {
        match self.family() {
            Family::Dh(_) => self.kdf().hash().digest_len(),
            Family::MlKem(_) => sys::ECC_MLKEM_SECRET_BYTES as usize,
        }
    }

    /// The memory that [`Engine::expand_hpke_keys`](crate::Engine::expand_hpke_keys) adds to a
    /// pair: 3.6 to 11.3 KiB with ML-KEM, and none for a DHKEM.
    pub fn expanded_key_len(self) -> usize {
        match self.family() {
            Family::Dh(_) => 0,
            Family::MlKem(set) => set.sizes().expanded_key,
        }
    }

    /// Refuses a sender's key where there is no authenticated mode.
    pub fn check_sender(self, has_sender: bool) -> Result<()> {
        if has_sender && !self.has_authenticated_mode() {
            return Err(Error::NoAuthenticatedMode(self.name()));
        }
        Ok(())
    }

    pub(super) fn check_seed(self, seed: &[u8]) -> Result<&[u8]> {
        let (field, min, actual) = (Field::Seed, self.private_key_len(), seed.len());
        if actual < min {
            return Err(Error::TooShort { field, min, actual });
        }
        Ok(seed)
    }

    /// Gives `body` the randomness of `n` encapsulations.
    pub(super) fn with_ephemeral_keys<T>(
        self,
        n: usize,
        body: impl FnOnce(&[&[u8]]) -> Vec<Result<T>>,
    ) -> Vec<Result<T>> {
        match self.family() {
            Family::Dh(curve) => curve.with_random_keys(n, body),
            Family::MlKem(set) => with_random(n, set.sizes().randomness, body),
        }
    }
}

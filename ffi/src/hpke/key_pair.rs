//! A KEM's key pairs: loaded, generated or derived from a seed.

use std::sync::Arc;

use super::kem::Family;
use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::dh::HoldsKeyPair;
use crate::key::{same_algorithm, with_random};
use crate::{Batch, DhCurve, Engine, Field, Kem, KeyPair, PrivateKey, Result, SecretVec, sys};

/// An HPKE private key with the public key that was derived from it.
///
/// With ML-KEM the private key is a seed, which each decapsulation expands anew unless the pair is
/// from [`Engine::expand_hpke_keys`]. Clones share the long parts.
#[derive(Clone, Debug)]
pub struct KemKeyPair {
    pub(super) kem: Kem,
    /// Its public key is empty where there is a long one.
    pub(super) pair: KeyPair,
    pub(super) long_public_key: Option<Arc<[u8]>>,
    pub(super) expanded: Option<Arc<SecretVec>>,
}

/// An expanded pair equals the one that it came from.
impl PartialEq for KemKeyPair {
    fn eq(&self, other: &Self) -> bool {
        self.kem == other.kem && self.pair == other.pair
    }
}

impl Eq for KemKeyPair {}

impl KemKeyPair {
    /// The KEM that it is for.
    pub fn kem(&self) -> Kem {
        self.kem
    }

    /// The raw private key.
    pub fn private_key(&self) -> &PrivateKey {
        &self.pair.private_key
    }

    /// The key that senders seal to.
    pub fn public_key(&self) -> &[u8] {
        self.long_public_key
            .as_deref()
            .unwrap_or(&self.pair.public_key)
    }

    /// Whether it holds an expanded key, which a DHKEM's pair never does.
    pub fn is_expanded(&self) -> bool {
        self.expanded.is_some()
    }

    /// The memory that its expanded key takes, or 0.
    pub fn expanded_bytes(&self) -> usize {
        self.expanded.as_ref().map_or(0, |key| key.len())
    }

    /// The secret decapsulation key as FIPS 203 writes it, if the pair is expanded and no hybrid's.
    pub fn decapsulation_key(&self) -> Option<&[u8]> {
        let len = self.kem.plain_ml_kem()?.decapsulation_key_len();
        Some(&self.expanded.as_ref()?[..len])
    }

    fn blank(kem: Kem, curve: DhCurve) -> Self {
        Self {
            kem,
            pair: KeyPair::blank(curve),
            long_public_key: None,
            expanded: None,
        }
    }

    pub(super) fn raw(&self, kem: Kem) -> Result<sys::ecc_dhkem_key_pair> {
        same_algorithm(kem.name(), self.kem.name())?;
        Ok(raw_pair(self.private_key(), self.public_key()))
    }
}

pub(super) fn raw_pair(private_key: &[u8], public_key: &[u8]) -> sys::ecc_dhkem_key_pair {
    sys::ecc_dhkem_key_pair {
        private_key: private_key.into(),
        public_key: public_key.into(),
    }
}

impl HoldsKeyPair for KemKeyPair {
    fn pair(&mut self) -> &mut KeyPair {
        &mut self.pair
    }
}

raw_jobs!(sys::ecc_dhkem_derive_job);

impl Call {
    pub(super) fn kem_key_pairs(
        &mut self,
        kem: Kem,
        field: Field,
        private_keys: &[impl AsRef<[u8]>],
    ) -> Vec<Result<KemKeyPair>> {
        match kem.family() {
            Family::Dh(curve) => {
                self.key_pairs(curve, field, private_keys, || KemKeyPair::blank(kem, curve))
            }
            Family::MlKem(set) => {
                let key = |i: usize| field.exactly(kem.private_key_len(), private_keys[i].as_ref());
                self.ml_kem_key_pairs(kem, set, private_keys.len(), key, false)
            }
        }
    }
}

impl Engine {
    /// Derives the public key of each private key.
    pub fn hpke_key_pairs(&self, kem: Kem, private_keys: &[impl AsRef<[u8]>]) -> Batch<KemKeyPair> {
        self.batch(|call| call.kem_key_pairs(kem, Field::PrivateKey, private_keys))
    }

    /// Makes `n` key pairs from the operating system's randomness.
    pub fn generate_hpke_key_pairs(&self, kem: Kem, n: usize) -> Batch<KemKeyPair> {
        self.batch(|call| {
            let load = |keys: &[&[u8]]| call.kem_key_pairs(kem, Field::PrivateKey, keys);
            match kem.family() {
                Family::Dh(curve) => curve.with_random_keys(n, load),
                Family::MlKem(_) => with_random(n, kem.private_key_len(), load),
            }
        })
    }

    /// Gives each pair in the form that decapsulates fastest. With ML-KEM that more than halves the
    /// time, for [`Kem::expanded_key_len`] more bytes. A DHKEM's pair comes back as it is.
    pub fn expand_hpke_keys(&self, kem: Kem, keys: &[&KemKeyPair]) -> Batch<KemKeyPair> {
        let checked = |i: usize| same_algorithm(kem.name(), keys[i].kem.name()).map(|()| keys[i]);
        self.batch(|call| match kem.family() {
            Family::Dh(_) => (0..keys.len()).map(|i| checked(i).cloned()).collect(),
            Family::MlKem(set) => {
                let seed = |i: usize| Ok(&checked(i)?.private_key()[..]);
                call.ml_kem_key_pairs(kem, set, keys.len(), seed, true)
            }
        })
    }

    /// DeriveKeyPair of each seed, which must be secret and at least as long as a private key.
    pub fn derive_hpke_key_pairs(&self, kem: Kem, seeds: &[impl AsRef<[u8]>]) -> Batch<KemKeyPair> {
        self.batch(|call| {
            let curve = match kem.family() {
                Family::Dh(curve) => curve,
                Family::MlKem(set) => return call.ml_kem_derive(kem, set, seeds),
            };
            let mut pairs = slots(seeds.len(), || KemKeyPair::blank(kem, curve));
            let describe = |i: usize, key: &mut KemKeyPair| {
                Ok(Some(sys::ecc_dhkem_derive_job {
                    seed: kem.check_seed(seeds[i].as_ref())?.into(),
                    private_key: key.pair.private_key.as_mut_ptr(),
                    public_key: key.pair.public_key.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the seeds are borrowed, and a slot has room for any key pair.
            unsafe { call.run(sys::ecc_dhkem_derive, curve.raw(), &mut pairs, describe) };
            pairs
        })
    }
}

//! ML-DSA keys: the small form to keep, and the expanded forms for keys that are in use.

use std::ffi::c_void;
use std::fmt;

use super::MlDsa;
use crate::bytes::wipe;
use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::key::{same_algorithm, with_random};
use crate::{Batch, Engine, Field, PrivateKey, Result, sys};

/// A seed with its public key. The seed is wiped on drop.
#[derive(Clone, Debug)]
pub struct MlDsaKey {
    set: MlDsa,
    seed: PrivateKey,
    public_key: Box<[u8]>,
}

impl MlDsaKey {
    /// Its parameter set.
    pub fn algorithm(&self) -> MlDsa {
        self.set
    }

    /// The seed.
    pub fn private_key(&self) -> &PrivateKey {
        &self.seed
    }

    /// The key that verifies its signatures.
    pub fn public_key(&self) -> &[u8] {
        &self.public_key
    }
}

/// Every part of an expanded key is a multiple of this.
const LINE: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct CacheLine([u8; LINE]);

fn blank_lines(len: usize) -> Box<[CacheLine]> {
    vec![CacheLine([0; _]); len.div_ceil(LINE)].into()
}

/// A public key with its matrix, which spares verification most of its work. Any engine takes it.
pub struct MlDsaExpandedPublicKey {
    set: MlDsa,
    /// Within an [`MlDsaExpandedKey`], the secret part follows.
    lines: Box<[CacheLine]>,
}

impl MlDsaExpandedPublicKey {
    fn blank(set: MlDsa, len: usize) -> Self {
        let lines = blank_lines(len);
        Self { set, lines }
    }

    /// Its parameter set.
    pub fn algorithm(&self) -> MlDsa {
        self.set
    }

    /// For a job of `set`, which must be its own.
    pub(super) fn raw(&self, set: MlDsa) -> Result<*const c_void> {
        same_algorithm(set.name(), self.set.name())?;
        Ok(self.lines.as_ptr().cast())
    }
}

impl fmt::Debug for MlDsaExpandedPublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MlDsaExpandedPublicKey")
            .field("set", &self.set)
            .finish_non_exhaustive()
    }
}

/// All that signing derives from a seed, wiped on drop. Any engine takes it.
///
/// It takes [`MlDsa::expanded_len`] bytes, so keep one only for a key that is in use.
#[derive(Debug)]
pub struct MlDsaExpandedKey(MlDsaExpandedPublicKey);

impl MlDsaExpandedKey {
    /// Its parameter set.
    pub fn algorithm(&self) -> MlDsa {
        self.0.set
    }

    /// The part that verifies.
    pub fn public(&self) -> &MlDsaExpandedPublicKey {
        &self.0
    }
}

impl Drop for MlDsaExpandedKey {
    fn drop(&mut self) {
        wipe_secret_part(self.0.set, &mut self.0.lines);
    }
}

fn wipe_secret_part(set: MlDsa, key: &mut [CacheLine]) {
    for line in &mut key[set.expanded_public_len() / LINE..] {
        wipe(&mut line.0);
    }
}

/// Room for the keys that a call expands for itself. It is one block: with a block for each key,
/// glibc returns the pages after every call, which costs more than the signatures.
pub(super) struct Expansions {
    set: MlDsa,
    lines: Box<[CacheLine]>,
}

impl Expansions {
    pub(super) fn new(set: MlDsa, keys: usize) -> Self {
        let lines = blank_lines(keys * set.expanded_len());
        Self { set, lines }
    }

    fn keys(&mut self) -> impl Iterator<Item = &mut [CacheLine]> {
        self.lines.chunks_exact_mut(self.set.expanded_len() / LINE)
    }

    /// Replaces its keys with those of `seeds`, for which it must have room.
    pub(super) fn fill(&mut self, call: &mut Call, seeds: &[&[u8]]) -> Vec<Result<&[CacheLine]>> {
        let set = self.set;
        let mut keys = Vec::from_iter(self.keys().take(seeds.len()).map(Ok));
        call.expand_into(set, seeds, &mut keys, |key| key);
        Vec::from_iter(keys.into_iter().map(|key| key.map(|key| &*key)))
    }
}

impl Drop for Expansions {
    fn drop(&mut self) {
        let set = self.set;
        self.keys().for_each(|key| wipe_secret_part(set, key));
    }
}

raw_jobs!(sys::ecc_mldsa_keygen_job, sys::ecc_mldsa_expand_job);

impl Call {
    fn ml_dsa_keys(&mut self, set: MlDsa, seeds: &[impl AsRef<[u8]>]) -> Vec<Result<MlDsaKey>> {
        let mut keys = slots(seeds.len(), || MlDsaKey {
            set,
            seed: PrivateKey::zeroed(MlDsa::SEED_LEN),
            public_key: vec![0; set.sizes().public_key].into(),
        });
        let describe = |i: usize, key: &mut MlDsaKey| {
            let seed = Field::PrivateKey.exactly(MlDsa::SEED_LEN, seeds[i].as_ref())?;
            key.seed.set(seed);
            Ok(Some(sys::ecc_mldsa_keygen_job {
                seed: seed.into(),
                public_key: key.public_key.as_mut_ptr(),
                expanded_private_key: std::ptr::null_mut(),
                status: PENDING,
            }))
        };
        // SAFETY: the seeds are borrowed, and each slot owns room for a public key of this set.
        unsafe { self.run(sys::ecc_mldsa_keygen, set.raw(), &mut keys, describe) };
        keys
    }

    /// `lines` finds the memory of a slot's key.
    fn expand_into<T>(
        &mut self,
        set: MlDsa,
        seeds: &[impl AsRef<[u8]>],
        keys: &mut [Result<T>],
        lines: impl Fn(&mut T) -> &mut [CacheLine],
    ) {
        let public_key_len = set.sizes().public_key;
        let mut public_keys = vec![0; keys.len() * public_key_len];
        let mut public_keys = public_keys.chunks_exact_mut(public_key_len);
        let describe = |i: usize, key: &mut T| {
            let seed = Field::PrivateKey.exactly(MlDsa::SEED_LEN, seeds[i].as_ref())?;
            Ok(Some(sys::ecc_mldsa_keygen_job {
                seed: seed.into(),
                public_key: public_keys.next().expect("one for each").as_mut_ptr(),
                expanded_private_key: lines(key)[..set.expanded_len() / LINE].as_mut_ptr().cast(),
                status: PENDING,
            }))
        };
        // SAFETY: the seeds are borrowed, and each job has aligned room of its own for both outputs.
        unsafe { self.run(sys::ecc_mldsa_keygen, set.raw(), keys, describe) };
    }
}

impl Engine {
    /// Computes the public key of each seed.
    pub fn ml_dsa_keys(&self, set: MlDsa, seeds: &[impl AsRef<[u8]>]) -> Batch<MlDsaKey> {
        self.batch(|call| call.ml_dsa_keys(set, seeds))
    }

    /// Makes `n` keys from the operating system's randomness.
    pub fn generate_ml_dsa_keys(&self, set: MlDsa, n: usize) -> Batch<MlDsaKey> {
        self.batch(|call| with_random(n, MlDsa::SEED_LEN, |seeds| call.ml_dsa_keys(set, seeds)))
    }

    /// Expands each seed, for a key that signs again and again.
    pub fn ml_dsa_expand(&self, set: MlDsa, seeds: &[impl AsRef<[u8]>]) -> Batch<MlDsaExpandedKey> {
        self.batch(|call| {
            let blank = || MlDsaExpandedKey(MlDsaExpandedPublicKey::blank(set, set.expanded_len()));
            let mut keys = slots(seeds.len(), blank);
            call.expand_into(set, seeds, &mut keys, |key| &mut key.0.lines);
            keys
        })
    }

    /// Expands each public key, for one that verifies again and again. Every string of the right
    /// length is a key.
    pub fn ml_dsa_expand_public(
        &self,
        set: MlDsa,
        public_keys: &[impl AsRef<[u8]>],
    ) -> Batch<MlDsaExpandedPublicKey> {
        self.batch(|call| {
            let blank = || MlDsaExpandedPublicKey::blank(set, set.expanded_public_len());
            let mut keys = slots(public_keys.len(), blank);
            let describe = |i: usize, key: &mut MlDsaExpandedPublicKey| {
                let encoded =
                    Field::PublicKey.exactly(set.public_key_len(), public_keys[i].as_ref())?;
                Ok(Some(sys::ecc_mldsa_expand_job {
                    public_key: encoded.into(),
                    expanded_public_key: key.lines.as_mut_ptr().cast(),
                    status: PENDING,
                }))
            };
            // SAFETY: the keys are borrowed, and each slot owns aligned room for the output.
            unsafe { call.run(sys::ecc_mldsa_expand, set.raw(), &mut keys, describe) };
            keys
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, Key, MlDsaInput, MlDsaSignJob};

    #[test]
    fn a_flipped_bit_in_s1_or_s2_fails_that_keys_job_alone() {
        let (engine, set) = (Engine::default(), MlDsa::MlDsa44);
        // The key ends with four polynomials of 16 lines, each a pair from s2 or s1.
        for pair in 1..=4 {
            let mut key = engine.ml_dsa_expand(set, &[[1; 32]]).into_single().unwrap();
            let line = key.0.lines.len() - 16 * pair;
            key.0.lines[line].0[0] ^= 1;
            let input = MlDsaInput::new(b"");
            let jobs =
                [Key::Loaded(&key), Key::Raw(&[1; 32])].map(|key| MlDsaSignJob { key, input });
            let signatures = engine.ml_dsa_sign(set, &jobs);
            assert_eq!(signatures[0], Err(Error::InvalidPrivateKey));
            assert!(signatures[1].is_ok());
        }
    }
}

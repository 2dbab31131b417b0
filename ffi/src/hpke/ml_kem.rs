//! ML-KEM (FIPS 203) and its hybrids (draft-ietf-hpke-pq).

use std::sync::Arc;
use std::{iter, ptr};

use super::Enc;
use crate::call::{Call, Kernel, PENDING, peek, raw_jobs, slots};
use crate::key::same_algorithm;
use crate::{
    Batch, DecapJob, DhCurve, EncapJob, Encapsulated, Engine, Error, Field, Kem, KemKeyPair, Key,
    KeyPair, PrivateKey, PublicKey, Result, SecretVec, SharedSecret, sys,
};

/// A parameter set, with the curve that joins it in a hybrid.
#[derive(Clone, Copy)]
pub(super) struct Set {
    pub raw: sys::ecc_mlkem_id,
    /// Of ML-KEM's own public key and ciphertext.
    pub lengths: [usize; 2],
    pub curve: Option<DhCurve>,
}

impl Set {
    pub const fn private_key_len(self) -> usize {
        if self.curve.is_some() { 32 } else { 64 }
    }

    pub const fn point_len(self) -> usize {
        match self.curve {
            Some(curve) => curve.public_key_len(),
            None => 0,
        }
    }

    pub fn decapsulation_key_len(self) -> usize {
        self.sizes().decapsulation_key
    }

    /// Outputs are allocated by these, since the core writes by them.
    pub fn sizes(self) -> sys::ecc_mlkem_sizes {
        // SAFETY: it takes any id.
        unsafe { sys::ecc_mlkem_sizes_of(self.raw) }
    }
}

/// A job of [`Engine::ml_kem_decap`].
#[derive(Clone, Copy)]
pub struct MlKemDecapJob<'a> {
    /// The long form of the private key, as FIPS 203 writes it.
    pub decapsulation_key: &'a [u8],
    /// What HPKE calls `enc`.
    pub ciphertext: &'a [u8],
}

raw_jobs!(
    sys::ecc_mlkem_derive_job,
    sys::ecc_mlkem_keygen_job,
    sys::ecc_mlkem_import_job,
    sys::ecc_mlkem_encap_job,
    sys::ecc_mlkem_decap_job
);

fn unshared<T: ?Sized>(part: &mut Option<Arc<T>>) -> Option<&mut T> {
    part.as_mut().and_then(Arc::get_mut)
}

/// A private key as one of the two decapsulating kernels takes it.
struct Recipient<'a> {
    bytes: &'a [u8],
    is_expanded: bool,
}

impl<'a> Recipient<'a> {
    fn of(kem: Kem, key: Key<'a, KemKeyPair>) -> Result<Self> {
        let (bytes, is_expanded) = match key {
            Key::Raw(seed) => (
                Field::PrivateKey.exactly(kem.private_key_len(), seed)?,
                false,
            ),
            Key::Loaded(pair) => {
                same_algorithm(kem.name(), pair.kem.name())?;
                match &pair.expanded {
                    Some(expanded) => (&expanded[..], true),
                    None => (&pair.private_key()[..], false),
                }
            }
        };
        Ok(Self { bytes, is_expanded })
    }
}

impl Call {
    /// `private_key` gives each of `n` keys, of the right length.
    pub(super) fn ml_kem_key_pairs<'a>(
        &mut self,
        kem: Kem,
        set: Set,
        n: usize,
        private_key: impl Fn(usize) -> Result<&'a [u8]>,
        expand: bool,
    ) -> Vec<Result<KemKeyPair>> {
        let sizes = set.sizes();
        let mut pairs = slots(n, || KemKeyPair {
            kem,
            pair: KeyPair {
                private_key: PrivateKey::zeroed(sizes.private_key),
                public_key: PublicKey::zeroed(0),
            },
            long_public_key: Some(iter::repeat_n(0, sizes.public_key).collect()),
            expanded: expand.then(|| Arc::new(SecretVec::zeroed(sizes.expanded_key))),
        });
        let describe = |i: usize, key: &mut KemKeyPair| {
            let private_key = private_key(i)?;
            key.pair.private_key.set(private_key);
            let public_key = unshared(&mut key.long_public_key).expect("it was just made");
            let expanded = unshared(&mut key.expanded);
            Ok(Some(sys::ecc_mlkem_keygen_job {
                private_key: private_key.into(),
                public_key: public_key.as_mut_ptr(),
                expanded_key: expanded.map_or(ptr::null_mut(), |key| key.0.as_mut_ptr()),
                status: PENDING,
            }))
        };
        // SAFETY: the private keys are borrowed, and a slot's outputs have the core's lengths.
        unsafe { self.run(sys::ecc_mlkem_keygen, set.raw, &mut pairs, describe) };
        pairs
    }

    pub(super) fn ml_kem_derive(
        &mut self,
        kem: Kem,
        set: Set,
        seeds: &[impl AsRef<[u8]>],
    ) -> Vec<Result<KemKeyPair>> {
        let mut keys = slots(seeds.len(), || PrivateKey::zeroed(set.sizes().private_key));
        let describe = |i: usize, key: &mut PrivateKey| {
            Ok(Some(sys::ecc_mlkem_derive_job {
                seed: kem.check_seed(seeds[i].as_ref())?.into(),
                private_key: key.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the seeds are borrowed, and a slot has the core's length.
        unsafe { (self.uncounted()).run(sys::ecc_mlkem_derive, set.raw, &mut keys, describe) };
        self.ml_kem_key_pairs(kem, set, keys.len(), |i| Ok(&peek(&keys[i])?[..]), false)
    }

    pub(super) fn ml_kem_encap(
        &mut self,
        kem: Kem,
        set: Set,
        randomness: &[&[u8]],
        jobs: &[Result<EncapJob<'_>>],
    ) -> Vec<Result<Encapsulated>> {
        let sizes = set.sizes();
        let mut outputs = slots(jobs.len(), || Encapsulated {
            enc: Enc::blank_long(sizes.ciphertext),
            shared_secret: SharedSecret::zeroed(kem.shared_secret_len()),
        });
        let describe = |i: usize, output: &mut Encapsulated| {
            let EncapJob { public_key, sender } = jobs[i]?;
            kem.check_sender(sender.is_some())?;
            Ok(Some(sys::ecc_mlkem_encap_job {
                public_key: Field::PublicKey
                    .exactly(sizes.public_key, public_key)?
                    .into(),
                randomness: Field::PrivateKey
                    .exactly(sizes.randomness, randomness[i])?
                    .into(),
                ciphertext: output.enc.as_mut_ptr(),
                shared_secret: output.shared_secret.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the inputs are borrowed, and a slot's outputs have the core's lengths.
        unsafe { self.run(sys::ecc_mlkem_encap, set.raw, &mut outputs, describe) };
        outputs
    }

    pub(super) fn ml_kem_decap(
        &mut self,
        kem: Kem,
        set: Set,
        jobs: &[Result<DecapJob<'_>>],
    ) -> Vec<Result<SharedSecret>> {
        self.decap_with(kem, set, jobs.len(), |i| {
            let job = jobs[i]?;
            kem.check_sender(job.sender_public_key.is_some())?;
            let key = Recipient::of(kem, job.key)?;
            Ok((key, Field::Enc.exactly(kem.enc_len(), job.enc)?))
        })
    }

    /// `job` gives the key and the ciphertext of each of `n` jobs.
    fn decap_with<'a>(
        &mut self,
        kem: Kem,
        set: Set,
        n: usize,
        job: impl Fn(usize) -> Result<(Recipient<'a>, &'a [u8])>,
    ) -> Vec<Result<SharedSecret>> {
        const KERNELS: [(bool, Kernel<sys::ecc_mlkem_id, sys::ecc_mlkem_decap_job>); 2] = [
            (true, sys::ecc_mlkem_decap_expanded),
            (false, sys::ecc_mlkem_decap),
        ];
        let mut secrets = slots(n, || SharedSecret::zeroed(kem.shared_secret_len()));
        for (takes_expanded, kernel) in KERNELS {
            let describe = |i: usize, secret: &mut SharedSecret| {
                let (key, ciphertext) = job(i)?;
                Ok(
                    (key.is_expanded == takes_expanded).then(|| sys::ecc_mlkem_decap_job {
                        key: key.bytes.into(),
                        ciphertext: ciphertext.into(),
                        shared_secret: secret.as_mut_ptr(),
                        status: PENDING,
                    }),
                )
            };
            // SAFETY: the inputs are borrowed, and a slot has room for any KEM's secret.
            unsafe { self.run(kernel, set.raw, &mut secrets, describe) };
        }
        secrets
    }

    fn import(&mut self, set: Set, jobs: &[MlKemDecapJob<'_>]) -> Vec<Result<SecretVec>> {
        let sizes = set.sizes();
        let mut keys = slots(jobs.len(), || SecretVec::zeroed(sizes.expanded_key));
        let describe = |i: usize, expanded: &mut SecretVec| {
            let key =
                Field::PrivateKey.exactly(sizes.decapsulation_key, jobs[i].decapsulation_key)?;
            Ok(Some(sys::ecc_mlkem_import_job {
                decapsulation_key: key.into(),
                expanded_key: expanded.0.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the keys are borrowed, and a slot has the core's length.
        unsafe { self.run(sys::ecc_mlkem_import, set.raw, &mut keys, describe) };
        keys
    }
}

impl Engine {
    /// ML-KEM.Decaps with FIPS 203's checks, for keys that come without their seeds. `kem` is one of
    /// the three that are ML-KEM alone. With a seed, use [`Engine::hpke_decap`].
    pub fn ml_kem_decap(&self, kem: Kem, jobs: &[MlKemDecapJob<'_>]) -> Batch<SharedSecret> {
        self.batch(|call| {
            let Some(set) = kem.plain_ml_kem() else {
                let (expected, actual) = (kem.name(), "ML-KEM alone");
                return vec![Err(Error::WrongAlgorithm { expected, actual }); jobs.len()];
            };
            let keys = call.uncounted().import(set, jobs);
            call.decap_with(kem, set, jobs.len(), |i| {
                let bytes = peek(&keys[i]).map_err(|error| match error {
                    Error::InvalidPrivateKey => Error::InvalidDecapsulationKey,
                    other => other,
                })?;
                let key = Recipient {
                    bytes,
                    is_expanded: true,
                };
                Ok((
                    key,
                    Field::Ciphertext.exactly(kem.enc_len(), jobs[i].ciphertext)?,
                ))
            })
        })
    }
}

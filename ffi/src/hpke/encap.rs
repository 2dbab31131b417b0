//! Encap and Decap. Those of ML-KEM and its hybrids are in `ml_kem`.

use super::Enc;
use super::kem::Family;
use super::key_pair::raw_pair;
use crate::call::{Call, Kernel, PENDING, raw_jobs, slots};
use crate::key::RawKeys;
use crate::key_table::Tables;
use crate::{
    Batch, DhCurve, Engine, Field, Kem, KemKeyPair, Key, KeyTable, PublicKey, Result, SharedSecret,
    sys,
};

/// A job of [`Engine::hpke_encap`], and the keys of a [`SealJob`](crate::SealJob).
#[derive(Clone, Copy)]
pub struct EncapJob<'a> {
    /// The recipient's key.
    pub public_key: &'a [u8],
    /// The sender's key, which selects the authenticated modes.
    pub sender: Option<Key<'a, KemKeyPair>>,
}

/// The result of [`Engine::hpke_encap`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encapsulated {
    /// The encapsulated key, for the recipient.
    pub enc: Enc,
    /// What the recipient will get from `enc`.
    pub shared_secret: SharedSecret,
}

/// A job of [`Engine::hpke_decap`], and the keys of an [`OpenJob`](crate::OpenJob).
#[derive(Clone, Copy)]
pub struct DecapJob<'a> {
    /// The recipient's key. With ML-KEM, one from [`Engine::expand_hpke_keys`] is the fastest.
    pub key: Key<'a, KemKeyPair>,
    /// The encapsulated key.
    pub enc: &'a [u8],
    /// The sender's key, which selects the authenticated modes.
    pub sender_public_key: Option<&'a [u8]>,
}

raw_jobs!(sys::ecc_dhkem_encap_job, sys::ecc_dhkem_decap_job);

/// The kernel for jobs without a sender, and for those with one.
type Kernels<K> = [(bool, K); 2];
const ENCAP: Kernels<[Kernel<sys::ecc_dh_id, sys::ecc_dhkem_encap_job>; 2]> = [
    (false, [sys::ecc_dhkem_encap, sys::ecc_dhkem_encap_fixed]),
    (
        true,
        [sys::ecc_dhkem_auth_encap, sys::ecc_dhkem_auth_encap_fixed],
    ),
];
const DECAP: Kernels<Kernel<sys::ecc_dh_id, sys::ecc_dhkem_decap_job>> = [
    (false, sys::ecc_dhkem_decap),
    (true, sys::ecc_dhkem_auth_decap),
];

/// One public key of each job, as the KEM's context holds it: uncompressed.
struct ContextKeys {
    curve: DhCurve,
    field: Field,
    uncompressed: RawKeys<PublicKey>,
}

impl ContextKeys {
    fn new<'a>(
        call: &Call,
        curve: DhCurve,
        field: Field,
        keys: impl Iterator<Item = Option<&'a [u8]>>,
    ) -> Self {
        let compressed = keys.map(|key| key.filter(|key| curve.is_compressed(key)).map(Key::Raw));
        let uncompressed = RawKeys::load(compressed, |keys| {
            call.uncounted().normalize_public_keys(curve, keys)
        });
        Self {
            curve,
            field,
            uncompressed,
        }
    }

    fn get(&self, job: usize, key: &[u8]) -> Result<sys::ecc_bytes> {
        match self.curve.is_compressed(key) {
            true => Ok(self.uncompressed.get(job, Key::Raw(key))?[..].into()),
            false => self.curve.public_key(self.field, key),
        }
    }
}

impl Call {
    /// Encap or AuthEncap of each job with its ephemeral key. A job that is `Err` stays so.
    pub(super) fn encap(
        &mut self,
        kem: Kem,
        ephemeral_keys: &[&[u8]],
        jobs: &[Result<EncapJob<'_>>],
        tables: Tables<'_>,
    ) -> Vec<Result<Encapsulated>> {
        assert_eq!(
            ephemeral_keys.len(),
            jobs.len(),
            "each job needs an ephemeral key"
        );
        let curve = match kem.family() {
            Family::Dh(curve) => curve,
            Family::MlKem(set) => {
                // It has no tables, so any that was given is another's.
                let checked = |i: usize| tables.get(i, jobs[i]?.public_key).and(jobs[i]);
                let jobs = Vec::from_iter((0..jobs.len()).map(checked));
                return self.ml_kem_encap(kem, set, ephemeral_keys, &jobs);
            }
        };
        let senders = RawKeys::load(jobs.iter().map(|job| job.ok()?.sender), |raw| {
            self.uncounted()
                .kem_key_pairs(kem, Field::SenderPrivateKey, raw)
        });
        let recipients = jobs.iter().map(|job| Some(job.ok()?.public_key));
        let recipients = ContextKeys::new(self, curve, Field::PublicKey, recipients);
        let mut outputs = slots(jobs.len(), || Encapsulated {
            enc: Enc::blank_point(kem.enc_len()),
            shared_secret: SharedSecret::zeroed(kem.shared_secret_len()),
        });
        for (authenticated, kernels) in ENCAP {
            let describe = |i: usize, output: &mut Encapsulated, table| {
                let EncapJob { public_key, sender } = jobs[i]?;
                if sender.is_some() != authenticated {
                    return Ok(None);
                }
                Ok(Some(sys::ecc_dhkem_encap_job {
                    ephemeral_private_key: ephemeral_keys[i].into(),
                    recipient_public_key: recipients.get(i, public_key)?,
                    sender: match sender {
                        Some(key) => senders.get(i, key)?.raw(kem)?,
                        None => raw_pair(&[], &[]),
                    },
                    enc: output.enc.as_mut_ptr(),
                    shared_secret: output.shared_secret.as_mut_ptr(),
                    status: PENDING,
                    table,
                }))
            };
            let keys = (tables, |i: usize| Ok(jobs[i]?.public_key));
            // SAFETY: the keys are borrowed, a slot has room for any KEM's outputs, and the tables
            // are this KEM's.
            unsafe { self.run_with_tables(kernels, curve.raw(), &mut outputs, keys, describe) };
        }
        outputs
    }

    /// Decap or AuthDecap of each job. A job that is `Err` stays so.
    pub(super) fn decap(
        &mut self,
        kem: Kem,
        jobs: &[Result<DecapJob<'_>>],
    ) -> Vec<Result<SharedSecret>> {
        let curve = match kem.family() {
            Family::Dh(curve) => curve,
            Family::MlKem(set) => return self.ml_kem_decap(kem, set, jobs),
        };
        let recipients = RawKeys::load(jobs.iter().map(|job| Some(job.ok()?.key)), |raw| {
            self.uncounted().kem_key_pairs(kem, Field::PrivateKey, raw)
        });
        let senders = jobs.iter().map(|job| job.ok()?.sender_public_key);
        let senders = ContextKeys::new(self, curve, Field::SenderPublicKey, senders);
        let mut secrets = slots(jobs.len(), || SharedSecret::zeroed(kem.shared_secret_len()));
        for (authenticated, kernel) in DECAP {
            let describe = |i: usize, secret: &mut SharedSecret| {
                let DecapJob {
                    key,
                    enc,
                    sender_public_key,
                } = jobs[i]?;
                if sender_public_key.is_some() != authenticated {
                    return Ok(None);
                }
                Ok(Some(sys::ecc_dhkem_decap_job {
                    recipient: recipients.get(i, key)?.raw(kem)?,
                    enc: Field::Enc.exactly(kem.enc_len(), enc)?.into(),
                    sender_public_key: match sender_public_key {
                        Some(key) => senders.get(i, key)?,
                        None => [].as_slice().into(),
                    },
                    shared_secret: secret.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the inputs are borrowed, and a slot has room for any KEM's secret.
            unsafe { self.run(kernel, curve.raw(), &mut secrets, describe) };
        }
        secrets
    }
}

fn all_ok<J: Copy>(jobs: &[J]) -> Vec<Result<J>> {
    jobs.iter().copied().map(Ok).collect()
}

impl Engine {
    /// Encap, or AuthEncap for a job with a sender, each with a fresh ephemeral key.
    pub fn hpke_encap(&self, kem: Kem, jobs: &[EncapJob<'_>]) -> Batch<Encapsulated> {
        self.hpke_encap_with_tables(kem, jobs, &[])
    }

    /// As [`Self::hpke_encap`], and faster for each job that has its recipient's table in `tables`.
    ///
    /// # Panics
    ///
    /// Unless `tables` is empty or as long as `jobs`.
    pub fn hpke_encap_with_tables(
        &self,
        kem: Kem,
        jobs: &[EncapJob<'_>],
        tables: &[Option<&KeyTable>],
    ) -> Batch<Encapsulated> {
        let tables = Tables::new(self, kem, jobs.len(), tables);
        self.batch(|call| {
            kem.with_ephemeral_keys(jobs.len(), |keys| {
                call.encap(kem, keys, &all_ok(jobs), tables)
            })
        })
    }

    /// For known-answer tests only: whoever knows an ephemeral key learns the shared secret.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_hpke_encap_with_ephemeral_keys(
        &self,
        kem: Kem,
        jobs: &[EncapJob<'_>],
        ephemeral_keys: &[&[u8]],
    ) -> Batch<Encapsulated> {
        self.insecure_hpke_encap_with_ephemeral_keys_and_tables(kem, jobs, ephemeral_keys, &[])
    }

    /// The same, with the recipients' tables.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_hpke_encap_with_ephemeral_keys_and_tables(
        &self,
        kem: Kem,
        jobs: &[EncapJob<'_>],
        ephemeral_keys: &[&[u8]],
        tables: &[Option<&KeyTable>],
    ) -> Batch<Encapsulated> {
        let tables = Tables::new(self, kem, jobs.len(), tables);
        self.batch(|call| call.encap(kem, ephemeral_keys, &all_ok(jobs), tables))
    }

    /// Decap, or AuthDecap for a job with a sender. A wrong key gives a wrong secret, not an error.
    pub fn hpke_decap(&self, kem: Kem, jobs: &[DecapJob<'_>]) -> Batch<SharedSecret> {
        self.batch(|call| call.decap(kem, &all_ok(jobs)))
    }
}

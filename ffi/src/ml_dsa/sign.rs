//! ML-DSA signing.

use std::ptr;

use super::keys::Expansions;
use super::{MlDsa, MlDsaExpandedKey, MlDsaInput};
use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::key::with_random;
use crate::{Batch, Engine, Key, Result, sys};

/// How many seeds a call holds expanded at a time, which bounds its memory.
const SEEDS_AT_ONCE: usize = 16;

/// A job of [`Engine::ml_dsa_sign`].
#[derive(Clone, Copy)]
pub struct MlDsaSignJob<'a> {
    /// An expanded key, or the seed. Nearby jobs that borrow the very same slice as their seed
    /// share one expansion.
    pub key: Key<'a, MlDsaExpandedKey>,
    /// What to sign.
    pub input: MlDsaInput<'a>,
}

raw_jobs!(sys::ecc_mldsa_sign_job);

/// By address: to compare the bytes would tell one caller of another's key.
fn place_of(seed: &[u8], seeds: &[&[u8]]) -> Option<usize> {
    seeds.iter().position(|&other| ptr::eq(seed, other))
}

/// How many of the first jobs need at most [`SEEDS_AT_ONCE`] expansions, and their seeds.
fn first_group<'a>(jobs: &[MlDsaSignJob<'a>]) -> (usize, Vec<&'a [u8]>) {
    let mut seeds = Vec::new();
    for (i, job) in jobs.iter().enumerate() {
        match job.key {
            Key::Raw(seed) if place_of(seed, &seeds).is_none() => {
                if seeds.len() == SEEDS_AT_ONCE {
                    return (i, seeds);
                }
                seeds.push(seed);
            }
            _ => {}
        }
    }
    (jobs.len(), seeds)
}

impl Call {
    fn ml_dsa_sign(
        &mut self,
        set: MlDsa,
        jobs: &[MlDsaSignJob<'_>],
        random: &[impl AsRef<[u8]>],
    ) -> Vec<Result<Vec<u8>>> {
        let mut signatures = slots(jobs.len(), || vec![0; set.sizes().signature]);
        // No later group has more seeds than the first.
        let mut room = Expansions::new(set, first_group(jobs).1.len());
        let mut done = 0;
        while done < jobs.len() {
            let (count, seeds) = first_group(&jobs[done..]);
            let expanded = room.fill(&mut self.uncounted(), &seeds);
            let describe = |i: usize, signature: &mut Vec<u8>| {
                let MlDsaSignJob { key, input } = jobs[done + i];
                let expanded_private_key = match key {
                    Key::Loaded(key) => key.public().raw(set)?,
                    Key::Raw(seed) => expanded[place_of(seed, &seeds).expect("listed")]?
                        .as_ptr()
                        .cast(),
                };
                Ok(Some(sys::ecc_mldsa_sign_job {
                    expanded_private_key,
                    input: input.raw()?,
                    random: random[done + i].as_ref().into(),
                    signature: signature.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            let group = &mut signatures[done..done + count];
            // SAFETY: the core expanded the private keys for this set, they and the inputs are
            // borrowed, and each slot owns room for a signature.
            unsafe { self.run(sys::ecc_mldsa_sign, set.raw(), group, describe) };
            done += count;
        }
        signatures
    }
}

impl Engine {
    /// Signs each input, hedged with the operating system's randomness: no two signatures are alike.
    pub fn ml_dsa_sign(&self, set: MlDsa, jobs: &[MlDsaSignJob<'_>]) -> Batch<Vec<u8>> {
        self.batch(|call| {
            with_random(jobs.len(), MlDsa::RANDOM_LEN, |random| {
                call.ml_dsa_sign(set, jobs, random)
            })
        })
    }

    /// Signs with the caller's randomness, as known answers need. All zeros give the deterministic
    /// variant of FIPS 204, which has less defence against faults and side channels.
    ///
    /// # Panics
    ///
    /// Unless there is randomness for each job.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_ml_dsa_sign_with(
        &self,
        set: MlDsa,
        jobs: &[MlDsaSignJob<'_>],
        random: &[[u8; MlDsa::RANDOM_LEN]],
    ) -> Batch<Vec<u8>> {
        assert_eq!(jobs.len(), random.len(), "each job needs its randomness");
        self.batch(|call| call.ml_dsa_sign(set, jobs, random))
    }
}

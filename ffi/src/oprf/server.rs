//! The side that holds the key.

use std::slice::ChunksExact;

use subtle::ConstantTimeEq;

use super::{Oprf, OprfOutput, list_len, text};
use crate::call::{Call, PENDING, peek, raw_jobs, slots};
use crate::key::with_random;
use crate::{Batch, Engine, Error, Field, Group, KeyPair, Result, sys};

/// A job of [`Engine::oprf_evaluate`].
#[derive(Clone, Copy)]
pub struct EvaluateJob<'a> {
    /// The server's key.
    pub private_key: &'a [u8],
    /// At most [`Oprf::MAX_LEN`] bytes.
    pub input: &'a [u8],
    /// For the partial mode, where absent means empty.
    pub info: Option<&'a [u8]>,
}

/// A job of [`Engine::oprf_blind_evaluate`].
#[derive(Clone, Copy)]
pub struct BlindEvaluateJob<'a> {
    /// The server's key.
    pub private_key: &'a [u8],
    /// One or more.
    pub blinded_elements: &'a [&'a [u8]],
    /// For the partial mode, where absent means empty.
    pub info: Option<&'a [u8]>,
}

/// The server's answer to a list of blinded elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    oprf: Oprf,
    elements: Vec<u8>,
    proof: Vec<u8>,
}

impl Evaluation {
    /// One for each blinded element, in order.
    pub fn evaluated_elements(&self) -> ChunksExact<'_, u8> {
        self.elements.chunks_exact(self.oprf.group().element_len())
    }

    /// One proof for the whole list, in the modes that have any.
    pub fn proof(&self) -> Option<&[u8]> {
        self.oprf.has_proof().then_some(&self.proof)
    }
}

raw_jobs!(
    sys::ecc_oprf_derive_job,
    sys::ecc_oprf_evaluate_job,
    sys::ecc_oprf_blind_evaluate_job
);

impl Call {
    pub(crate) fn derive_oprf_key_pairs(
        &mut self,
        mode: sys::ecc_oprf_mode,
        group: Group,
        jobs: &[(&[u8], &[u8])],
    ) -> Vec<Result<KeyPair>> {
        let mut pairs = slots(jobs.len(), || group.blank_pair());
        let describe = |i: usize, pair: &mut KeyPair| {
            let (seed, info) = jobs[i];
            if seed.len() < Oprf::MIN_SEED_LEN {
                return Err(Error::TooShort {
                    field: Field::Seed,
                    min: Oprf::MIN_SEED_LEN,
                    actual: seed.len(),
                });
            }
            Ok(Some(sys::ecc_oprf_derive_job {
                mode,
                seed: seed.into(),
                info: text(Field::Info, info)?,
                private_key: pair.private_key.as_mut_ptr(),
                public_key: pair.public_key.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the inputs are borrowed, and a slot has room for any keys.
        unsafe { self.run(sys::ecc_oprf_derive, group.raw(), &mut pairs, describe) };
        pairs
    }

    fn evaluate(&mut self, oprf: Oprf, jobs: &[EvaluateJob<'_>]) -> Vec<Result<OprfOutput>> {
        let group = oprf.group();
        let mut outputs = slots(jobs.len(), || OprfOutput::zeroed(oprf.output_len()));
        let describe = |i: usize, output: &mut OprfOutput| {
            Ok(Some(sys::ecc_oprf_evaluate_job {
                context: oprf.context(jobs[i].info)?,
                private_key: group.private_key(jobs[i].private_key)?,
                input: text(Field::Input, jobs[i].input)?,
                output: output.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the inputs are borrowed, and a slot has room for any output.
        unsafe { self.run(sys::ecc_oprf_evaluate, group.raw(), &mut outputs, describe) };
        outputs
    }

    fn blind_evaluate(
        &mut self,
        oprf: Oprf,
        jobs: &[BlindEvaluateJob<'_>],
        random: &[&[u8]],
    ) -> Vec<Result<Evaluation>> {
        let group = oprf.group();
        let pack = |job: &BlindEvaluateJob<'_>| {
            list_len(Field::BlindedElements, job.blinded_elements)?;
            self.pack_elements(group, Field::BlindedElements, job.blinded_elements)
        };
        let blinded: Vec<_> = jobs.iter().map(pack).collect();
        let mut evaluations = slots(jobs.len(), || Evaluation {
            oprf,
            elements: Vec::new(),
            proof: vec![0; usize::from(oprf.has_proof()) * oprf.proof_len()],
        });
        let describe = |i: usize, evaluation: &mut Evaluation| {
            assert_eq!(random[i].len(), group.sizes().random);
            let blinded = peek(&blinded[i])?;
            evaluation.elements.resize(blinded.len(), 0);
            Ok(Some(sys::ecc_oprf_blind_evaluate_job {
                context: oprf.context(jobs[i].info)?,
                private_key: group.private_key(jobs[i].private_key)?,
                count: jobs[i].blinded_elements.len(),
                blinded_elements: blinded.as_ptr(),
                evaluated_elements: evaluation.elements.as_mut_ptr(),
                random: random[i].as_ptr(),
                proof: evaluation.proof.as_mut_ptr(),
                status: PENDING,
            }))
        };
        let kernel = sys::ecc_oprf_blind_evaluate;
        // SAFETY: `blinded` outlives the call and holds `count` elements for each job, the rest is
        // borrowed, and a slot has room for as many elements and for its mode's proof.
        unsafe { self.run(kernel, group.raw(), &mut evaluations, describe) };
        evaluations
    }
}

impl Engine {
    /// DeriveKeyPair, for each pair of a seed and an info.
    pub fn derive_oprf_key_pairs(&self, oprf: Oprf, jobs: &[(&[u8], &[u8])]) -> Batch<KeyPair> {
        self.batch(|call| call.derive_oprf_key_pairs(oprf.mode(), oprf.group(), jobs))
    }

    /// Computes the function at each input, in the clear.
    pub fn oprf_evaluate(&self, oprf: Oprf, jobs: &[EvaluateJob<'_>]) -> Batch<OprfOutput> {
        self.batch(|call| call.evaluate(oprf, jobs))
    }

    /// Whether each job gives the output beside it, which is compared in constant time.
    pub fn oprf_verify(&self, oprf: Oprf, claims: &[(EvaluateJob<'_>, &[u8])]) -> Batch<bool> {
        self.batch(|call| {
            let jobs: Vec<_> = claims.iter().map(|(job, _)| *job).collect();
            let outputs = call.evaluate(oprf, &jobs);
            (outputs.iter().zip(claims))
                .map(|(output, (_, claimed))| Ok(peek(output)?.ct_eq(claimed).into()))
                .collect()
        })
    }

    /// Evaluates each job's blinded elements. The elements of all jobs share the lanes.
    pub fn oprf_blind_evaluate(
        &self,
        oprf: Oprf,
        jobs: &[BlindEvaluateJob<'_>],
    ) -> Batch<Evaluation> {
        self.batch(|call| {
            with_random(jobs.len(), oprf.group().sizes().random, |random| {
                call.blind_evaluate(oprf, jobs, random)
            })
        })
    }

    /// For known-answer tests only: whoever knows a proof's randomness learns the key.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_oprf_blind_evaluate_with_randomness(
        &self,
        oprf: Oprf,
        jobs: &[BlindEvaluateJob<'_>],
        random: &[&[u8]],
    ) -> Batch<Evaluation> {
        self.batch(|call| call.blind_evaluate(oprf, jobs, random))
    }
}

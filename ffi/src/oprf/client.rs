//! The side that holds the input.

use std::slice::ChunksExact;

use super::{Oprf, list_len, text};
use crate::call::{Call, PENDING, peek, raw_jobs, slots};
use crate::group::blame_invalid_points;
use crate::key::with_random;
use crate::{Batch, Engine, Error, Field, PrivateKey, PublicKey, Result, SecretVec, sys};

/// An input, hidden from the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blinded {
    /// Stays with the client, for [`Engine::oprf_finalize`].
    pub blind: PrivateKey,
    /// Goes to the server.
    pub blinded_element: PublicKey,
}

/// What shows that the server used its key.
#[derive(Clone, Copy)]
pub struct ProofCheck<'a> {
    /// As the server gave it.
    pub proof: &'a [u8],
    /// As the server was given them.
    pub blinded_elements: &'a [&'a [u8]],
    /// The server's key, from a source that the client trusts.
    pub public_key: &'a [u8],
}

/// A job of [`Engine::oprf_finalize`]. Its lists have one length, and it is not 0.
#[derive(Clone, Copy)]
pub struct FinalizeJob<'a> {
    /// As they were blinded.
    pub inputs: &'a [&'a [u8]],
    /// From [`Engine::oprf_blind`].
    pub blinds: &'a [&'a [u8]],
    /// The server's answer.
    pub evaluated_elements: &'a [&'a [u8]],
    /// Required in the modes that have proofs, and refused in the other.
    pub check: Option<ProofCheck<'a>>,
    /// For the partial mode, where absent means empty.
    pub info: Option<&'a [u8]>,
}

/// The function's value at each input of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OprfOutputs {
    oprf: Oprf,
    bytes: SecretVec,
}

impl OprfOutputs {
    /// In the order of the inputs.
    pub fn outputs(&self) -> ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.oprf.output_len())
    }
}

/// A job's lists as the core takes them. The last two are empty without a proof.
struct Lists {
    inputs: Vec<sys::ecc_bytes>,
    blinds: SecretVec,
    evaluated_elements: Vec<u8>,
    blinded_elements: Vec<u8>,
    public_key: Vec<u8>,
}

impl Lists {
    fn new(call: &Call, oprf: Oprf, job: &FinalizeJob<'_>) -> Result<Self> {
        let (group, expected) = (oprf.group(), list_len(Field::Inputs, job.inputs)?);
        let match_inputs = |field, list: &[&[u8]]| match list.len() {
            actual if actual == expected => Ok(()),
            actual => Err(Error::ListLength {
                field,
                expected,
                actual,
            }),
        };
        let pack = |field, list| {
            match_inputs(field, list)?;
            call.pack_elements(group, field, list)
        };
        let (blinded_elements, public_key) = match (job.check, oprf.has_proof()) {
            (None, false) => Default::default(),
            (Some(_), false) => return Err(oprf.unused(Field::Proof)),
            (None, true) => return Err(Error::Empty(Field::Proof)),
            (Some(check), true) => {
                Field::Proof.exactly(oprf.proof_len(), check.proof)?;
                (
                    pack(Field::BlindedElements, check.blinded_elements)?,
                    call.pack_elements(group, Field::PublicKey, &[check.public_key])?,
                )
            }
        };
        match_inputs(Field::Blinds, job.blinds)?;
        let mut blinds = SecretVec::zeroed(expected * group.scalar_len());
        for (room, blind) in (blinds.0.chunks_exact_mut(group.scalar_len())).zip(job.blinds) {
            room.copy_from_slice(Field::Blinds.exactly(group.scalar_len(), blind)?);
        }
        let inputs = job.inputs.iter().map(|input| text(Field::Inputs, input));
        Ok(Self {
            inputs: inputs.collect::<Result<_>>()?,
            blinds,
            evaluated_elements: pack(Field::EvaluatedElements, job.evaluated_elements)?,
            blinded_elements,
            public_key,
        })
    }
}

raw_jobs!(sys::ecc_oprf_blind_job, sys::ecc_oprf_finalize_job);

impl Call {
    fn blind(
        &mut self,
        oprf: Oprf,
        inputs: &[impl AsRef<[u8]>],
        random: &[&[u8]],
    ) -> Vec<Result<Blinded>> {
        let group = oprf.group();
        let mut blinded = slots(inputs.len(), || Blinded {
            blind: PrivateKey::zeroed(group.scalar_len()),
            blinded_element: PublicKey::zeroed(group.element_len()),
        });
        let describe = |i: usize, blinded: &mut Blinded| {
            assert_eq!(random[i].len(), group.sizes().random);
            Ok(Some(sys::ecc_oprf_blind_job {
                mode: oprf.mode(),
                input: text(Field::Input, inputs[i].as_ref())?,
                random: random[i].as_ptr(),
                blind: blinded.blind.as_mut_ptr(),
                blinded_element: blinded.blinded_element.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the inputs are borrowed, and a slot has room for any scalar and element.
        unsafe { self.run(sys::ecc_oprf_blind, group.raw(), &mut blinded, describe) };
        blinded
    }
}

impl Engine {
    /// Hides each input behind a fresh blind.
    pub fn oprf_blind(&self, oprf: Oprf, inputs: &[impl AsRef<[u8]>]) -> Batch<Blinded> {
        self.batch(|call| {
            with_random(inputs.len(), oprf.group().sizes().random, |random| {
                call.blind(oprf, inputs, random)
            })
        })
    }

    /// For known-answer tests only: whoever knows a blind can test guesses at the input.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_oprf_blind_with_randomness(
        &self,
        oprf: Oprf,
        inputs: &[&[u8]],
        random: &[&[u8]],
    ) -> Batch<Blinded> {
        self.batch(|call| call.blind(oprf, inputs, random))
    }

    /// Checks each job's proof, if its mode has one, and turns the server's answer into outputs.
    /// The elements of all jobs share the lanes.
    pub fn oprf_finalize(&self, oprf: Oprf, jobs: &[FinalizeJob<'_>]) -> Batch<OprfOutputs> {
        self.batch(|call| {
            let lists: Vec<_> = jobs.iter().map(|job| Lists::new(call, oprf, job)).collect();
            let mut outputs = slots(jobs.len(), || OprfOutputs {
                oprf,
                bytes: SecretVec::default(),
            });
            let describe = |i: usize, outputs: &mut OprfOutputs| {
                let lists = peek(&lists[i])?;
                let proof = jobs[i].check.map(|check| check.proof);
                outputs.bytes = SecretVec::zeroed(lists.inputs.len() * oprf.output_len());
                Ok(Some(sys::ecc_oprf_finalize_job {
                    context: oprf.context(jobs[i].info)?,
                    count: lists.inputs.len(),
                    inputs: lists.inputs.as_ptr(),
                    blinds: lists.blinds.as_ptr(),
                    evaluated_elements: lists.evaluated_elements.as_ptr(),
                    blinded_elements: lists.blinded_elements.as_ptr(),
                    public_key: lists.public_key.as_ptr(),
                    proof: proof.unwrap_or_default().as_ptr(),
                    outputs: outputs.bytes.0.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            let kernel = sys::ecc_oprf_finalize;
            // SAFETY: `lists` outlives the call, and has checked the length of all that the mode
            // reads. A slot has room for an output for each input.
            unsafe { call.run(kernel, oprf.group().raw(), &mut outputs, describe) };
            blame_invalid_points(Field::PublicKey, &mut outputs);
            outputs
        })
    }
}

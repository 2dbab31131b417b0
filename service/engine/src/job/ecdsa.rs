//! Signing and verification with ECDSA.

use eccd_ffi::{
    Batch, Ecdsa, EcdsaInput, EcdsaSignJob, EcdsaVerifyJob, Engine, Hash, SignatureFormat,
};
use eccd_proto::v1::SignResponse;

use super::Context;
use super::fields::{optional_name, unused};
use super::key::JobKey;
use super::signature::{Content, SignedFields};
use super::verify::{Signed, Verify};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work};

pub struct Input {
    curve: Ecdsa,
    message: Vec<u8>,
    is_digest: bool,
    hash: Hash,
    format: SignatureFormat,
}

impl Input {
    pub fn new(curve: Ecdsa, mut fields: SignedFields, cx: &Context<'_>) -> Result<Self> {
        unused("context", fields.context.is_some(), curve)?;
        unused("prehash", fields.prehash, curve)?;
        let (message, is_digest) = match fields.take_content(cx)? {
            Content::Message(message) => (message, false),
            Content::Digest(digest) => (digest, true),
        };
        Ok(Self {
            curve,
            message,
            is_digest,
            hash: optional_name("hash", &fields.hash)?.unwrap_or(curve.hash()),
            format: optional_name("format", &fields.format)?.unwrap_or_default(),
        })
    }

    fn borrowed(&self) -> EcdsaInput<'_> {
        EcdsaInput {
            message: &self.message,
            hash: self.hash,
            is_digest: self.is_digest,
        }
    }
}

struct Sign {
    key: JobKey,
    input: Input,
}

pub fn sign(curve: Ecdsa, key: JobKey, fields: SignedFields, cx: &Context<'_>) -> Result<Work> {
    let input = Input::new(curve, fields, cx)?;
    Ok(Sign { key, input }.into())
}

impl Task for Sign {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.input.curve.name(), "sign")
    }

    fn weight(&self) -> usize {
        self.input.message.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs = slots.iter().map(|slot| EcdsaSignJob {
            private_key: slot.task.key.secret(),
            input: slot.task.input.borrowed(),
            format: slot.task.input.format,
        });
        let curve = slots[0].task.input.curve;
        let signatures = lanes.engine.ecdsa_sign(curve, &jobs.collect::<Vec<_>>());
        lanes.answer(slots, signatures, |task, signature| SignResponse {
            signature: signature.to_vec(),
            key_version: task.key.version(),
            signatures_left: None,
        });
    }
}

impl Signed for Input {
    fn algorithm(&self) -> &'static str {
        self.curve.name()
    }

    fn weight(&self) -> usize {
        self.message.len()
    }

    fn verify(engine: &Engine, jobs: &[&Verify<Self>]) -> Batch<bool> {
        let borrowed = jobs.iter().map(|job| EcdsaVerifyJob {
            public_key: job.keys.key.public(),
            input: job.signed.borrowed(),
            signature: &job.signature,
            format: job.signed.format,
        });
        engine.ecdsa_verify(jobs[0].signed.curve, &borrowed.collect::<Vec<_>>())
    }
}

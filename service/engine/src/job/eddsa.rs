//! Signing and verification with EdDSA.

use eccd_ffi::{Batch, Eddsa, EddsaInput, EddsaMode, Engine, SignJob, VerifyJob};
use eccd_proto::v1::SignResponse;

use super::Context;
use super::fields::unused;
use super::key::JobKey;
use super::signature::{Content, SignedFields};
use super::verify::{Signed, Verify};
use crate::algorithm::PrivateKey;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work};

pub struct Input {
    curve: Eddsa,
    message: Vec<u8>,
    context: Vec<u8>,
    mode: EddsaMode,
}

impl Input {
    #[inline]
    pub fn new(curve: Eddsa, mut fields: SignedFields, cx: &Context<'_>) -> Result<Self> {
        unused("hash", !fields.hash.is_empty(), curve)?;
        unused("format", !fields.format.is_empty(), curve)?;
        let (message, mode) = match (fields.take_content(cx)?, fields.prehash) {
            (Content::Message(message), false) => (message, EddsaMode::Pure),
            (Content::Message(message), true) => (message, EddsaMode::Prehash),
            (Content::Digest(digest), true) => (digest, EddsaMode::Prehashed),
            (Content::Digest(_), false) => {
                return Err(Error::unused(
                    "digest",
                    format_args!("{curve} unless `prehash` is true"),
                ));
            }
        };
        Ok(Self {
            curve,
            message,
            context: fields.context.unwrap_or_default(),
            mode,
        })
    }

    fn borrowed(&self) -> EddsaInput<'_> {
        EddsaInput {
            message: &self.message,
            context: &self.context,
            mode: self.mode,
        }
    }
}

struct Sign {
    key: JobKey,
    input: Input,
}

#[inline]
pub fn sign(curve: Eddsa, key: JobKey, fields: SignedFields, cx: &Context<'_>) -> Result<Work> {
    let input = Input::new(curve, fields, cx)?;
    Ok(Sign { key, input }.into())
}

impl Sign {
    fn job(&self) -> SignJob<'_> {
        let key = self.key.loaded(|key| match key {
            PrivateKey::Eddsa(key) => Some(key),
            _ => None,
        });
        SignJob {
            key,
            input: self.input.borrowed(),
        }
    }
}

impl Task for Sign {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.input.curve.name(), "sign")
    }

    /// The message is hashed twice.
    fn weight(&self) -> usize {
        2 * self.input.message.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let signatures = lanes.engine.sign(slots[0].task.input.curve, &jobs);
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
        let borrowed = jobs.iter().map(|job| VerifyJob {
            public_key: job.keys.key.public(),
            input: job.signed.borrowed(),
            signature: &job.signature,
        });
        engine.verify(jobs[0].signed.curve, &borrowed.collect::<Vec<_>>())
    }
}

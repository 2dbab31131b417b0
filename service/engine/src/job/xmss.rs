//! Signing and verification with XMSS and XMSS^MT.

use eccd_ffi::{Batch, Engine, Xmss, XmssSignJob, XmssVerifyJob};
use eccd_proto::v1::SignResponse;

use super::fields::unused;
use super::key::{Candidates, JobKey};
use super::signature::SignedFields;
use super::verify::{Signed, Verify};
use super::{Context, Prepared};
use crate::algorithm::stored_only;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::keys::xmss::{Leaf, not_generated};
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Slot, Task};

pub struct Input {
    set: Xmss,
    message: Vec<u8>,
}

impl Input {
    pub fn new(set: Xmss, fields: SignedFields, cx: &Context<'_>) -> Result<Self> {
        unused("digest", fields.digest.is_some(), set)?;
        unused("hash", !fields.hash.is_empty(), set)?;
        unused("context", fields.context.is_some(), set)?;
        unused("prehash", fields.prehash, set)?;
        unused("format", !fields.format.is_empty(), set)?;
        let message = cx.message("message", fields.message)?;
        Ok(Self { set, message })
    }
}

struct Sign {
    version: u32,
    leaf: Leaf,
    input: Input,
}

/// Everything is checked before a leaf is taken.
pub fn sign(set: Xmss, key: JobKey, fields: SignedFields, cx: &Context<'_>) -> Result<Prepared> {
    let JobKey::Stored(version) = key else {
        return Err(stored_only(set));
    };
    let input = Input::new(set, fields, cx)?;
    let signer = cx.xmss_signer(&version)?;
    cx.expect_output(set.signature_len())?;
    Ok(Prepared::Waiting(Box::pin(async move {
        let task = Sign {
            version: version.number,
            leaf: signer().await?,
            input,
        };
        Ok(task.into())
    })))
}

impl Task for Sign {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.input.set.name(), "sign")
    }

    fn weight(&self) -> usize {
        self.input.weight()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let set = slots[0].task.input.set;
        let nodes: Vec<_> = slots
            .iter()
            .map(|slot| Vec::from_iter(slot.task.leaf.nodes.iter().map(|nodes| &**nodes)))
            .collect();
        let jobs = slots.iter().zip(&nodes).map(|(slot, nodes)| XmssSignJob {
            key: slot.task.leaf.signer.key(),
            index: slot.task.leaf.index,
            nodes,
            message: &slot.task.input.message,
        });
        let signatures = lanes.engine.xmss_sign(set, &jobs.collect::<Vec<_>>());
        lanes.answer(slots, signatures, |task, signature| SignResponse {
            signature,
            key_version: Some(task.version),
            signatures_left: Some(set.capacity() - task.leaf.index - 1),
        });
    }
}

/// Passes over a version that has no public key yet.
pub fn generated(mut keys: Candidates) -> Result<Candidates> {
    if matches!(&keys.key, JobKey::Stored(version) if !version.is_generated()) && !keys.advance() {
        return Err(not_generated());
    }
    Ok(keys)
}

impl Signed for Input {
    fn algorithm(&self) -> &'static str {
        self.set.name()
    }

    /// A layer takes about as long as ten curve operations, so every job counts as long work.
    fn weight(&self) -> usize {
        self.message.len() + 10 * OPERATION_WEIGHT * self.set.layers() as usize
    }

    fn verify(engine: &Engine, jobs: &[&Verify<Self>]) -> Batch<bool> {
        let borrowed = jobs.iter().map(|job| XmssVerifyJob {
            public_key: job.keys.key.public(),
            message: &job.signed.message,
            signature: &job.signature,
        });
        engine.xmss_verify(jobs[0].signed.set, &borrowed.collect::<Vec<_>>())
    }
}

//! Signing and verification with XMSS and XMSS^MT.

use std::sync::Arc;

use eccd_ffi::{Batch, Engine, Xmss, XmssSignJob, XmssVerifyJob};
use eccd_proto::v1::SignResponse;

use super::SignedFields;
use super::verify::{Claim, Scheme};
use crate::algorithm::stored_only;
use crate::error::Result;
use crate::job::Context;
use crate::job::candidates::Candidates;
use crate::job::input::Input;
use crate::job::key::JobKey;
use crate::job::run::{Prepared, Ready, Respond};
use crate::kernel::Kernel;
use crate::keys::xmss::{Leaf, not_generated};
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Row, Task};

pub struct Terms {
    set: Xmss,
    message: Input,
}

impl Terms {
    pub fn new(set: Xmss, mut fields: SignedFields, cx: &mut Context<'_>) -> Result<Self> {
        let message = fields.take_message(cx)?;
        Ok(Self { set, message })
    }
}

/// One leaf, and the one row that it may sign.
struct Sign {
    version: u32,
    leaf: Leaf,
    row: usize,
    terms: Arc<Terms>,
}

/// Everything is checked before a leaf is taken.
pub fn sign(
    set: Xmss,
    key: JobKey,
    fields: SignedFields,
    cx: &mut Context<'_>,
) -> Result<Prepared> {
    let JobKey::Stored(version) = key else {
        return Err(stored_only(set));
    };
    let terms = Arc::new(Terms::new(set, fields, cx)?);
    let (next_leaf, version) = (cx.leaves(&version)?, version.number);
    cx.expect_output(set.signature_len())?;
    Ok(Prepared::Waiting(Box::new(move |row| {
        let (leaf, terms) = (next_leaf(), terms.clone());
        Box::pin(async move {
            let leaf = leaf.await?;
            Ok(Ready::new::<SignResponse, _>(Sign {
                version,
                leaf,
                row,
                terms,
            }))
        })
    })))
}

impl Task for Sign {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.terms.set.name(), "sign")
    }

    fn weight(&self, _: usize) -> usize {
        self.terms.weight(self.row)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let tasks = || rows.iter().map(|row| row.task);
        let nodes = tasks().map(|task| Vec::from_iter(task.leaf.nodes.iter().map(Arc::as_ref)));
        let nodes = Vec::from_iter(nodes);
        let jobs = tasks().zip(&nodes).map(|(task, nodes)| XmssSignJob {
            key: task.leaf.signer.key(),
            index: task.leaf.index,
            nodes,
            message: task.terms.message.at(task.row),
        });
        let signatures = lanes
            .engine
            .xmss_sign(rows[0].task.terms.set, &Vec::from_iter(jobs));
        lanes.answer(rows, signatures, |signature| signature);
    }
}

impl Respond<Sign> for SignResponse {
    fn respond(task: &Sign, _: usize, signature: Vec<u8>) -> Self {
        Self {
            signature,
            key_version: Some(task.version),
            signatures_left: Some(task.terms.set.capacity() - task.leaf.index - 1),
        }
    }
}

/// Passes over a version that has no public key yet.
pub fn generated(mut keys: Candidates) -> Result<Candidates> {
    if matches!(&keys.first, JobKey::Stored(version) if !version.is_generated()) && !keys.advance()
    {
        return Err(not_generated());
    }
    Ok(keys)
}

impl Scheme for Terms {
    fn algorithm(&self) -> &'static str {
        self.set.name()
    }

    /// A layer takes about as long as ten curve operations, so every job counts as long work.
    fn weight(&self, row: usize) -> usize {
        self.message.at(row).len() + 10 * OPERATION_WEIGHT * self.set.layers() as usize
    }

    fn verify(engine: &Engine, claims: &[Claim<'_, '_, Self>]) -> Batch<bool> {
        let jobs = claims.iter().map(|claim| XmssVerifyJob {
            public_key: claim.key.public(),
            message: claim.terms().message.at(claim.row.index),
            signature: claim.signature(),
        });
        engine.xmss_verify(claims[0].terms().set, &Vec::from_iter(jobs))
    }
}

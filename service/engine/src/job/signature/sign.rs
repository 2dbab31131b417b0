//! The task of signing, for any scheme whose keys have no state and for any job built on it.

use eccd_ffi::{Batch, Engine};
use eccd_proto::v1::SignResponse;
use eccd_proto::v1::job_result::Response;

use super::verify::Scheme;
use crate::error::Result;
use crate::job::key::JobKey;
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Row, Task};

pub trait Stateless: Scheme {
    type Signature: AsRef<[u8]>;

    /// The message or the digest.
    fn content(&self, row: usize) -> &[u8];

    fn signing_weight(&self, row: usize) -> usize {
        self.weight(row)
    }

    /// There is at least one job, and all have the same algorithm.
    fn sign(engine: &Engine, rows: &[Row<'_, Sign<Self>>]) -> Batch<Self::Signature>;
}

pub struct Sign<S> {
    pub key: JobKey,
    pub terms: S,
}

pub fn sign<R: Signed, S: Stateless>(key: JobKey, terms: S) -> Result<Prepared> {
    ready::<R, _>(Sign { key, terms })
}

impl<S: Stateless> Task for Sign<S> {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.terms.algorithm(), "sign")
    }

    fn weight(&self, row: usize) -> usize {
        self.terms.signing_weight(row)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let signatures = S::sign(&lanes.engine, rows);
        lanes.answer(rows, signatures, |signature| signature.as_ref().to_vec());
    }
}

/// An answer that is made from a signature.
pub trait Signed: Into<Response> {
    fn new(content: &[u8], signature: Vec<u8>, key_version: Option<u32>) -> Self;
}

impl<R: Signed, S: Stateless> Respond<Sign<S>> for R {
    #[inline]
    fn respond(task: &Sign<S>, row: usize, signature: Vec<u8>) -> Self {
        Self::new(task.terms.content(row), signature, task.key.version())
    }
}

impl Signed for SignResponse {
    #[inline]
    fn new(_: &[u8], signature: Vec<u8>, key_version: Option<u32>) -> Self {
        Self {
            signature,
            key_version,
            signatures_left: None,
        }
    }
}

//! The task of signing, for any scheme whose keys have no state and for any job built on it.

use eccd_ffi::{Batch, Engine};
use eccd_proto::v1::SignResponse;
use eccd_proto::v1::job_result::Response;

use super::verify::Scheme;
use crate::error::Result;
use crate::job::expansion::{UsedKey, expand};
use crate::job::key::JobKey;
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::keys::Half;
use crate::scheduler::{Lanes, Row, Task};

pub trait Stateless: Scheme {
    type Signature: AsRef<[u8]> + Send + 'static;

    /// The message or the digest.
    fn content(&self, row: usize) -> &[u8];

    fn signing_weight(&self, row: usize) -> usize {
        self.weight(row)
    }

    /// There is at least one job, and all have the same algorithm.
    fn sign(engine: &Engine, jobs: &[Signing<'_, '_, Self>]) -> Batch<Self::Signature>;
}

/// Makes the message to sign from a row's content, for a job that is built on `sign`.
pub struct Wrap {
    pub make: Box<Make>,
    /// What it adds to any content.
    pub bytes: usize,
}

type Make = dyn Fn(&[u8]) -> Result<Vec<u8>> + Send + Sync;

pub struct Sign<S> {
    key: JobKey,
    wrap: Option<Wrap>,
    terms: S,
}

pub fn sign<R: Signed, S: Stateless>(
    key: JobKey,
    wrap: Option<Wrap>,
    terms: S,
) -> Result<Prepared> {
    ready::<R, _>(Sign { key, wrap, terms })
}

/// One job of a call.
pub struct Signing<'r, 'a, S: Stateless> {
    pub row: &'r mut Row<'a, Sign<S>>,
    key: UsedKey<'a>,
    wrapped: Option<Vec<u8>>,
}

impl<'a, S: Stateless> Signing<'_, 'a, S> {
    pub fn key(&self) -> &UsedKey<'a> {
        &self.key
    }

    pub fn terms(&self) -> &'a S {
        &self.row.task.terms
    }

    /// What to sign in place of [`Stateless::content`].
    pub fn content(&self) -> &[u8] {
        let own = || self.terms().content(self.row.index);
        self.wrapped.as_deref().unwrap_or_else(own)
    }
}

impl<S: Stateless> Task for Sign<S> {
    /// What [`Wrap`] made, and the signature.
    type Output = (Vec<u8>, S::Signature);

    fn kernel(&self) -> Kernel {
        Kernel::new(self.terms.algorithm(), "sign")
    }

    /// Wrapping takes about twice as long a byte as hashing.
    fn weight(&self, row: usize) -> usize {
        let wrapped = self
            .wrap
            .as_ref()
            .map_or(0, |wrap| wrap.bytes + self.terms.content(row).len());
        self.terms.signing_weight(row) + 2 * wrapped
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let (kernel, mut jobs) = (rows[0].task.kernel(), Vec::with_capacity(rows.len()));
        for row in rows {
            let Self { key, wrap, terms } = row.task;
            let key = key.at(row.index).into();
            match wrap
                .as_ref()
                .map(|wrap| (wrap.make)(terms.content(row.index)))
                .transpose()
            {
                Ok(wrapped) => jobs.push(Signing { row, key, wrapped }),
                Err(error) => row.answer(Err(error)),
            }
        }
        if jobs.is_empty() {
            return;
        }
        expand(lanes, Half::Private, &mut jobs, |job| &mut job.key);
        let signatures = S::sign(&lanes.engine, &jobs);
        lanes.deliver(kernel, &mut jobs, signatures, |job, signature| {
            let wrapped = job.wrapped.take().unwrap_or_default();
            job.row
                .answer(signature.map(|signature| (wrapped, signature)));
        });
    }
}

/// An answer that is made from a signature.
pub trait Signed: Into<Response> {
    fn new(wrapped: Vec<u8>, signature: &[u8], key_version: Option<u32>) -> Self;
}

impl<R: Signed, S: Stateless> Respond<Sign<S>> for R {
    #[inline]
    fn respond(task: &Sign<S>, _: usize, (wrapped, signature): (Vec<u8>, S::Signature)) -> Self {
        Self::new(wrapped, signature.as_ref(), task.key.version())
    }
}

impl Signed for SignResponse {
    #[inline]
    fn new(_: Vec<u8>, signature: &[u8], key_version: Option<u32>) -> Self {
        Self {
            signature: signature.to_vec(),
            key_version,
            signatures_left: None,
        }
    }
}

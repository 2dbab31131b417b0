//! The task of a `verify` job, for any scheme.

use eccd_ffi::{Batch, Engine};
use eccd_proto::v1::VerifyResponse;

use crate::error::Result;
use crate::job::candidates::{Attempt, Candidates, try_keys};
use crate::job::input::Input;
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::keys::Half;
use crate::scheduler::{Lanes, Row, Task};

/// What is signed and how, in one family of signatures.
pub trait Scheme: Send + Sync + Sized + 'static {
    fn algorithm(&self) -> &'static str;

    /// The [`Task::weight`] of verifying with one key.
    fn weight(&self, row: usize) -> usize;

    /// There is at least one job, and all have the same algorithm.
    fn verify(engine: &Engine, claims: &[Claim<'_, '_, Self>]) -> Batch<bool>;
}

pub type Claim<'r, 'a, S> = Attempt<'r, 'a, Verify<S>>;

impl<S: Scheme> Claim<'_, '_, S> {
    pub fn terms(&self) -> &S {
        &self.row.task.terms
    }

    pub fn signature(&self) -> &[u8] {
        self.row.task.signature.at(self.row.index)
    }
}

pub struct Verify<S> {
    keys: Candidates,
    signature: Input,
    terms: S,
}

pub fn verify(keys: Candidates, signature: Input, terms: impl Scheme) -> Result<Prepared> {
    ready::<VerifyResponse, _>(Verify {
        keys,
        signature,
        terms,
    })
}

impl<S: Scheme> Task for Verify<S> {
    type Output = (bool, Option<u32>);

    fn kernel(&self) -> Kernel {
        Kernel::new(self.terms.algorithm(), "verify")
    }

    fn weight(&self, row: usize) -> usize {
        self.keys.weight(self.terms.weight(row))
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let is_miss = |verdict: &Result<bool>| matches!(verdict, Ok(false));
        try_keys(
            lanes,
            rows,
            Half::Public,
            |task| &task.keys,
            S::verify,
            is_miss,
        );
    }
}

impl<S: Scheme> Respond<Verify<S>> for VerifyResponse {
    fn respond(_: &Verify<S>, _: usize, (valid, key_version): (bool, Option<u32>)) -> Self {
        Self { valid, key_version }
    }
}

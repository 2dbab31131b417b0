//! The task of a `verify` job, for any scheme.

use eccd_ffi::{Batch, Engine};
use eccd_proto::v1::VerifyResponse;

use super::key::Candidates;
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work, unanswered};

/// What a signature is said to be of, in one scheme.
pub trait Signed: Send + Sized + 'static {
    fn algorithm(&self) -> &'static str;

    /// The [`Task::weight`] of trying one key.
    fn weight(&self) -> usize;

    /// Tries each job's present key. There is at least one job, and all have the same algorithm.
    fn verify(engine: &Engine, jobs: &[&Verify<Self>]) -> Batch<bool>;
}

pub struct Verify<S> {
    pub keys: Candidates,
    pub signature: Vec<u8>,
    pub signed: S,
}

impl Candidates {
    pub fn verify(self, signature: Vec<u8>, signed: impl Signed) -> Work {
        Work::from(Verify {
            keys: self,
            signature,
            signed,
        })
    }
}

impl<S: Signed> Task for Verify<S> {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.signed.algorithm(), "verify")
    }

    fn weight(&self) -> usize {
        self.keys.weight(self.signed.weight())
    }

    /// Runs in rounds, until each signature is accepted or has met all its candidate keys.
    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        for round in 0.. {
            let mut slots = unanswered(slots, |_| true);
            let jobs: Vec<_> = slots.iter().map(|slot| &slot.task).collect();
            let Some(first) = jobs.first() else { return };
            let (kernel, verdicts) = (first.kernel(), S::verify(&lanes.engine, &jobs));
            lanes.deliver(kernel, &mut slots, verdicts, |slot, verdict| {
                let keys = &mut slot.task.keys;
                if matches!(verdict, Ok(false)) && keys.advance() {
                    return;
                }
                // When several versions have refused a signature, none of them served it.
                let version = keys.key.version();
                let key_version = |valid| version.filter(|_| valid || round == 0);
                slot.answer(verdict.map(|valid| VerifyResponse {
                    valid,
                    key_version: key_version(valid),
                }));
            });
        }
    }
}

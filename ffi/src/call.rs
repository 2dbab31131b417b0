//! The one place where kernels are called.
//!
//! A method makes a slot for each job, `Ok` with blank outputs, and passes the slots through one
//! or more kernels, which write straight into them. A slot that turns `Err` sits out the rest.

use std::sync::LazyLock;
use std::time::Instant;

use crate::{Batch, Engine, Error, Report, Result, sys};

pub(crate) type Kernel<Id, J> = unsafe extern "C" fn(*mut sys::ecc_engine, Id, *mut J, usize);

/// A job's status until the kernel has set it: one that is skipped must not pass for done.
pub(crate) const PENDING: sys::ecc_status = sys::ecc_status::MAX;

/// A job struct of the core.
pub(crate) trait RawJob {
    fn status(&self) -> sys::ecc_status;
}

macro_rules! raw_jobs {
    ($($job:ty),+ $(,)?) => {$(
        impl $crate::call::RawJob for $job {
            fn status(&self) -> $crate::sys::ecc_status {
                self.status
            }
        }
    )+};
}

pub(crate) use raw_jobs;

impl From<&[u8]> for sys::ecc_bytes {
    fn from(bytes: &[u8]) -> Self {
        Self {
            data: bytes.as_ptr(),
            len: bytes.len(),
        }
    }
}

/// `n` slots, each holding `blank()`.
pub(crate) fn slots<T>(n: usize, mut blank: impl FnMut() -> T) -> Vec<Result<T>> {
    (0..n).map(|_| Ok(blank())).collect()
}

/// Borrows a slot in place: moving its secrets out would leave copies that nothing wipes.
pub(crate) fn peek<T>(slot: &Result<T>) -> Result<&T> {
    slot.as_ref().map_err(|error| *error)
}

extern "C" fn nanoseconds() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64
}

/// A copy of the engine that collects the report of the kernels run on it.
pub(crate) struct Call(sys::ecc_engine);

impl Engine {
    /// Runs `body`, and reports the kernels that it ran on its `Call` with all of its time.
    pub(crate) fn batch<T>(&self, body: impl FnOnce(&mut Call) -> Vec<Result<T>>) -> Batch<T> {
        let started = nanoseconds();
        let mut call = Call(self.raw());
        call.0.clock = Some(nanoseconds);
        let results = body(&mut call);
        let report = Report::new(&call.0.report, nanoseconds().saturating_sub(started));
        Batch { results, report }
    }
}

impl Call {
    /// A copy for the lesser kernels of a method, whose lanes are not reported.
    pub(crate) fn uncounted(&self) -> Self {
        Self(sys::ecc_engine {
            clock: None,
            ..self.0
        })
    }

    /// Runs `kernel` once, over the jobs that `describe` makes from each `Ok` slot and its index.
    /// It gives `None` to leave a slot out. Its error, or the kernel's, replaces the slot.
    ///
    /// # Safety
    ///
    /// Each job must meet the contract in the kernel's header. Its pointers must be into its own
    /// slot, or to memory that outlives this call and that no other job writes.
    pub(crate) unsafe fn run<Id, J: RawJob, T>(
        &mut self,
        kernel: Kernel<Id, J>,
        algorithm: Id,
        slots: &mut [Result<T>],
        mut describe: impl FnMut(usize, &mut T) -> Result<Option<J>>,
    ) {
        let mut jobs = Vec::with_capacity(slots.len());
        let mut left_out = Vec::new();
        for (index, slot) in slots.iter_mut().enumerate() {
            let Ok(output) = slot else { continue };
            match describe(index, output) {
                Ok(Some(job)) => jobs.push(job),
                Ok(None) => left_out.push(index),
                Err(error) => *slot = Err(error),
            }
        }
        if jobs.is_empty() {
            return;
        }
        // SAFETY: the engine is initialised, the caller vouches for the jobs, and no slot has been
        // touched since its job was made.
        unsafe { kernel(&mut self.0, algorithm, jobs.as_mut_ptr(), jobs.len()) };
        if jobs.iter().all(|job| job.status() == sys::ECC_OK) {
            return;
        }
        let owners = slots.iter_mut().enumerate();
        let owners = owners.filter(|(i, slot)| slot.is_ok() && left_out.binary_search(i).is_err());
        for (job, (_, slot)) in jobs.iter().zip(owners) {
            if let Err(error) = Error::check(job.status()) {
                *slot = Err(error);
            }
        }
    }

    /// Runs a verifying `kernel` over `n` jobs. A bad signature, which is a status in the core,
    /// becomes `Ok(false)`.
    ///
    /// # Safety
    ///
    /// Each job must meet the contract in the kernel's header, and its pointers outlive this call.
    pub(crate) unsafe fn verify<Id, J: RawJob>(
        &mut self,
        kernel: Kernel<Id, J>,
        algorithm: Id,
        n: usize,
        describe: impl Fn(usize) -> Result<J>,
    ) -> Vec<Result<bool>> {
        let mut verdicts = slots(n, || true);
        // SAFETY: the caller vouches for the jobs, and each slot gets one.
        unsafe {
            self.run(kernel, algorithm, &mut verdicts, |i, _| {
                describe(i).map(Some)
            })
        };
        with_false_verdicts(verdicts)
    }
}

/// Makes `Ok(false)` of the status that the core gives a bad signature.
pub(crate) fn with_false_verdicts(mut verdicts: Vec<Result<bool>>) -> Vec<Result<bool>> {
    for verdict in &mut verdicts {
        if matches!(verdict, Err(Error::Core(sys::ECC_INVALID_SIGNATURE))) {
            *verdict = Ok(false);
        }
    }
    verdicts
}

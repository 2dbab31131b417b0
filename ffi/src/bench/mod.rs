//! Kernel workloads and a timer, for `eccctl bench` and the peer benchmark.
//!
//! A job is bytes in, bytes out: a 64-byte message, a different key in each lane, signing keys
//! already loaded, verification from the encoded key, and HPKE single-shot with the KEM's own KDF
//! and AES-128-GCM. Times include this crate's checks and allocations.
//!
//! ```
//! use std::time::Duration;
//! use eccd_ffi::{Engine, bench::Workload};
//!
//! let workload = Workload::named("sha256").unwrap();
//! let nanos = workload.nanos_per_job(Engine::default(), 64, Duration::from_millis(1));
//! println!("{}: {nanos:.0} ns a job", workload.name);
//! ```

mod encoded;
mod groups;
pub mod inputs;
mod timer;
mod workloads;
mod xmss;

use std::time::Duration;

use crate::Engine;

pub use timer::{Runner, race};
pub use workloads::WORKLOADS;

/// The batch sizes at which a kernel is measured, unless it is too slow for them.
pub const JOB_COUNTS: &[usize] = &[1, 2, 4, 8, 64];

/// A kernel with the jobs that it is measured on.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// Such as `ed25519_sign`.
    pub name: &'static str,
    /// The batch sizes worth measuring.
    pub job_counts: &'static [usize],
    prepare: fn(Engine, usize) -> Runner,
}

impl Workload {
    const fn new(name: &'static str, prepare: fn(Engine, usize) -> Runner) -> Self {
        Self {
            name,
            job_counts: JOB_COUNTS,
            prepare,
        }
    }

    const fn at(self, job_counts: &'static [usize]) -> Self {
        Self { job_counts, ..self }
    }

    /// The entry of [`WORKLOADS`] with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        WORKLOADS
            .iter()
            .find(|workload| workload.name.eq_ignore_ascii_case(name))
    }

    /// Sets up the first `jobs` jobs, to be run in one call.
    pub fn prepare(&self, engine: Engine, jobs: usize) -> Runner {
        (self.prepare)(engine, jobs)
    }

    /// The least time a job seen in about `budget` of calls with `jobs` jobs each.
    ///
    /// # Panics
    ///
    /// If a job fails, since its time would mean nothing.
    pub fn nanos_per_job(&self, engine: Engine, jobs: usize, budget: Duration) -> f64 {
        let mut runner = self.prepare(engine, jobs);
        assert_eq!(runner.outputs().len(), jobs);
        race(&mut [runner], budget)[0] / jobs as f64
    }
}

//! Kernel workloads and a timer, for `eccctl bench` and the peer benchmark.
//!
//! A job is bytes in, bytes out: a 64-byte message, a different key in each lane, signing keys
//! already loaded, verification from the encoded key, and HPKE single-shot with the KEM's own KDF
//! and AES-128-GCM. Times include `eccd-ffi`'s checks and allocations.
//!
//! ```
//! use std::time::Duration;
//! use eccd_bench::Workload;
//! use eccd_ffi::Engine;
//!
//! let workload = Workload::named("sha256").unwrap();
//! let nanos = workload.nanos_per_job(Engine::default(), 64, Duration::from_millis(1));
//! println!("{}: {nanos:.0} ns a job", workload.name);
//! ```

mod families;
pub mod inputs;
mod outputs;
mod timer;

use std::time::Duration;

use eccd_ffi::Engine;

pub use timer::{Runner, race};

/// The batch sizes at which a kernel is measured, unless it is too slow for them.
pub const JOB_COUNTS: &[usize] = &[1, 2, 4, 8, 64];

/// A kernel with the jobs that it is measured on.
///
/// A job's output, for [`Runner::outputs`], is its result. Where that proves too little it is
/// what the job accepted: the signature for `verify`, and `enc` then the ciphertext for `open`.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// Such as `ed25519_sign`.
    pub name: &'static str,
    /// The batch sizes worth measuring.
    pub job_counts: &'static [usize],
    kernel: &'static str,
    prepare: fn(Engine, usize) -> Runner,
}

impl Workload {
    /// `prepare` sets up the given number of jobs.
    pub const fn new(name: &'static str, prepare: fn(Engine, usize) -> Runner) -> Self {
        Self {
            name,
            kernel: name,
            job_counts: JOB_COUNTS,
            prepare,
        }
    }

    /// For a kernel that is too slow for [`JOB_COUNTS`].
    pub const fn at(self, job_counts: &'static [usize]) -> Self {
        Self { job_counts, ..self }
    }

    /// For a workload that is not named after its [`Self::kernel`].
    const fn of(self, kernel: &'static str) -> Self {
        Self { kernel, ..self }
    }

    /// The `kernel` label of such jobs in the service's metrics, which has no `_stored`.
    pub fn kernel(&self) -> &'static str {
        self.kernel.strip_suffix("_stored").unwrap_or(self.kernel)
    }

    /// Every kernel that can be measured.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        families::FAMILIES.iter().copied().flatten()
    }

    /// The workload with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|workload| workload.name.eq_ignore_ascii_case(name))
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

#[cfg(test)]
mod tests {
    use std::thread;

    use eccd_ffi::{Backend, STACK_BYTES};

    use super::*;

    /// An overflow would abort the test run.
    #[test]
    fn every_workload_runs_within_the_stated_stack() {
        const RUST_FRAMES: usize = 64 << 10;
        let run_all = || {
            for workload in Workload::all() {
                let jobs = *workload.job_counts.last().unwrap();
                for backend in Backend::available() {
                    let engine = Engine::new(backend, Engine::MAX_LANES).unwrap();
                    let outputs = workload.prepare(engine, jobs).outputs();
                    assert_eq!(outputs.len(), jobs, "{} on {backend}", workload.name);
                }
            }
        };
        let thread = thread::Builder::new()
            .stack_size(STACK_BYTES + RUST_FRAMES)
            .spawn(run_all);
        thread.unwrap().join().unwrap();
    }
}

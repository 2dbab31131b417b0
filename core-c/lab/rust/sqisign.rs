//! Verification of SQIsign 3.0, which is not a standard.

use std::slice;

use eccd_bench::{Runner, Workload};
use eccd_ffi::Engine;

use crate::{raw_engine, sys};

/// The free stack that [`verify`] needs.
pub const STACK_BYTES: usize = sys::ECC_LAB_SQISIGN_STACK_BYTES as usize;

/// A signature to verify. The length of the key gives the level.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Job<'a> {
    pub public_key: &'a [u8],
    pub message: &'a [u8],
    pub signature: &'a [u8],
}

/// Whether each signature is valid. The jobs may be of different levels, and hold any bytes.
pub fn verify(engine: Engine, jobs: &[Job]) -> Vec<bool> {
    let bytes = |bytes: &[u8]| sys::ecc_bytes {
        data: bytes.as_ptr(),
        len: bytes.len(),
    };
    let raw = |job: &Job| sys::ecc_lab_sqisign_job {
        public_key: bytes(job.public_key),
        message: bytes(job.message),
        signature: bytes(job.signature),
        valid: false,
    };
    let mut jobs: Vec<_> = jobs.iter().map(raw).collect();
    // SAFETY: the jobs point into slices that outlive the call.
    unsafe { sys::ecc_lab_sqisign_verify(&raw_engine(engine), jobs.as_mut_ptr(), jobs.len()) };
    jobs.iter().map(|job| job.valid).collect()
}

/// A valid signature that comes with the lab, as it cannot sign.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Sample {
    /// 1, 3 or 5.
    pub level: u32,
    /// Or else the key has A = 0, or a hint that asks for a search.
    pub ordinary: bool,
    pub job: Job<'static>,
}

/// Each has a key of its own, and a message of 64 bytes.
pub fn samples() -> impl Iterator<Item = Sample> + Clone {
    // SAFETY: any index gives null or a constant.
    let all = (0..).map_while(|index| unsafe { sys::ecc_lab_sqisign_sample_at(index).as_ref() });
    // SAFETY: a sample points to constants.
    let bytes = |bytes: sys::ecc_bytes| unsafe { slice::from_raw_parts(bytes.data, bytes.len) };
    all.map(move |sample| Sample {
        level: sample.level,
        ordinary: sample.ordinary,
        job: Job {
            public_key: bytes(sample.public_key),
            message: bytes(sample.message),
            signature: bytes(sample.signature),
        },
    })
}

/// The first `n` jobs of the benchmark `sqisign1_verify`. Eight keys take turns.
pub fn timed_jobs(n: usize) -> Vec<Job<'static>> {
    let timed = samples().filter(|sample| sample.level == 1 && sample.ordinary);
    timed.map(|sample| sample.job).cycle().take(n).collect()
}

pub(crate) static WORKLOAD: Workload = Workload::new("sqisign1_verify", |engine, n| {
    let jobs = timed_jobs(n);
    let signatures: Vec<_> = jobs.iter().map(|job| job.signature.to_vec()).collect();
    let accepted = move |verdicts: Vec<bool>| {
        assert!(!verdicts.contains(&false), "a sample was refused");
        signatures.clone()
    };
    Runner::new(move || verify(engine, &jobs), accepted)
});

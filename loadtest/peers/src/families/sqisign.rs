//! The lab's verification of SQIsign 3.0.

use eccd_bench::Runner;
use eccd_ffi::Backend::Avx2;
use eccd_lab::sqisign::{Job, timed_jobs};
use sqisign_verify::{Level1, PublicKey, Signature};

use super::Family;
use crate::library::one_by_one;
use crate::targets::Target;

const KERNEL: &str = "sqisign1_verify";
const PEER: &str = "sqisign-verify";

pub const FAMILY: Family = Family {
    peers: &[(PEER, prepare)],
    referee: |_| None,
    targets,
};

fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let verify = |job: &Job<'static>| {
        let key = PublicKey::<Level1>::from_bytes(job.public_key).unwrap();
        let signature = Signature::from_bytes(job.signature).unwrap();
        key.verify(job.message, &signature).unwrap();
        job.signature
    };
    (kernel == KERNEL).then(|| {
        let jobs = timed_jobs(n);
        one_by_one(n, |i| jobs[i], verify)
    })
}

fn targets() -> Vec<Target> {
    vec![
        Target::new(KERNEL, PEER, 5.0).goal(8.0),
        Target::new(KERNEL, PEER, 0.8).goal(1.2).jobs(1),
        Target::new(KERNEL, PEER, 1.1).goal(1.8).on(Avx2),
    ]
}

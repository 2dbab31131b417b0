//! The libraries that are compared, and the referees of results that are not deterministic.

use eccd_ffi::bench::Runner;
use eccd_ffi::bench::inputs::each;

use crate::{aws_lc, rust_peers};

pub const OURS: &str = "eccd";
pub const AWS_LC: &str = "aws-lc";
pub const CRRL: &str = "crrl";
pub const CRYPTO_MB: &str = "crypto_mb";
pub const DALEK: &str = "dalek";
pub const IPPCP: &str = "ippcp";

/// Sets up a number of jobs of a kernel, if the library can run them.
pub type Prepare = fn(&str, usize) -> Option<Runner>;

pub const PEERS: &[(&str, Prepare)] = &[
    (AWS_LC, aws_lc::prepare),
    (CRRL, rust_peers::crrl),
    (DALEK, rust_peers::dalek),
    ("dalek-batched", rust_peers::dalek_batched),
    ("sha2", rust_peers::sha2),
    #[cfg(ipp)]
    (CRYPTO_MB, crate::ipp::crypto_mb::prepare),
    #[cfg(ipp)]
    (IPPCP, crate::ipp::xmss::prepare),
];

/// Whether an output is right for job `i`.
pub type Referee = Box<dyn Fn(usize, &[u8]) -> bool>;

/// `None` where all libraries must give the same bytes.
pub fn referee(kernel: &str) -> Option<Referee> {
    #[cfg(ipp)]
    if kernel.starts_with("xmss_") {
        return Some(Box::new(crate::ipp::xmss::accepts));
    }
    aws_lc::referee(kernel)
}

/// For a library that takes one job a call: `setup` is not timed, `job` is.
pub fn one_by_one<S: 'static, T: AsRef<[u8]> + 'static>(
    n: usize,
    setup: impl FnMut(usize) -> S,
    job: impl Fn(&S) -> T + 'static,
) -> Runner {
    let states = each(n, setup);
    Runner::new(move || states.iter().map(&job).collect::<Vec<_>>(), to_vecs)
}

pub fn to_vecs(outputs: Vec<impl AsRef<[u8]>>) -> Vec<Vec<u8>> {
    outputs
        .iter()
        .map(|output| output.as_ref().to_vec())
        .collect()
}

/// One of `eccd_ffi::bench::inputs`' keys, as an array.
pub fn array<const N: usize>(key: fn(usize, usize) -> Vec<u8>, job: usize) -> [u8; N] {
    key(job, N).try_into().expect("it was asked for N bytes")
}

//! What the families share to run other libraries.

use eccd_bench::Runner;
use eccd_bench::inputs::each;

pub const OURS: &str = "eccd";
pub const AWS_LC: &str = "aws-lc";
pub const COMMONWARE: &str = "commonware";
pub const CRRL: &str = "crrl";
pub const CRYPTO_MB: &str = "crypto_mb";
pub const DALEK: &str = "dalek";
pub const ED25519_SIMD: &str = "ed25519-simd";
pub const IPPCP: &str = "ippcp";
pub const LIBCRUX: &str = "libcrux";

/// These run several jobs at once in AVX-512, whichever back end ours has.
pub const IN_LANES: [&str; 3] = [COMMONWARE, CRYPTO_MB, ED25519_SIMD];

/// Sets up a number of jobs of a kernel, if the library can run them.
pub type Prepare = fn(&str, usize) -> Option<Runner>;

/// Whether an output is right for job `i`.
pub type Referee = Box<dyn Fn(usize, &[u8]) -> bool>;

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

/// One of `eccd_bench::inputs`' keys, as an array.
pub fn array<const N: usize>(key: fn(usize, usize) -> Vec<u8>, job: usize) -> [u8; N] {
    key(job, N).try_into().expect("it was asked for N bytes")
}

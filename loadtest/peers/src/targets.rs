//! The rows of the benchmark, with the least ratio that each must reach and the ratio aimed for.

use eccd_ffi::Backend::{self, Avx2, Avx512Ifma, Portable};

use self::Rival::{BestScalar, Named};
use crate::library::{AWS_LC, CRRL, CRYPTO_MB, DALEK, IPPCP, OURS};

/// Whom a target is set against.
#[derive(Clone, Copy)]
pub enum Rival {
    Named(&'static str),
    /// The fastest library that runs one job at a time.
    BestScalar,
}

pub struct Target {
    pub kernel: &'static str,
    pub backend: Backend,
    pub jobs: usize,
    pub rival: Rival,
    pub must: f64,
    pub goal: Option<f64>,
}

impl Target {
    /// What the peers run in this row.
    pub fn peer_kernel(&self) -> &'static str {
        match self.kernel {
            // aws-lc's whole seal is faster than any library's bare KEM.
            "hpke_encap" => "hpke_seal",
            "xmss_sign" => "xmss_verify",
            kernel => kernel,
        }
    }
}

/// Kernel, rival, must and goal, for 64 jobs on AVX-512 IFMA.
const FULL_LANES: &[(&str, &str, f64, Option<f64>)] = &[
    ("x25519_keygen", CRYPTO_MB, 3.0, Some(4.5)),
    ("x25519_shared", CRYPTO_MB, 1.2, Some(1.6)),
    ("ed25519_sign", CRYPTO_MB, 2.2, Some(3.3)),
    ("ed25519_verify", CRYPTO_MB, 1.5, Some(2.2)),
    ("h2c_edwards25519", DALEK, 8.0, Some(14.0)),
    ("h2c_ristretto255", CRRL, 5.0, Some(8.0)),
    ("ristretto255_hash_mul", DALEK, 5.0, None),
    ("hpke_encap", AWS_LC, 5.5, Some(8.0)),
    ("hpke_seal", AWS_LC, 5.0, Some(7.0)),
    ("hpke_open", AWS_LC, 4.5, Some(6.5)),
    ("hpke_auth_seal", AWS_LC, 5.0, Some(7.0)),
    ("hpke_auth_open", AWS_LC, 5.0, Some(7.0)),
    ("x448_keygen", CRRL, 8.0, Some(13.0)),
    ("x448_shared", CRRL, 5.0, Some(8.0)),
    ("ed448_sign", CRRL, 8.0, Some(13.0)),
    ("ed448_verify", CRRL, 4.5, Some(7.0)),
    ("p256_ecdh", CRYPTO_MB, 1.15, Some(1.6)),
    ("p256_sign", CRYPTO_MB, 1.5, Some(2.5)),
    ("p256_verify", CRYPTO_MB, 1.3, Some(2.0)),
    ("p384_ecdh", CRYPTO_MB, 1.15, Some(1.6)),
    ("p384_sign", CRYPTO_MB, 1.5, Some(2.5)),
    ("p384_verify", CRYPTO_MB, 1.3, Some(2.0)),
    ("p521_ecdh", AWS_LC, 2.5, None),
    ("p521_sign", AWS_LC, 2.5, None),
    ("p521_verify", AWS_LC, 2.5, None),
    ("h2c_p256", AWS_LC, 8.0, Some(14.0)),
    ("h2c_p384", AWS_LC, 8.0, Some(14.0)),
    ("sha256", AWS_LC, 2.0, Some(3.0)),
    ("sha512", AWS_LC, 3.0, Some(5.0)),
];

/// XMSS-SHA2_10_256 fills the lanes from within one job. A signature may take as long as three
/// of our own verifications.
const XMSS: &[(&str, &str, f64)] = &[
    ("xmss_keygen", IPPCP, 4.0),
    ("xmss_verify", IPPCP, 3.0),
    ("xmss_sign", OURS, 1.0 / 3.0),
];

/// The main kernels, each with its rival for few jobs and other CPUs.
const MAIN_KERNELS: &[(&str, &str)] = &[
    ("x25519_shared", AWS_LC),
    ("ed25519_sign", AWS_LC),
    ("ed25519_verify", AWS_LC),
    ("h2c_edwards25519", DALEK),
    ("hpke_seal", AWS_LC),
];

/// Back end, jobs, must, the must of `x25519_shared`, and goal.
const OTHER_CASES: &[(Backend, usize, f64, f64, f64)] = &[
    (Avx512Ifma, 1, 0.9, 0.9, 1.3),
    (Avx512Ifma, 2, 1.7, 2.1, 2.6),
    (Avx512Ifma, 4, 3.0, 3.6, 4.5),
    (Avx2, 64, 1.0, 1.0, 1.5),
    (Portable, 64, 0.5, 0.5, 0.8),
];

/// On these curves a lone job may take 1.5 times as long as the best scalar peer's.
const LARGE_CURVES: &[&str] = &["448", "p256", "p384", "p521"];

pub fn all() -> Vec<Target> {
    let mut targets = Vec::new();
    let mut add = |kernel, backend, jobs, rival, must, goal| {
        targets.push(Target {
            kernel,
            backend,
            jobs,
            rival,
            must,
            goal,
        });
    };
    for &(kernel, rival, must, goal) in FULL_LANES {
        add(kernel, Avx512Ifma, 64, Named(rival), must, goal);
    }
    for &(kernel, rival, must) in XMSS {
        add(kernel, Avx512Ifma, 1, Named(rival), must, None);
    }
    for &(backend, jobs, must, ladder_must, goal) in OTHER_CASES {
        for &(kernel, rival) in MAIN_KERNELS {
            let must = if kernel == "x25519_shared" {
                ladder_must
            } else {
                must
            };
            add(kernel, backend, jobs, Named(rival), must, Some(goal));
        }
    }
    for &(kernel, ..) in FULL_LANES {
        if LARGE_CURVES.iter().any(|curve| kernel.contains(curve)) {
            add(kernel, Avx512Ifma, 1, BestScalar, 1.0 / 1.5, None);
        }
    }
    targets
}

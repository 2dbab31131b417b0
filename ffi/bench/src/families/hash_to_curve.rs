//! Hashing to a curve.

use eccd_ffi::{Engine, HashToCurveJob, Suite};

use crate::inputs::{DST, each, message};
use crate::outputs::{as_is, runner};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("h2c_edwards25519", |e, n| hash_to_curve(e, n, Suite::Edwards25519Ro)),
    Workload::new("h2c_ristretto255", |e, n| hash_to_curve(e, n, Suite::Ristretto255Ro)),
    Workload::new("h2c_p256", |e, n| hash_to_curve(e, n, Suite::P256Ro)),
    Workload::new("h2c_p384", |e, n| hash_to_curve(e, n, Suite::P384Ro)),
    Workload::new("h2c_p521", |e, n| hash_to_curve(e, n, Suite::P521Ro)),
    Workload::new("h2c_secp256k1", |e, n| hash_to_curve(e, n, Suite::Secp256k1Ro)),
];

fn hash_to_curve(engine: Engine, n: usize, suite: Suite) -> Runner {
    let messages = each(n, message);
    let run = move || {
        let job = |i: usize| HashToCurveJob {
            message: &messages[i],
            dst: DST,
            uncompressed: false,
        };
        engine.hash_to_curve(suite, &each(n, job))
    };
    runner(run, as_is)
}

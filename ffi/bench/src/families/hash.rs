//! Hashes.

use eccd_ffi::{Engine, Hash};

use crate::inputs::{each, message};
use crate::outputs::{as_is, runner};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("sha256", |e, n| hash(e, n, Hash::Sha256)),
    Workload::new("sha512", |e, n| hash(e, n, Hash::Sha512)),
];

fn hash(engine: Engine, n: usize, hash: Hash) -> Runner {
    let messages = each(n, message);
    runner(move || engine.hash(hash, &messages), as_is)
}

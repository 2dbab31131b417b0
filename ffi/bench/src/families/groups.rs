//! Workloads in a prime-order group: private matching, and an OPRF's server.

use eccd_ffi::{Batch, BlindEvaluateJob, Element, Engine, Group, Multiplicand, MultiplyJob, Oprf};

use crate::inputs::{DST, each, message, other_private_key, private_key};
use crate::outputs::{as_is, runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("ristretto255_hash_mul", |e, n| hash_multiply(e, n, Group::Ristretto255)),
    Workload::new("oprf_ristretto255", |e, n| blind_evaluate(e, n, Oprf::BaseRistretto255)).of("oprf_ristretto255_blind_evaluate"),
    Workload::new("voprf_ristretto255", |e, n| blind_evaluate(e, n, Oprf::VerifiableRistretto255)).of("voprf_ristretto255_blind_evaluate"),
];

/// Hashes each job's message to the group and multiplies it by its `key`.
fn products(
    engine: Engine,
    n: usize,
    group: Group,
    key: fn(usize, usize) -> Vec<u8>,
) -> impl Fn() -> Batch<Element> {
    let inputs = each(n, |i| (key(i, group.scalar_len()), message(i)));
    move || {
        let jobs = inputs.iter().map(|(private_key, message)| MultiplyJob {
            private_key,
            input: Multiplicand::Message { message, dst: DST },
        });
        engine.multiply(group, &jobs.collect::<Vec<_>>())
    }
}

fn hash_multiply(engine: Engine, n: usize, group: Group) -> Runner {
    runner(products(engine, n, group, private_key), as_is)
}

/// One blinded element a job, so a mode with proofs makes one for each.
fn blind_evaluate(engine: Engine, n: usize, oprf: Oprf) -> Runner {
    let keys = each(n, |i| private_key(i, oprf.group().scalar_len()));
    let blinded = values(products(engine, n, oprf.group(), other_private_key)());
    let run = move || {
        let lists = each(n, |i| [&blinded[i][..]]);
        let job = |i: usize| BlindEvaluateJob {
            private_key: &keys[i],
            blinded_elements: &lists[i],
            info: None,
        };
        engine.oprf_blind_evaluate(oprf, &each(n, job))
    };
    runner(run, |_, evaluation| {
        evaluation.evaluated_elements().flatten().copied().collect()
    })
}

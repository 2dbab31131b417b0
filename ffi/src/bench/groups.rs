//! Workloads in a prime-order group: private matching, and an OPRF's server.

use super::Runner;
use super::inputs::{DST, each, message, other_private_key, private_key};
use super::workloads::{as_is, runner, values};
use crate::{Batch, BlindEvaluateJob, Element, Engine, Group, Multiplicand, MultiplyJob, Oprf};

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

pub(super) fn hash_multiply(engine: Engine, n: usize, group: Group) -> Runner {
    runner(products(engine, n, group, private_key), as_is)
}

/// One blinded element a job, so a mode with proofs makes one for each.
pub(super) fn blind_evaluate(engine: Engine, n: usize, oprf: Oprf) -> Runner {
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

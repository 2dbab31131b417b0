//! EdDSA and qDSA.

use eccd_ffi::{
    Batch, Eddsa, EddsaInput, Engine, KeyTable, SignJob, Signature, SigningKey, VerifyJob,
};

use crate::inputs::{each, message, private_key};
use crate::outputs::{as_is, if_valid, runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("ed25519_sign", |e, n| sign(e, n, Eddsa::Ed25519)),
    Workload::new("ed25519_verify", |e, n| verify(e, n, Eddsa::Ed25519)),
    Workload::new("ed25519_verify_stored", |e, n| verify_stored(e, n, Eddsa::Ed25519)),
    Workload::new("qdsa_sign", |e, n| sign(e, n, Eddsa::Qdsa25519)).of("qdsa25519_sign"),
    Workload::new("qdsa_verify", |e, n| verify(e, n, Eddsa::Qdsa25519)).of("qdsa25519_verify"),
    Workload::new("ed448_sign", |e, n| sign(e, n, Eddsa::Ed448)),
    Workload::new("ed448_verify", |e, n| verify(e, n, Eddsa::Ed448)),
];

fn signers(engine: Engine, n: usize, curve: Eddsa) -> Vec<(SigningKey, Vec<u8>)> {
    let keys = engine.signing_keys(curve, &each(n, |i| private_key(i, curve.key_len())));
    values(keys).into_iter().zip(each(n, message)).collect()
}

fn sign_all(engine: Engine, curve: Eddsa, signers: &[(SigningKey, Vec<u8>)]) -> Batch<Signature> {
    let jobs = signers.iter().map(|(key, message)| SignJob {
        key: key.into(),
        input: EddsaInput::new(message),
    });
    engine.sign(curve, &jobs.collect::<Vec<_>>())
}

fn sign(engine: Engine, n: usize, curve: Eddsa) -> Runner {
    let signers = signers(engine, n, curve);
    runner(move || sign_all(engine, curve, &signers), as_is)
}

fn verify(engine: Engine, n: usize, curve: Eddsa) -> Runner {
    verifier(engine, curve, signers(engine, n, curve), None)
}

/// Every job has the key of job 0.
fn verify_stored(engine: Engine, n: usize, curve: Eddsa) -> Runner {
    let (key, _) = signers(engine, 1, curve).remove(0);
    let table = engine.key_table(curve, key.public_key());
    verifier(engine, curve, each(n, |i| (key.clone(), message(i))), table)
}

fn verifier(
    engine: Engine,
    curve: Eddsa,
    signers: Vec<(SigningKey, Vec<u8>)>,
    table: Option<KeyTable>,
) -> Runner {
    let n = signers.len();
    let signatures = values(sign_all(engine, curve, &signers));
    let shown = signatures.clone();
    let run = move || {
        let job = |i: usize| VerifyJob {
            public_key: signers[i].0.public_key(),
            input: EddsaInput::new(&signers[i].1),
            signature: &signatures[i],
        };
        engine.verify_with_tables(curve, &each(n, job), &vec![table.as_ref(); n])
    };
    runner(run, if_valid(shown))
}

//! BIP-340.

use eccd_ffi::{
    Batch, Engine, Schnorr, SchnorrKey, SchnorrSignJob, SchnorrSignature, SchnorrVerifyJob,
};

use crate::inputs::{each, message, private_key};
use crate::outputs::{as_is, if_valid, runner, values};
use crate::{Runner, Workload};

const SCHEME: Schnorr = Schnorr::Bip340;

pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("bip340_sign", sign),
    Workload::new("bip340_verify", verify),
];

/// Each job's key and message.
type Signers = Vec<(SchnorrKey, Vec<u8>)>;

fn signers(engine: &Engine, n: usize) -> Signers {
    let keys = engine.schnorr_keys(SCHEME, &each(n, |i| private_key(i, SCHEME.key_len())));
    values(keys).into_iter().zip((0..).map(message)).collect()
}

fn sign_all(engine: &Engine, signers: &Signers) -> Batch<SchnorrSignature> {
    let jobs = signers.iter().map(|(key, message)| SchnorrSignJob {
        key: key.into(),
        message,
    });
    engine.schnorr_sign(SCHEME, &Vec::from_iter(jobs))
}

fn sign(engine: Engine, n: usize) -> Runner {
    let signers = signers(&engine, n);
    runner(move || sign_all(&engine, &signers), as_is)
}

fn verify(engine: Engine, n: usize) -> Runner {
    let signers = signers(&engine, n);
    let signatures = values(sign_all(&engine, &signers));
    let show = if_valid(signatures.clone());
    let run = move || {
        let job = |i: usize| SchnorrVerifyJob {
            public_key: signers[i].0.public_key(),
            message: &signers[i].1,
            signature: &signatures[i],
        };
        engine.schnorr_verify(SCHEME, &each(n, job))
    };
    runner(run, show)
}

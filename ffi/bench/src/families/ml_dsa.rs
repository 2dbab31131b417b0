//! ML-DSA. A `_stored` row has one key, which is expanded beforehand. The other signing rows have
//! a seed for each job, and expand it within the time.

use eccd_ffi::{Batch, Engine, Key, MlDsa, MlDsaExpandedKey, MlDsaInput, MlDsaSignJob};
use eccd_ffi::{MlDsaPublicKey, MlDsaVerifyJob};

use crate::inputs::{each, message, private_key};
use crate::outputs::{as_is, if_valid, runner, values};
use crate::{Runner, Workload};

macro_rules! workloads {
    ($($name:literal: $set:ident),+) => {&[$(
        Workload::new(concat!($name, "_keygen"), |e, n| keygen(e, n, MlDsa::$set)),
        Workload::new(concat!($name, "_sign"), |e, n| sign(Signers::new(e, n, MlDsa::$set))),
        Workload::new(concat!($name, "_sign_stored"), |e, n| sign(Signers::stored(e, n, MlDsa::$set))),
        Workload::new(concat!($name, "_verify"), |e, n| verify(Signers::new(e, n, MlDsa::$set))),
        Workload::new(concat!($name, "_verify_stored"), |e, n| verify(Signers::stored(e, n, MlDsa::$set))),
    )+]};
}

pub(super) const WORKLOADS: &[Workload] =
    workloads!("mldsa44": MlDsa44, "mldsa65": MlDsa65, "mldsa87": MlDsa87);

fn seeds(n: usize) -> Vec<Vec<u8>> {
    each(n, |i| private_key(i, MlDsa::SEED_LEN))
}

fn keygen(engine: Engine, n: usize, set: MlDsa) -> Runner {
    let seeds = seeds(n);
    runner(
        move || engine.ml_dsa_keys(set, &seeds),
        |_, key| key.public_key().to_vec(),
    )
}

struct Signers {
    engine: Engine,
    set: MlDsa,
    seeds: Vec<Vec<u8>>,
    /// That of job 0, if all jobs use it.
    stored: Option<MlDsaExpandedKey>,
    messages: Vec<Vec<u8>>,
}

impl Signers {
    fn new(engine: Engine, n: usize, set: MlDsa) -> Self {
        Self {
            engine,
            set,
            seeds: seeds(n),
            stored: None,
            messages: each(n, message),
        }
    }

    fn stored(engine: Engine, n: usize, set: MlDsa) -> Self {
        let stored = values(engine.ml_dsa_expand(set, &seeds(1))).pop();
        Self {
            seeds: Vec::new(),
            stored,
            ..Self::new(engine, n, set)
        }
    }

    fn sign(&self) -> Batch<Vec<u8>> {
        let job = |i: usize| MlDsaSignJob {
            key: self
                .stored
                .as_ref()
                .map_or_else(|| Key::Raw(&self.seeds[i]), Key::Loaded),
            input: MlDsaInput::new(&self.messages[i]),
        };
        self.engine
            .ml_dsa_sign(self.set, &each(self.messages.len(), job))
    }
}

fn sign(signers: Signers) -> Runner {
    let n = signers.messages.len();
    runner(move || signers.sign(), as_is).averaged(n)
}

fn verify(signers: Signers) -> Runner {
    let Signers { engine, set, .. } = signers;
    let keys = values(engine.ml_dsa_keys(set, &signers.seeds));
    let signatures = values(signers.sign());
    let shown = signatures.clone();
    let run = move || {
        let job = |i: usize| MlDsaVerifyJob {
            public_key: match &signers.stored {
                Some(key) => MlDsaPublicKey::Expanded(key.public()),
                None => MlDsaPublicKey::Encoded(keys[i].public_key()),
            },
            input: MlDsaInput::new(&signers.messages[i]),
            signature: &signatures[i],
        };
        engine.ml_dsa_verify(set, &each(signatures.len(), job))
    };
    runner(run, if_valid(shown))
}

//! ECDSA.

use eccd_ffi::{
    Batch, Ecdsa, EcdsaInput, EcdsaSignJob, EcdsaSignature, EcdsaVerifyJob, Engine, KeyPair,
    KeyTable, SignatureFormat,
};

use crate::inputs::{each, message, private_key};
use crate::outputs::{as_is, if_valid, runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("p256_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::P256).sign()),
    Workload::new("p256_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::P256).verify()),
    Workload::new("p256_verify_stored", |e, n| EcdsaSigners::stored(e, n, Ecdsa::P256).verify()),
    Workload::new("p384_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::P384).sign()),
    Workload::new("p384_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::P384).verify()),
    Workload::new("p521_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::P521).sign()),
    Workload::new("p521_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::P521).verify()),
    Workload::new("secp256k1_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::Secp256k1).sign()),
    Workload::new("secp256k1_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::Secp256k1).verify()),
];

struct EcdsaSigners {
    engine: Engine,
    curve: Ecdsa,
    pairs: Vec<KeyPair>,
    messages: Vec<Vec<u8>>,
    /// Where all jobs have one key.
    table: Option<KeyTable>,
}

impl EcdsaSigners {
    fn new(engine: Engine, n: usize, curve: Ecdsa) -> Self {
        let keys = each(n, |i| private_key(i, curve.curve().private_key_len()));
        Self {
            engine,
            curve,
            pairs: values(engine.key_pairs(curve.curve(), &keys)),
            messages: each(n, message),
            table: None,
        }
    }

    /// Every job has the key of job 0.
    fn stored(engine: Engine, n: usize, curve: Ecdsa) -> Self {
        let mut signers = Self::new(engine, n, curve);
        signers.table = engine.key_table(curve, &signers.pairs[0].public_key);
        signers.pairs = vec![signers.pairs[0].clone(); n];
        signers
    }

    fn input(&self, i: usize) -> EcdsaInput<'_> {
        EcdsaInput::new(self.curve.hash(), &self.messages[i])
    }

    fn sign_all(&self) -> Batch<EcdsaSignature> {
        let job = |i: usize| EcdsaSignJob {
            private_key: &self.pairs[i].private_key,
            input: self.input(i),
            format: SignatureFormat::Raw,
        };
        self.engine
            .ecdsa_sign(self.curve, &each(self.pairs.len(), job))
    }

    fn sign(self) -> Runner {
        runner(move || self.sign_all(), as_is)
    }

    fn verify(self) -> Runner {
        let signatures = values(self.sign_all());
        let shown = signatures.clone();
        let run = move || {
            let job = |i: usize| EcdsaVerifyJob {
                public_key: &self.pairs[i].public_key,
                input: self.input(i),
                signature: &signatures[i],
                format: SignatureFormat::Raw,
            };
            let n = signatures.len();
            self.engine.ecdsa_verify_with_tables(
                self.curve,
                &each(n, job),
                &vec![self.table.as_ref(); n],
            )
        };
        runner(run, if_valid(shown))
    }
}

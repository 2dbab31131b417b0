//! The table of workloads.

use super::inputs::{DST, INFO, each, message, other_private_key, private_key};
use super::{Runner, Workload, encoded, groups, xmss};
use crate::{
    Batch, Codec, DecapJob, DhCurve, Ecdsa, EcdsaInput, EcdsaSignJob, EcdsaSignature,
    EcdsaVerifyJob, Eddsa, EddsaInput, EncapJob, Engine, ExchangeJob, Group, Hash, HashToCurveJob,
    HpkeOptions, Kem, KemKeyPair, KeyPair, OpenJob, Oprf, SealJob, Sealed, SignJob, Signature,
    SignatureFormat, SigningKey, Suite, VerifyJob,
};

/// Every kernel that can be measured.
///
/// A job's output, for [`Runner::outputs`], is its result. Where that proves too little it is
/// what the job accepted: the signature for `verify`, and `enc` then the ciphertext for `open`.
#[rustfmt::skip]
pub static WORKLOADS: &[Workload] = &[
    Workload::new("x25519_keygen", |e, n| keygen(e, n, DhCurve::X25519)),
    Workload::new("x25519_shared", |e, n| exchange(e, n, DhCurve::X25519)),
    Workload::new("ed25519_sign", |e, n| sign(e, n, Eddsa::Ed25519)),
    Workload::new("ed25519_verify", |e, n| verify(e, n, Eddsa::Ed25519)),
    Workload::new("h2c_edwards25519", |e, n| hash_to_curve(e, n, Suite::Edwards25519Ro)),
    Workload::new("h2c_ristretto255", |e, n| hash_to_curve(e, n, Suite::Ristretto255Ro)),
    Workload::new("ristretto255_hash_mul", |e, n| groups::hash_multiply(e, n, Group::Ristretto255)),
    Workload::new("oprf_ristretto255", |e, n| groups::blind_evaluate(e, n, Oprf::BaseRistretto255)),
    Workload::new("voprf_ristretto255", |e, n| groups::blind_evaluate(e, n, Oprf::VerifiableRistretto255)),
    Workload::new("qdsa_sign", |e, n| sign(e, n, Eddsa::Qdsa25519)),
    Workload::new("qdsa_verify", |e, n| verify(e, n, Eddsa::Qdsa25519)),
    Workload::new("hpke_encap", |e, n| Hpke::base(e, n, Kem::X25519).encap()),
    Workload::new("hpke_seal", |e, n| Hpke::base(e, n, Kem::X25519).seal()),
    Workload::new("hpke_open", |e, n| Hpke::base(e, n, Kem::X25519).open()),
    Workload::new("hpke_auth_seal", |e, n| Hpke::auth(e, n, Kem::X25519).seal()),
    Workload::new("hpke_auth_open", |e, n| Hpke::auth(e, n, Kem::X25519).open()),
    Workload::new("x448_keygen", |e, n| keygen(e, n, DhCurve::X448)),
    Workload::new("x448_shared", |e, n| exchange(e, n, DhCurve::X448)),
    Workload::new("ed448_sign", |e, n| sign(e, n, Eddsa::Ed448)),
    Workload::new("ed448_verify", |e, n| verify(e, n, Eddsa::Ed448)),
    Workload::new("p256_keygen", |e, n| keygen(e, n, DhCurve::P256)),
    Workload::new("p256_ecdh", |e, n| exchange(e, n, DhCurve::P256)),
    Workload::new("p256_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::P256).sign()),
    Workload::new("p256_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::P256).verify()),
    Workload::new("h2c_p256", |e, n| hash_to_curve(e, n, Suite::P256Ro)),
    Workload::new("p384_keygen", |e, n| keygen(e, n, DhCurve::P384)),
    Workload::new("p384_ecdh", |e, n| exchange(e, n, DhCurve::P384)),
    Workload::new("p384_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::P384).sign()),
    Workload::new("p384_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::P384).verify()),
    Workload::new("h2c_p384", |e, n| hash_to_curve(e, n, Suite::P384Ro)),
    Workload::new("p521_keygen", |e, n| keygen(e, n, DhCurve::P521)),
    Workload::new("p521_ecdh", |e, n| exchange(e, n, DhCurve::P521)),
    Workload::new("p521_sign", |e, n| EcdsaSigners::new(e, n, Ecdsa::P521).sign()),
    Workload::new("p521_verify", |e, n| EcdsaSigners::new(e, n, Ecdsa::P521).verify()),
    Workload::new("h2c_p521", |e, n| hash_to_curve(e, n, Suite::P521Ro)),
    Workload::new("gls254_keygen", |e, n| keygen(e, n, DhCurve::Gls254)),
    Workload::new("gls254_ecdh", |e, n| exchange(e, n, DhCurve::Gls254)),
    Workload::new("gls254_encode", |e, n| encoded::encode(e, n, Codec::Gls254Squared)),
    Workload::new("gls254_decode", |e, n| encoded::decode(e, n, Codec::Gls254Squared)),
    Workload::new("encoded_gls254", |e, n| encoded::exchange(e, n, Codec::Gls254Squared)).at(&[1, 8]),
    Workload::new("encoded_x25519", |e, n| encoded::exchange(e, n, Codec::Curve25519Elligator2)).at(&[1, 8]),
    Workload::new("encoded_x25519_squared", |e, n| encoded::exchange(e, n, Codec::Curve25519Squared)).at(&[1, 8]),
    Workload::new("hpke_x_wing_seal", |e, n| Hpke::base(e, n, Kem::XWing).seal()).at(&[1, 8]),
    Workload::new("hpke_x_wing_open", |e, n| Hpke::base(e, n, Kem::XWing).open()).at(&[1, 8]),
    Workload::new("xmss_keygen", xmss::keygen).at(&[1]),
    Workload::new("xmss_sign", xmss::sign).at(&[1, 16]),
    Workload::new("xmss_verify", xmss::verify).at(&[1, 16]),
    Workload::new("sha256", |e, n| hash(e, n, Hash::Sha256)),
    Workload::new("sha512", |e, n| hash(e, n, Hash::Sha512)),
];

pub(super) fn values<T>(batch: Batch<T>) -> Vec<T> {
    batch
        .into_iter()
        .map(|result| result.expect("a benchmark job failed"))
        .collect()
}

/// Times `run`; `show` gives the output of job `i`.
pub(super) fn runner<T>(
    run: impl FnMut() -> Batch<T> + 'static,
    show: impl Fn(usize, &T) -> Vec<u8> + 'static,
) -> Runner {
    Runner::new(run, move |batch| {
        values(batch)
            .iter()
            .enumerate()
            .map(|(i, value)| show(i, value))
            .collect()
    })
}

pub(super) fn as_is(_: usize, value: &impl AsRef<[u8]>) -> Vec<u8> {
    value.as_ref().to_vec()
}

fn hash(engine: Engine, n: usize, hash: Hash) -> Runner {
    let messages = each(n, message);
    runner(move || engine.hash(hash, &messages), as_is)
}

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

pub(super) fn dh_keys(n: usize, curve: DhCurve, key: fn(usize, usize) -> Vec<u8>) -> Vec<Vec<u8>> {
    let mut keys = each(n, |i| key(i, curve.private_key_len()));
    if curve == DhCurve::Gls254 {
        // Its order has 253 bits.
        keys.iter_mut().for_each(|key| key[0] &= 0x1f);
    }
    keys
}

fn keygen(engine: Engine, n: usize, curve: DhCurve) -> Runner {
    let keys = dh_keys(n, curve, private_key);
    runner(
        move || engine.key_pairs(curve, &keys),
        |_, pair| pair.public_key.to_vec(),
    )
}

fn exchange(engine: Engine, n: usize, curve: DhCurve) -> Runner {
    let keys = dh_keys(n, curve, private_key);
    let peers = dh_keys(n, curve, other_private_key);
    let peers = values(engine.key_pairs(curve, &peers));
    let run = move || {
        let job = |i: usize| ExchangeJob {
            private_key: &keys[i],
            peer_public_key: &peers[i].public_key,
        };
        engine.exchange(curve, &each(n, job))
    };
    runner(run, as_is)
}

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
    let signers = signers(engine, n, curve);
    let signatures = values(sign_all(engine, curve, &signers));
    let shown = signatures.clone();
    let run = move || {
        let job = |i: usize| VerifyJob {
            public_key: signers[i].0.public_key(),
            input: EddsaInput::new(&signers[i].1),
            signature: &signatures[i],
        };
        engine.verify(curve, &each(n, job))
    };
    runner(run, if_valid(shown))
}

fn if_valid(signatures: Vec<impl AsRef<[u8]>>) -> impl Fn(usize, &bool) -> Vec<u8> {
    move |i, &valid| {
        assert!(valid, "a good signature was refused");
        signatures[i].as_ref().to_vec()
    }
}

struct EcdsaSigners {
    engine: Engine,
    curve: Ecdsa,
    pairs: Vec<KeyPair>,
    messages: Vec<Vec<u8>>,
}

impl EcdsaSigners {
    fn new(engine: Engine, n: usize, curve: Ecdsa) -> Self {
        let keys = each(n, |i| private_key(i, curve.curve().private_key_len()));
        Self {
            engine,
            curve,
            pairs: values(engine.key_pairs(curve.curve(), &keys)),
            messages: each(n, message),
        }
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
            self.engine
                .ecdsa_verify(self.curve, &each(signatures.len(), job))
        };
        runner(run, if_valid(shown))
    }
}

struct Hpke {
    engine: Engine,
    kem: Kem,
    recipients: Vec<KemKeyPair>,
    /// Empty in the base mode.
    senders: Vec<KemKeyPair>,
    messages: Vec<Vec<u8>>,
}

impl Hpke {
    fn base(engine: Engine, n: usize, kem: Kem) -> Self {
        let keys = each(n, |i| private_key(i, kem.private_key_len()));
        let recipients = values(engine.hpke_key_pairs(kem, &keys));
        Self {
            engine,
            kem,
            recipients,
            senders: Vec::new(),
            messages: each(n, message),
        }
    }

    fn auth(engine: Engine, n: usize, kem: Kem) -> Self {
        let keys = each(n, |i| other_private_key(i, kem.private_key_len()));
        Self {
            senders: values(engine.hpke_key_pairs(kem, &keys)),
            ..Self::base(engine, n, kem)
        }
    }

    fn options() -> HpkeOptions<'static> {
        HpkeOptions {
            info: INFO,
            ..HpkeOptions::default()
        }
    }

    fn encap_job(&self, i: usize) -> EncapJob<'_> {
        EncapJob {
            public_key: self.recipients[i].public_key(),
            sender: self.senders.get(i).map(Into::into),
        }
    }

    fn seal_all(&self) -> Batch<Sealed> {
        let job = |i| SealJob {
            keys: self.encap_job(i),
            plaintext: &self.messages[i],
            options: Self::options(),
        };
        self.engine
            .hpke_seal(self.kem, &each(self.messages.len(), job))
    }

    fn on_the_wire(_: usize, sealed: &Sealed) -> Vec<u8> {
        [&sealed.enc[..], &sealed.ciphertext].concat()
    }

    fn encap(self) -> Runner {
        let n = self.messages.len();
        runner(
            move || {
                self.engine
                    .hpke_encap(self.kem, &each(n, |i| self.encap_job(i)))
            },
            |_, output| [&output.enc[..], &output.shared_secret].concat(),
        )
    }

    fn seal(self) -> Runner {
        runner(move || self.seal_all(), Self::on_the_wire)
    }

    fn open(self) -> Runner {
        let sealed = values(self.seal_all());
        let shown = sealed.clone();
        let run = move || {
            let job = |i: usize| OpenJob {
                keys: DecapJob {
                    key: (&self.recipients[i]).into(),
                    enc: &sealed[i].enc,
                    sender_public_key: self.senders.get(i).map(KemKeyPair::public_key),
                },
                ciphertext: &sealed[i].ciphertext,
                options: Self::options(),
            };
            self.engine.hpke_open(self.kem, &each(sealed.len(), job))
        };
        runner(run, move |i, opened| {
            assert_eq!(*opened.plaintext, message(i));
            Self::on_the_wire(i, &shown[i])
        })
    }
}

use std::collections::HashSet;

use eccd_ffi::{Engine, Error, Field, Key, Schnorr, SchnorrSignJob, SchnorrVerifyJob};
use num_bigint::BigUint;
use secp256k1::{Keypair, XOnlyPublicKey, schnorr};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::CURVE;
use super::oracle::secret_key;
use crate::harness::{
    Case, Outcome, Rng, array, borrow, check_cases, check_lanes, random, random_up_to,
    wrong_lengths,
};
use crate::key_table::KnownTables;
use crate::nist::oracle::{integer, x_of};
use crate::vectors::{Fields, select};

const SCHEME: Schnorr = Schnorr::Bip340;

#[derive(Clone)]
struct Signed {
    private_key: Vec<u8>,
    public_key: Vec<u8>,
    aux: Vec<u8>,
    message: Vec<u8>,
    signature: Vec<u8>,
}

impl Signed {
    fn with_key(private_key: Vec<u8>, rng: &mut Rng) -> Self {
        let pair = Keypair::from_secret_key(&secret_key(&private_key));
        let (aux, message) = (random(rng, 32), random_up_to(rng, 300));
        let signature = schnorr::sign_with_aux_rand(&message, &pair, &array(&aux));
        Self {
            private_key,
            public_key: pair.x_only_public_key().0.to_byte_array().to_vec(),
            aux,
            message,
            signature: signature.to_byte_array().to_vec(),
        }
    }

    fn new(rng: &mut Rng) -> Self {
        Self::with_key(CURVE.random_key(rng), rng)
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    fn keygen(self) -> Case<Self> {
        Case::ok(self.clone(), self.public_key)
    }

    fn signing(self) -> Case<Self> {
        Case::ok(self.clone(), self.signature)
    }

    fn verdict(self, valid: bool) -> Case<Self> {
        Case::ok(self, [u8::from(valid)])
    }

    fn libsecp256k1_accepts(&self) -> bool {
        let key = XOnlyPublicKey::from_byte_array(array(&self.public_key)).unwrap();
        let signature = schnorr::Signature::from_byte_array(array(&self.signature));
        schnorr::verify(&signature, &self.message, &key).is_ok()
    }
}

fn run_keygen(engine: &Engine, jobs: &[&Signed]) -> Outcome {
    let keys = engine.schnorr_keys(SCHEME, &borrow(jobs, |job| &job.private_key));
    Outcome::of(keys, |key| key.public_key().to_vec())
}

/// Every other good key is loaded beforehand.
fn run_sign(engine: &Engine, jobs: &[&Signed]) -> Outcome {
    let loaded = engine.schnorr_keys(SCHEME, &borrow(jobs, |job| &job.private_key));
    let job = |i: usize| SchnorrSignJob {
        key: match &loaded[i] {
            Ok(key) if i % 2 == 1 => key.into(),
            _ => Key::Raw(&jobs[i].private_key),
        },
        message: &jobs[i].message,
    };
    let aux = borrow(jobs, |job| &job.aux[..]);
    let jobs = Vec::from_iter((0..jobs.len()).map(job));
    Outcome::bytes(engine.insecure_schnorr_sign_with_aux(SCHEME, &jobs, &aux))
}

fn run_verify(engine: &Engine, jobs: &[&Signed]) -> Outcome {
    let jobs = borrow(jobs, |job| SchnorrVerifyJob {
        public_key: &job.public_key,
        message: &job.message,
        signature: &job.signature,
    });
    let verdicts = engine.schnorr_verify(SCHEME, &jobs);
    let tables = KnownTables::of(engine, SCHEME, jobs.iter().map(|job| job.public_key));
    let with_tables = engine.schnorr_verify_with_tables(SCHEME, &jobs, &tables.borrow());
    assert_eq!(*with_tables, *verdicts, "with tables, on {engine:?}");
    Outcome::of(verdicts, |valid| vec![valid.into()])
}

fn odd_keys(good_case: fn(Signed) -> Case<Signed>) -> Vec<Case<Signed>> {
    let rng = &mut Rng::with_seed(14);
    let good = Signed::new(rng);
    let refused = CURVE
        .keys_out_of_range()
        .map(|key| (key, Error::InvalidPrivateKey));
    let bad = wrong_lengths(Field::PrivateKey, 32).chain(refused);
    let bad = bad.map(|(key, error)| Case::err(good.with(|s| s.private_key = key), error));
    let extreme = [BigUint::from(1_u8), CURVE.order() - 1_u8];
    let extreme = extreme.map(|key| good_case(Signed::with_key(CURVE.bytes(&key), rng)));
    bad.chain(extreme).collect()
}

#[test]
fn keygen() {
    let odd = odd_keys(Signed::keygen);
    check_lanes(|rng, _| Signed::new(rng).keygen(), &odd, run_keygen);
}

#[test]
fn sign() {
    let odd = odd_keys(Signed::signing);
    check_lanes(|rng, _| Signed::new(rng).signing(), &odd, run_sign);
}

/// The signature (r, s) for which verification arrives at the point `nonce` G.
fn arriving_at(good: &Signed, nonce: &BigUint, r: &[u8]) -> Signed {
    let order = CURVE.order();
    let key = match (CURVE.public_key)(&good.private_key)[64] % 2 {
        0 => integer(&good.private_key),
        _ => &order - integer(&good.private_key),
    };
    let tag = Sha256::digest("BIP0340/challenge");
    let challenge = Sha256::digest([&tag[..], &tag, r, &good.public_key, &good.message].concat());
    let s = (nonce + integer(&challenge) * key) % order;
    good.with(|signed| signed.signature = [r, &CURVE.bytes(&s)].concat())
}

#[test]
fn verify() {
    let good = Signed::new(&mut Rng::with_seed(15));
    let (order, prime, one) = (CURVE.order(), CURVE.prime(), BigUint::from(1_u8));
    let generator = (CURVE.public_key)(&CURVE.bytes(&one));
    let with_half = |at: usize, value: &BigUint| {
        good.with(|s| s.signature[at..at + 32].copy_from_slice(&CURVE.bytes(value)))
    };
    let mut odd = vec![arriving_at(&good, &one, x_of(&generator)).verdict(true)];
    let wrong = [
        arriving_at(&good, &(&order - 1_u8), x_of(&generator)), // an odd y
        arriving_at(&good, &BigUint::ZERO, &[0; 32]),           // the identity
        with_half(0, &prime),
        with_half(32, &order),
        with_half(32, &BigUint::ZERO),
        good.with(|s| s.message.push(0)),
        good.with(|s| s.signature[0] ^= 1),
        good.with(|s| s.signature[63] ^= 1),
    ];
    assert!(!wrong.iter().any(Signed::libsecp256k1_accepts));
    odd.extend(wrong.map(|signed| signed.verdict(false)));
    odd.extend([0, 63, 65].map(|len| good.with(|s| s.signature.resize(len, 0)).verdict(false)));

    // A bad key is an error, even beside a malformed signature. 1 is the x of a point.
    let points = [BigUint::ZERO, &prime + 1_u8, prime];
    let points = points.map(|x| (CURVE.bytes(&x), Error::InvalidPoint));
    for (key, error) in wrong_lengths(Field::PublicKey, 32).chain(points) {
        let signed = good.with(|s| (s.public_key, s.signature) = (key, Vec::new()));
        odd.push(Case::err(signed, error));
    }
    check_lanes(|rng, _| Signed::new(rng).verdict(true), &odd, run_verify);
}

#[test]
fn fresh_keys_make_fresh_signatures() {
    let (engine, message) = (Engine::default(), b"the same each time");
    let mut seen = HashSet::new();
    for key in &engine.generate_schnorr_keys(SCHEME, 3) {
        let key = key.as_ref().unwrap();
        let known = Signed::with_key(key.private_key().to_vec(), &mut Rng::with_seed(16));
        assert_eq!(key.public_key(), known.public_key);
        let job = SchnorrSignJob {
            key: key.into(),
            message,
        };
        for signature in engine.schnorr_sign(SCHEME, &[job; 3]) {
            let signature = signature.unwrap().to_vec();
            assert!(seen.insert(signature.clone()));
            let signed = known.with(|s| (s.message, s.signature) = (message.to_vec(), signature));
            assert!(signed.libsecp256k1_accepts());
        }
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn published_vectors() {
    let read = |v: &Value| Signed {
        private_key: v.bytes("secret_key"),
        public_key: v.bytes("public_key"),
        aux: v.bytes("aux"),
        message: v.bytes("msg"),
        signature: v.bytes("sig"),
    };
    let signing = select("bip340/vectors.json", |v| v["secret_key"] != "");
    check_cases(
        &Vec::from_iter(signing.iter().map(read).map(Signed::keygen)),
        run_keygen,
    );
    check_cases(
        &Vec::from_iter(signing.iter().map(read).map(Signed::signing)),
        run_sign,
    );

    let verifying = |v: &Value| match CURVE.lift(&integer(&v.bytes("public_key"))) {
        Some(_) => read(v).verdict(v["valid"] == true),
        None => Case::err(read(v), Error::InvalidPoint),
    };
    let all = select("bip340/vectors.json", |_| true);
    check_cases(&Vec::from_iter(all.iter().map(verifying)), run_verify);
}

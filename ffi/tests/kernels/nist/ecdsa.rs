use eccd_ffi::{
    Ecdsa, EcdsaInput, EcdsaSignJob, EcdsaVerifyJob, Engine, Error, Field, Hash, SignatureFormat,
};
use num_bigint::BigUint;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::oracle::{CURVES, Curve, P256, in_form, integer, x_of};
use crate::harness::{
    Case, Outcome, Rng, borrow, check_cases, check_lanes, random, random_up_to, wrong_lengths,
};
use crate::key_table::KnownTables;

/// Everything about one signature. Signing and verifying each read their part.
#[derive(Clone)]
pub struct Signed {
    pub private_key: Vec<u8>,
    pub public_key: Vec<u8>,
    pub message: Vec<u8>,
    pub hash: Hash,
    pub is_digest: bool,
    pub format: SignatureFormat,
    pub signature: Vec<u8>,
}

fn digest(hash: Hash, message: &[u8]) -> Vec<u8> {
    match hash {
        Hash::Sha256 => Sha256::digest(message).to_vec(),
        Hash::Sha384 => Sha384::digest(message).to_vec(),
        Hash::Sha512 => Sha512::digest(message).to_vec(),
        Hash::Keccak256 => sha3::Keccak256::digest(message).to_vec(),
        _ => unreachable!("not a hash of any curve"),
    }
}

fn in_turn<T: Copy>(choices: &[T], i: usize) -> T {
    choices[i % choices.len()]
}

impl Signed {
    /// Number `i` of a series that takes turns with each hash, format, and form of key and input.
    pub fn new(curve: &Curve, rng: &mut Rng, i: usize) -> Self {
        let (private_key, hash) = (curve.random_key(rng), in_turn(curve.ecdsa.hashes(), i / 2));
        let is_digest = i % 5 == 1;
        Self {
            public_key: in_form((curve.public_key)(&private_key), i % 7 != 3),
            private_key,
            message: match is_digest {
                true => random(rng, hash.digest_len()),
                false => random_up_to(rng, 300),
            },
            hash,
            is_digest,
            format: in_turn(curve.ecdsa.formats(), i),
            signature: Vec::new(),
        }
        .signed(curve)
    }

    pub fn signed(mut self, curve: &Curve) -> Self {
        let digest = match self.is_digest {
            true => self.message.clone(),
            false => digest(self.hash, &self.message),
        };
        let mut signatures = (curve.sign)(&self.private_key, self.hash, &digest);
        self.signature = signatures.swap_remove(self.format as usize);
        self
    }

    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    fn input(&self) -> EcdsaInput<'_> {
        EcdsaInput {
            message: &self.message,
            hash: self.hash,
            is_digest: self.is_digest,
        }
    }

    pub fn signing(self) -> Case<Self> {
        let signature = self.signature.clone();
        Case::ok(self, signature)
    }

    pub fn verdict(self, valid: bool) -> Case<Self> {
        Case::ok(self, [u8::from(valid)])
    }

    /// Digests of the wrong length are refused, never cut or padded.
    fn bad_digests(&self) -> impl Iterator<Item = Case<Self>> {
        wrong_lengths(Field::Digest, self.hash.digest_len()).map(|(digest, error)| {
            Case::err(
                self.with(|s| (s.message, s.is_digest) = (digest, true)),
                error,
            )
        })
    }

    /// With each hash and each format that the curve lacks.
    fn not_offered(&self, curve: Ecdsa) -> impl Iterator<Item = Case<Self>> {
        let hashes = Hash::ALL
            .iter()
            .filter(move |h| !curve.hashes().contains(h));
        let formats = SignatureFormat::ALL
            .iter()
            .filter(move |f| !curve.formats().contains(f));
        let with_hash = move |&hash| {
            Case::err(
                self.with(|s| s.hash = hash),
                Error::HashNotOffered(hash, curve),
            )
        };
        let with_format = move |&format| {
            Case::err(
                self.with(|s| s.format = format),
                Error::FormatNotOffered(format, curve),
            )
        };
        hashes.map(with_hash).chain(formats.map(with_format))
    }

    /// Digests of zero, and past the order where they can be.
    fn extreme_digests(&self, curve: &Curve) -> [Self; 2] {
        [0, 0xff].map(|byte| {
            let digest = vec![byte; 64];
            self.with(|s| (s.message, s.hash, s.is_digest) = (digest, Hash::Sha512, true))
                .signed(curve)
        })
    }
}

pub fn run_sign(curve: Ecdsa) -> impl Fn(&Engine, &[&Signed]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| EcdsaSignJob {
            private_key: &job.private_key,
            input: job.input(),
            format: job.format,
        });
        Outcome::bytes(engine.ecdsa_sign(curve, &jobs))
    }
}

pub fn run_verify(curve: Ecdsa) -> impl Fn(&Engine, &[&Signed]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| EcdsaVerifyJob {
            public_key: &job.public_key,
            input: job.input(),
            signature: &job.signature,
            format: job.format,
        });
        let verdicts = engine.ecdsa_verify(curve, &jobs);
        let tables = KnownTables::of(engine, curve, jobs.iter().map(|job| job.public_key));
        let with_tables = engine.ecdsa_verify_with_tables(curve, &jobs, &tables.borrow());
        assert_eq!(*with_tables, *verdicts, "with tables, on {engine:?}");
        Outcome::of(verdicts, |valid| vec![valid.into()])
    }
}

fn odd_signing(curve: &Curve, good: &Signed) -> Vec<Case<Signed>> {
    let with_key = |key| good.with(|s| s.private_key = key);
    let mut odd: Vec<_> = good.bad_digests().collect();
    let refused = curve.keys_out_of_range();
    let refused = refused.map(|key| (key, Error::InvalidPrivateKey));
    for (key, error) in wrong_lengths(Field::PrivateKey, curve.width()).chain(refused) {
        odd.push(Case::err(with_key(key), error));
    }
    for key in [BigUint::from(1_u8), curve.order() - 1_u8] {
        odd.push(with_key(curve.bytes(&key)).signed(curve).signing());
    }
    odd.extend(good.extreme_digests(curve).map(Signed::signing));
    odd.extend(good.not_offered(curve.ecdsa));
    odd
}

fn odd_verifying(curve: &Curve, der: &Signed) -> Vec<Case<Signed>> {
    let raw = der.with(|s| s.format = SignatureFormat::Raw).signed(curve);
    let mut odd: Vec<_> = raw.bad_digests().collect();
    odd.extend(raw.extreme_digests(curve).map(|s| s.verdict(true)));
    odd.extend(raw.not_offered(curve.ecdsa));

    // A bad key is an error, even beside a malformed signature.
    let points = curve.bad_points().into_iter();
    let points = points.map(|point| (point, Error::InvalidPoint));
    let lengths = wrong_lengths(Field::PublicKey, curve.dh().public_key_len());
    for (key, error) in points.chain(lengths) {
        let signed = der.with(|s| (s.public_key, s.signature) = (key, Vec::new()));
        odd.push(Case::err(signed, error));
    }

    let tamperings: [fn(&mut Signed); 7] = [
        |s| s.message.push(0),
        |s| s.hash = Hash::Sha512,
        |s| *s.signature.last_mut().unwrap() ^= 1,
        |s| s.signature.push(0),
        |s| s.signature.truncate(s.signature.len() - 1),
        |s| s.signature.clear(),
        |s| s.format = SignatureFormat::ALL[usize::from(s.format == SignatureFormat::Der)],
    ];
    for tamper in tamperings {
        odd.extend([der, &raw].map(|signed| signed.with(tamper).verdict(false)));
    }

    let (r, s) = raw.signature.split_at(curve.width());
    let with_halves = |r: &[u8], s: &[u8]| raw.with(|signed| signed.signature = [r, s].concat());
    odd.push(with_halves(r, &curve.bytes(&(curve.order() - integer(s)))).verdict(true));
    for bad in curve.keys_out_of_range() {
        odd.extend([with_halves(&bad, s), with_halves(r, &bad)].map(|s| s.verdict(false)));
    }
    odd
}

pub fn check_sign_and_verify(curve: &Curve) {
    let good = Signed::new(curve, &mut Rng::with_seed(9), 0);
    let mut made = Vec::new();
    let make = |rng: &mut Rng, i| {
        let signed = Signed::new(curve, rng, i);
        made.push(signed.clone());
        signed.signing()
    };
    check_lanes(make, &odd_signing(curve, &good), run_sign(curve.ecdsa));
    let reuse = |_: &mut Rng, _| made.pop().unwrap().verdict(true);
    check_lanes(reuse, &odd_verifying(curve, &good), run_verify(curve.ecdsa));
}

#[test]
fn sign_and_verify() {
    CURVES.into_iter().for_each(check_sign_and_verify);
}

/// With the key of RFC 6979, A.2.5, this message's first candidate is not below the order.
#[test]
fn a_nonce_out_of_range_is_drawn_again() {
    let key = "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721";
    let rng = &mut Rng::with_seed(10);
    let mut cases = Vec::new();
    for _ in 0..5 {
        let ordinary = Signed::new(&P256, rng, 0);
        let unlucky = ordinary.with(|s| {
            (s.private_key, s.message) = (hex::decode(key).unwrap(), b"wv[vnX".to_vec());
        });
        cases.extend([ordinary, unlucky.signed(&P256)].map(Signed::signing));
    }
    check_cases(&cases, run_sign(Ecdsa::P256));
}

/// The signature (r, s) of the digest e.
pub fn crafted(curve: &Curve, public_key: Vec<u8>, e: u8, r: &BigUint, s: &BigUint) -> Signed {
    Signed {
        private_key: Vec::new(),
        public_key,
        message: [vec![0; 31], vec![e]].concat(),
        hash: Hash::Sha256,
        is_digest: true,
        format: SignatureFormat::Raw,
        signature: [curve.bytes(r), curve.bytes(s)].concat(),
    }
}

/// Verification computes u1 G + u2 Q, with u1 = e / s and u2 = r / s. Choosing the key last lets
/// either be any scalar, and makes the two terms equal or opposite.
pub fn check_chosen_scalars(curve: &Curve) {
    let order = &curve.order();
    let over = |top: &BigUint, bottom: &BigUint| top * bottom.modinv(order).unwrap() % order;
    let public_key = |key: &BigUint| (curve.public_key)(&curve.bytes(key));
    let (one, k) = (
        BigUint::from(1_u8),
        curve.random_scalar(&mut Rng::with_seed(11)),
    );
    let r = integer(x_of(&public_key(&k))) % order;
    // The key with which the sum is `total` G, for the digest 1.
    let summing_to = |total: &BigUint, s: &BigUint| {
        let key = over(&(total * s + order - 1_u8), &r);
        crafted(curve, public_key(&key), 1, &r, s)
    };

    let equal_terms = over(&BigUint::from(2_u8), &k);
    let mut cases = vec![
        summing_to(&k, &equal_terms).verdict(true),
        summing_to(&BigUint::ZERO, &equal_terms).verdict(false),
    ];
    let near_the_ends = [1_u8, 2, 6, 34].map(|i| [BigUint::from(i), order - i]);
    for u in near_the_ends.concat() {
        cases.extend([&one, &r].map(|top| summing_to(&k, &over(top, &u)).verdict(true)));
    }

    // With e = 0 and s = r the sum is the key itself, whose x is compared modulo the order.
    let with_x = |point: &Vec<u8>, r: BigUint| crafted(curve, point.clone(), 0, &r, &r);
    let (low, high) = (
        curve.first_point_from(&one),
        curve.first_point_from(&(order + 1_u8)),
    );
    let (low_x, high_x) = (integer(x_of(&low)), integer(x_of(&high)));
    cases.extend([
        with_x(&low, low_x.clone()).verdict(true),
        with_x(&low, &low_x + order).verdict(false),
        with_x(&low, &low_x + curve.prime() - order).verdict(false),
        with_x(&high, &high_x - order).verdict(true),
        with_x(&high, high_x).verdict(false),
    ]);
    check_cases(&cases, run_verify(curve.ecdsa));
}

#[test]
fn verification_with_chosen_scalars() {
    CURVES.into_iter().for_each(check_chosen_scalars);
}

/// On P-256, x = 5 is on the curve: with it as the key, (5, 5) signs the digest 0.
#[test]
fn only_strict_der_is_read() {
    let five = BigUint::from(5_u8);
    let short = crafted(&P256, P256.lift(&five).unwrap(), 0, &five, &five);
    let oversized = format!("3026022101{}05020105", "00".repeat(31));
    let cases = [
        ("3006020105020105", true),
        ("300702020005020105", false),     // a needless zero
        ("308106020105020105", false),     // a needless long length
        ("30800201050201050000", false),   // no length
        ("3009020105020105020105", false), // three integers
        ("3003020105", false),
        ("3006020185020105", false), // negative
        ("3106020105020105", false),
        (&oversized, false),
    ];
    let cases = cases.map(|(der, valid)| {
        let signature = hex::decode(der).unwrap();
        short
            .with(|s| (s.format, s.signature) = (SignatureFormat::Der, signature))
            .verdict(valid)
    });
    check_cases(&cases, run_verify(Ecdsa::P256));
}

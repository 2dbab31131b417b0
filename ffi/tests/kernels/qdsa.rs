//! qDSA, against a model on curve25519-dalek's Montgomery ladder.

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::scalar::clamp_integer;
use curve25519_dalek::{EdwardsPoint, MontgomeryPoint, Scalar};
use eccd_ffi::{Eddsa, EddsaInput, EddsaMode, Engine, Error, Field, Key, SignJob, VerifyJob};
use shake::{ExtendableOutput, Shake128};

use crate::dh::{p25519_plus, with_top_bit};
use crate::harness::{
    Case, Outcome, Rng, array, borrow, check_cases, check_lanes, random, random_up_to,
    wrong_lengths,
};
use crate::vectors::{self, Fields};

const FORMS: [Eddsa; 2] = [Eddsa::Qdsa25519, Eddsa::Qdsa25519Strict];

fn hash(parts: &[&[u8]]) -> [u8; 64] {
    let mut digest = [0; 64];
    Shake128::digest_xof(parts.concat(), &mut digest);
    digest
}

struct ModelKey {
    nonce_key: Vec<u8>,
    scalar: Scalar,
}

impl ModelKey {
    fn new(nonce_key: &[u8], scalar: &[u8]) -> Self {
        Self {
            nonce_key: nonce_key.to_vec(),
            scalar: Scalar::from_bytes_mod_order(clamp_integer(array(scalar))),
        }
    }

    fn from_seed(seed: &[u8]) -> Self {
        let digest = hash(&[seed]);
        Self::new(&digest[..32], &digest[32..])
    }

    fn public_key(&self, form: Eddsa) -> Vec<u8> {
        let mut key = MontgomeryPoint::mul_base(&self.scalar).0;
        if form == Eddsa::Qdsa25519Strict {
            key[31] |= EdwardsPoint::mul_base(&self.scalar).compress().0[31] & 0x80;
        }
        key.to_vec()
    }

    fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.sign_as(&self.public_key(Eddsa::Qdsa25519), message)
    }

    fn sign_as(&self, key: &[u8], message: &[u8]) -> Vec<u8> {
        let r = Scalar::from_bytes_mod_order_wide(&hash(&[&self.nonce_key, message]));
        let commitment = MontgomeryPoint::mul_base(&r).0;
        let h = Scalar::from_bytes_mod_order_wide(&hash(&[&commitment, key, message]));
        let h = if h.as_bytes()[0] & 1 == 1 { -h } else { h };
        [commitment, (r - h * self.scalar).to_bytes()].concat()
    }
}

#[derive(Clone)]
struct Signed {
    public_key: Vec<u8>,
    message: Vec<u8>,
    signature: Vec<u8>,
}

impl Signed {
    fn random(form: Eddsa, rng: &mut Rng) -> Self {
        let (key, message) = (
            ModelKey::from_seed(&random(rng, 32)),
            random_up_to(rng, 400),
        );
        Self {
            public_key: key.public_key(form),
            signature: key.sign(&message),
            message,
        }
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }
}

fn verify(form: Eddsa) -> impl Fn(&Engine, &[&Signed]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| VerifyJob {
            public_key: &job.public_key,
            input: EddsaInput::new(&job.message),
            signature: &job.signature,
        });
        Outcome::of(engine.verify(form, &jobs), |valid| vec![valid.into()])
    }
}

#[test]
fn keys_and_signatures_match_the_model_in_every_lane() {
    for form in FORMS {
        let bad_seeds = || wrong_lengths(Field::PrivateKey, 32);
        check_lanes(
            |rng, _| {
                let seed = random(rng, 32);
                Case::ok(seed.clone(), ModelKey::from_seed(&seed).public_key(form))
            },
            &bad_seeds()
                .map(|(seed, error)| Case::err(seed, error))
                .collect::<Vec<_>>(),
            |engine, seeds| {
                Outcome::of(engine.signing_keys(form, seeds), |key| {
                    key.public_key().to_vec()
                })
            },
        );
        check_lanes(
            |rng, _| {
                let (seed, message) = (random(rng, 32), random_up_to(rng, 400));
                let signature = ModelKey::from_seed(&seed).sign(&message);
                Case::ok((seed, message), signature)
            },
            &bad_seeds()
                .map(|(seed, error)| Case::err((seed, vec![]), error))
                .collect::<Vec<_>>(),
            |engine, jobs| {
                let jobs = borrow(jobs, |(seed, message)| SignJob {
                    key: Key::Raw(seed),
                    input: EddsaInput::new(message),
                });
                Outcome::bytes(engine.sign(form, &jobs))
            },
        );
    }
}

#[test]
fn only_the_strict_form_tells_s_from_minus_s() {
    for form in FORMS {
        let good = Signed::random(form, &mut Rng::with_seed(1));
        let either_sign = [u8::from(form == Eddsa::Qdsa25519)];
        let s = Scalar::from_bytes_mod_order(array(&good.signature[32..]));
        let odd = [
            Case::ok(
                good.with(|job| job.signature[32..].copy_from_slice((-s).as_bytes())),
                either_sign,
            ),
            Case::ok(good.with(|job| job.public_key[31] ^= 0x80), either_sign),
            Case::ok(good.with(|job| job.message.push(0)), [0]),
            Case::ok(good.with(|job| job.signature[0] ^= 1), [0]),
            Case::ok(good.with(|job| job.signature[63] |= 0x20), [0]),
            Case::ok(good.with(|job| job.signature.push(0)), [0]),
            // u = 2 is on the twist.
            Case::err(
                good.with(|job| job.public_key = Scalar::from(2u8).to_bytes().to_vec()),
                Error::InvalidPoint,
            ),
        ];
        check_lanes(
            |rng, _| Case::ok(Signed::random(form, rng), [1]),
            &odd,
            verify(form),
        );
    }
}

/// With R = B and s = 1, the equation holds wherever the challenge removes the key.
#[test]
fn a_key_of_small_order_is_refused_in_every_encoding() {
    let canonical = EIGHT_TORSION[1..5]
        .iter()
        .map(|point| point.to_montgomery().0);
    let keys = canonical.chain([0, 1].map(p25519_plus));
    let commitment = MontgomeryPoint::mul_base(&Scalar::ONE).0;
    let refused = |key: [u8; 32]| {
        let job = Signed {
            public_key: key.to_vec(),
            message: Vec::new(),
            signature: [commitment, Scalar::ONE.to_bytes()].concat(),
        };
        Case::err(job, Error::SmallOrderKey)
    };
    let odd: Vec<_> = (keys.flat_map(|key| [key, with_top_bit(key)]).map(refused)).collect();
    for form in FORMS {
        let good = |rng: &mut Rng, _| Case::ok(Signed::random(form, rng), [1]);
        check_lanes(good, &odd, verify(form));
    }
}

/// The paper's h is even, so it removes a part of order two from the key.
#[test]
fn a_part_of_order_two_in_the_key_changes_no_verdict() {
    let signed = |rng: &mut Rng| {
        let key = ModelKey::from_seed(&random(rng, 32));
        let point = EdwardsPoint::mul_base(&key.scalar) + EIGHT_TORSION[4];
        let mut public_key = point.to_montgomery().0.to_vec();
        let message = random_up_to(rng, 40);
        let signature = key.sign_as(&public_key, &message);
        public_key[31] |= point.compress().0[31] & 0x80;
        let job = Signed {
            public_key,
            message,
            signature,
        };
        Case::ok(job, [1])
    };
    let mut rng = Rng::with_seed(2);
    let cases: Vec<_> = (0..9).map(|_| signed(&mut rng)).collect();
    for form in FORMS {
        check_cases(&cases, verify(form));
    }
}

#[test]
fn a_context_and_a_prehash_are_refused_by_name() {
    let inputs = [
        (Field::Context, &b"c"[..], EddsaMode::Pure),
        (Field::Prehash, &[], EddsaMode::Prehash),
    ];
    for (field, context, mode) in inputs {
        let job = SignJob {
            key: Key::Raw(&[1; 32]),
            input: EddsaInput {
                message: b"",
                context,
                mode,
            },
        };
        let result = Engine::default()
            .sign(Eddsa::Qdsa25519, &[job])
            .into_single();
        let algorithm = "qdsa25519";
        assert_eq!(result, Err(Error::Unused { field, algorithm }));
    }
}

/// The vectors give expanded keys and no seeds, so signing is checked through the model.
#[test]
#[ignore = "needs the published vectors in ECC_VECTORS"]
fn reference_vectors() {
    let case = |row: &serde_json::Value| {
        let field = |name: &str| row.bytes(name);
        let key = ModelKey::new(&field("nonce_key"), &field("scalar"));
        let job = Signed {
            public_key: field("pk"),
            message: field("msg"),
            signature: field("sig"),
        };
        assert_eq!(key.public_key(Eddsa::Qdsa25519), job.public_key);
        assert_eq!(key.sign(&job.message), job.signature);
        Case::ok(job, [1])
    };
    let rows = vectors::load("qdsa/curve25519_shake128.json");
    let cases: Vec<_> = rows.list().iter().map(case).collect();
    check_cases(&cases, verify(Eddsa::Qdsa25519));
}

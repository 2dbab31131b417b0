use std::collections::HashSet;
use std::fs;
use std::process::Command;

use eccd_ffi::{
    Eddsa, EddsaInput, EddsaMode, Engine, Error, Field, Key, SignJob, SigningKey, VerifyJob,
};
use sha2::{Digest, Sha512};

use crate::ed25519_edges;
use crate::harness::{
    Case, Outcome, Rng, borrow, check_lanes, random, random_up_to, wrong_lengths,
};
use crate::key_table::KnownTables;

#[derive(Clone, Default)]
pub struct Input {
    pub message: Vec<u8>,
    pub context: Vec<u8>,
    pub mode: EddsaMode,
}

impl Input {
    fn borrow(&self) -> EddsaInput<'_> {
        EddsaInput {
            message: &self.message,
            context: &self.context,
            mode: self.mode,
        }
    }

    fn random(rng: &mut Rng) -> Self {
        let context = if rng.bool() {
            random_up_to(rng, 255)
        } else {
            Vec::new()
        };
        let (message, mode) = match rng.u8(..4) {
            0 => (random(rng, 64), EddsaMode::Prehashed),
            1 => (random_up_to(rng, 400), EddsaMode::Prehash),
            _ => (random_up_to(rng, 400), EddsaMode::Pure),
        };
        Self {
            message,
            context,
            mode,
        }
    }

    /// Empty, with the longest context in each variant, and much longer than its neighbours.
    fn extremes() -> [Self; 4] {
        let long_context = |mode| Self {
            context: vec![7; 255],
            mode,
            ..Self::default()
        };
        let long = Self {
            message: vec![8; 10_000],
            ..Self::default()
        };
        [
            Self::default(),
            long_context(EddsaMode::Pure),
            long_context(EddsaMode::Prehash),
            long,
        ]
    }

    fn refused() -> Vec<(Self, Error)> {
        let digest = |(message, error)| {
            (
                Self {
                    message,
                    mode: EddsaMode::Prehashed,
                    ..Self::default()
                },
                error,
            )
        };
        let mut refused: Vec<_> = wrong_lengths(Field::Digest, 64).map(digest).collect();
        let too_long = Error::TooLong {
            field: Field::Context,
            max: 255,
            actual: 256,
        };
        refused.push((
            Self {
                context: vec![0; 256],
                ..Self::default()
            },
            too_long,
        ));
        refused
    }
}

pub struct Sign {
    pub private_key: Vec<u8>,
    /// Used in place of `private_key` where present.
    pub loaded: Option<SigningKey>,
    pub input: Input,
}

#[derive(Clone)]
pub struct Verify {
    pub public_key: Vec<u8>,
    pub input: Input,
    pub signature: Vec<u8>,
}

impl Verify {
    fn borrow(&self) -> VerifyJob<'_> {
        VerifyJob {
            public_key: &self.public_key,
            input: self.input.borrow(),
            signature: &self.signature,
        }
    }

    pub fn expect(self, valid: bool) -> Case<Self> {
        Case::ok(self, [u8::from(valid)])
    }
}

/// Adds the group's order to a little-endian S.
pub fn add_order(s: &mut [u8], order_less_one: &[u8]) {
    let mut carry = 1;
    for (byte, &term) in s.iter_mut().zip(order_less_one) {
        let sum = u16::from(*byte) + u16::from(term) + carry;
        (*byte, carry) = (sum as u8, sum >> 8);
    }
}

/// Checks that another implementation accepts the valid cases, and no other.
pub fn confirm(cases: &[Case<Verify>], accepts: impl Fn(&Verify) -> bool) {
    for (i, case) in cases.iter().enumerate() {
        assert_eq!(accepts(&case.job), case.expected == Ok(vec![1]), "case {i}");
    }
}

/// The verdict of the `openssl` command. `spki_head` turns the raw key into DER.
pub fn openssl_accepts(spki_head: &[u8], job: &Verify) -> bool {
    let directory = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(directory.path().join(name), bytes).unwrap();
    write("key", &[spki_head, &job.public_key].concat());
    write("message", &job.input.message);
    write("signature", &job.signature);
    let output = Command::new("openssl")
        .args("pkeyutl -verify -rawin -pubin -keyform DER".split(' '))
        .args("-inkey key -in message -sigfile signature".split(' '))
        .current_dir(&directory)
        .output()
        .expect("openssl is installed");
    assert!(output.stdout.starts_with(b"Signature Verifi"), "{output:?}");
    output.status.success()
}

pub fn run_keygen(curve: Eddsa) -> impl Fn(&Engine, &[&Vec<u8>]) -> Outcome {
    move |engine, keys| {
        Outcome::of(engine.signing_keys(curve, keys), |key| {
            key.public_key().to_vec()
        })
    }
}

pub fn run_sign(curve: Eddsa) -> impl Fn(&Engine, &[&Sign]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| SignJob {
            key: job
                .loaded
                .as_ref()
                .map_or(Key::Raw(&job.private_key), Key::Loaded),
            input: job.input.borrow(),
        });
        Outcome::bytes(engine.sign(curve, &jobs))
    }
}

pub fn run_verify(curve: Eddsa) -> impl Fn(&Engine, &[&Verify]) -> Outcome {
    move |engine, jobs| {
        let verdicts = engine.verify(curve, &borrow(jobs, Verify::borrow));
        Outcome::of(verdicts, |valid| vec![u8::from(valid)])
    }
}

fn run_verify_with_tables(curve: Eddsa) -> impl Fn(&Engine, &[&Verify]) -> Outcome {
    move |engine, jobs| {
        let tables = KnownTables::of(engine, curve, jobs.iter().map(|job| &job.public_key[..]));
        let verdicts =
            engine.verify_with_tables(curve, &borrow(jobs, Verify::borrow), &tables.borrow());
        Outcome::of(verdicts, |valid| vec![u8::from(valid)])
    }
}

/// Another library's version of a curve.
pub struct Oracle {
    pub curve: Eddsa,
    pub public_key: fn(&[u8]) -> Vec<u8>,
    pub sign: fn(&[u8], &Input) -> Vec<u8>,
}

impl Oracle {
    fn private_key(&self, rng: &mut Rng) -> Vec<u8> {
        random(rng, self.curve.key_len())
    }

    pub fn check_keygen(&self) {
        let good = |rng: &mut Rng, _| {
            let key = self.private_key(rng);
            Case::ok(key.clone(), (self.public_key)(&key))
        };
        let wrong = wrong_lengths(Field::PrivateKey, self.curve.key_len());
        let odd: Vec<_> = wrong.map(|(key, error)| Case::err(key, error)).collect();
        check_lanes(good, &odd, run_keygen(self.curve));

        let mut seen = HashSet::new();
        for key in Engine::default().generate_signing_keys(self.curve, 70) {
            let key = key.unwrap();
            assert_eq!(key.public_key(), (self.public_key)(key.private_key()));
            seen.insert(key.public_key().to_vec());
        }
        assert_eq!(seen.len(), 70);
    }

    pub fn check_sign(&self) {
        let case = |rng: &mut Rng, input: Input| {
            let private_key = self.private_key(rng);
            let signature = (self.sign)(&private_key, &input);
            let load = || {
                Engine::default()
                    .signing_keys(self.curve, &[&private_key])
                    .into_single()
            };
            let loaded = (rng.u8(..4) > 0).then(|| load().unwrap());
            Case::ok(
                Sign {
                    private_key,
                    loaded,
                    input,
                },
                signature,
            )
        };
        let rng = &mut Rng::with_seed(3);
        let mut odd = Vec::from(Input::extremes().map(|input| case(rng, input)));
        for (input, error) in Input::refused() {
            odd.push(Case::err(
                Sign {
                    private_key: self.private_key(rng),
                    loaded: None,
                    input,
                },
                error,
            ));
        }
        for (private_key, error) in wrong_lengths(Field::PrivateKey, self.curve.key_len()) {
            odd.push(Case::err(
                Sign {
                    private_key,
                    loaded: None,
                    input: Input::default(),
                },
                error,
            ));
        }
        let good = |rng: &mut Rng, _| {
            let input = Input::random(rng);
            case(rng, input)
        };
        check_lanes(good, &odd, run_sign(self.curve));
    }

    fn signed(&self, rng: &mut Rng, input: Input) -> Verify {
        let key = self.private_key(rng);
        Verify {
            public_key: (self.public_key)(&key),
            signature: (self.sign)(&key, &input),
            input,
        }
    }

    pub fn check_verify(&self, mut odd: Vec<Case<Verify>>, small_order_keys: Vec<Verify>) {
        let rng = &mut Rng::with_seed(4);
        for input in Input::extremes().into_iter().skip(1) {
            let job = Verify {
                input,
                ..small_order_keys[0].clone()
            };
            odd.push(Case::err(job, Error::SmallOrderKey));
        }
        let refused = |job| Case::err(job, Error::SmallOrderKey);
        odd.extend(small_order_keys.into_iter().map(refused));
        odd.extend(Input::extremes().map(|input| self.signed(rng, input).expect(true)));
        let tamperings: [fn(&mut Verify); 10] = [
            |job| job.signature[0] ^= 1,
            |job| *job.signature.last_mut().unwrap() ^= 0x80,
            |job| job.signature[job.public_key.len()] ^= 1,
            |job| job.signature.push(0),
            |job| job.signature.truncate(2 * job.public_key.len() - 1),
            |job| job.signature.clear(),
            |job| job.input.message.push(0),
            |job| job.input.context.push(0),
            |job| job.input.mode = EddsaMode::Prehash,
            |job| *job.public_key.last_mut().unwrap() ^= 0x80,
        ];
        for tamper in tamperings {
            let mut job = self.signed(rng, Input::default());
            tamper(&mut job);
            odd.push(job.expect(false));
        }
        let honest = self.signed(rng, Input::default());
        for (input, error) in Input::refused() {
            odd.push(Case::err(
                Verify {
                    input,
                    ..honest.clone()
                },
                error,
            ));
        }
        for (public_key, error) in wrong_lengths(Field::PublicKey, self.curve.key_len()) {
            odd.push(Case::err(
                Verify {
                    public_key,
                    ..honest.clone()
                },
                error,
            ));
        }
        // Verdicts of both kinds, so that one which strays into another lane shows.
        let good = |rng: &mut Rng, _| {
            let (input, valid) = (Input::random(rng), rng.bool());
            let mut job = self.signed(rng, input);
            job.signature[self.curve.key_len() + 1] ^= u8::from(!valid);
            job.expect(valid)
        };
        check_lanes(good, &odd, run_verify(self.curve));
        check_lanes(good, &odd, run_verify_with_tables(self.curve));
    }
}

const ED25519: Oracle = Oracle {
    curve: Eddsa::Ed25519,
    public_key: |key| {
        crrl::ed25519::PrivateKey::from_seed(key)
            .public_key
            .encode()
            .to_vec()
    },
    sign: |key,
           Input {
               message,
               context,
               mode,
           }| {
        let key = crrl::ed25519::PrivateKey::from_seed(key);
        Vec::from(match mode {
            EddsaMode::Pure if context.is_empty() => key.sign_raw(message),
            EddsaMode::Pure => key.sign_ctx(context, message),
            EddsaMode::Prehash => key.sign_ph(context, &Sha512::digest(message)),
            EddsaMode::Prehashed => key.sign_ph(context, message),
        })
    },
};

#[test]
fn ed25519_keygen() {
    ED25519.check_keygen();
}

#[test]
fn ed25519_sign() {
    ED25519.check_sign();
}

#[test]
fn ed25519_verify() {
    ED25519.check_verify(ed25519_edges::cases(), ed25519_edges::small_order_keys());
}

//! ML-KEM and its hybrids, lane by lane.

mod conformance;
mod interop;
mod model;

use eccd_ffi::{Engine, Error, Field, Kem, MlKemDecapJob};

use crate::harness::{
    Case, Outcome, Rng, borrow, check_cases, check_places, check_random, random, random_up_to,
    wrong_lengths,
};
use crate::hpke_message::{Message, Method, Party, check_random_messages};
use model::Model;

const PLAIN: [Kem; 3] = [Kem::MlKem512, Kem::MlKem768, Kem::MlKem1024];

/// The oracle is slow in a test build. No group of lanes divides this.
const KEPT_CASES: usize = 19;

const Q: u16 = 3329;

fn expanded(kem: Kem, private_key: &[u8]) -> eccd_ffi::KemKeyPair {
    let engine = Engine::default();
    let pair = engine
        .hpke_key_pairs(kem, &[private_key])
        .into_single()
        .unwrap();
    let expanded = engine
        .expand_hpke_keys(kem, &[&pair])
        .into_single()
        .unwrap();
    assert_eq!(
        (pair.expanded_bytes(), expanded.expanded_bytes()),
        (0, kem.expanded_key_len())
    );
    assert_eq!(pair.public_key(), expanded.public_key());
    expanded
}

fn with_coefficient(key: &[u8], index: usize, value: u16) -> Vec<u8> {
    let (mut key, at, shift) = (key.to_vec(), index * 3 / 2, 4 * (index % 2));
    let kept = u16::from_le_bytes([key[at], key[at + 1]]) & !(0xfff << shift);
    key[at..at + 2].copy_from_slice(&(kept | value << shift).to_le_bytes());
    key
}

fn changed(message: &Message, change: impl FnOnce(&mut Message)) -> Message {
    let mut message = message.clone();
    change(&mut message);
    message
}

impl Model {
    /// Its recipient's key is raw, loaded or expanded.
    fn message(&self, rng: &mut Rng) -> Message {
        let private_key = random(rng, self.kem.private_key_len());
        let public_key = self.public_key(&private_key);
        let mut recipient = Party::new(private_key, public_key).often_loaded(self.kem, rng);
        if rng.bool() {
            recipient.loaded = Some(expanded(self.kem, &recipient.private_key));
        }
        let ephemeral_key = random(rng, self.randomness_len());
        self.answered(Message {
            recipient,
            ephemeral_key,
            ..Message::default()
        })
    }

    fn answered(&self, mut m: Message) -> Message {
        [m.enc, m.shared_secret] = self.encap(&m.recipient.public_key, &m.ephemeral_key);
        m
    }

    /// `bytes` with each bad point at its end, and the error.
    fn with_bad_points(&self, bytes: &[u8]) -> Vec<(Vec<u8>, Error)> {
        let (head, point) = self.halves(bytes);
        let with = |point: &[&[u8]], error| ([head, &point.concat()].concat(), error);
        match point {
            [] => vec![],
            _ if self.kem == Kem::XWing => vec![with(&[&[0; 32]], Error::LowOrderPoint)],
            [_, coordinates @ .., last] => vec![
                with(&[&[4], coordinates, &[last ^ 1]], Error::InvalidPoint),
                with(&[&[2], coordinates, &[*last]], Error::InvalidPoint),
                with(&[&vec![0; point.len()]], Error::InvalidPoint),
            ],
            [_] => unreachable!(),
        }
    }

    fn odd_encaps(&self, good: &Message) -> Vec<Case<Message>> {
        let key = &good.recipient.public_key;
        let last = (self.halves(key).0.len() - 32) * 2 / 3 - 1;
        let unreduced = [(0, Q), (last, 0xfff)]
            .map(|(index, value)| (with_coefficient(key, index, value), Error::InvalidMlKemKey));
        let bad_keys = wrong_lengths(Field::PublicKey, key.len())
            .chain(unreduced)
            .chain(self.with_bad_points(key));
        let to = |key| changed(good, |m| m.recipient.public_key = key);
        let mut cases: Vec<_> = bad_keys
            .map(|(key, error)| Case::err(to(key), error))
            .collect();
        let mut unusual = vec![to(with_coefficient(key, last, Q - 1))];
        if self.kem == Kem::MlKem768P256 {
            // Candidates for the scalar that are too large, or zero.
            unusual.push(changed(good, |m| m.ephemeral_key[32..64].fill(0xff)));
            unusual.push(changed(good, |m| m.ephemeral_key[32..128].fill(0)));
            let hopeless = changed(good, |m| m.ephemeral_key[32..].fill(0xff));
            cases.push(Case::err(hopeless, Error::InvalidPrivateKey));
        }
        cases.extend(
            unusual
                .into_iter()
                .map(|m| Method::Encap.case(self.answered(m))),
        );
        cases
    }

    fn odd_decaps(&self, good: &Message) -> Vec<Case<Message>> {
        let raw = changed(good, |m| m.recipient.loaded = None);
        let key = expanded(self.kem, &good.recipient.private_key);
        let mut cases = Vec::new();
        for (key, error) in wrong_lengths(Field::PrivateKey, self.kem.private_key_len()) {
            cases.push(Case::err(
                changed(&raw, |m| m.recipient.private_key = key),
                error,
            ));
        }
        let other = Engine::default().generate_hpke_key_pairs(Kem::X25519, 1);
        let (expected, actual) = (self.kem.name(), Kem::X25519.name());
        let stranger = changed(good, |m| m.recipient.loaded = other.into_single().ok());
        cases.push(Case::err(
            stranger,
            Error::WrongAlgorithm { expected, actual },
        ));

        // Implicit rejection. The lowest bit of a field leaves the decrypted message as it was.
        let len = self.halves(&good.enc).0.len();
        let flips = [(0, 1), (len / 2, 1), (len - 1, 0x10), (len - 1, 0x80)];
        let mut forged = Vec::from(flips.map(|(at, bit)| changed(&raw, |m| m.enc[at] ^= bit)));
        forged.extend([0, 0xff].map(|byte| changed(&raw, |m| m.enc[..len].fill(byte))));
        for m in &mut forged {
            m.shared_secret = self.decap(&m.recipient.private_key, &m.enc);
            assert_ne!(m.shared_secret, good.shared_secret);
        }
        for loaded in [None, Some(key)] {
            let under_key = |m: &Message| changed(m, |m| m.recipient.loaded = loaded.clone());
            cases.extend(forged.iter().map(|m| Method::Decap.case(under_key(m))));
            let bad =
                wrong_lengths(Field::Enc, good.enc.len()).chain(self.with_bad_points(&good.enc));
            let from = |enc| changed(&under_key(good), |m| m.enc = enc);
            cases.extend(bad.map(|(enc, error)| Case::err(from(enc), error)));
        }
        cases
    }

    fn check_keys(&self, messages: &[Message]) {
        let kem = self.kem;
        let case = |m: &Message| Case::ok(m.recipient.private_key.clone(), &m.recipient.public_key);
        let odd = wrong_lengths(Field::PrivateKey, kem.private_key_len());
        let odd: Vec<_> = odd.map(|(key, error)| Case::err(key, error)).collect();
        check_places(
            &Vec::from_iter(messages.iter().map(case)),
            &odd,
            |engine, keys| {
                Outcome::of(engine.hpke_key_pairs(kem, keys), |pair| {
                    pair.public_key().to_vec()
                })
            },
        );

        let (field, min) = (Field::Seed, kem.private_key_len());
        let derived = |rng: &mut Rng, _| {
            let seed = [random(rng, min), random_up_to(rng, 200)].concat();
            let private_key = self.derive(&seed);
            Case::ok(seed, [self.public_key(&private_key), private_key].concat())
        };
        let derive = |engine: &Engine, seeds: &[&Vec<u8>]| {
            let pairs = engine.derive_hpke_key_pairs(kem, seeds);
            Outcome::of(pairs, |pair| {
                [pair.public_key(), pair.private_key()].concat()
            })
        };
        let (rng, actual) = (&mut Rng::with_seed(1), min - 1);
        let short = Case::err(vec![1; actual], Error::TooShort { field, min, actual });
        check_cases(&[derived(rng, 0), short, derived(rng, 1)], derive);
        check_random(derived, &derive);
    }
}

fn check(kem: Kem) {
    let (model, rng) = (Model::of(kem), &mut Rng::with_seed(kem.id().into()));
    let messages: Vec<_> = (0..KEPT_CASES).map(|_| model.message(rng)).collect();
    model.check_keys(&messages);
    let good = &messages[0];
    for (method, mut odd) in [
        (Method::Encap, model.odd_encaps(good)),
        (Method::Decap, model.odd_decaps(good)),
    ] {
        let authenticated = changed(good, |m| m.sender = Some(good.recipient.clone()));
        odd.push(Case::err(
            authenticated,
            Error::NoAuthenticatedMode(kem.name()),
        ));
        let cases: Vec<_> = messages.iter().map(|m| method.case(m.clone())).collect();
        check_places(&cases, &odd, |engine, messages| {
            method.run(kem, engine, messages)
        });
    }
    check_random_messages(kem, &[Method::Encap, Method::Decap], |rng| {
        model.message(rng)
    });
}

#[test]
fn ml_kem_512() {
    check(Kem::MlKem512);
}

#[test]
fn ml_kem_768() {
    check(Kem::MlKem768);
}

#[test]
fn ml_kem_1024() {
    check(Kem::MlKem1024);
}

#[test]
fn x_wing() {
    check(Kem::XWing);
}

#[test]
fn ml_kem_768_p256() {
    check(Kem::MlKem768P256);
}

#[test]
fn ml_kem_1024_p384() {
    check(Kem::MlKem1024P384);
}

#[test]
fn a_coefficient_of_q_is_found_in_every_place() {
    let kem = Kem::MlKem512;
    let good = Model::of(kem).message(&mut Rng::with_seed(2));
    let case = |index| {
        let key = with_coefficient(&good.recipient.public_key, index, Q);
        Case::err(
            changed(&good, |m| m.recipient.public_key = key),
            Error::InvalidMlKemKey,
        )
    };
    check_cases(&Vec::from_iter((0..512).map(case)), |engine, messages| {
        Method::Encap.run(kem, engine, messages)
    });
}

/// A job is a decapsulation key and a ciphertext.
fn run_long_keys(kem: Kem) -> impl Fn(&Engine, &[&[Vec<u8>; 2]]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |[decapsulation_key, ciphertext]| MlKemDecapJob {
            decapsulation_key,
            ciphertext,
        });
        Outcome::bytes(engine.ml_kem_decap(kem, &jobs))
    }
}

#[test]
fn a_decapsulation_key_is_checked() {
    use sha3::{Digest, Sha3_256};

    for kem in PLAIN {
        let m = Model::of(kem).message(&mut Rng::with_seed(3));
        let pair = expanded(kem, &m.recipient.private_key);
        let key = pair.decapsulation_key().unwrap();
        let (start, hash_at) = (kem.public_key_len() - 32, key.len() - 64);
        let flipped = |at: usize| [&key[..at], &[key[at] ^ 1], &key[at + 1..]].concat();
        let public_key = with_coefficient(pair.public_key(), 5, Q);
        let hash = Sha3_256::digest(&public_key);
        let unreduced = [&key[..start], &public_key, &hash, &key[hash_at + 32..]].concat();
        let invalid = [flipped(hash_at - 1), flipped(hash_at + 31), unreduced];
        let bad_keys = (invalid
            .into_iter()
            .map(|key| (key, Error::InvalidDecapsulationKey)))
        .chain(wrong_lengths(Field::PrivateKey, key.len()));
        let bad = bad_keys
            .map(|(key, error)| Case::err([key, m.enc.clone()], error))
            .chain(
                wrong_lengths(Field::Ciphertext, m.enc.len())
                    .map(|(ciphertext, error)| Case::err([key.to_vec(), ciphertext], error)),
            );
        let good = || Case::ok([key.to_vec(), m.enc.clone()], &m.shared_secret);
        check_cases(
            &Vec::from_iter(bad.flat_map(|bad| [good(), bad])),
            run_long_keys(kem),
        );
    }
    let (expected, actual) = ("hpke-x-wing", "ML-KEM alone");
    let hybrid = Case::err(
        [vec![0; 2400], vec![0; 1120]],
        Error::WrongAlgorithm { expected, actual },
    );
    check_cases(&[hybrid], run_long_keys(Kem::XWing));
}

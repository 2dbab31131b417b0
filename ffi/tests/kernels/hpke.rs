use std::collections::HashSet;

use ::hpke::kem::X25519HkdfSha256;
use eccd_ffi::{
    Aead, DecapJob, EncapJob, Engine, Error, Field, HpkeOptions, Kdf, Kem, OpenJob, SealJob,
};

use crate::dh::low_order_x25519_keys;
use crate::harness::{Case, Outcome, Rng, check_lanes, random, random_up_to, wrong_lengths};
use crate::hpke_crate::{complete, derive};
use crate::hpke_message::{Message, Method, Party, draft};

/// A KEM, with the `hpke` crate's version of it.
pub struct Oracle {
    pub kem: Kem,
    pub complete: fn(Kem, &mut Rng, Message) -> Message,
    /// Public keys of the right length that no exchange takes, and their error.
    pub bad_points: fn() -> (Vec<Vec<u8>>, Error),
}

fn changed(message: &Message, error: Error, change: impl FnOnce(&mut Message)) -> Case<Message> {
    let mut message = message.clone();
    change(&mut message);
    Case::err(message, error)
}

fn sender(message: &mut Message) -> &mut Party {
    message.sender.as_mut().unwrap()
}

/// Inputs that have broken other libraries, and are fine.
fn unusual() -> Vec<Message> {
    let with_info = |len| Message {
        info: vec![1; len],
        ..Message::default()
    };
    let mut drafts = Vec::from([0, 65, 1025, 40_000].map(with_info));
    drafts.extend(Aead::ALL.iter().map(|&aead| Message {
        aead,
        ..Message::default()
    }));
    drafts.extend(Kdf::ALL.iter().map(|&kdf| Message {
        kdf: Some(kdf),
        exports: vec![(Vec::new(), 0), (vec![2; 300], kdf.max_export_len())],
        ..Message::default()
    }));
    drafts
}

fn bad_options(method: Method, good: &Message) -> Vec<Case<Message>> {
    let text = if method == Method::Seal {
        Field::Plaintext
    } else {
        Field::Ciphertext
    };
    let unused = |field| Error::Unused {
        field,
        algorithm: "export-only",
    };
    let missing = |missing, given| Error::Missing { missing, given };
    let (max, actual) = (255 * 48, 255 * 48 + 1);
    vec![
        changed(good, missing(Field::PskId, Field::Psk), |m| m.psk_id = None),
        changed(good, missing(Field::Psk, Field::PskId), |m| m.psk = None),
        changed(good, Error::Empty(Field::Psk), |m| m.psk = Some(Vec::new())),
        changed(good, Error::Empty(Field::PskId), |m| {
            m.psk_id = Some(Vec::new())
        }),
        changed(good, unused(text), |m| m.aead = Aead::ExportOnly),
        changed(good, unused(Field::Aad), |m| {
            (m.aead, m.plaintext, m.ciphertext) = (Aead::ExportOnly, Vec::new(), Vec::new());
        }),
        changed(
            good,
            Error::TooLong {
                field: Field::Export,
                max,
                actual,
            },
            |m| {
                (m.kdf, m.exports) = (Some(Kdf::HkdfSha384), vec![(Vec::new(), actual)]);
            },
        ),
    ]
}

fn tampered(good: &Message, stranger: &Message) -> Vec<Case<Message>> {
    let tamperings: [fn(&mut Message, &Message); 14] = [
        |m, _| m.ciphertext[0] ^= 1,
        |m, _| *m.ciphertext.last_mut().unwrap() ^= 1,
        |m, _| m.ciphertext.truncate(15),
        |m, _| m.ciphertext.clear(),
        |m, _| m.aad.push(0),
        |m, _| m.info.push(0),
        |m, _| m.psk = Some(vec![0; 32]),
        |m, _| m.psk_id = Some(vec![0]),
        |m, _| (m.psk, m.psk_id) = (None, None),
        |m, _| m.aead = Aead::ChaCha20Poly1305,
        |m, _| m.sender = None,
        |m, stranger| m.sender = Some(stranger.recipient.clone()),
        |m, stranger| m.recipient = stranger.recipient.clone(),
        |m, stranger| m.enc = stranger.enc.clone(),
    ];
    tamperings
        .map(|tamper| changed(good, Error::OpenFailed, |m| tamper(m, stranger)))
        .into()
}

impl Oracle {
    fn bad_keys(&self, method: Method, good: &Message) -> Vec<Case<Message>> {
        let mut cases = Vec::new();
        let (points, point_error) = (self.bad_points)();
        let point_error = if method == Method::Open {
            Error::OpenFailed
        } else {
            point_error
        };
        let mut public = |field, set: fn(&mut Message, Vec<u8>)| {
            let points = points.iter().map(|point| (point.clone(), point_error));
            for (key, error) in wrong_lengths(field, self.kem.public_key_len()).chain(points) {
                cases.push(changed(good, error, |m| set(m, key)));
            }
        };
        let (field, owner): (_, fn(&mut Message) -> &mut Party) = match method {
            Method::Encap | Method::Seal => {
                public(Field::PublicKey, |m, key| m.recipient.public_key = key);
                public(Field::PublicKey, |m, key| {
                    (m.recipient.public_key, m.sender) = (key, None)
                });
                (Field::SenderPrivateKey, sender)
            }
            Method::Decap | Method::Open => {
                public(Field::Enc, |m, enc| m.enc = enc);
                public(Field::Enc, |m, enc| (m.enc, m.sender) = (enc, None));
                public(Field::SenderPublicKey, |m, key| sender(m).public_key = key);
                (Field::PrivateKey, |m| &mut m.recipient)
            }
        };
        for (key, error) in wrong_lengths(field, self.kem.private_key_len()) {
            cases.push(changed(good, error, |m| {
                *owner(m) = Party::new(key, Vec::new())
            }));
        }
        cases
    }

    pub fn check(&self, method: Method) {
        let complete = |rng: &mut Rng, draft| (self.complete)(self.kem, rng, draft);
        let rng = &mut Rng::with_seed(6);
        let auth_psk = Message {
            plaintext: vec![3; 20],
            aad: vec![4],
            ..draft(rng, 3)
        };
        let (good, stranger) = (
            complete(rng, auth_psk.clone()),
            complete(rng, auth_psk.clone()),
        );
        let mut odd = self.bad_keys(method, &good);
        if matches!(method, Method::Seal | Method::Open) {
            odd.extend(bad_options(method, &good));
            odd.extend(
                unusual()
                    .into_iter()
                    .map(|draft| method.case(complete(rng, draft))),
            );
            // A short PSK seals nothing, but opens what another has sealed.
            for actual in [1, 31, 32] {
                let psk = Some(vec![7; actual]);
                let message = complete(
                    rng,
                    Message {
                        psk,
                        ..auth_psk.clone()
                    },
                );
                let (field, min) = (Field::Psk, 32);
                odd.push(match method == Method::Seal && actual < min {
                    true => Case::err(message, Error::TooShort { field, min, actual }),
                    false => method.case(message),
                });
            }
        }
        if method == Method::Open {
            odd.extend(tampered(&good, &stranger));
        }
        let good = |rng: &mut Rng, i: usize| {
            // The stride makes neighbours differ in mode, AEAD and KDF at once.
            let draft = draft(rng, 21 * i);
            method.case(complete(rng, draft))
        };
        check_lanes(good, &odd, |engine, messages| {
            method.run(self.kem, engine, messages)
        });
    }
}

pub fn check_derive(kem: Kem, derive: fn(&[u8]) -> Party) {
    let min = kem.private_key_len();
    let good = |rng: &mut Rng, _| {
        let seed = [random(rng, min), random_up_to(rng, 200)].concat();
        let public_key = derive(&seed).public_key;
        Case::ok(seed, public_key)
    };
    let short = |actual| {
        Case::err(
            vec![1; actual],
            Error::TooShort {
                field: Field::Seed,
                min,
                actual,
            },
        )
    };
    // The `hpke` crate clamps the private keys that it writes. RFC 9180's vectors do not, nor
    // do we, so a private key is checked through its public key.
    check_lanes(good, &[short(0), short(min - 1)], |engine, seeds| {
        let pairs = engine.derive_hpke_key_pairs(kem, seeds);
        let keys: Vec<_> = pairs
            .iter()
            .flatten()
            .map(|pair| pair.private_key())
            .collect();
        let reloaded = Engine::default().hpke_key_pairs(kem, &keys);
        assert!(reloaded.iter().flatten().eq(pairs.iter().flatten()));
        Outcome::of(pairs, |pair| pair.public_key().to_vec())
    });
}

const X25519: Oracle = Oracle {
    kem: Kem::X25519,
    complete: complete::<X25519HkdfSha256>,
    bad_points: || {
        (
            low_order_x25519_keys()
                .into_iter()
                .step_by(3)
                .map(Vec::from)
                .collect(),
            Error::LowOrderPoint,
        )
    },
};

#[test]
fn x25519_derive() {
    check_derive(Kem::X25519, derive::<X25519HkdfSha256>);
}

#[test]
fn x25519_encap() {
    X25519.check(Method::Encap);
}

#[test]
fn x25519_decap() {
    X25519.check(Method::Decap);
}

#[test]
fn x25519_seal() {
    X25519.check(Method::Seal);
}

#[test]
fn x25519_open() {
    X25519.check(Method::Open);
}

#[test]
fn every_job_gets_its_own_ephemeral_key() {
    let (engine, options) = (Engine::default(), HpkeOptions::default());
    for &kem in Kem::ALL {
        let key = engine
            .generate_hpke_key_pairs(kem, 1)
            .into_single()
            .unwrap();
        let keys = EncapJob {
            public_key: key.public_key(),
            sender: None,
        };
        let mut seen = HashSet::new();
        for _ in 0..2 {
            for sealed in engine.hpke_seal(
                kem,
                &[SealJob {
                    keys,
                    plaintext: b"same",
                    options,
                }; 70],
            ) {
                let sealed = sealed.unwrap();
                let keys = DecapJob {
                    key: (&key).into(),
                    enc: &sealed.enc,
                    sender_public_key: None,
                };
                let opened = engine.hpke_open(
                    kem,
                    &[OpenJob {
                        keys,
                        ciphertext: &sealed.ciphertext,
                        options,
                    }],
                );
                assert_eq!(*opened.into_single().unwrap().plaintext, *b"same");
                seen.insert(sealed.enc.to_vec());
            }
            for sent in engine.hpke_encap(kem, &[keys; 70]) {
                let sent = sent.unwrap();
                let job = DecapJob {
                    key: (&key).into(),
                    enc: &sent.enc,
                    sender_public_key: None,
                };
                assert_eq!(
                    engine.hpke_decap(kem, &[job]).into_single(),
                    Ok(sent.shared_secret)
                );
                seen.insert(sent.enc.to_vec());
            }
        }
        assert_eq!(seen.len(), 4 * 70);
    }
}

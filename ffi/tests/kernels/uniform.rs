//! Elligator 2 and Elligator Squared on the Montgomery curves.

use eccd_ffi::{Codec, EncodeJob, Encoding, Engine, Error, ExchangeJob, Field};
use num_bigint::BigUint;

use crate::harness::{Case, Outcome, Rng, borrow, check_cases, check_lanes, random, wrong_lengths};
use crate::montgomery_model::Curve;
use crate::vectors::{self, Fields};

fn montgomery_codecs() -> [(Codec, Curve); 3] {
    [
        (Codec::Curve25519Elligator2, Curve::curve25519()),
        (Codec::Curve25519Squared, Curve::curve25519()),
        (Codec::Curve448Elligator2, Curve::curve448()),
    ]
}

fn model_decode(codec: Codec, curve: &Curve, representative: &[u8]) -> (BigUint, BigUint) {
    match codec.encoding() {
        Encoding::Elligator2 => curve.map(representative),
        Encoding::Squared => {
            let (first, second) = representative.split_at(curve.len);
            curve.add(&curve.map(first), &curve.map(second)).unwrap()
        }
    }
}

pub fn decode(codec: Codec) -> impl Fn(&Engine, &[&Vec<u8>]) -> Outcome {
    move |engine, jobs| Outcome::bytes(engine.decode_points(codec, jobs))
}

pub struct Encode {
    pub point: Vec<u8>,
    pub seed: Vec<u8>,
    pub add_torsion: bool,
}

impl Encode {
    pub fn job(&self) -> EncodeJob<'_> {
        EncodeJob {
            point: &self.point,
            seed: &self.seed,
            add_torsion: self.add_torsion,
        }
    }

    /// On the portable back end, with no neighbour.
    pub fn alone(&self, codec: Codec) -> eccd_ffi::Result<Vec<u8>> {
        let engine = Engine::new(eccd_ffi::Backend::Portable, 1).unwrap();
        let encoded = engine.encode_seeded(codec, &[self.job()]).into_single();
        encoded.map(|representative| representative.to_vec())
    }
}

pub fn encode(codec: Codec) -> impl Fn(&Engine, &[&Encode]) -> Outcome {
    move |engine, jobs| Outcome::bytes(engine.encode_seeded(codec, &borrow(jobs, Encode::job)))
}

pub fn refused_points(points: impl Iterator<Item = (Vec<u8>, Error)>) -> Vec<Case<Encode>> {
    let job = |point| Encode {
        point,
        seed: vec![1; Codec::SEED_LEN],
        add_torsion: false,
    };
    points
        .map(|(point, error)| Case::err(job(point), error))
        .collect()
}

pub fn public_key(codec: Codec, rng: &mut Rng) -> Vec<u8> {
    let private_key = random(rng, codec.curve().private_key_len());
    let pair = Engine::default().key_pairs(codec.curve(), &[private_key]);
    pair.into_single().unwrap().public_key.to_vec()
}

/// Seeded public keys, encoded as `generate_encoded_key_pairs` does or with a fault.
pub fn encoded_keys(codec: Codec, n: usize, fault: impl Fn(&mut Encode)) -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(7);
    let attempts = std::iter::repeat_with(|| {
        let mut job = Encode {
            point: public_key(codec, &mut rng),
            seed: random(&mut rng, Codec::SEED_LEN),
            add_torsion: true,
        };
        fault(&mut job);
        Engine::default()
            .encode_seeded(codec, &[job.job()])
            .into_single()
    });
    attempts
        .flatten()
        .take(n)
        .map(|bytes| bytes.to_vec())
        .collect()
}

/// Whether `hits` of `n` trials is within five standard deviations of the probability `expected`.
pub fn plausible(hits: usize, n: usize, expected: f64) -> bool {
    let deviation = (n as f64 * expected * (1.0 - expected)).sqrt();
    (hits as f64 - n as f64 * expected).abs() <= 5.0 * deviation
}

pub fn every_bit_is_fair(strings: &[Vec<u8>]) -> bool {
    (0..8 * strings[0].len()).all(|bit| {
        let set = |string: &&Vec<u8>| string[bit / 8] >> (bit % 8) & 1 == 1;
        plausible(strings.iter().filter(set).count(), strings.len(), 0.5)
    })
}

#[test]
fn decoding_agrees_with_the_model_in_every_lane() {
    for (codec, curve) in montgomery_codecs() {
        let len = codec.representative_len();
        let case = |representative: Vec<u8>| {
            let (u, _) = model_decode(codec, &curve, &representative);
            Case::ok(representative, curve.bytes(&u))
        };
        let mut odd: Vec<_> = wrong_lengths(Field::Representative, len)
            .map(|(bytes, error)| Case::err(bytes, error))
            .collect();
        if codec.encoding() == Encoding::Elligator2 {
            let one = curve.bytes(&1u8.into());
            odd.extend([vec![0; len], one, vec![0xff; len]].map(case));
        }
        check_lanes(|rng, _| case(random(rng, len)), &odd, decode(codec));
    }
}

#[test]
fn encoding_inverts_the_model_in_every_lane() {
    for (codec, curve) in montgomery_codecs() {
        let good = |rng: &mut Rng, i: usize| {
            let job = Encode {
                point: public_key(codec, rng),
                seed: random(rng, Codec::SEED_LEN),
                add_torsion: i % 4 == 3,
            };
            let expected = job.alone(codec);
            match &expected {
                Ok(representative) if !job.add_torsion => {
                    let (u, _) = model_decode(codec, &curve, representative);
                    assert_eq!(curve.bytes(&u), job.point);
                }
                Ok(_) => {}
                Err(error) => {
                    assert_eq!(*error, Error::NoRepresentative);
                    assert!(!codec.encoding().is_total());
                }
            }
            Case { job, expected }
        };
        let twist = (2u8..).map(BigUint::from).find(|u| curve.v_of(u).is_none());
        let refused = wrong_lengths(Field::Point, curve.len)
            .chain([(curve.bytes(&twist.unwrap()), Error::InvalidPoint)]);
        let mut refused = refused_points(refused);
        // Both have small order, but on Curve448 the second lies on the twist.
        for u in [BigUint::ZERO, BigUint::from(1u8)] {
            let job = Encode {
                point: curve.bytes(&u),
                seed: vec![1; Codec::SEED_LEN],
                add_torsion: true,
            };
            refused.push(Case::err(job, Error::InvalidPoint));
        }
        check_lanes(good, &refused, encode(codec));
    }
}

#[test]
fn encoded_keys_exchange_like_plain_ones() {
    let engine = Engine::default();
    for &codec in Codec::ALL {
        let curve = codec.curve();
        let peer = engine.generate_key_pairs(curve, 1).into_single().unwrap();
        let exchange = |private_key: &[u8], peer_public_key: &[u8]| {
            let job = ExchangeJob {
                private_key,
                peer_public_key,
            };
            engine.exchange(curve, &[job]).into_single().unwrap()
        };
        let pairs = engine.generate_encoded_key_pairs(codec, 70);
        assert_eq!(pairs.len(), 70);
        for pair in pairs {
            let pair = pair.unwrap();
            let decoded = engine.decode_points(codec, &[pair.representative]);
            assert_eq!(
                exchange(&peer.private_key, &decoded.into_single().unwrap()),
                exchange(&pair.private_key, &peer.public_key),
            );
        }
    }
}

#[test]
fn spare_bits_look_random_unlike_a_naive_encoder() {
    for (codec, _) in montgomery_codecs() {
        let mut strings = encoded_keys(codec, 600, |_| {});
        assert!(every_bit_is_fair(&strings), "{codec}");
        for string in &mut strings {
            *string.last_mut().unwrap() &= 0x7f;
        }
        assert!(!every_bit_is_fair(&strings), "{codec}");
    }
}

#[test]
fn the_sign_of_v_looks_random_unlike_a_naive_encoder() {
    const N: usize = 64;
    for (codec, curve) in montgomery_codecs() {
        let is_fair = |strings: Vec<Vec<u8>>| {
            let odd = |string: &&Vec<u8>| model_decode(codec, &curve, string).1.bit(0);
            plausible(strings.iter().filter(odd).count(), N, 0.5)
        };
        let point = curve.bytes(&curve.map(&[9]).0);
        let same_point = |job: &mut Encode| (job.point, job.add_torsion) = (point.clone(), false);
        let same_sign = |job: &mut Encode| {
            same_point(job);
            job.seed[..2].fill(0);
        };
        assert!(is_fair(encoded_keys(codec, N, |_| {})), "{codec}");
        assert!(is_fair(encoded_keys(codec, N, same_point)), "{codec}");
        assert!(!is_fair(encoded_keys(codec, N, same_sign)), "{codec}");
    }
}

#[test]
fn decoded_keys_leave_the_subgroup_unlike_a_naive_encoder() {
    const N: usize = 96;
    for (codec, curve) in montgomery_codecs() {
        let is_fair = |strings: Vec<Vec<u8>>| {
            let points = Engine::default().decode_points(codec, &strings).into_iter();
            let inside = points
                .filter(|u| curve.has_prime_order(&BigUint::from_bytes_le(u.as_ref().unwrap())));
            plausible(inside.count(), strings.len(), 1.0 / curve.cofactor as f64)
        };
        assert!(is_fair(encoded_keys(codec, N, |_| {})), "{codec}");
        assert!(
            !is_fair(encoded_keys(codec, 16, |job| job.add_torsion = false)),
            "{codec}"
        );
    }
}

#[test]
#[ignore = "needs the published vectors in ECC_VECTORS"]
fn elligator2_vectors() {
    let codec = Codec::Curve25519Elligator2;
    let rows = |name: &str| vectors::select(&format!("elligator2/{name}.json"), |_| true);

    let direct = |row: &serde_json::Value| Case::ok(row.bytes("representative"), row.bytes("u"));
    check_cases(
        &rows("direct").iter().map(direct).collect::<Vec<_>>(),
        decode(codec),
    );

    let curve = Curve::curve25519();
    let inverse = |row: &serde_json::Value| {
        let point = row.bytes("u");
        let tweak = row["tweak"]
            .as_u64()
            .or(row["v_negative"].as_bool().map(u64::from));
        let on_curve = curve
            .v_of(&(BigUint::from_bytes_le(&point) % &curve.p))
            .is_some();
        Case {
            expected: match (on_curve, row["representative"].is_null()) {
                (false, _) => Err(Error::InvalidPoint),
                (true, true) => Err(Error::NoRepresentative),
                (true, false) => Ok(row.bytes("representative")),
            },
            job: Encode {
                point,
                seed: vec![tweak.unwrap() as u8; Codec::SEED_LEN],
                add_torsion: false,
            },
        }
    };
    for name in ["inverse", "monocypher_inverse"] {
        check_cases(
            &rows(name).iter().map(inverse).collect::<Vec<_>>(),
            encode(codec),
        );
    }
}

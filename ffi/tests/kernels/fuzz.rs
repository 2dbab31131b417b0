//! Fuzz targets for encoded points and signatures. For longer runs, see docs/internals/testing.md.

use crrl::{decaf448, ed448, x448, x25519};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::ristretto::CompressedRistretto;
use eccd_ffi::{
    Backend, Batch, DhCurve, Ecdsa, EcdsaInput, EcdsaVerifyJob, Eddsa, EddsaInput, Engine,
    ExchangeJob, Group, Multiplicand, MultiplyJob, SignatureFormat, VerifyJob,
};
use eccd_fuzz::{fuzz, tagged, untag};
use ed25519_dalek::{Signature, Verifier, VerifyingKey};
use num_bigint::BigUint;
use p256::elliptic_curve::Curve;

use crate::dh::p25519_plus;
use crate::gls254::model as gls254;
use crate::group_oracle::is_sec1;
use crate::harness::{Rng, random};

type Decoded = Option<Vec<u8>>;

/// A kernel that takes a point, and another library's version of it.
#[derive(Clone, Copy, Debug)]
enum Decoder {
    Sec1(DhCurve),
    Gls254,
    Element(Group),
    EddsaKey(Eddsa),
    Montgomery(DhCurve),
}

const DECODERS: [Decoder; 13] = [
    Decoder::Sec1(DhCurve::P256),
    Decoder::Sec1(DhCurve::P384),
    Decoder::Sec1(DhCurve::P521),
    Decoder::Element(Group::Ristretto255),
    Decoder::Element(Group::Decaf448),
    Decoder::Element(Group::P256),
    Decoder::Element(Group::P384),
    Decoder::Element(Group::P521),
    Decoder::EddsaKey(Eddsa::Ed25519),
    Decoder::EddsaKey(Eddsa::Ed448),
    Decoder::Montgomery(DhCurve::X25519),
    Decoder::Montgomery(DhCurve::X448),
    Decoder::Gls254,
];

fn decoded<T>(batch: Batch<T>, show: impl Fn(T) -> Vec<u8>) -> Vec<Decoded> {
    let results = batch.into_iter();
    let refusal = |error: &eccd_ffi::Error| assert!(error.is_bad_input(), "{error}");
    (results.map(|result| result.inspect_err(refusal).ok().map(&show))).collect()
}

fn small_scalar(group: Group, value: u8) -> Vec<u8> {
    let (mut scalar, last) = (vec![0; group.scalar_len()], group.scalar_len() - 1);
    scalar[if is_sec1(group) { last } else { 0 }] = value;
    scalar
}

/// RustCrypto's reading of a SEC 1 point. Its compact form is not in SEC 1.
fn sec1_point(curve: DhCurve, point: &[u8], compress: bool) -> Decoded {
    macro_rules! read {
        ($library:ident) => {{
            use $library::elliptic_curve::sec1::ToSec1Point;
            let key = $library::PublicKey::from_sec1_bytes(point).ok()?;
            Some(key.to_sec1_point(compress).as_bytes().to_vec())
        }};
    }
    match curve {
        _ if point.first() == Some(&5) => None,
        DhCurve::P256 => read!(p256),
        DhCurve::P384 => read!(p384),
        _ => read!(p521),
    }
}

/// The key, if the model writes it for a point of prime order.
fn gls254_key(key: &[u8]) -> Decoded {
    let x = (key.len() == 32).then(|| gls254::Element::read(key));
    let point = gls254::Point::with_x(x.filter(|x| *x != gls254::ZERO)?)?;
    let keys = [point, point.negative()].map(gls254::Point::public_key);
    (keys.into_iter()).find(|written| point.in_subgroup() && written == key)
}

impl Decoder {
    fn good_point(self) -> Vec<u8> {
        let engine = Engine::default();
        match self {
            Self::Gls254 => gls254::BASE.public_key(),
            Self::Sec1(curve) | Self::Montgomery(curve) => {
                let pairs = engine.key_pairs(curve, &[vec![1; curve.private_key_len()]]);
                pairs.into_single().unwrap().public_key.to_vec()
            }
            Self::Element(group) => {
                let pairs = engine.group_key_pairs(group, &[small_scalar(group, 7)]);
                pairs.into_single().unwrap().public_key.to_vec()
            }
            Self::EddsaKey(curve) => {
                let keys = engine.signing_keys(curve, &[vec![1; curve.key_len()]]);
                keys.into_single().unwrap().public_key().to_vec()
            }
        }
    }

    /// A group's element is multiplied by 1, and an EdDSA key gives no bytes.
    fn ours(self, engine: &Engine, points: &[&[u8]]) -> Vec<Decoded> {
        match self {
            Self::Gls254 => Self::Sec1(DhCurve::Gls254).ours(engine, points),
            Self::Sec1(curve) => decoded(engine.normalize_public_keys(curve, points), |key| {
                key.to_vec()
            }),
            Self::Element(group) => {
                let private_key = &small_scalar(group, 1);
                let jobs = points.iter().map(|point| MultiplyJob {
                    private_key,
                    input: Multiplicand::Point(point),
                });
                decoded(engine.multiply(group, &Vec::from_iter(jobs)), |point| {
                    point.to_vec()
                })
            }
            Self::EddsaKey(curve) => {
                let signature = &vec![0; 2 * curve.key_len()];
                let jobs = points.iter().map(|public_key| VerifyJob {
                    public_key,
                    input: EddsaInput::new(b""),
                    signature,
                });
                decoded(engine.verify(curve, &Vec::from_iter(jobs)), |_| Vec::new())
            }
            Self::Montgomery(curve) => {
                let private_key = &vec![0x5a; curve.private_key_len()];
                let jobs = points.iter().map(|peer_public_key| ExchangeJob {
                    private_key,
                    peer_public_key,
                });
                decoded(engine.exchange(curve, &Vec::from_iter(jobs)), |secret| {
                    secret.to_vec()
                })
            }
        }
    }

    fn theirs(self, point: &[u8]) -> Decoded {
        let not_zero = |bytes: &[u8]| bytes.iter().any(|&byte| byte != 0).then(|| bytes.to_vec());
        let compressed = |curve| sec1_point(curve, point, true);
        match self {
            Self::Sec1(curve) => sec1_point(curve, point, false),
            Self::Gls254 => gls254_key(point),
            Self::Element(Group::P256) => compressed(DhCurve::P256),
            Self::Element(Group::P384) => compressed(DhCurve::P384),
            Self::Element(Group::P521) => compressed(DhCurve::P521),
            Self::Element(Group::Decaf448) => not_zero(&decaf448::Point::decode(point)?.encode()),
            Self::Element(Group::Ristretto255) => {
                let element = CompressedRistretto::from_slice(point).ok()?.decompress()?;
                not_zero(&element.compress().0)
            }
            Self::EddsaKey(Eddsa::Ed448) => {
                let key = ed448::Point::decode(point)?;
                (key.double().double().isneutral() == 0).then(Vec::new)
            }
            Self::EddsaKey(_) => {
                let key = CompressedEdwardsY::from_slice(point).ok()?.decompress();
                key.filter(|key| !key.is_small_order()).map(|_| Vec::new())
            }
            Self::Montgomery(DhCurve::X448) => {
                not_zero(&x448::x448(point.try_into().ok()?, &[0x5a; 56]))
            }
            Self::Montgomery(_) => not_zero(&x25519::x25519(point.try_into().ok()?, &[0x5a; 32])),
        }
    }

    /// Points whose coordinates are near 0 or near the prime, where a check of the range could slip.
    fn extreme_points(self) -> Vec<Vec<u8>> {
        let len = self.good_point().len();
        let small = (0..12).map(|x| match self {
            Self::Sec1(curve) => [vec![2], vec![0; curve.private_key_len() - 1], vec![x]].concat(),
            Self::Element(group) if is_sec1(group) => [vec![3], small_scalar(group, x)].concat(),
            _ => [vec![x], vec![0; len - 1]].concat(),
        });
        let large = (-12..12).flat_map(|offset| {
            let p448 = crate::curve448::p448_plus(offset);
            [
                p25519_plus(offset).into(),
                p448.into(),
                [&p448[..], &[0]].concat(),
            ]
        });
        let valid = |point: &Vec<u8>| self.theirs(point).is_some();
        (small.filter(valid).take(2))
            .chain(large.filter(valid).step_by(6))
            .collect()
    }
}

fn engines() -> impl Iterator<Item = Engine> {
    Backend::available().map(|backend| Engine::new(backend, Engine::MAX_LANES).unwrap())
}

/// On every back end, alone and in the lanes among good points.
#[test]
fn point() {
    let (mut seeds, mut cases) = (Vec::new(), Vec::new());
    for (i, decoder) in DECODERS.into_iter().enumerate() {
        let good = decoder.good_point();
        seeds.push(tagged(i, &good));
        seeds.extend(
            decoder
                .extreme_points()
                .iter()
                .map(|point| tagged(i, point)),
        );
        cases.push((decoder, decoder.theirs(&good), good));
    }
    fuzz(&seeds, 200, |input| {
        let ((decoder, good_result, good), point) = untag(&cases, input);
        let expected = decoder.theirs(point);
        let place = usize::from(point.last().unwrap_or(&0) % 4);
        let (mut points, mut results) = (vec![&good[..]; 4], vec![good_result.clone(); 4]);
        (points[place], results[place]) = (point, expected.clone());
        for engine in engines() {
            assert_eq!(
                decoder.ours(&engine, &[point])[0],
                expected,
                "{decoder:?}, {engine:?}"
            );
            if engine.lanes() > 1 {
                assert_eq!(
                    decoder.ours(&engine, &points),
                    results,
                    "{decoder:?}, {engine:?}"
                );
            }
        }
        expected.is_some()
    });
}

/// An input is a key, a signature and a message. The seeds have keys and R of every small order.
#[test]
fn ed25519_signature() {
    let cases = crate::ed25519_edges::cases().into_iter();
    let seeds: Vec<_> = (cases
        .filter(|case| case.expected.is_ok())
        .map(|case| case.job))
    .chain(crate::ed25519_edges::small_order_keys())
    .map(|job| [job.public_key, job.signature, job.input.message].concat())
    .collect();
    fuzz(&seeds, 300, |input| {
        let Some((public_key, rest)) = input.split_first_chunk() else {
            return false;
        };
        let (signature, message) = rest.split_at(rest.len().min(64));
        let key = VerifyingKey::from_bytes(public_key).ok();
        let expected = key.filter(|key| !key.is_weak()).map(|key| {
            Signature::from_slice(signature).is_ok_and(|s| key.verify(message, &s).is_ok())
        });
        let job = VerifyJob {
            public_key,
            input: EddsaInput::new(message),
            signature,
        };
        for engine in engines() {
            for jobs in [&[job][..], &[job; 4]] {
                for verdict in engine.verify(Eddsa::Ed25519, jobs) {
                    assert_eq!(verdict.ok(), expected, "{engine:?}");
                }
            }
        }
        key.is_some()
    });
}

/// The one DER encoding of two integers below 2^528.
fn der(integers: &[BigUint; 2]) -> Vec<u8> {
    let element = |tag: u8, content: Vec<u8>| {
        let long = (content.len() > 127).then_some(0x81);
        let head = [tag].into_iter().chain(long).chain([content.len() as u8]);
        head.chain(content).collect::<Vec<_>>()
    };
    let encoded = integers.each_ref().map(|value| {
        let digits = value.to_bytes_be();
        element(2, [vec![0; usize::from(digits[0] >> 7)], digits].concat())
    });
    element(0x30, encoded.concat())
}

/// The integers that a careless reader would find: it heeds no tag, sign or surplus byte.
fn read_carelessly(mut bytes: &[u8]) -> Option<[BigUint; 2]> {
    let header = |bytes: &mut &[u8]| {
        let first = *bytes.split_off(..2)?.last()?;
        match first.checked_sub(0x80) {
            None => Some(first),
            Some(digits) => Some(*bytes.split_off(..usize::from(digits))?.last().unwrap_or(&0)),
        }
    };
    header(&mut bytes)?;
    let mut next = || {
        let len = usize::from(header(&mut bytes)?).min(bytes.len());
        bytes.split_off(..len).map(BigUint::from_bytes_be)
    };
    Some([next()?, next()?])
}

/// A key for which (r, s), reduced, signs a digest of zero: s / r times a point whose x is r.
fn key_for(group: Group, order: &BigUint, [r, s]: &[BigUint; 2]) -> Option<Vec<u8>> {
    let fixed = |value: BigUint| {
        let digits = (value % order).to_bytes_be();
        [vec![0; group.scalar_len() - digits.len()], digits].concat()
    };
    let job = MultiplyJob {
        private_key: &fixed(s * r.modinv(order)?),
        input: Multiplicand::Point(&[vec![2], fixed(r.clone())].concat()),
    };
    let key = Engine::default().multiply(group, &[job]).into_single();
    key.ok().map(|key| key.to_vec())
}

/// Each signature is checked with a key that makes its integers right, so that only their range and
/// their encoding can be why it is refused.
#[test]
fn der_signature() {
    let curves = [
        (
            Ecdsa::P256,
            Group::P256,
            &p256::NistP256::ORDER.to_be_bytes()[..],
        ),
        (
            Ecdsa::P384,
            Group::P384,
            &p384::NistP384::ORDER.to_be_bytes()[..],
        ),
        (
            Ecdsa::P521,
            Group::P521,
            &p521::NistP521::ORDER.to_be_bytes()[..],
        ),
    ]
    .map(|(curve, group, order)| (curve, group, BigUint::from_bytes_be(order)));
    let (rng, mut seeds) = (&mut Rng::with_seed(1), Vec::new());
    for (i, (_, group, order)) in curves.iter().enumerate() {
        for len in [1, 2, group.scalar_len() - 1, group.scalar_len()] {
            let mut draw = || [(); 2].map(|()| BigUint::from_bytes_be(&random(rng, len)) % order);
            let mut pairs = std::iter::repeat_with(&mut draw);
            let [r, s] = pairs
                .find(|pair| key_for(*group, order, pair).is_some())
                .unwrap();
            seeds.push(tagged(i, &der(&[r.clone(), order - &s])));
            seeds.push(tagged(i, &der(&[r, s])));
        }
    }
    fuzz(&seeds, 600, |input| {
        let ((curve, group, order), signature) = untag(&curves, input);
        let integers = read_carelessly(signature);
        let key = integers
            .as_ref()
            .and_then(|pair| key_for(*group, order, pair));
        let expected = key.is_some()
            && integers.is_some_and(|pair| {
                pair.iter().all(|value| value < order) && der(&pair) == signature
            });
        let job = EcdsaVerifyJob {
            public_key: &key.unwrap_or_else(|| Decoder::Element(*group).good_point()),
            input: EcdsaInput {
                is_digest: true,
                ..EcdsaInput::new(curve.hash(), &[0; 64][..curve.hash().digest_len()])
            },
            signature,
            format: SignatureFormat::Der,
        };
        let verdict = Engine::default().ecdsa_verify(*curve, &[job]).into_single();
        assert_eq!(verdict, Ok(expected));
        expected
    });
}

use crrl::field::GF25519;
use curve25519_dalek::{EdwardsPoint, RistrettoPoint};
use eccd_ffi::{Engine, Error, Field, HashToCurveJob, Suite};
use sha2::digest::common::BlockSizeUser;
use sha2::{Digest, Sha512};

use crate::harness::{Case, Outcome, Rng, array, borrow, check_lanes, random, random_up_to};

pub struct Job {
    pub message: Vec<u8>,
    pub dst: Vec<u8>,
    pub uncompressed: bool,
}

pub fn run(suite: Suite) -> impl Fn(&Engine, &[&Job]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| HashToCurveJob {
            message: &job.message,
            dst: &job.dst,
            uncompressed: job.uncompressed,
        });
        Outcome::bytes(engine.hash_to_curve(suite, &jobs))
    }
}

/// Checks a suite against another library's version of it.
pub fn check(suite: Suite, oracle: impl Fn(&Job) -> Vec<u8>) {
    let has_coordinates = suite.point_len(true).is_some();
    let case = |rng: &mut Rng, message, dst_len| {
        let job = Job {
            message,
            dst: random(rng, dst_len),
            uncompressed: has_coordinates && rng.bool(),
        };
        let expected = oracle(&job);
        Case::ok(job, expected)
    };
    let rng = &mut Rng::with_seed(5);
    let mut odd = Vec::from([1, 255, 256, 1000].map(|dst_len| case(rng, b"abc".to_vec(), dst_len)));
    odd.extend([0, 10_000].map(|len| case(rng, vec![9; len], 20)));
    let job = |dst: &[u8], uncompressed| Job {
        message: Vec::new(),
        dst: dst.to_vec(),
        uncompressed,
    };
    odd.push(Case::err(job(b"", false), Error::Empty(Field::Dst)));
    if !has_coordinates {
        let error = Error::Unused {
            field: Field::Uncompressed,
            algorithm: suite.name(),
        };
        odd.push(Case::err(job(b"dst", true), error));
    }
    let good = |rng: &mut Rng, _| {
        let (message, dst_len) = (random_up_to(rng, 300), rng.usize(1..100));
        case(rng, message, dst_len)
    };
    check_lanes(good, &odd, run(suite));
}

/// RFC 9380, section 5.3.3.
fn short_dst(dst: &[u8]) -> Vec<u8> {
    match dst.len() {
        ..=255 => dst.to_vec(),
        _ => Sha512::digest([b"H2C-OVERSIZE-DST-", dst].concat()).to_vec(),
    }
}

/// expand_message_xmd, for a tag of at most 255 bytes.
pub fn expand_xmd<H: Digest + BlockSizeUser>(message: &[u8], dst: &[u8], len: usize) -> Vec<u8> {
    let hash = |head: &[u8]| H::digest([head, dst, &[dst.len() as u8]].concat());
    let b0 = hash(&[&vec![0; H::block_size()], message, &[0, len as u8, 0]].concat());
    let (mut output, mut chained) = (Vec::new(), b0.to_vec());
    for counter in 1..=len.div_ceil(b0.len()) as u8 {
        let block = hash(&[&chained[..], &[counter]].concat());
        chained = block.iter().zip(&b0).map(|(a, b)| a ^ b).collect();
        output.extend(block);
    }
    output.truncate(len);
    output
}

pub fn uniform_bytes(message: &[u8], dst: &[u8]) -> [u8; 64] {
    array(&expand_xmd::<Sha512>(message, &short_dst(dst), 64))
}

/// dalek keeps its coordinates to itself, so they are recovered from the encoding.
fn coordinates(point: EdwardsPoint) -> (GF25519, GF25519) {
    let mut encoded = point.compress().0;
    let x_is_odd = encoded[31] >> 7 == 1;
    encoded[31] &= 0x7f;
    let y = GF25519::decode(&encoded).unwrap();
    let d = -GF25519::from_u32(121_665) / GF25519::from_u32(121_666);
    let (even_x, _) = ((y.square() - GF25519::ONE) / (d * y.square() + GF25519::ONE)).sqrt();
    (if x_is_odd { -even_x } else { even_x }, y)
}

fn edwards(point: EdwardsPoint, uncompressed: bool) -> Vec<u8> {
    let (x, y) = coordinates(point);
    if uncompressed {
        [x.encode(), y.encode()].concat()
    } else {
        point.compress().0.to_vec()
    }
}

fn montgomery(point: EdwardsPoint, uncompressed: bool) -> Vec<u8> {
    let u = point.to_montgomery().0;
    let (even_root, _) = (-GF25519::from_u32(486_664)).sqrt();
    let v = even_root * GF25519::decode(&u).unwrap() / coordinates(point).0;
    if uncompressed {
        [u, v.encode()].concat()
    } else {
        u.to_vec()
    }
}

fn random_oracle(job: &Job) -> EdwardsPoint {
    EdwardsPoint::hash_to_curve::<Sha512>(&[&job.message], &[&short_dst(&job.dst)])
}

fn non_uniform(job: &Job) -> EdwardsPoint {
    EdwardsPoint::encode_to_curve::<Sha512>(&[&job.message], &[&short_dst(&job.dst)])
}

#[test]
fn edwards25519() {
    check(Suite::Edwards25519Ro, |job| {
        edwards(random_oracle(job), job.uncompressed)
    });
    check(Suite::Edwards25519Nu, |job| {
        edwards(non_uniform(job), job.uncompressed)
    });
}

#[test]
fn curve25519() {
    check(Suite::Curve25519Ro, |job| {
        montgomery(random_oracle(job), job.uncompressed)
    });
    check(Suite::Curve25519Nu, |job| {
        montgomery(non_uniform(job), job.uncompressed)
    });
}

#[test]
fn ristretto255() {
    check(Suite::Ristretto255Ro, |job| {
        RistrettoPoint::from_uniform_bytes(&uniform_bytes(&job.message, &job.dst))
            .compress()
            .0
            .to_vec()
    });
}

//! Ed25519 signatures on which libraries disagree. Each verdict follows from how the case is
//! built, and is confirmed by dalek and by the `openssl` command. Those take keys of small order.

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use eccd_ffi::Error;
use ed25519_dalek::{Signature, Verifier, VerifyingKey};
use sha2::{Digest, Sha512};

use crate::dh::{p25519_plus, with_top_bit};
use crate::eddsa::{Input, Verify, add_order, confirm, openssl_accepts};
use crate::harness::{Case, array};

/// An encoding of `scalar` B + `torsion` T, where T has order 8.
#[derive(Clone, Copy)]
struct Point {
    scalar: Scalar,
    torsion: u8,
    bytes: [u8; 32],
}

impl Point {
    fn new(scalar: u64, torsion: u8) -> Self {
        let scalar = Scalar::from(scalar);
        let point = EdwardsPoint::mul_base(&scalar) + EIGHT_TORSION[usize::from(torsion)];
        Self {
            scalar,
            torsion,
            bytes: point.compress().0,
        }
    }

    /// The small-order points with y + p for y, or with the sign bit set on x = 0.
    fn non_canonical() -> [Self; 6] {
        let (zero, one, minus_one) = (p25519_plus(0), p25519_plus(1), p25519_plus(-1));
        let signed = [zero, one, minus_one, Self::new(0, 0).bytes].map(with_top_bit);
        [zero, one, signed[0], signed[1], signed[2], signed[3]].map(|bytes| {
            let point = CompressedEdwardsY(bytes).decompress().unwrap();
            let torsion = EIGHT_TORSION
                .iter()
                .position(|small| *small == point)
                .unwrap();
            Self {
                bytes,
                ..Self::new(0, torsion as u8)
            }
        })
    }
}

/// A signature that passes the cofactored equation, and the cofactorless one if `balanced`.
/// `None` if no message makes it so.
fn forge(key: Point, r: Point, balanced: bool) -> Option<Verify> {
    (0..=u8::MAX).find_map(|message| {
        let hash = Sha512::digest([&r.bytes[..], &key.bytes, &[message]].concat());
        let k = Scalar::from_bytes_mod_order_wide(&hash.into());
        // S B - k A - R = -(k a + r) T, for the torsion parts a and r.
        let left_over = (k.as_bytes()[0] % 8 * key.torsion + r.torsion) % 8;
        ((left_over == 0) == balanced).then(|| Verify {
            public_key: key.bytes.to_vec(),
            input: Input {
                message: vec![message],
                ..Input::default()
            },
            signature: [r.bytes, (r.scalar + k * key.scalar).to_bytes()].concat(),
        })
    })
}

/// The same signature with the group's order added to S.
fn unreduced(mut job: Verify) -> Verify {
    add_order(&mut job.signature[32..], &(-Scalar::ONE).to_bytes());
    job
}

pub fn cases() -> Vec<Case<Verify>> {
    // Small, prime and mixed order; the torsion parts have orders 1, 8, 4 and 2.
    let points = |scalar| {
        [0, scalar]
            .into_iter()
            .flat_map(|s| [0, 1, 2, 4].map(|t| Point::new(s, t)))
    };
    let mut cases = Vec::new();
    for key in points(1234).filter(|key| key.scalar != Scalar::ZERO) {
        for r in points(5678).filter(|r| r.torsion != 2) {
            for valid in [true, false] {
                cases.extend(forge(key, r, valid).map(|job| job.expect(valid)));
            }
        }
    }
    // The equation holds, but R is compared as bytes.
    for r in Point::non_canonical() {
        cases.push(forge(Point::new(1234, 1), r, true).unwrap().expect(false));
    }
    // S + order.
    for (key, r) in [(1234, 5678), (1234, 0)] {
        let honest = forge(Point::new(key, 0), Point::new(r, 0), true).unwrap();
        cases.push(unreduced(honest).expect(false));
    }
    let honest = forge(Point::new(1234, 0), Point::new(5678, 0), true).unwrap();
    let off_curve = (2..)
        .map(|y| [y; 32])
        .find(|&y| CompressedEdwardsY(y).decompress().is_none())
        .unwrap();
    let signature = [&off_curve, &honest.signature[32..]].concat();
    cases.push(
        Verify {
            signature,
            ..honest.clone()
        }
        .expect(false),
    );
    cases.push(Case::err(
        Verify {
            public_key: off_curve.to_vec(),
            ..honest
        },
        Error::InvalidPoint,
    ));
    cases
}

/// Every encoding of a key of small order, with a signature whose equation holds.
pub fn small_order_keys() -> Vec<Verify> {
    let canonical = (0..8).map(|torsion| Point::new(0, torsion));
    let forged = |key| forge(key, Point::new(5678, 0), true).unwrap();
    canonical
        .chain(Point::non_canonical())
        .map(forged)
        .collect()
}

#[test]
fn dalek_gives_the_same_verdicts() {
    confirm(&cases(), |job| {
        let signature = Signature::from_bytes(&array(&job.signature));
        VerifyingKey::from_bytes(&array(&job.public_key))
            .is_ok_and(|key| key.verify(&job.input.message, &signature).is_ok())
    });
}

#[test]
#[ignore = "needs openssl"]
fn openssl_gives_the_same_verdicts() {
    const SPKI_HEAD: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
    confirm(&cases(), |job| openssl_accepts(SPKI_HEAD, job));
}

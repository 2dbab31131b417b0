//! Ed448 signatures on which libraries disagree. Each verdict follows from how the case is built,
//! and is confirmed by the `openssl` command.

use crrl::ed448::{Point, Scalar};
use eccd_ffi::Error;

use super::{p448_plus, shake256};
use crate::eddsa::{Input, Verify, add_order, confirm, openssl_accepts};
use crate::harness::Case;

/// An encoding of `scalar` B plus a point of small order.
#[derive(Clone, Copy)]
struct Encoded {
    scalar: u64,
    bytes: [u8; 57],
}

impl Encoded {
    /// `turns` times the point of order four.
    fn new(scalar: u64, turns: u64) -> Self {
        let point = Point::BASE * scalar + Point::decode(&[0; 57]).unwrap() * turns;
        let bytes = point.encode();
        Self { scalar, bytes }
    }

    /// With y + p for y, with a spare bit set, and the two points with x = 0, of either sign.
    fn refused() -> Vec<Self> {
        let mut unreduced = Self::new(0, 1);
        unreduced.bytes[..56].copy_from_slice(&p448_plus(0));
        let with_bit = |mut point: Self, bit: u8| {
            point.bytes[56] |= bit;
            point
        };
        let mut refused = vec![unreduced];
        refused.extend([1, 0x40].map(|bit| with_bit(Self::new(99, 0), bit)));
        for point in [Self::new(0, 0), Self::new(0, 2)] {
            refused.extend([point, with_bit(point, 0x80)]);
        }
        refused
    }
}

/// A signature that passes the cofactored equation, with `excess` added to S.
fn forge(key: Encoded, r: Encoded, excess: u64) -> Verify {
    let message = b"edge";
    let hash = shake256(&[b"SigEd448\0\0", &r.bytes, &key.bytes, message], 114);
    let s = Scalar::from_u64(r.scalar + excess)
        + Scalar::decode_reduce(&hash) * Scalar::from_u64(key.scalar);
    Verify {
        public_key: key.bytes.to_vec(),
        input: Input {
            message: message.to_vec(),
            ..Input::default()
        },
        signature: [&r.bytes[..], &s.encode(), &[0]].concat(),
    }
}

pub fn cases() -> Vec<Case<Verify>> {
    let points = |scalar| {
        [
            (0, 1),
            (0, 3),
            (scalar, 0),
            (scalar, 1),
            (scalar, 2),
            (scalar, 3),
        ]
        .map(|(scalar, turns)| Encoded::new(scalar, turns))
    };
    let (key, r) = (Encoded::new(1234, 0), Encoded::new(5678, 0));
    let mut cases = Vec::new();
    for key in points(1234).into_iter().filter(|key| key.scalar != 0) {
        cases.extend(points(5678).map(|r| forge(key, r, 0).expect(true)));
        cases.push(forge(key, r, 1).expect(false));
    }
    let off_curve = (2..)
        .map(|y| std::array::from_fn(|i| if i == 0 { y } else { 0 }))
        .find(|bytes: &[u8; 57]| Point::decode(bytes).is_none())
        .map(|bytes| Encoded { scalar: 0, bytes });
    for refused in Encoded::refused().into_iter().chain(off_curve) {
        cases.push(forge(key, refused, 0).expect(false));
        cases.push(Case::err(forge(refused, r, 0), Error::InvalidPoint));
    }
    let mut unreduced = forge(key, r, 0);
    add_order(&mut unreduced.signature[57..], &(-Scalar::ONE).encode());
    cases.push(unreduced.expect(false));
    cases
}

/// The keys of order four, with a signature whose equation holds. The other two have x = 0.
pub fn small_order_keys() -> Vec<Verify> {
    let forged = |turns| forge(Encoded::new(0, turns), Encoded::new(5678, 0), 0);
    [1, 3].map(forged).into()
}

#[test]
#[ignore = "needs openssl"]
fn openssl_gives_the_same_verdicts() {
    const SPKI_HEAD: &[u8] = b"\x30\x43\x30\x05\x06\x03\x2b\x65\x71\x03\x3a\x00";
    confirm(&cases(), |job| openssl_accepts(SPKI_HEAD, job));
}

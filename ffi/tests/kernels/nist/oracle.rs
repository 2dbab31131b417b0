//! RustCrypto's version of each curve, and integers for making unusual inputs.

use ::ecdsa::elliptic_curve::sec1::{FromSec1Point, ToSec1Point};
use ::ecdsa::elliptic_curve::{Curve as _, PrimeField};
use ::ecdsa::hazmat::sign_prehashed_rfc6979;
use eccd_ffi::{DhCurve, Ecdsa, Hash, Kem, Suite};
use num_bigint::BigUint;
use p256::hash2curve::GroupDigest;
use sha2::{Sha256, Sha384, Sha512};

use crate::harness::{Rng, random};

type Bytes = Vec<u8>;

/// Points go in as SEC 1 strings, and come out uncompressed.
pub struct Curve {
    pub name: &'static str,
    pub ecdsa: Ecdsa,
    /// RO, then NU.
    pub suites: [Suite; 2],
    pub order: fn() -> Bytes,
    pub public_key: fn(&[u8]) -> Bytes,
    /// `None` for a point that is not on the curve.
    pub multiply: fn(&[u8], &[u8]) -> Option<Bytes>,
    /// Of a digest: the signature in each of the curve's formats.
    pub sign: fn(&[u8], Hash, &[u8]) -> Vec<Bytes>,
    pub hash_to_curve: fn(&[u8], &[u8], bool) -> Bytes,
}

macro_rules! curve {
    ($name:literal, $ours:ident, [$ro:ident, $nu:ident], $krate:ident::$theirs:ident) => {{
        use $krate::{NonZeroScalar, ProjectivePoint, Scalar, $theirs};

        fn scalar(bytes: &[u8]) -> Scalar {
            Scalar::from_repr(bytes.try_into().unwrap()).unwrap()
        }

        fn encode(point: ProjectivePoint) -> Bytes {
            point.to_sec1_point(false).as_bytes().to_vec()
        }

        Curve {
            name: $name,
            ecdsa: Ecdsa::$ours,
            suites: [Suite::$ro, Suite::$nu],
            order: || $theirs::ORDER.to_be_bytes().to_vec(),
            public_key: |key| encode(ProjectivePoint::GENERATOR * scalar(key)),
            multiply: |key, point| {
                let point = ProjectivePoint::from_sec1_bytes(point).ok()?;
                Some(encode(point * scalar(key)))
            },
            sign: |key, hash, digest| {
                let sign = match hash {
                    Hash::Sha256 => sign_prehashed_rfc6979::<$theirs, Sha256>,
                    Hash::Sha384 => sign_prehashed_rfc6979::<$theirs, Sha384>,
                    Hash::Sha512 => sign_prehashed_rfc6979::<$theirs, Sha512>,
                    _ => unreachable!("not a hash of these curves"),
                };
                let (signature, _) = sign(&NonZeroScalar::new(scalar(key)).unwrap(), digest, &[]);
                vec![signature.to_der().as_bytes().to_vec(), signature.to_vec()]
            },
            hash_to_curve: |message, dst, random_oracle| {
                let point = match random_oracle {
                    true => $theirs::hash_from_bytes(&[message], &[dst]),
                    false => $theirs::encode_from_bytes(&[message], &[dst]),
                };
                encode(point.unwrap())
            },
        }
    }};
}

pub const P256: Curve = curve!("P-256", P256, [P256Ro, P256Nu], p256::NistP256);
pub const P384: Curve = curve!("P-384", P384, [P384Ro, P384Nu], p384::NistP384);
pub const P521: Curve = curve!("P-521", P521, [P521Ro, P521Nu], p521::NistP521);
pub const CURVES: [&Curve; 3] = [&P256, &P384, &P521];

pub fn integer(bytes: &[u8]) -> BigUint {
    BigUint::from_bytes_be(bytes)
}

/// An uncompressed point as it is, or compressed.
pub fn in_form(mut point: Bytes, uncompressed: bool) -> Bytes {
    if !uncompressed {
        point[0] = 2 | (point.last().unwrap() & 1);
        point.truncate(point.len().div_ceil(2));
    }
    point
}

pub fn x_of(point: &[u8]) -> &[u8] {
    &point[1..point.len().div_ceil(2)]
}

impl Curve {
    pub const fn dh(&self) -> DhCurve {
        self.ecdsa.curve()
    }

    pub fn kem(&self) -> Kem {
        self.dh().name().replace("ecdh", "hpke").parse().unwrap()
    }

    pub const fn width(&self) -> usize {
        self.dh().private_key_len()
    }

    pub fn order(&self) -> BigUint {
        integer(&(self.order)())
    }

    /// The sum of the two values of y that go with one x.
    pub fn prime(&self) -> BigUint {
        let y = |key: BigUint| integer(&(self.public_key)(&self.bytes(&key))[1 + self.width()..]);
        y(BigUint::from(1_u8)) + y(self.order() - 1_u8)
    }

    pub fn bytes(&self, value: &BigUint) -> Bytes {
        let digits = value.to_bytes_be();
        [vec![0; self.width() - digits.len()], digits].concat()
    }

    pub fn random_scalar(&self, rng: &mut Rng) -> BigUint {
        integer(&random(rng, self.width() + 8)) % (self.order() - 1_u8) + 1_u8
    }

    pub fn random_key(&self, rng: &mut Rng) -> Bytes {
        self.bytes(&self.random_scalar(rng))
    }

    /// The point with this x and an even y, if there is one.
    pub fn lift(&self, x: &BigUint) -> Option<Bytes> {
        let one = self.bytes(&BigUint::from(1_u8));
        (self.multiply)(&one, &[vec![2], self.bytes(x)].concat())
    }

    /// The point with the least x from `start` on.
    pub fn first_point_from(&self, start: &BigUint) -> Bytes {
        (0_u8..).find_map(|i| self.lift(&(start + i))).unwrap()
    }

    pub fn keys_out_of_range(&self) -> [Bytes; 4] {
        [
            vec![0; self.width()],
            self.bytes(&self.order()),
            self.bytes(&(self.order() + 1_u8)),
            vec![0xff; self.width()],
        ]
    }

    /// Strings of a public key's length, compressed or not, that are no public key.
    pub fn bad_points(&self) -> Vec<Bytes> {
        let prime = self.prime();
        let small = self.first_point_from(&BigUint::from(1_u8));
        let changed = |at: usize, byte: u8| {
            let mut point = small.clone();
            point[at] = byte;
            point
        };
        let last = small.len() - 1;
        let unreduced_x = self.bytes(&(integer(x_of(&small)) + &prime));
        let no_root = (1_u8..).map(BigUint::from).find(|x| self.lift(x).is_none());
        let mut points = vec![
            changed(last, small[last] ^ 1),
            changed(0, 0),
            changed(0, 2),
            changed(0, 6), // the hybrid form
            [vec![4], vec![0; last]].concat(),
            [vec![4], vec![0xff; last]].concat(),
            [&[4], &unreduced_x[..], &small[1 + self.width()..]].concat(),
            [vec![2], unreduced_x].concat(),
            [vec![3], self.bytes(&no_root.unwrap())].concat(),
            [&[4], x_of(&small)].concat(),
            vec![0], // the identity
        ];
        // Only on P-521 does every y + p fit.
        let unreduced_y = integer(&small[1 + self.width()..]) + prime;
        if unreduced_y.bits() <= 8 * self.width() as u64 {
            points.push([&small[..=self.width()], &self.bytes(&unreduced_y)].concat());
        }
        points
    }
}

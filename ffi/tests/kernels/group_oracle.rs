//! The prime-order groups as dalek, crrl, RustCrypto and aws-lc have them.

use crrl::decaf448;
use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::{RistrettoPoint, Scalar};
use eccd_ffi::Group;
use p256::elliptic_curve::PrimeField;
use p256::elliptic_curve::sec1::{FromSec1Point, ToSec1Point};
use p256::hash2curve::GroupDigest;

use crate::curve448::suites::hash_to_decaf;
use crate::harness::array;
use crate::hash_to_curve::uniform_bytes;
use crate::nist::aws_lc;

/// Scalars are bytes in the group's own form.
pub trait Element: Copy {
    const GROUP: Group;

    /// The largest scalar.
    fn minus_one() -> Vec<u8>;
    fn base_times(scalar: &[u8]) -> Self;
    fn times(self, scalar: &[u8]) -> Self;
    fn plus(self, other: Self) -> Self;
    fn hash(message: &[u8], dst: &[u8]) -> Self;
    fn read(bytes: &[u8]) -> Self;
    fn bytes(self) -> Vec<u8>;
}

pub fn is_sec1(group: Group) -> bool {
    group.element_len() > group.scalar_len()
}

/// A little-endian integer as a scalar of the group.
pub fn scalar(group: Group, little_endian: &[u8]) -> Vec<u8> {
    let mut bytes = little_endian.to_vec();
    bytes.resize(group.scalar_len(), 0);
    if is_sec1(group) {
        bytes.reverse();
    }
    bytes
}

fn ristretto_scalar(bytes: &[u8]) -> Scalar {
    Scalar::from_canonical_bytes(array(bytes)).unwrap()
}

impl Element for RistrettoPoint {
    const GROUP: Group = Group::Ristretto255;

    fn minus_one() -> Vec<u8> {
        (-Scalar::ONE).to_bytes().into()
    }

    fn base_times(scalar: &[u8]) -> Self {
        Self::mul_base(&ristretto_scalar(scalar))
    }

    fn times(self, scalar: &[u8]) -> Self {
        self * ristretto_scalar(scalar)
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn hash(message: &[u8], dst: &[u8]) -> Self {
        Self::from_uniform_bytes(&uniform_bytes(message, dst))
    }

    fn read(bytes: &[u8]) -> Self {
        CompressedRistretto(array(bytes)).decompress().unwrap()
    }

    fn bytes(self) -> Vec<u8> {
        self.compress().0.into()
    }
}

impl Element for decaf448::Point {
    const GROUP: Group = Group::Decaf448;

    fn minus_one() -> Vec<u8> {
        (-decaf448::Scalar::ONE).encode().into()
    }

    fn base_times(scalar: &[u8]) -> Self {
        Self::mulgen(&decaf448::Scalar::decode(scalar).unwrap())
    }

    fn times(self, scalar: &[u8]) -> Self {
        self * decaf448::Scalar::decode(scalar).unwrap()
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn hash(message: &[u8], dst: &[u8]) -> Self {
        hash_to_decaf(message, dst)
    }

    fn read(bytes: &[u8]) -> Self {
        Self::decode(bytes).unwrap()
    }

    fn bytes(self) -> Vec<u8> {
        self.encode().into()
    }
}

macro_rules! nist_element {
    ($group:ident, $library:ident::$curve:ident) => {
        impl Element for $library::AffinePoint {
            const GROUP: Group = Group::$group;

            fn minus_one() -> Vec<u8> {
                (-$library::Scalar::ONE).to_repr().to_vec()
            }

            fn base_times(scalar: &[u8]) -> Self {
                Self::read(&aws_lc::multiply(scalar, None))
            }

            fn times(self, scalar: &[u8]) -> Self {
                let point = self.to_sec1_point(false);
                Self::read(&aws_lc::multiply(scalar, Some(point.as_bytes())))
            }

            fn plus(self, other: Self) -> Self {
                ($library::ProjectivePoint::from(self) + other).into()
            }

            fn hash(message: &[u8], dst: &[u8]) -> Self {
                let point = $library::$curve::hash_from_bytes(&[message], &[dst]);
                point.unwrap().into()
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_sec1_bytes(bytes).unwrap()
            }

            fn bytes(self) -> Vec<u8> {
                self.to_sec1_point(true).as_bytes().to_vec()
            }
        }
    };
}

nist_element!(P256, p256::NistP256);
nist_element!(P384, p384::NistP384);
nist_element!(P521, p521::NistP521);

pub fn uncompressed_p256(point: &[u8]) -> Vec<u8> {
    let point = p256::AffinePoint::read(point);
    point.to_sec1_point(false).as_bytes().to_vec()
}

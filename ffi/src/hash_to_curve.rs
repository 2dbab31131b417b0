//! Hashing to curves (RFC 9380).

use crate::call::{PENDING, raw_jobs, slots};
use crate::named::named_enum;
use crate::{Batch, Bytes, Engine, Error, Field, sys};

/// An encoded point of any curve or group.
pub type Point = Bytes<{ sys::ECC_MAX_POINT_BYTES as usize }>;

named_enum! {
    /// A suite of RFC 9380, named by its full id. `Ro` suites are indifferentiable from a random
    /// oracle; `Nu` suites are cheaper and not uniform.
    // The core's id, and the lengths of a compressed and an uncompressed point.
    pub enum Suite("suite") -> (sys::ecc_suite_id, usize, Option<usize>) {
        Edwards25519Ro = "edwards25519_XMD:SHA-512_ELL2_RO_" => (sys::ECC_EDWARDS25519_RO, 32, Some(64)),
        Edwards25519Nu = "edwards25519_XMD:SHA-512_ELL2_NU_" => (sys::ECC_EDWARDS25519_NU, 32, Some(64)),
        Curve25519Ro = "curve25519_XMD:SHA-512_ELL2_RO_" => (sys::ECC_CURVE25519_RO, 32, Some(64)),
        Curve25519Nu = "curve25519_XMD:SHA-512_ELL2_NU_" => (sys::ECC_CURVE25519_NU, 32, Some(64)),
        Ristretto255Ro = "ristretto255_XMD:SHA-512_R255MAP_RO_" => (sys::ECC_RISTRETTO255_RO, 32, None),
        Edwards448Ro = "edwards448_XOF:SHAKE256_ELL2_RO_" => (sys::ECC_EDWARDS448_RO, 57, Some(112)),
        Edwards448Nu = "edwards448_XOF:SHAKE256_ELL2_NU_" => (sys::ECC_EDWARDS448_NU, 57, Some(112)),
        Curve448Ro = "curve448_XOF:SHAKE256_ELL2_RO_" => (sys::ECC_CURVE448_RO, 56, Some(112)),
        Curve448Nu = "curve448_XOF:SHAKE256_ELL2_NU_" => (sys::ECC_CURVE448_NU, 56, Some(112)),
        Decaf448Ro = "decaf448_XOF:SHAKE256_D448MAP_RO_" => (sys::ECC_DECAF448_RO, 56, None),
        P256Ro = "P256_XMD:SHA-256_SSWU_RO_" => (sys::ECC_P256_RO, 33, Some(65)),
        P256Nu = "P256_XMD:SHA-256_SSWU_NU_" => (sys::ECC_P256_NU, 33, Some(65)),
        P384Ro = "P384_XMD:SHA-384_SSWU_RO_" => (sys::ECC_P384_RO, 49, Some(97)),
        P384Nu = "P384_XMD:SHA-384_SSWU_NU_" => (sys::ECC_P384_NU, 49, Some(97)),
        P521Ro = "P521_XMD:SHA-512_SSWU_RO_" => (sys::ECC_P521_RO, 67, Some(133)),
        P521Nu = "P521_XMD:SHA-512_SSWU_NU_" => (sys::ECC_P521_NU, 67, Some(133)),
        Secp256k1Ro = "secp256k1_XMD:SHA-256_SSWU_RO_" => (sys::ECC_SECP256K1_RO, 33, Some(65)),
        Secp256k1Nu = "secp256k1_XMD:SHA-256_SSWU_NU_" => (sys::ECC_SECP256K1_NU, 33, Some(65)),
    }
}

impl Suite {
    /// The length of a point, or `None` if the suite has no uncompressed form.
    pub const fn point_len(self, uncompressed: bool) -> Option<usize> {
        let (_, compressed_len, uncompressed_len) = self.spec();
        if uncompressed {
            uncompressed_len
        } else {
            Some(compressed_len)
        }
    }
}

/// A job of [`Engine::hash_to_curve`].
#[derive(Clone, Copy)]
pub struct HashToCurveJob<'a> {
    /// Of any length, which is all that the running time tells about it.
    pub message: &'a [u8],
    /// The domain separation tag: not empty, and hashed down if over 255 bytes.
    pub dst: &'a [u8],
    /// Asks for both coordinates (x then y, or u then v, little-endian) in place of the RFC 8032
    /// string or the u-coordinate. The groups of RFC 9496 have no such form, and the NIST
    /// curves and secp256k1 use SEC 1 for both.
    pub uncompressed: bool,
}

raw_jobs!(sys::ecc_hash_to_curve_job);

impl Engine {
    /// Hashes each message to a point.
    pub fn hash_to_curve(&self, suite: Suite, jobs: &[HashToCurveJob<'_>]) -> Batch<Point> {
        self.batch(|call| {
            let mut points = slots(jobs.len(), || Point::zeroed(0));
            let describe = |i: usize, point: &mut Point| {
                let HashToCurveJob {
                    message,
                    dst,
                    uncompressed,
                } = jobs[i];
                if dst.is_empty() {
                    return Err(Error::Empty(Field::Dst));
                }
                *point = Point::zeroed(suite.point_len(uncompressed).ok_or(Error::Unused {
                    field: Field::Uncompressed,
                    algorithm: suite.name(),
                })?);
                Ok(Some(sys::ecc_hash_to_curve_job {
                    message: message.into(),
                    dst: dst.into(),
                    uncompressed,
                    point: point.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the inputs are borrowed, and a slot has room for any point.
            unsafe {
                call.run(
                    sys::ecc_hash_to_curve,
                    suite.spec().0,
                    &mut points,
                    describe,
                )
            };
            points
        })
    }
}

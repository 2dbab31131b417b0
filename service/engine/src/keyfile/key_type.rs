//! The kinds of key that have a standard file form, and how each format names them.

use std::fmt;

use pkcs8::ObjectIdentifier;
use zeroize::Zeroizing;

use super::{KeyFileError, Secret};
use crate::algorithm::Algorithm;

/// A curve together with the form of its keys. It leaves the purpose open, except for EdDSA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyType {
    Ed25519,
    X25519,
    Ed448,
    X448,
    P256,
    P384,
    P521,
}

struct Row {
    key_type: KeyType,
    /// Also the JWK `crv`.
    name: &'static str,
    /// The algorithm's identifier under RFC 8410, the curve's under RFC 5480.
    oid: ObjectIdentifier,
    /// Of a private key, and of one coordinate of a public key.
    width: usize,
    weierstrass: bool,
    jws_algorithm: Option<&'static str>,
    /// What the names of the algorithms that use such keys end in.
    algorithm_suffix: &'static str,
}

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}

/// In the order of the enum.
#[rustfmt::skip]
const ROWS: [Row; 7] = [
    Row { key_type: KeyType::Ed25519, name: "Ed25519", oid: oid("1.3.101.112"), width: 32, weierstrass: false, jws_algorithm: Some("EdDSA"), algorithm_suffix: "ed25519" },
    Row { key_type: KeyType::X25519, name: "X25519", oid: oid("1.3.101.110"), width: 32, weierstrass: false, jws_algorithm: None, algorithm_suffix: "x25519" },
    Row { key_type: KeyType::Ed448, name: "Ed448", oid: oid("1.3.101.113"), width: 57, weierstrass: false, jws_algorithm: Some("EdDSA"), algorithm_suffix: "ed448" },
    Row { key_type: KeyType::X448, name: "X448", oid: oid("1.3.101.111"), width: 56, weierstrass: false, jws_algorithm: None, algorithm_suffix: "x448" },
    Row { key_type: KeyType::P256, name: "P-256", oid: oid("1.2.840.10045.3.1.7"), width: 32, weierstrass: true, jws_algorithm: Some("ES256"), algorithm_suffix: "p256" },
    Row { key_type: KeyType::P384, name: "P-384", oid: oid("1.3.132.0.34"), width: 48, weierstrass: true, jws_algorithm: Some("ES384"), algorithm_suffix: "p384" },
    Row { key_type: KeyType::P521, name: "P-521", oid: oid("1.3.132.0.35"), width: 66, weierstrass: true, jws_algorithm: Some("ES512"), algorithm_suffix: "p521" },
];

pub(super) const UNCOMPRESSED: u8 = 4;

impl KeyType {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    fn find(wanted: impl Fn(&Row) -> bool) -> Option<Self> {
        ROWS.iter().find(|row| wanted(row)).map(|row| row.key_type)
    }

    /// `None` for an algorithm whose keys have no standard file form; they are kept as hex.
    pub fn of_algorithm(algorithm: &str) -> Option<Self> {
        let suffix = algorithm.rsplit('-').next()?;
        Self::find(|row| row.algorithm_suffix.eq_ignore_ascii_case(suffix))
    }

    pub(super) fn of(algorithm: Option<Algorithm>) -> Option<Self> {
        Self::of_algorithm(algorithm?.name())
    }

    pub(super) fn of_name(name: &str) -> Option<Self> {
        Self::find(|row| row.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn of_oid(oid: ObjectIdentifier, weierstrass: bool) -> Option<Self> {
        Self::find(|row| row.oid == oid && row.weierstrass == weierstrass)
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Whether private keys are big-endian scalars and public keys SEC1 points.
    pub fn is_weierstrass(self) -> bool {
        self.row().weierstrass
    }

    pub fn jws_algorithm(self) -> Option<&'static str> {
        self.row().jws_algorithm
    }

    pub(super) fn oid(self) -> ObjectIdentifier {
        self.row().oid
    }

    pub(super) fn width(self) -> usize {
        self.row().width
    }

    /// Brings a private key or a coordinate to its fixed width. Some writers trim the leading
    /// zeros of a big-endian number, and others add one as a sign byte.
    pub(super) fn fit(self, part: &'static str, bytes: &[u8]) -> Result<Secret, KeyFileError> {
        let width = self.width();
        let (excess, digits) = bytes.split_at(bytes.len().saturating_sub(width));
        let fits = if self.is_weierstrass() {
            !digits.is_empty() && excess.iter().all(|&byte| byte == 0)
        } else {
            bytes.len() == width
        };
        if !fits {
            return Err(self.wrong_length(part, bytes.len(), width));
        }
        let mut fitted = Zeroizing::new(vec![0; width]);
        fitted[width - digits.len()..].copy_from_slice(digits);
        Ok(fitted)
    }

    /// Checks a public key's form. Whether it is on the curve is for the job that uses it.
    pub(super) fn check_public(self, public_key: &[u8]) -> Result<(), KeyFileError> {
        let expected = match (self.is_weierstrass(), public_key.first()) {
            (false, _) => self.width(),
            (true, Some(2 | 3)) => 1 + self.width(),
            (true, Some(&UNCOMPRESSED)) => 1 + 2 * self.width(),
            (true, _) => return Err(KeyFileError::malformed("SEC1 point", "unknown first byte")),
        };
        if public_key.len() != expected {
            return Err(self.wrong_length("public key", public_key.len(), expected));
        }
        Ok(())
    }

    /// Whether two encodings, compressed or not, stand for one public key.
    pub(super) fn same_public(self, a: &[u8], b: &[u8]) -> bool {
        if !self.is_weierstrass() || a.len() == b.len() {
            return a == b;
        }
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        self.check_public(short).is_ok()
            && self.check_public(long).is_ok()
            && short[1..] == long[1..short.len()]
            && short[0] & 1 == long[long.len() - 1] & 1
    }

    fn wrong_length(self, part: &'static str, found: usize, expected: usize) -> KeyFileError {
        KeyFileError::Length {
            key_type: self,
            part,
            found,
            expected,
        }
    }
}

impl fmt::Display for KeyType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_follow_the_enum() {
        for (index, row) in ROWS.iter().enumerate() {
            assert_eq!(row.key_type as usize, index);
        }
    }

    #[test]
    fn a_compressed_point_matches_only_its_own_y() {
        let long = [&[4][..], &[7; 32], &[9; 32]].concat();
        let short = |tag: u8, x: u8| [&[tag][..], &[x; 32]].concat();
        assert!(KeyType::P256.same_public(&long, &short(3, 7)));
        assert!(!KeyType::P256.same_public(&long, &short(2, 7)));
        assert!(!KeyType::P256.same_public(&short(3, 8), &long));
        assert!(!KeyType::P256.same_public(&[], &long));
    }
}

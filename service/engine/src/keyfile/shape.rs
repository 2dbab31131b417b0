//! Finding a key's type, and checking that its bytes have that type's shape.

use pkcs8::ObjectIdentifier;
use zeroize::Zeroizing;

use super::{KeyFileError, KeyType, Secret};
use crate::algorithm::Shape;

pub(super) const UNCOMPRESSED: u8 = 4;

impl KeyType {
    pub(super) fn of_name(name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|known| known.name().eq_ignore_ascii_case(name))
    }

    pub(super) fn of_oid(oid: ObjectIdentifier, weierstrass: bool) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|known| known.oid() == oid && known.is_weierstrass() == weierstrass)
    }

    /// Refuses an expanded private key, alone or before its public key, where a seed should be.
    pub(super) fn check_has_seed(self, private_key: &[u8]) -> Result<(), KeyFileError> {
        match self.shape() {
            Shape::Seeded {
                public_len,
                expanded_len,
                ..
            } if [expanded_len, expanded_len + public_len].contains(&private_key.len()) => {
                Err(KeyFileError::NoSeed(self))
            }
            _ => Ok(()),
        }
    }

    /// Brings a private key or a coordinate to its fixed width. Some writers trim the leading
    /// zeros of a big-endian number, and others add one as a sign byte.
    pub(super) fn fit(self, part: &'static str, bytes: &[u8]) -> Result<Secret, KeyFileError> {
        self.check_has_seed(bytes)?;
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
        let expected = match (self.shape(), public_key.first()) {
            (Shape::Octets, _) => self.width(),
            (Shape::Seeded { public_len, .. }, _) => public_len,
            (Shape::Weierstrass, Some(2 | 3)) => 1 + self.width(),
            (Shape::Weierstrass, Some(&UNCOMPRESSED)) => 1 + 2 * self.width(),
            (Shape::Weierstrass, _) => {
                return Err(KeyFileError::malformed("SEC1 point", "unknown first byte"));
            }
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

    pub(super) fn wrong_length(
        self,
        part: &'static str,
        found: usize,
        expected: usize,
    ) -> KeyFileError {
        KeyFileError::Length {
            key_type: self,
            part,
            found,
            expected,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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

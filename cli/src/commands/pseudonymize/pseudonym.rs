//! A pseudonym as text: `v2.CHECK.VALUE`. People store these, so nothing here may change.

use std::fmt;

use base64ct::{Base64UrlUnpadded, Encoding};
use sha2::{Digest, Sha256};

/// The domain separation tag under which identifiers are hashed to the group.
pub const DST: &str = "eccd-pseudonym-v1";

/// How much of an OPRF's output is kept.
pub const OPRF_BYTES: usize = 32;

const CHECK_BYTES: usize = 3;

/// The version of a key that made a pseudonym.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub version: u32,
    check: [u8; CHECK_BYTES],
}

impl Origin {
    pub fn of(algorithm: &str, version: u32, public_key: &[u8]) -> Self {
        let digest = Sha256::new_with_prefix(algorithm)
            .chain_update(public_key)
            .finalize();
        let check = *digest.first_chunk().expect("it has 32 bytes");
        Self { version, check }
    }
}

pub struct Pseudonym {
    pub origin: Origin,
    /// A point, or the start of an OPRF's output.
    pub value: Vec<u8>,
}

impl Pseudonym {
    pub fn parse(cell: &[u8]) -> Option<Self> {
        let (version, rest) = str::from_utf8(cell.trim_ascii().strip_prefix(b"v")?)
            .ok()?
            .split_once('.')?;
        let (check, value) = rest.split_once('.')?;
        let decode = |text| Base64UrlUnpadded::decode_vec(text).ok();
        let origin = Origin {
            version: version.parse().ok()?,
            check: decode(check)?.try_into().ok()?,
        };
        let value = decode(value).filter(|value| value.len() >= OPRF_BYTES)?;
        Some(Self { origin, value })
    }
}

impl fmt::Display for Pseudonym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [check, value] =
            [&self.origin.check[..], &self.value].map(Base64UrlUnpadded::encode_string);
        write!(f, "v{}.{check}.{value}", self.origin.version)
    }
}

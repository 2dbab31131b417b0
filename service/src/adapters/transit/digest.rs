//! Prehashed ECDSA inputs. Vault signs the bytes that it gets, whichever hash the request names.

use std::ops::Range;

use eccd_engine::error::{Error, Result};

/// Our name for the hash of an input. A prehashed one has none until its length is known.
pub(super) fn hash(name: &str, prehashed: bool) -> Result<Option<&'static str>> {
    const ALL: &str = "sha1, sha2-224, sha2-256, sha2-384, sha2-512, one of sha3, or none";
    const COMPUTED: &str = "sha2-256, sha2-384 or sha2-512, unless the input is prehashed";
    match (name, prehashed) {
        ("sha2-256", false) => Ok(Some("sha256")),
        ("sha2-384", false) => Ok(Some("sha384")),
        ("sha2-512", false) => Ok(Some("sha512")),
        (_, false) => Err(Error::must_be("hash_algorithm", COMPUTED)),
        ("sha1" | "sha2-224" | "sha2-256" | "sha2-384" | "sha2-512", true)
        | ("sha3-224" | "sha3-256" | "sha3-384" | "sha3-512" | "none", true) => Ok(None),
        (_, true) => Err(Error::must_be("hash_algorithm", ALL)),
    }
}

/// Gives a hash as long as the digest at `place`, which is the end of `data`. It derives the nonce.
///
/// A length that no hash has is refused: it is a message, of which ECDSA would sign only the start.
pub(super) fn fit(data: &mut Vec<u8>, place: &mut Range<u32>) -> Result<&'static str> {
    match place.len() {
        32 => Ok("sha256"),
        48 => Ok("sha384"),
        64 => Ok("sha512"),
        short @ (20 | 28) => {
            // Every curve's order has 256 bits or more, so zeros in front leave the same number.
            let start = place.start as usize;
            data.resize(start + 32, 0);
            data[start..].rotate_left(short);
            place.end = place.start + 32;
            Ok("sha256")
        }
        _ => Err(Error::must_be(
            "input",
            "a digest of 20, 28, 32, 48 or 64 bytes when it is prehashed",
        )),
    }
}

//! The private keys of ML-DSA (RFC 9881) and ML-KEM (RFC 9935) inside PKCS#8: a seed, the key that
//! it expands to, or both.

use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{Decode, Encode, Tag, TagNumber, Tagged};
use sha2::digest::{ExtendableOutput, Update};
use subtle::ConstantTimeEq;

use super::{KeyFileError, KeyType, PrivateKeyFile};
use crate::algorithm::Lattice;

const SEED: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};

/// FIPS 204's `tr`, the hash of the public key, follows rho and K in an expanded key.
const PUBLIC_KEY_HASH: std::ops::Range<usize> = 64..128;

/// FIPS 203's expanded key ends with the public key, its hash and the seed's second half.
const HALF_SEED: usize = 32;

/// The seed alone, which both RFCs recommend.
pub(super) fn write(seed: &[u8]) -> Result<Vec<u8>, KeyFileError> {
    Ok(AnyRef::new(SEED, seed)?.to_der()?)
}

pub(super) fn read(
    key_type: KeyType,
    (lattice, public_len, expanded_len): (Lattice, usize, usize),
    contents: &[u8],
) -> Result<PrivateKeyFile, KeyFileError> {
    // Writers older than the RFCs leave out the inner DER, or put the seed in an OCTET STRING.
    key_type.check_has_seed(contents)?;
    if contents.len() == key_type.width() {
        return PrivateKeyFile::new(key_type, contents, None);
    }
    let choice = AnyRef::from_der(contents)?;
    if [SEED, Tag::OctetString].contains(&choice.tag()) {
        return PrivateKeyFile::new(key_type, choice.value(), None);
    }
    let parts: Vec<AnyRef> = choice.decode_as()?;
    let [seed, expanded] = parts[..] else {
        return Err(KeyFileError::malformed(
            "PKCS#8",
            "expected a seed and an expanded key",
        ));
    };
    let seed = seed.decode_as::<&OctetStringRef>()?.as_bytes();
    let expanded = expanded.decode_as::<&OctetStringRef>()?.as_bytes();
    if expanded.len() != expanded_len {
        return Err(key_type.wrong_length("expanded key", expanded.len(), expanded_len));
    }
    // Only the seed is used. The rest must at least be of the same public key.
    let mut key = PrivateKeyFile::new(key_type, seed, None)?;
    match lattice {
        Lattice::Dsa => key.claimed_hash = Some(expanded[PUBLIC_KEY_HASH].to_vec()),
        Lattice::Kem => {
            if !bool::from(seed[HALF_SEED..].ct_eq(&expanded[expanded_len - HALF_SEED..])) {
                return Err(KeyFileError::HalvesDisagree);
            }
            let public_key = &expanded[expanded_len - 2 * HALF_SEED - public_len..][..public_len];
            key.claimed_public_keys.push(public_key.to_vec());
        }
    }
    Ok(key)
}

/// FIPS 204's `tr`.
pub(super) fn public_key_hash(public_key: &[u8]) -> Vec<u8> {
    let mut hash = vec![0; PUBLIC_KEY_HASH.len()];
    shake::Shake256::default()
        .chain(public_key)
        .finalize_xof_into(&mut hash);
    hash
}

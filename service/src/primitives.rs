//! Random bytes and SHA-256 for the server's own needs. Jobs use the core's.

use eccd_engine::keyfile::Secret;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

pub(crate) fn random_bytes(length: usize) -> Secret {
    let mut bytes = Zeroizing::new(vec![0; length]);
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

pub(crate) fn digest(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

//! The four HPKE jobs.

mod options;
mod receive;
mod send;

use eccd_ffi::{Kem, KemKeyPair, Key};

pub use self::receive::{prepare_decap, prepare_open};
pub use self::send::{prepare_encap, prepare_seal};
use super::key::KeyRef;
use crate::algorithm::{Algorithm, PrivateKey, Purpose};
use crate::error::Result;

fn kem_of(algorithm: Algorithm) -> Result<Kem> {
    match algorithm {
        Algorithm::Hpke(kem) => Ok(kem),
        _ => Err(algorithm.wrong_purpose(Purpose::Hpke)),
    }
}

fn key_pair(key: KeyRef<'_>) -> Key<'_, KemKeyPair> {
    key.loaded(|key| match key {
        PrivateKey::Hpke(pair) => Some(pair),
        _ => None,
    })
}

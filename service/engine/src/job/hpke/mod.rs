//! The four HPKE jobs.

mod options;
mod receive;
mod send;

use eccd_ffi::{Kem, KemKeyPair};

pub use self::receive::{prepare_decap, prepare_open};
pub use self::send::{prepare_encap, prepare_seal};
use crate::algorithm::{Algorithm, PrivateKey, Purpose};
use crate::error::Result;

fn kem_of(algorithm: Algorithm) -> Result<Kem> {
    match algorithm {
        Algorithm::Hpke(kem) => Ok(kem),
        _ => Err(algorithm.wrong_purpose(Purpose::Hpke)),
    }
}

fn key_pair(key: &PrivateKey) -> Option<&KemKeyPair> {
    match key {
        PrivateKey::Hpke(pair) => Some(pair),
        _ => None,
    }
}

//! HPKE (RFC 9180): the KEM and the key schedule run in lanes, the AEAD a job at a time.

mod aead;
mod enc;
mod encap;
mod kem;
mod key_pair;
mod ml_kem;
mod schedule;
mod single_shot;

pub use aead::Aead;
pub use enc::Enc;
pub use encap::{DecapJob, EncapJob, Encapsulated};
pub use kem::Kem;
pub use key_pair::KemKeyPair;
pub use ml_kem::MlKemDecapJob;
pub use schedule::{Export, HpkeOptions, Kdf};
pub use single_shot::{OpenJob, Opened, SealJob, Sealed};

//! For each family of kernels: the libraries that it is set beside, and its rows.

mod curve25519;
mod curve448;
mod hpke;
mod ml_dsa;
mod ml_kem;
mod nist;
mod secp256k1;
mod sha2;
mod sqisign;
mod stored;
mod xmss;

use crate::library::{Prepare, Referee};
use crate::targets::Target;

const FAMILIES: &[Family] = &[
    curve25519::FAMILY,
    hpke::FAMILY,
    curve448::FAMILY,
    nist::FAMILY,
    ml_kem::FAMILY,
    ml_dsa::FAMILY,
    secp256k1::FAMILY,
    sha2::FAMILY,
    stored::FAMILY,
    xmss::FAMILY,
    sqisign::FAMILY,
];

struct Family {
    /// Each library's name, and what it can run.
    peers: &'static [(&'static str, Prepare)],
    /// For a kernel whose results have random parts: the library that judges them, and how.
    referee: fn(&str) -> Option<(&'static str, Referee)>,
    targets: fn() -> Vec<Target>,
}

pub fn peers() -> impl Iterator<Item = (&'static str, Prepare)> {
    FAMILIES.iter().flat_map(|family| family.peers).copied()
}

/// `None` where all libraries must give the same bytes.
pub fn referee(kernel: &str) -> Option<(&'static str, Referee)> {
    FAMILIES.iter().find_map(|family| (family.referee)(kernel))
}

pub fn targets() -> Vec<Target> {
    FAMILIES
        .iter()
        .flat_map(|family| (family.targets)())
        .collect()
}

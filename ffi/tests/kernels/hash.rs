use eccd_ffi::{Engine, Hash};
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::harness::{Case, Outcome, Rng, check_lanes, random, random_up_to};

pub fn run(hash: Hash) -> impl Fn(&Engine, &[&Vec<u8>]) -> Outcome {
    move |engine, messages| Outcome::bytes(engine.hash(hash, messages)).hashing()
}

fn check<D: Digest>(hash: Hash) {
    let case = |message: Vec<u8>| Case::ok(message.clone(), D::digest(message));
    // Each side of where the padding takes another block, and one that outlasts its neighbours.
    let lengths = [
        0, 55, 56, 63, 64, 65, 71, 72, 103, 104, 111, 112, 119, 120, 127, 128, 129, 135, 136, 239,
        240, 271, 272, 20_000,
    ];
    let odd = lengths.map(|len| case(random(&mut Rng::with_seed(1), len)));
    check_lanes(|rng, _| case(random_up_to(rng, 600)), &odd, run(hash));
}

#[test]
fn sha256() {
    check::<Sha256>(Hash::Sha256);
}

#[test]
fn sha384() {
    check::<Sha384>(Hash::Sha384);
}

#[test]
fn sha512() {
    check::<Sha512>(Hash::Sha512);
}

#[test]
fn sha3_256() {
    check::<sha3::Sha3_256>(Hash::Sha3_256);
}

#[test]
fn sha3_384() {
    check::<sha3::Sha3_384>(Hash::Sha3_384);
}

#[test]
fn sha3_512() {
    check::<sha3::Sha3_512>(Hash::Sha3_512);
}

#[test]
fn keccak_256() {
    check::<sha3::Keccak256>(Hash::Keccak256);
}

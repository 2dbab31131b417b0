//! ML-DSA-65. No peer keeps a key's matrix between calls, so each runs a `_stored` row on its
//! encoded private or public key.

mod aws_lc;
#[cfg(ipp)]
mod ippcp;

use eccd_bench::Runner;
use eccd_bench::inputs::{message, private_key};
use eccd_ffi::Backend::Avx2;
use libcrux_ml_dsa::MLDSASignature;
use libcrux_ml_dsa::ml_dsa_65::{self as libcrux, MLDSA65KeyPair};

use super::Family;
use crate::library::{AWS_LC, LIBCRUX, Referee, array, one_by_one};
use crate::targets::Target;

const PUBLIC_KEY_LEN: usize = eccd_ffi::MlDsa::MlDsa65.public_key_len();
const SIGNATURE_LEN: usize = eccd_ffi::MlDsa::MlDsa65.signature_len();

pub const FAMILY: Family = Family {
    peers: &[
        (LIBCRUX, prepare),
        (AWS_LC, aws_lc::prepare),
        #[cfg(ipp)]
        (crate::library::IPPCP, ippcp::prepare),
    ],
    referee,
    targets,
};

fn targets() -> Vec<Target> {
    let rows = |(kernel, goal)| {
        let row = |must, goal| Target::new(kernel, LIBCRUX, must).goal(goal);
        [
            row(2.0, goal),
            row(0.8, 1.2).jobs(1),
            row(1.1, 1.8).on(Avx2),
        ]
    };
    [("mldsa65_sign_stored", 4.0), ("mldsa65_verify", 3.5)]
        .map(rows)
        .concat()
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Keygen,
    Sign,
    Verify,
}

/// The seed of each job.
type Seeds = fn(usize) -> [u8; 32];

/// Signing from a seed has no row: no peer offers it.
fn row(kernel: &str) -> Option<(Work, Seeds)> {
    let (own, first): (Seeds, Seeds) = (|i| array(private_key, i), |_| array(private_key, 0));
    Some(match kernel {
        "mldsa65_keygen" => (Work::Keygen, own),
        "mldsa65_sign_stored" => (Work::Sign, first),
        "mldsa65_verify" => (Work::Verify, own),
        "mldsa65_verify_stored" => (Work::Verify, first),
        _ => return None,
    })
}

/// With new randomness each time, so that the mean is over many signatures.
fn sign(key: &MLDSA65KeyPair, message: &[u8]) -> [u8; SIGNATURE_LEN] {
    let mut random = [0; 32];
    fastrand::fill(&mut random);
    *libcrux::sign(&key.signing_key, message, &[], random)
        .unwrap()
        .as_ref()
}

fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let (work, seed) = row(kernel)?;
    let signer = |i| (libcrux::generate_key_pair(seed(i)), message(i));
    Some(match work {
        Work::Keygen => one_by_one(n, seed, |&seed| {
            *libcrux::generate_key_pair(seed).verification_key.as_ref()
        }),
        Work::Sign => one_by_one(n, signer, |(key, message)| sign(key, message)).averaged(n),
        Work::Verify => {
            let signed = |i| {
                let (key, message) = signer(i);
                (MLDSASignature::new(sign(&key, &message)), key, message)
            };
            one_by_one(n, signed, |(signature, key, message)| {
                libcrux::verify(&key.verification_key, message, &[], signature).unwrap();
                *signature.as_ref()
            })
        }
    })
}

fn referee(kernel: &str) -> Option<(&'static str, Referee)> {
    let (_, seed) = row(kernel).filter(|&(work, _)| work != Work::Keygen)?;
    let accepts = move |i, signature: &[u8]| {
        let key = libcrux::generate_key_pair(seed(i)).verification_key;
        let signature = signature.try_into().map(MLDSASignature::new);
        signature.is_ok_and(|signature| libcrux::verify(&key, &message(i), &[], &signature).is_ok())
    };
    Some((LIBCRUX, Box::new(accepts)))
}

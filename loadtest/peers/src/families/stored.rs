//! Many jobs with one public key, which a library may prepare beforehand. It is that of job 0.

use eccd_bench::Runner;
use eccd_bench::inputs::{message, private_key};
use ed25519_dalek::{Signer, SigningKey, Verifier};

use super::Family;
use crate::library::{AWS_LC, CRYPTO_MB, DALEK, ED25519_SIMD, array, one_by_one};
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[(DALEK, dalek)],
    referee: |_| None,
    targets,
};

/// Neither aws-lc nor crypto_mb has a way to prepare a public key.
#[rustfmt::skip]
fn targets() -> Vec<Target> {
    vec![
        Target::new("ed25519_verify_stored", ED25519_SIMD, 2.5).goal(4.5),
        Target::new("p256_verify_stored", CRYPTO_MB, 4.0).goal(7.0).beside("p256_verify"),
        Target::new("hpke_seal_stored", AWS_LC, 10.0).goal(15.0).beside("hpke_seal"),
    ]
}

fn dalek(kernel: &str, n: usize) -> Option<Runner> {
    (kernel == "ed25519_verify_stored").then(|| {
        let signer = SigningKey::from_bytes(&array(private_key, 0));
        let key = signer.verifying_key();
        let signed = |i| (message(i), signer.sign(&message(i)));
        one_by_one(n, signed, move |(message, signature)| {
            key.verify(message, signature).expect("a good signature");
            signature.to_bytes()
        })
    })
}

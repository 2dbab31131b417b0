//! X25519, Ed25519 and ristretto255.

use crrl::ristretto255;
use curve25519_dalek::{EdwardsPoint, RistrettoPoint, Scalar};
use eccd_bench::Runner;
use eccd_bench::inputs::{DST, each, message, private_key};
use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
use sha2::{Digest, Sha512};

use super::Family;
use crate::aws_lc;
use crate::library::{AWS_LC, CRRL, CRYPTO_MB, DALEK, ED25519_SIMD, array, one_by_one, to_vecs};
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[
        (AWS_LC, aws_lc::curve25519::prepare),
        (CRRL, crrl),
        (DALEK, dalek),
        ("dalek-batched", dalek_batched),
        #[cfg(target_feature = "avx512ifma")]
        (ED25519_SIMD, crate::ed25519_batches::simd),
        #[cfg(feature = "commonware")]
        (
            crate::library::COMMONWARE,
            crate::ed25519_batches::commonware,
        ),
        #[cfg(ipp)]
        (CRYPTO_MB, crate::ipp::crypto_mb::curve25519),
    ],
    referee: |_| None,
    targets,
};

#[rustfmt::skip]
fn targets() -> Vec<Target> {
    let full = [
        Target::new("x25519_keygen", CRYPTO_MB, 4.5).goal(7.0),
        Target::new("x25519_shared", CRYPTO_MB, 1.4).goal(1.7),
        Target::new("ed25519_sign", CRYPTO_MB, 2.9).goal(4.5),
        Target::new("ed25519_verify", ED25519_SIMD, 1.2).goal(1.7),
        Target::new("h2c_edwards25519", DALEK, 10.0).goal(16.0),
        Target::new("h2c_ristretto255", CRRL, 7.0).goal(11.0),
        Target::new("ristretto255_hash_mul", DALEK, 5.0),
    ];
    let mut ladder = Target::other_cases("x25519_shared", AWS_LC);
    (ladder[1].must, ladder[2].must) = (2.1, 3.6); // two and four jobs
    [
        &full[..],
        &ladder,
        &Target::other_cases("ed25519_sign", AWS_LC),
        &Target::other_cases("ed25519_verify", AWS_LC),
        &Target::other_cases("h2c_edwards25519", DALEK),
    ]
    .concat()
}

/// RFC 9380's expand_message_xmd with SHA-512 for 64 bytes, which neither library exposes.
fn uniform_bytes(message: &[u8]) -> [u8; 64] {
    let with_dst = |hash: Sha512| {
        hash.chain_update(DST)
            .chain_update([DST.len() as u8])
            .finalize()
    };
    let b0 = with_dst(
        Sha512::new_with_prefix([0; 128])
            .chain_update(message)
            .chain_update([0, 64, 0]),
    );
    with_dst(Sha512::new_with_prefix(b0).chain_update([1])).into()
}

fn dalek(kernel: &str, n: usize) -> Option<Runner> {
    let signer = |i| (SigningKey::from_bytes(&array(private_key, i)), message(i));
    let to_group = |message: &[u8]| RistrettoPoint::from_uniform_bytes(&uniform_bytes(message));
    Some(match kernel {
        "ed25519_sign" => one_by_one(n, signer, |(key, message)| key.sign(message).to_bytes()),
        "ed25519_verify" => {
            let signed = |i| {
                let (key, message) = signer(i);
                (
                    key.verifying_key().to_bytes(),
                    key.sign(&message).to_bytes(),
                    message,
                )
            };
            one_by_one(n, signed, |(key, signature, message)| {
                let key = VerifyingKey::from_bytes(key).expect("a good key");
                key.verify(message, &Signature::from_bytes(signature))
                    .expect("a good signature");
                *signature
            })
        }
        "h2c_edwards25519" => one_by_one(n, message, |message| {
            EdwardsPoint::hash_to_curve::<Sha512>(&[message], &[DST])
                .compress()
                .0
        }),
        "h2c_ristretto255" => one_by_one(n, message, move |message| to_group(message).compress().0),
        "ristretto255_hash_mul" => {
            // Halving the scalar lets dalek encode the whole batch with one inversion.
            let half = Scalar::from(2u8).invert();
            let jobs = each(n, |i| {
                (
                    Scalar::from_bytes_mod_order(array(private_key, i)) * half,
                    message(i),
                )
            });
            let run = move || {
                let halves: Vec<_> = jobs
                    .iter()
                    .map(|(key, message)| key * to_group(message))
                    .collect();
                RistrettoPoint::double_and_compress_batch(&halves)
            };
            Runner::new(run, |points| {
                to_vecs(points.iter().map(|point| point.0).collect())
            })
        }
        _ => return None,
    })
}

/// dalek with one inversion for the whole batch, where `dalek` makes a call for each job.
fn dalek_batched(kernel: &str, n: usize) -> Option<Runner> {
    let messages = (kernel == "h2c_edwards25519" && n > 1).then(|| each(n, message))?;
    let run = move || {
        let points = each(n, |i| {
            EdwardsPoint::hash_to_curve::<Sha512>(&[&messages[i]], &[DST])
        });
        EdwardsPoint::compress_batch_alloc(&points)
    };
    Some(Runner::new(run, |points| {
        to_vecs(points.iter().map(|point| point.0).collect())
    }))
}

fn crrl(kernel: &str, n: usize) -> Option<Runner> {
    (kernel == "h2c_ristretto255").then(|| {
        one_by_one(n, message, |message| {
            ristretto255::Point::one_way_map(&uniform_bytes(message)).encode()
        })
    })
}

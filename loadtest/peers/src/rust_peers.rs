//! The peers that are written in Rust.

use crrl::{ed448, ristretto255, x448};
use curve25519_dalek::{EdwardsPoint, RistrettoPoint, Scalar};
use eccd_ffi::bench::Runner;
use eccd_ffi::bench::inputs::{DST, each, message, other_private_key, private_key};
use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
use sha2::{Digest, Sha256, Sha512};

use crate::library::{array, one_by_one, to_vecs};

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

pub fn sha2(kernel: &str, n: usize) -> Option<Runner> {
    Some(match kernel {
        "sha256" => one_by_one(n, message, |message| Sha256::digest(message)),
        "sha512" => one_by_one(n, message, |message| Sha512::digest(message)),
        _ => return None,
    })
}

pub fn dalek(kernel: &str, n: usize) -> Option<Runner> {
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
pub fn dalek_batched(kernel: &str, n: usize) -> Option<Runner> {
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

pub fn crrl(kernel: &str, n: usize) -> Option<Runner> {
    let signer = |i| {
        (
            ed448::PrivateKey::from_seed(&private_key(i, 57)),
            message(i),
        )
    };
    Some(match kernel {
        "h2c_ristretto255" => one_by_one(n, message, |message| {
            ristretto255::Point::one_way_map(&uniform_bytes(message)).encode()
        }),
        "x448_keygen" => one_by_one(n, |i| array(private_key, i), x448::x448_base),
        "x448_shared" => {
            let keys = |i| {
                (
                    array(private_key, i),
                    x448::x448_base(&array(other_private_key, i)),
                )
            };
            one_by_one(n, keys, |(key, peer)| x448::x448(peer, key))
        }
        "ed448_sign" => one_by_one(n, signer, |(key, message)| key.sign_raw(message)),
        "ed448_verify" => {
            let signed = |i| {
                let (key, message) = signer(i);
                (key.public_key.encode(), key.sign_raw(&message), message)
            };
            one_by_one(n, signed, |(key, signature, message)| {
                let key = ed448::PublicKey::decode(key).expect("a good key");
                assert!(key.verify_raw(signature, message));
                *signature
            })
        }
        _ => return None,
    })
}

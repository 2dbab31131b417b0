//! ECDSA, ECDH and BIP-340 on secp256k1.
#![allow(unsafe_code)]

use std::ptr;

use eccd_bench::Runner;
use eccd_bench::inputs::{message, other_private_key, private_key};
use eccd_ffi::Backend::Avx2;
use secp256k1::ffi::{self, CPtr};
use secp256k1::{Keypair, Message, PublicKey, Secp256k1, SecretKey, XOnlyPublicKey};
use secp256k1::{ecdh, ecdsa, schnorr};
use sha2::{Digest, Sha256};

use super::Family;
use crate::library::{Referee, array, one_by_one};
use crate::targets::Target;

const LIBSECP256K1: &str = "libsecp256k1";

pub const FAMILY: Family = Family {
    peers: &[(LIBSECP256K1, prepare)],
    referee,
    targets,
};

fn targets() -> Vec<Target> {
    let rows = |kernel, must, goal| {
        let row = |must, goal| Target::new(kernel, LIBSECP256K1, must).goal(goal);
        [
            row(must, goal),
            row(0.8, 1.2).jobs(1),
            row(1.1, 1.8).on(Avx2),
        ]
    };
    let kernels = [
        rows("secp256k1_sign", 8.0, 12.0),
        rows("secp256k1_verify", 4.5, 7.0),
        rows("bip340_verify", 4.5, 7.0),
    ];
    kernels.concat()
}

fn secret(key: fn(usize, usize) -> Vec<u8>, job: usize) -> SecretKey {
    SecretKey::from_secret_bytes(array(key, job)).expect("a good key")
}

fn digest(message: &[u8]) -> Message {
    Message::from_digest(Sha256::digest(message).into())
}

fn schnorr_pair(job: usize) -> Keypair {
    Keypair::from_secret_key(&secret(private_key, job))
}

fn schnorr_holds(key: [u8; 32], message: &[u8], signature: [u8; 64]) -> bool {
    let key = XOnlyPublicKey::from_byte_array(key).expect("a good key");
    schnorr::verify(
        &schnorr::Signature::from_byte_array(signature),
        message,
        &key,
    )
    .is_ok()
}

/// Signing goes straight to C: the crate blinds its context anew after each signature, which
/// doubles the time.
fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    Some(match kernel {
        "secp256k1_sign" => {
            let context = Secp256k1::new();
            let signer = |i| (secret(private_key, i), message(i));
            one_by_one(n, signer, move |(key, message)| {
                // SAFETY: the context lives, and the digest and the key are 32 bytes long.
                let signature = unsafe {
                    let mut signature = ffi::Signature::new();
                    let signed = ffi::secp256k1_ecdsa_sign(
                        context.ctx().as_ptr(),
                        &mut signature,
                        digest(message).as_c_ptr(),
                        key.as_c_ptr(),
                        ffi::secp256k1_nonce_function_rfc6979,
                        ptr::null(),
                    );
                    assert_eq!(signed, 1);
                    signature
                };
                ecdsa::Signature::from(signature).serialize_compact()
            })
        }
        "secp256k1_verify" => {
            let signed = |i| {
                let (key, message) = (secret(private_key, i), message(i));
                let signature = ecdsa::sign(digest(&message), &key).serialize_compact();
                (
                    key.public_key().serialize_uncompressed(),
                    message,
                    signature,
                )
            };
            one_by_one(n, signed, |(key, message, signature)| {
                let key = PublicKey::from_slice(key).expect("a good key");
                let read = ecdsa::Signature::from_compact(signature).expect("it is in range");
                assert!(ecdsa::verify(&read, digest(message), &key).is_ok());
                *signature
            })
        }
        "secp256k1_ecdh" => {
            let keys = |i| {
                let peer = secret(other_private_key, i).public_key();
                (secret(private_key, i), peer.serialize_uncompressed())
            };
            one_by_one(n, keys, |(key, peer)| {
                let peer = PublicKey::from_slice(peer).expect("a good key");
                ecdh::shared_secret_point(&peer, key)[..32].to_vec()
            })
        }
        "bip340_verify" => {
            let signed = |i| {
                let (pair, message) = (schnorr_pair(i), message(i));
                let signature = schnorr::sign_no_aux_rand(&message, &pair).to_byte_array();
                (
                    pair.x_only_public_key().0.to_byte_array(),
                    message,
                    signature,
                )
            };
            one_by_one(n, signed, |(key, message, signature)| {
                assert!(schnorr_holds(*key, message, *signature));
                *signature
            })
        }
        _ => return None,
    })
}

fn referee(kernel: &str) -> Option<(&'static str, Referee)> {
    let judge: Referee = Box::new(|i, signature| {
        let key = schnorr_pair(i).x_only_public_key().0.to_byte_array();
        let signature = signature.try_into();
        signature.is_ok_and(|signature| schnorr_holds(key, &message(i), signature))
    });
    matches!(kernel, "bip340_sign" | "bip340_verify").then_some((LIBSECP256K1, judge))
}

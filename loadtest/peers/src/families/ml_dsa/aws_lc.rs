//! ML-DSA-65 in aws-lc. Every call passes live buffers with their lengths.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use aws_lc_sys as c;
use eccd_bench::Runner;
use eccd_bench::inputs::message;

use super::{PUBLIC_KEY_LEN, SIGNATURE_LEN, Work, row};
use crate::aws_lc::{Owned, ok};
use crate::library::one_by_one;

type Key = Owned<c::EVP_PKEY>;

fn key_from(seed: &[u8; 32]) -> Key {
    unsafe {
        let key = c::EVP_PKEY_pqdsa_new_raw_private_key(c::NID_MLDSA65, seed.as_ptr(), seed.len());
        Owned::new(key, c::EVP_PKEY_free)
    }
}

fn public_key(key: &Key) -> [u8; PUBLIC_KEY_LEN] {
    let (mut bytes, mut len) = ([0; _], PUBLIC_KEY_LEN);
    ok(unsafe { c::EVP_PKEY_get_raw_public_key(key.0, bytes.as_mut_ptr(), &mut len) });
    bytes
}

fn new_context() -> Owned<c::EVP_MD_CTX> {
    unsafe { Owned::new(c::EVP_MD_CTX_new(), c::EVP_MD_CTX_free) }
}

fn sign(key: &Key, message: &[u8]) -> [u8; SIGNATURE_LEN] {
    let (context, mut signature, mut len) = (new_context(), [0; _], SIGNATURE_LEN);
    let out = signature.as_mut_ptr();
    unsafe {
        ok(c::EVP_DigestSignInit(
            context.0,
            null_mut(),
            null(),
            null_mut(),
            key.0,
        ));
        ok(c::EVP_DigestSign(
            context.0,
            out,
            &mut len,
            message.as_ptr(),
            message.len(),
        ));
    }
    signature
}

fn verify(key: &Key, message: &[u8], signature: &[u8]) {
    let (context, text) = (new_context(), message.as_ptr());
    unsafe {
        ok(c::EVP_DigestVerifyInit(
            context.0,
            null_mut(),
            null(),
            null_mut(),
            key.0,
        ));
        ok(c::EVP_DigestVerify(
            context.0,
            signature.as_ptr(),
            signature.len(),
            text,
            message.len(),
        ));
    }
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let (work, seed) = row(kernel)?;
    let signer = |i| (key_from(&seed(i)), message(i));
    Some(match work {
        Work::Keygen => one_by_one(n, seed, |seed| public_key(&key_from(seed))),
        Work::Sign => one_by_one(n, signer, |(key, message)| sign(key, message)).averaged(n),
        Work::Verify => {
            let signed = |i| {
                let (key, message) = signer(i);
                (sign(&key, &message), key, message)
            };
            one_by_one(n, signed, |(signature, key, message)| {
                verify(key, message, signature);
                *signature
            })
        }
    })
}

//! X25519 and Ed25519.

use aws_lc_sys as c;
use eccd_bench::Runner;
use eccd_bench::inputs::{message, other_private_key, private_key};

use super::ok;
use crate::library::{array, one_by_one};

pub fn x25519_public_key(key: &[u8; 32]) -> [u8; 32] {
    let mut public_key = [0; 32];
    unsafe { c::X25519_public_from_private(public_key.as_mut_ptr(), key.as_ptr()) };
    public_key
}

pub fn x25519(key: &[u8; 32], peer: &[u8; 32]) -> [u8; 32] {
    let mut secret = [0; 32];
    ok(unsafe { c::X25519(secret.as_mut_ptr(), key.as_ptr(), peer.as_ptr()) });
    secret
}

/// The signer of one job.
pub struct Signer {
    key: [u8; 64],
    pub public_key: [u8; 32],
    pub message: Vec<u8>,
}

impl Signer {
    pub fn new(job: usize) -> Self {
        let (seed, mut public_key, mut key) = (private_key(job, 32), [0; 32], [0; 64]);
        unsafe {
            c::ED25519_keypair_from_seed(public_key.as_mut_ptr(), key.as_mut_ptr(), seed.as_ptr())
        };
        Self {
            key,
            public_key,
            message: message(job),
        }
    }

    pub fn sign(&self) -> [u8; 64] {
        let (Self { key, message, .. }, mut signature) = (self, [0; 64]);
        ok(unsafe {
            c::ED25519_sign(
                signature.as_mut_ptr(),
                message.as_ptr(),
                message.len(),
                key.as_ptr(),
            )
        });
        signature
    }

    fn verify(&self, signature: &[u8; 64]) {
        let Self {
            public_key,
            message,
            ..
        } = self;
        ok(unsafe {
            c::ED25519_verify(
                message.as_ptr(),
                message.len(),
                signature.as_ptr(),
                public_key.as_ptr(),
            )
        });
    }
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    Some(match kernel {
        "x25519_keygen" => one_by_one(n, |i| array(private_key, i), x25519_public_key),
        "x25519_shared" => {
            let keys = |i| {
                (
                    array(private_key, i),
                    x25519_public_key(&array(other_private_key, i)),
                )
            };
            one_by_one(n, keys, |(key, peer)| x25519(key, peer))
        }
        "ed25519_sign" => one_by_one(n, Signer::new, Signer::sign),
        "ed25519_verify" => {
            let signed = |i| (Signer::new(i), Signer::new(i).sign());
            one_by_one(n, signed, |(signer, signature)| {
                signer.verify(signature);
                *signature
            })
        }
        _ => return None,
    })
}

//! ML-KEM-768 in aws-lc. Every call passes live buffers with their lengths.
#![allow(unsafe_code)]

use std::ptr::null_mut;

use aws_lc_sys as c;

use super::{Ciphertext, Library, PublicKey, Secret, Seed};
use crate::aws_lc::{Owned, ok};

type Key = Owned<c::EVP_PKEY>;
type Context = Owned<c::EVP_PKEY_CTX>;

fn context_of(key: &Key) -> Context {
    unsafe { Owned::new(c::EVP_PKEY_CTX_new(key.0, null_mut()), c::EVP_PKEY_CTX_free) }
}

/// Holds the context that makes keys.
pub struct AwsLc(Context);

impl Default for AwsLc {
    fn default() -> Self {
        unsafe {
            let context = c::EVP_PKEY_CTX_new_id(c::EVP_PKEY_KEM, null_mut());
            let context = Owned::new(context, c::EVP_PKEY_CTX_free);
            ok(c::EVP_PKEY_CTX_kem_set_params(context.0, c::NID_MLKEM768));
            ok(c::EVP_PKEY_keygen_init(context.0));
            Self(context)
        }
    }
}

impl AwsLc {
    fn key_from(&self, seed: &Seed) -> Key {
        let (context, mut key) = (self.0.0, null_mut());
        unsafe {
            ok(c::EVP_PKEY_keygen_deterministic(
                context,
                &mut key,
                seed.as_ptr(),
                &mut seed.len(),
            ));
            Owned::new(key, c::EVP_PKEY_free)
        }
    }
}

impl Library for AwsLc {
    type PrivateKey = Context;

    fn public_key(&self, seed: &Seed) -> PublicKey {
        let (key, mut bytes, mut len) = (self.key_from(seed), [0; _], size_of::<PublicKey>());
        ok(unsafe { c::EVP_PKEY_get_raw_public_key(key.0, bytes.as_mut_ptr(), &mut len) });
        bytes
    }

    fn private_key(&self, seed: &Seed) -> Context {
        context_of(&self.key_from(seed))
    }

    fn encap(&self, key: &PublicKey) -> (Ciphertext, Secret) {
        let (mut ciphertext, mut secret): (Ciphertext, Secret) = ([0; _], [0; _]);
        let (out, secret_out) = (ciphertext.as_mut_ptr(), secret.as_mut_ptr());
        let (mut len, mut secret_len) = (size_of::<Ciphertext>(), size_of::<Secret>());
        unsafe {
            let key = c::EVP_PKEY_kem_new_raw_public_key(c::NID_MLKEM768, key.as_ptr(), key.len());
            let context = context_of(&Owned::new(key, c::EVP_PKEY_free));
            ok(c::EVP_PKEY_encapsulate(
                context.0,
                out,
                &mut len,
                secret_out,
                &mut secret_len,
            ));
        }
        (ciphertext, secret)
    }

    fn decap(&self, key: &Context, ciphertext: &Ciphertext) -> Secret {
        let (mut secret, mut len) = ([0; _], size_of::<Secret>());
        let (out, given) = (secret.as_mut_ptr(), ciphertext.as_ptr());
        ok(unsafe { c::EVP_PKEY_decapsulate(key.0, out, &mut len, given, ciphertext.len()) });
        secret
    }
}

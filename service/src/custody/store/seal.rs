//! XChaCha20-Poly1305 with random nonces: a sealed value is nonce ‖ ciphertext ‖ tag.

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};
use eccd_engine::keyfile::Secret;
use zeroize::Zeroizing;

use crate::primitives::random_bytes;

pub(super) const KEY_BYTES: usize = 32;
const NONCE_BYTES: usize = 24;

/// What a sealed value belongs to. It opens under no other binding.
pub(crate) struct Binding(Vec<u8>);

impl Binding {
    /// Each field follows its length, so no two lists give the same bytes.
    pub(super) fn new(fields: &[&[u8]]) -> Self {
        let mut bytes = Vec::new();
        for field in fields {
            bytes.extend((field.len() as u64).to_be_bytes());
            bytes.extend(*field);
        }
        Self(bytes)
    }
}

/// The master key or the data key. Boxed, so that a move leaves no copy; wiped on drop.
pub(crate) struct SealingKey(Box<XChaCha20Poly1305>);

impl SealingKey {
    pub(super) fn new(key: &[u8]) -> Option<Self> {
        Some(Self(Box::new(XChaCha20Poly1305::new_from_slice(key).ok()?)))
    }

    pub(crate) fn seal(&self, binding: &Binding, secret: &[u8]) -> Vec<u8> {
        let nonce = XNonce::try_from(&random_bytes(NONCE_BYTES)[..]).expect("a nonce's length");
        let payload = Payload {
            msg: secret,
            aad: &binding.0,
        };
        let ciphertext = self
            .0
            .encrypt(&nonce, payload)
            .expect("a secret is shorter than 256 GiB");
        [&nonce[..], &ciphertext].concat()
    }

    pub(crate) fn open(&self, binding: &Binding, sealed: &[u8]) -> Option<Secret> {
        let (nonce, ciphertext) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload {
            msg: ciphertext,
            aad: &binding.0,
        };
        self.0
            .decrypt(nonce.into(), payload)
            .ok()
            .map(Zeroizing::new)
    }
}

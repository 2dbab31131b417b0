//! HKDF and one-message AEAD, for what follows a secret that the server has computed.

use eccd_engine::keyfile::Secret;
use ring::aead::{self, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::{hkdf, hmac};

/// Runs `body`, then wipes the stack that it used, where ring leaves its expanded keys.
fn wiping<T>(body: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    let result = below(body);
    zeroize::zeroize_stack::<{ 64 << 10 }>();
    result
}

/// HKDF-Extract of the pieces of `input`, end to end.
pub fn extract(kdf: hkdf::Algorithm, salt: &[u8], input: &[&[u8]]) -> Secret {
    wiping(|| {
        let mut mac = hmac::Context::with_key(&hmac::Key::new(kdf.hmac_algorithm(), salt));
        input.iter().for_each(|piece| mac.update(piece));
        mac.sign().as_ref().to_vec().into()
    })
}

/// HKDF-Expand. `length` is at most 255 digests.
pub fn expand(kdf: hkdf::Algorithm, key: &[u8], info: &[&[u8]], length: usize) -> Secret {
    struct Length(usize);
    impl hkdf::KeyType for Length {
        fn len(&self) -> usize {
            self.0
        }
    }
    let mut output = Secret::new(vec![0; length]);
    wiping(|| {
        let key = hkdf::Prk::new_less_safe(kdf, key);
        key.expand(info, Length(length))?.fill(&mut output)
    })
    .expect("the caller bounds the length");
    output
}

/// A key and a nonce that serve one message.
pub struct Cipher<'a> {
    pub algorithm: &'static aead::Algorithm,
    pub key: &'a [u8],
    pub nonce: &'a [u8],
}

impl Cipher<'_> {
    pub const NONCE_LEN: usize = NONCE_LEN;

    fn parts(&self) -> (LessSafeKey, Nonce) {
        let key = UnboundKey::new(self.algorithm, self.key).expect("it has the cipher's length");
        let nonce = Nonce::try_assume_unique_for_key(self.nonce).expect("it has 12 bytes");
        (LessSafeKey::new(key), nonce)
    }

    pub fn seal(&self, plaintext: &[u8]) -> Vec<u8> {
        let mut text = Vec::with_capacity(plaintext.len() + self.algorithm.tag_len());
        text.extend(plaintext);
        wiping(|| {
            let (key, nonce) = self.parts();
            key.seal_in_place_append_tag(nonce, Aad::empty(), &mut text)
        })
        .expect("the plaintext is far below the cipher's limit");
        text
    }

    pub fn open(&self, aad: &[u8], ciphertext: &[u8]) -> Option<Secret> {
        let mut text = Secret::new(ciphertext.to_vec());
        let length = wiping(|| {
            let (key, nonce) = self.parts();
            let plaintext = key.open_in_place(nonce, Aad::from(aad), &mut text);
            plaintext.ok().map(|plaintext| plaintext.len())
        })?;
        text.truncate(length);
        Some(text)
    }
}

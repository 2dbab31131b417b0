//! The AEADs, from ring. With a fresh key for each short message it is twice as fast as the
//! RustCrypto crates on AES-GCM, and seven times on ChaCha20-Poly1305.

use ring::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};

use crate::bytes::wiping_stack;
use crate::named::named_enum;
use crate::{Error, Field, Result, SecretVec};

const TAG_LEN: usize = 16;
/// The least of the three ciphers' limits: that of GCM.
const MAX_PLAINTEXT_LEN: u64 = (1 << 36) - 32;
/// More stack than a message takes; unoptimised frames are much larger.
const CIPHER_STACK_BYTES: usize = if cfg!(debug_assertions) {
    64 << 10
} else {
    16 << 10
};

named_enum! {
    /// An AEAD of HPKE.
    #[derive(Default)]
    pub enum Aead("AEAD") -> (u16, usize) {
        #[default]
        Aes128Gcm = "aes-128-gcm" => (0x0001, 16),
        Aes256Gcm = "aes-256-gcm" => (0x0002, 32),
        ChaCha20Poly1305 = "chacha20-poly1305" => (0x0003, 32),
        /// No message, only exports:
        ExportOnly = "export-only" => (0xffff, 0),
    }
}

impl Aead {
    /// Its id in the IANA registry.
    pub const fn id(self) -> u16 {
        self.spec().0
    }

    /// The length of its key.
    pub const fn key_len(self) -> usize {
        self.spec().1
    }

    /// How much longer a ciphertext is than its plaintext.
    pub const fn tag_len(self) -> usize {
        match self {
            Self::ExportOnly => 0,
            _ => TAG_LEN,
        }
    }

    /// Refuses a `text` or an `aad` where there is no cipher to take it.
    pub(super) fn check_inputs(self, field: Field, text: &[u8], aad: &[u8]) -> Result<()> {
        for (field, bytes) in [(field, text), (Field::Aad, aad)] {
            if self == Self::ExportOnly && !bytes.is_empty() {
                return Err(Error::Unused {
                    field,
                    algorithm: self.name(),
                });
            }
        }
        Ok(())
    }

    fn cipher(self) -> Option<&'static aead::Algorithm> {
        match self {
            Self::Aes128Gcm => Some(&aead::AES_128_GCM),
            Self::Aes256Gcm => Some(&aead::AES_256_GCM),
            Self::ChaCha20Poly1305 => Some(&aead::CHACHA20_POLY1305),
            Self::ExportOnly => None,
        }
    }

    /// Call it within [`wiping_keys`].
    pub(super) fn seal(self, inputs: CipherInputs<'_>, plaintext: &[u8]) -> Result<Vec<u8>> {
        let Some(cipher) = self.cipher() else {
            return Ok(Vec::new());
        };
        let mut sealed = SecretVec(Vec::with_capacity(plaintext.len() + TAG_LEN));
        sealed.0.extend_from_slice(plaintext);
        inputs
            .key(cipher)
            .seal_in_place_append_tag(inputs.nonce(), Aad::from(inputs.aad), &mut sealed.0)
            .map_err(|_| Error::TooLong {
                field: Field::Plaintext,
                max: MAX_PLAINTEXT_LEN.try_into().unwrap_or(usize::MAX),
                actual: plaintext.len(),
            })?;
        Ok(sealed.into_vec())
    }

    /// Call it within [`wiping_keys`].
    pub(super) fn open(self, inputs: CipherInputs<'_>, ciphertext: &[u8]) -> Result<SecretVec> {
        let Some(cipher) = self.cipher() else {
            return Ok(SecretVec::default());
        };
        let mut opened = SecretVec(ciphertext.to_vec());
        let len = inputs
            .key(cipher)
            .open_in_place(inputs.nonce(), Aad::from(inputs.aad), &mut opened.0)
            .map_err(|_| Error::OpenFailed)?
            .len();
        opened.0.truncate(len);
        Ok(opened)
    }
}

/// What one message is sealed or opened with.
pub(super) struct CipherInputs<'a> {
    pub key: &'a [u8],
    pub nonce: &'a [u8],
    pub aad: &'a [u8],
}

impl CipherInputs<'_> {
    fn key(&self, cipher: &'static aead::Algorithm) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(cipher, self.key).expect("the key has the AEAD's length"))
    }

    fn nonce(&self) -> Nonce {
        Nonce::try_assume_unique_for_key(self.nonce).expect("every nonce has 12 bytes")
    }
}

/// Runs `body`, then wipes the stack that it used, where ring leaves its expanded keys.
pub(super) fn wiping_keys<T>(body: impl FnOnce() -> T) -> T {
    wiping_stack::<CIPHER_STACK_BYTES, _>(body)
}

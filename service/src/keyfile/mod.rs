//! Key files: reads what other tools write, and writes what they read.
//!
//! A private key leaves this module only through [`PrivateKeyFile::load`], which derives the
//! public key and compares it with whatever the file claims.

mod asn1;
mod error;
mod jwk;
mod key_type;
mod load;
mod openssh;
mod pem;
#[cfg(test)]
mod tests;
pub mod text;

use zeroize::Zeroizing;

pub use asn1::{private_key_pem, public_key_pem};
pub use error::KeyFileError;
pub use jwk::{Jwk, public_key_jwk};
pub use key_type::KeyType;
pub use load::choose_algorithm;
pub use openssh::public_key_ssh;
pub use text::hex_line;

/// Room for a key beside a long chain of certificates.
pub const MAX_FILE_BYTES: usize = 256 * 1024;

pub type Secret = Zeroizing<Vec<u8>>;

/// A private key as a file gives it, not yet checked.
pub struct PrivateKeyFile {
    key_type: Option<KeyType>,
    secret: Secret,
    claimed_public_keys: Vec<Vec<u8>>,
}

impl PrivateKeyFile {
    fn new(key_type: KeyType, secret: &[u8], public: Option<&[u8]>) -> Result<Self, KeyFileError> {
        Ok(Self {
            key_type: Some(key_type),
            secret: key_type.fit("private key", secret)?,
            claimed_public_keys: public.map(<[u8]>::to_vec).into_iter().collect(),
        })
    }

    /// `None` for hex, which does not say what it is.
    pub fn key_type(&self) -> Option<KeyType> {
        self.key_type
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKeyFile {
    /// `None` for hex, which does not say what it is.
    pub key_type: Option<KeyType>,
    /// The raw key, as jobs take it.
    pub bytes: Vec<u8>,
}

impl PublicKeyFile {
    fn new(key_type: KeyType, bytes: &[u8]) -> Result<Self, KeyFileError> {
        key_type.check_public(bytes)?;
        Ok(Self {
            key_type: Some(key_type),
            bytes: bytes.to_vec(),
        })
    }
}

enum Found {
    Private(PrivateKeyFile),
    Public(PublicKeyFile),
    Hex(Secret),
}

/// Reads PKCS#8 or SEC1 (PEM or DER), OpenSSH, JWK or hex. After
/// [`KeyFileError::PassphraseNeeded`], ask for the passphrase and call again.
pub fn read_private(
    file: &[u8],
    passphrase: Option<&[u8]>,
) -> Result<PrivateKeyFile, KeyFileError> {
    match read(file, passphrase)? {
        Found::Private(key) => Ok(key),
        Found::Public(_) => Err(KeyFileError::NotPrivate),
        Found::Hex(secret) => Ok(PrivateKeyFile {
            key_type: None,
            secret,
            claimed_public_keys: Vec::new(),
        }),
    }
}

/// Reads SPKI (PEM or DER), OpenSSH, JWK or hex.
pub fn read_public(file: &[u8]) -> Result<PublicKeyFile, KeyFileError> {
    match read(file, None) {
        Ok(Found::Public(key)) => Ok(key),
        Ok(Found::Hex(bytes)) => Ok(PublicKeyFile {
            key_type: None,
            bytes: bytes.to_vec(),
        }),
        Ok(Found::Private(_)) | Err(KeyFileError::PassphraseNeeded) => Err(KeyFileError::NotPublic),
        Err(error) => Err(error),
    }
}

fn read(file: &[u8], passphrase: Option<&[u8]>) -> Result<Found, KeyFileError> {
    if file.len() > MAX_FILE_BYTES {
        return Err(KeyFileError::TooLarge);
    }
    if asn1::is_der(file) {
        return asn1::read(file, passphrase);
    }
    let file = text::to_ascii(file);
    let first_line = text::content_lines(&file)
        .next()
        .ok_or(KeyFileError::Empty)?;
    if file.contains(pem::BEGIN) {
        return pem::read(&file, passphrase);
    }
    if first_line.starts_with("PuTTY-") {
        return Err(KeyFileError::NeedsConversion {
            what: "a PuTTY key",
            command: "puttygen FILE -O private-openssh-new -o NEW",
        });
    }
    if first_line.starts_with("---- BEGIN SSH2") {
        return Err(KeyFileError::NeedsConversion {
            what: "an RFC 4716 key",
            command: "ssh-keygen -i -f FILE",
        });
    }
    if let Some(bytes) = text::decode_hex(&file) {
        return Ok(Found::Hex(bytes));
    }
    match openssh::public_key_words(&file).take(2).collect::<Vec<_>>()[..] {
        [] => {}
        [word] => return openssh::read_public(word).map(Found::Public),
        _ => return Err(KeyFileError::SeveralKeys),
    }
    let file = text::without_comments(&file);
    if let Some(start) = file.find('{') {
        return jwk::read(&file[start..]);
    }
    match text::decode_base64(&file) {
        Some(der) if asn1::is_der(&der) => asn1::read(&der, passphrase),
        _ => Err(KeyFileError::Unrecognised),
    }
}

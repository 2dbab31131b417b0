//! Key files: reads what other tools write, and writes what they read.
//!
//! A private key leaves this module only through [`PrivateKeyFile::load`], which derives the
//! public key and compares it with whatever the file claims.

mod asn1;
mod error;
mod foreign;
mod json;
mod jwk;
mod load;
mod openssh;
mod pem;
mod seeded;
mod shape;
#[cfg(test)]
mod tests;
pub mod text;
pub mod vault;

use zeroize::Zeroizing;

use crate::algorithm::Algorithm;
pub use crate::algorithm::KeyType;
pub use asn1::{private_key_pem, public_key_der, public_key_pem, read_spki};
pub use error::KeyFileError;
pub use foreign::describe;
pub use json::json_member;
pub use jwk::{Jwk, is_secret_jwk, public_key_jwk};
pub use load::choose_algorithm;
pub use openssh::{public_key_ssh, public_key_ssh_wire};
pub use text::hex_line;

/// Room for a key beside a long chain of certificates.
pub const MAX_FILE_BYTES: usize = 256 * 1024;

/// The comment line by which a bare key is known for a public one.
pub const PUBLIC_MARK: &str = "# a public key, written by eccctl";

/// No key is shorter, and many a word is base64.
const MIN_BASE64_KEY_BYTES: usize = 32;

pub type Secret = Zeroizing<Vec<u8>>;

/// A private key as a file gives it, not yet checked.
pub struct PrivateKeyFile {
    key_type: Option<KeyType>,
    is_bare: bool,
    secret: Secret,
    claimed_public_keys: Vec<Vec<u8>>,
    /// What an expanded ML-DSA key says that the public key hashes to.
    claimed_hash: Option<Vec<u8>>,
}

impl PrivateKeyFile {
    fn new(key_type: KeyType, secret: &[u8], public: Option<&[u8]>) -> Result<Self, KeyFileError> {
        Ok(Self {
            key_type: Some(key_type),
            is_bare: false,
            secret: key_type.fit("private key", secret)?,
            claimed_public_keys: public.map(<[u8]>::to_vec).into_iter().collect(),
            claimed_hash: None,
        })
    }

    /// `None` where the file does not say.
    pub fn key_type(&self) -> Option<KeyType> {
        self.key_type
    }

    /// Whether the file is just hex or base64, which might as well be a public key.
    pub fn is_bare(&self) -> bool {
        self.is_bare
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKeyFile {
    /// `None` where the file does not say.
    pub key_type: Option<KeyType>,
    /// Only JSON says this.
    pub algorithm: Option<Algorithm>,
    /// The file says that the key is in a uniform encoding.
    pub is_encoded: bool,
    /// The raw key, as jobs take it.
    pub bytes: Vec<u8>,
}

impl PublicKeyFile {
    fn new(key_type: KeyType, bytes: &[u8]) -> Result<Self, KeyFileError> {
        key_type.check_public(bytes)?;
        Ok(Self {
            key_type: Some(key_type),
            ..Self::bare(bytes)
        })
    }

    pub fn bare(bytes: &[u8]) -> Self {
        Self {
            key_type: None,
            algorithm: None,
            is_encoded: false,
            bytes: bytes.to_vec(),
        }
    }
}

enum Found {
    Private(PrivateKeyFile),
    Public(PublicKeyFile),
    /// Of a file with several public keys, those that could verify a signature.
    Set(Vec<PublicKeyFile>),
    /// Hex or base64 of either half.
    Bare(Secret),
}

/// Reads PKCS#8 or SEC1 (PEM or DER), OpenSSH, JSON, hex or base64. After
/// [`KeyFileError::PassphraseNeeded`], ask for the passphrase and call again.
pub fn read_private(
    file: &[u8],
    passphrase: Option<&[u8]>,
) -> Result<PrivateKeyFile, KeyFileError> {
    match read(file, passphrase)? {
        Found::Private(key) => Ok(key),
        Found::Public(_) | Found::Set(_) => Err(KeyFileError::NotPrivate),
        Found::Bare(secret) => Ok(PrivateKeyFile {
            key_type: None,
            is_bare: true,
            secret,
            claimed_public_keys: Vec::new(),
            claimed_hash: None,
        }),
    }
}

/// Reads SPKI or a certificate (PEM or DER), OpenSSH, JSON, hex or base64.
pub fn read_public(file: &[u8]) -> Result<PublicKeyFile, KeyFileError> {
    only_public(read(file, None))
}

/// As [`read_public`], but the file may hold a set of keys. It gives at least one.
pub fn read_verifying_keys(file: &[u8]) -> Result<Vec<PublicKeyFile>, KeyFileError> {
    match read(file, None) {
        Ok(Found::Set(keys)) if keys.is_empty() => Err(KeyFileError::NoVerifyingKey),
        Ok(Found::Set(keys)) => Ok(keys),
        found => only_public(found).map(|key| vec![key]),
    }
}

fn only_public(found: Result<Found, KeyFileError>) -> Result<PublicKeyFile, KeyFileError> {
    match found {
        Ok(Found::Public(key)) => Ok(key),
        Ok(Found::Bare(bytes)) => Ok(PublicKeyFile::bare(&bytes)),
        Ok(Found::Set(_)) => Err(KeyFileError::SeveralKeys),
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
    let whole = text::to_ascii(file);
    let contents = text::without_comments(&whole);
    if contents.is_empty() {
        return Err(KeyFileError::Empty);
    }
    let found = match read_text(&whole, &contents, passphrase) {
        Err(KeyFileError::Unrecognised) => Err(foreign::name(file, &contents)),
        found => found,
    };
    Ok(match found? {
        Found::Bare(bytes) if text::lines(&whole).any(|line| line == PUBLIC_MARK) => {
            Found::Public(PublicKeyFile::bare(&bytes))
        }
        found => found,
    })
}

/// `contents` is the `whole` text without its comments.
fn read_text(
    whole: &str,
    contents: &str,
    passphrase: Option<&[u8]>,
) -> Result<Found, KeyFileError> {
    let as_json = contents.starts_with('{').then(|| json::read(contents));
    if let Some(Ok(found)) = as_json {
        return Ok(found);
    }
    if whole.contains(pem::BEGIN) {
        return pem::read(whole, passphrase);
    }
    match openssh::public_key_words(whole).take(2).collect::<Vec<_>>()[..] {
        [] => {}
        [word] => return openssh::read_public(word).map(Found::Public),
        _ => return Err(KeyFileError::SeveralKeys),
    }
    match contents.contains('{') {
        true => as_json.unwrap_or_else(|| json::read(contents)),
        false => read_encoded(contents, passphrase),
    }
}

/// Reads PEM, hex, or base64: of DER, of a whole key file, or of a bare key.
fn read_encoded(text: &str, passphrase: Option<&[u8]>) -> Result<Found, KeyFileError> {
    if text.contains(pem::BEGIN) {
        return pem::read(text, passphrase);
    }
    if let Some(bytes) = text::decode_hex(text) {
        return Ok(Found::Bare(bytes));
    }
    let bytes = text::decode_base64(text).ok_or(KeyFileError::Unrecognised)?;
    let inner = text::to_ascii(&bytes);
    if asn1::is_whole_der(&bytes) || inner.contains(pem::BEGIN) || inner.contains("\"kty\"") {
        return read(&bytes, passphrase);
    }
    // Prose, hex that lacks a digit and some other tools' keys are base64 too.
    let is_key = bytes.len() >= MIN_BASE64_KEY_BYTES
        && !text::lines(text).any(|line| line.contains(' '))
        && text::decode_hex(&Zeroizing::new([text, "\n0"].concat())).is_none()
        && foreign::by_opening(text).is_none();
    match is_key {
        true => Ok(Found::Bare(bytes)),
        false => Err(KeyFileError::Unrecognised),
    }
}

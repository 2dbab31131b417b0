//! OpenSSH private keys, and public keys as in `.pub` and `authorized_keys` files.

use ssh_key::private::KeypairData;
use ssh_key::public::{EcdsaPublicKey, Ed25519PublicKey, KeyData};
use ssh_key::{EcdsaCurve, Kdf, PrivateKey, PublicKey};

use super::{KeyFileError, KeyType, PrivateKeyFile, PublicKeyFile, text};

/// Some seconds of work; `ssh-keygen` chooses 16 or 24.
const MAX_BCRYPT_ROUNDS: u32 = 1024;

impl From<ssh_key::Error> for KeyFileError {
    fn from(error: ssh_key::Error) -> Self {
        match error {
            ssh_key::Error::PublicKey => Self::HalvesDisagree,
            _ => Self::malformed("OpenSSH key", error),
        }
    }
}

fn public_half(key: &KeyData) -> Result<(KeyType, &[u8]), KeyFileError> {
    match key {
        KeyData::Ed25519(key) => Ok((KeyType::Ed25519, &key.0)),
        KeyData::Ecdsa(key) => {
            let key_type = match key.curve() {
                EcdsaCurve::NistP256 => KeyType::P256,
                EcdsaCurve::NistP384 => KeyType::P384,
                EcdsaCurve::NistP521 => KeyType::P521,
            };
            Ok((key_type, key.as_sec1_bytes()))
        }
        KeyData::Rsa(_) => Err(KeyFileError::unsupported("RSA")),
        other => Err(KeyFileError::unsupported(other.algorithm().as_str())),
    }
}

pub(super) fn read_private(
    bytes: &[u8],
    passphrase: Option<&[u8]>,
) -> Result<PrivateKeyFile, KeyFileError> {
    let mut key = PrivateKey::from_bytes(bytes)?;
    let (key_type, _) = public_half(key.public_key().key_data())?;
    if key.is_encrypted() {
        if matches!(key.kdf(), Kdf::Bcrypt { rounds, .. } if *rounds > MAX_BCRYPT_ROUNDS) {
            return Err(KeyFileError::CostlyKdf("1,024 bcrypt rounds"));
        }
        key = key
            .decrypt(passphrase.ok_or(KeyFileError::PassphraseNeeded)?)
            .map_err(|_| KeyFileError::WrongPassphrase)?;
    }
    let secret: &[u8] = match key.key_data() {
        KeypairData::Ed25519(pair) => pair.private.as_ref(),
        KeypairData::Ecdsa(pair) => pair.private_key_bytes(),
        _ => return Err(KeyFileError::HalvesDisagree),
    };
    let (_, public_key) = public_half(key.public_key().key_data())?;
    PrivateKeyFile::new(key_type, secret, Some(public_key))
}

/// The base64 of each key. Options or a host name may stand before it, and a comment after it.
pub(super) fn public_key_words(file: &str) -> impl Iterator<Item = &str> {
    text::content_lines(file).filter_map(|line| {
        let words = line.split_ascii_whitespace();
        words.clone().zip(words.skip(1)).find_map(|(kind, key)| {
            let named = ["ssh-", "ecdsa-", "sk-"]
                .iter()
                .any(|start| kind.starts_with(start));
            (named && key.starts_with("AAAA")).then_some(key)
        })
    })
}

pub(super) fn read_public(word: &str) -> Result<PublicKeyFile, KeyFileError> {
    let bytes = text::decode_base64(word)
        .ok_or_else(|| KeyFileError::malformed("OpenSSH key", "it is not base64"))?;
    let key = PublicKey::from_bytes(&bytes)?;
    let (key_type, public_key) = public_half(key.key_data())?;
    PublicKeyFile::new(key_type, public_key)
}

/// One line of an `authorized_keys` file, without the newline.
pub fn public_key_ssh(key_type: KeyType, public_key: &[u8]) -> Result<String, KeyFileError> {
    Ok(ssh_key_of(key_type, public_key)?.to_openssh()?)
}

/// The name of the key's type, and the key as the SSH protocol sends it.
pub fn public_key_ssh_wire(
    key_type: KeyType,
    public_key: &[u8],
) -> Result<(String, Vec<u8>), KeyFileError> {
    let key = ssh_key_of(key_type, public_key)?;
    Ok((key.algorithm().as_str().into(), key.to_bytes()?))
}

fn ssh_key_of(key_type: KeyType, public_key: &[u8]) -> Result<PublicKey, KeyFileError> {
    key_type.check_public(public_key)?;
    let key = match key_type {
        KeyType::Ed25519 => KeyData::Ed25519(Ed25519PublicKey::try_from(public_key)?),
        KeyType::P256 | KeyType::P384 | KeyType::P521 => {
            KeyData::Ecdsa(EcdsaPublicKey::from_sec1_bytes(public_key)?)
        }
        _ => {
            let format = "OpenSSH keys";
            return Err(KeyFileError::NoSuchForm { key_type, format });
        }
    };
    Ok(key.into())
}

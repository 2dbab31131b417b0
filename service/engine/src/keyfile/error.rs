use std::fmt::Display;

use super::{KeyType, MAX_FILE_BYTES};

const FORMATS: &str =
    "PKCS#8, SEC1, SPKI or a certificate (PEM or DER), OpenSSH, JSON, hex or base64";

/// Why a key file was refused. No message quotes the file's secret parts.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyFileError {
    #[error("the key file is empty")]
    Empty,
    #[error("the file is larger than {MAX_FILE_BYTES} bytes, so it is not a key file")]
    TooLarge,
    #[error("no key found: expected {FORMATS}")]
    Unrecognised,
    #[error("no key found: the file is {0}; expected {FORMATS}")]
    NoKey(String),
    #[error("no key found: the JSON has no JWK (`kty`), `public_key` or `private_key`")]
    NoKeyInJson,
    #[error("the key set has no signing key of a supported type")]
    NoVerifyingKey,
    #[error(
        "a cosign key cannot be read, and cosign exports none; use the key that it was imported \
         from, or make one with `eccctl keygen` and give that to `cosign import-key-pair`"
    )]
    Cosign,
    #[error("the file holds several keys; save the one you mean in a file of its own")]
    SeveralKeys,
    #[error("the file holds a public key, but a private key is needed")]
    NotPrivate,
    #[error("the file holds a private key, but a public key is needed; `eccctl pubkey` prints it")]
    NotPublic,
    #[error("the key is encrypted and needs its passphrase")]
    PassphraseNeeded,
    #[error("wrong passphrase, or the key file is damaged")]
    WrongPassphrase,
    #[error("the key's passphrase hashing is too costly: the limit is {0}")]
    CostlyKdf(&'static str),
    #[error("the public key in the file does not belong to its private key")]
    HalvesDisagree,
    #[error("malformed {format}: {cause}")]
    Malformed { format: &'static str, cause: String },
    #[error("the {key_type} {part} has {found} bytes instead of {expected}")]
    Length {
        key_type: KeyType,
        part: &'static str,
        found: usize,
        expected: usize,
    },
    #[error(
        "the {0} key has no seed: the file holds only the expanded key, from which the seed cannot \
         be recovered; export it with its seed, or make a new key"
    )]
    NoSeed(KeyType),
    #[error("{0} keys are not supported; use one of {types}", types = key_types())]
    UnsupportedKey(String),
    #[error("{what} cannot be read; convert it with `{command}`")]
    NeedsConversion {
        what: &'static str,
        command: &'static str,
    },
    #[error("{key_type} keys cannot be written as {format}")]
    NoSuchForm {
        key_type: KeyType,
        format: &'static str,
    },
}

fn key_types() -> String {
    let names: Vec<_> = KeyType::ALL.iter().map(|known| known.name()).collect();
    names.join(", ")
}

impl KeyFileError {
    pub(super) fn malformed(format: &'static str, cause: impl Display) -> Self {
        Self::Malformed {
            format,
            cause: cause.to_string(),
        }
    }

    pub(super) fn unsupported(name: &str) -> Self {
        Self::UnsupportedKey(quoted(name))
    }
}

/// A name from the file, cut short and escaped.
pub(super) fn quoted(name: &str) -> String {
    name.chars()
        .take(48)
        .flat_map(char::escape_default)
        .collect()
}

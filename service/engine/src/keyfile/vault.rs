//! Vault's export of a Transit key: the text of each version, under its number.

use std::collections::BTreeMap;

use base64ct::{Base64, Encoding};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::json::{document, string};
use super::{
    Found, KeyFileError, KeyType, MAX_FILE_BYTES, PrivateKeyFile, asn1, read_encoded, text,
};
use crate::algorithm::Algorithm;

/// Transit's name for each type of key, and our algorithm's. The ML-DSA types are OpenBao's.
pub const TYPES: [(&str, &str); 7] = [
    ("ed25519", "ed25519"),
    ("ecdsa-p256", "ecdsa-p256"),
    ("ecdsa-p384", "ecdsa-p384"),
    ("ecdsa-p521", "ecdsa-p521"),
    ("mldsa-44", "ml-dsa-44"),
    ("mldsa-65", "ml-dsa-65"),
    ("mldsa-87", "ml-dsa-87"),
];

pub fn algorithm_of(type_name: &str) -> Option<Algorithm> {
    let found = (TYPES.iter()).find(|(name, _)| name.eq_ignore_ascii_case(type_name));
    found?.1.parse().ok()
}

pub struct Export {
    pub algorithm: Algorithm,
    /// At least one.
    pub versions: BTreeMap<u32, PrivateKeyFile>,
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

fn members(value: &RawValue) -> Option<Members<'_>> {
    serde_json::from_str(value.get()).ok()
}

fn is_numbered(members: &Members<'_>) -> bool {
    let is_version = |(name, value): (&String, &&RawValue)| {
        name.parse::<u32>().is_ok() && value.get().starts_with('"')
    };
    members.iter().any(is_version)
}

fn malformed(cause: impl std::fmt::Display) -> KeyFileError {
    KeyFileError::malformed("Vault export", cause)
}

const fn not_json(what: &'static str) -> KeyFileError {
    KeyFileError::NeedsConversion {
        what,
        command: "vault read -format=json transit/export/signing-key/NAME",
    }
}

/// A lone PEM block in one of these would be read, and its number lost.
fn refuse_other_formats(text: &str) -> Result<(), KeyFileError> {
    let is_numbered = |line: &str, before, after| {
        let number = (line.split_once(before)).and_then(|(_, rest)| rest.split_once(after));
        number.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    let is_table_or_yaml = |line| is_numbered(line, "map[", ":") || is_numbered(line, "\"", "\":");
    match text::lines(text).any(is_table_or_yaml) {
        true => Err(not_json("Vault's table or YAML")),
        false => Ok(()),
    }
}

/// `None` for a file that is no such export. The answer's `data` will do without the rest.
pub fn read(file: &[u8]) -> Result<Option<Export>, KeyFileError> {
    if file.len() > MAX_FILE_BYTES {
        return Err(KeyFileError::TooLarge);
    }
    if asn1::is_der(file) {
        return Ok(None);
    }
    let text = text::without_comments(&text::to_ascii(file));
    let outer = match document(&text) {
        Ok(document) => members(document).unwrap_or_default(),
        Err(KeyFileError::Unrecognised) => return refuse_other_formats(&text).map(|()| None),
        Err(error) if text.contains("\"keys\"") => return Err(error),
        Err(_) => return Ok(None),
    };
    let data = outer.get("data").and_then(|data| members(data));
    let data = data.unwrap_or(outer);
    if is_numbered(&data) {
        return Err(not_json("an export's `keys` without its `type`"));
    }
    let keys = data.get("keys").and_then(|keys| members(keys));
    let Some(keys) = keys.filter(is_numbered) else {
        return Ok(None);
    };
    let type_name = data.get("type").and_then(|name| string(name));
    let type_name = type_name.ok_or_else(|| malformed("it has no `type`"))?;
    let algorithm =
        algorithm_of(&type_name).ok_or_else(|| KeyFileError::unsupported(&type_name))?;
    let mut versions = BTreeMap::new();
    for (name, value) in keys {
        let is_plain = |number: &u32| *number > 0 && number.to_string() == name;
        let number = name.parse().ok().filter(is_plain);
        let number = number.ok_or_else(|| malformed("a name in `keys` is no version's number"))?;
        let key = read_version(algorithm, value);
        let key = key.map_err(|cause| malformed(format_args!("version {number}: {cause}")))?;
        versions.insert(number, key);
    }
    Ok(Some(Export {
        algorithm,
        versions,
    }))
}

/// The exports of the public key and of the HMAC key have the same form. For Ed25519 either would
/// pass for a seed, so only the seed with its public key counts.
fn read_version(algorithm: Algorithm, value: &RawValue) -> Result<PrivateKeyFile, String> {
    const WRONG_KIND: &str = "it is not a private signing key; export the `signing-key`";
    let text = string(value).filter(|text| !text.is_empty());
    let text = text.ok_or("Vault holds no private key for it")?;
    let is_whole = |secret: &[u8]| match algorithm {
        Algorithm::Ecdsa(_) => false,
        Algorithm::Eddsa(_) => secret.len() == 64,
        _ => secret.len() == 32,
    };
    match read_encoded(&text, None).map_err(|error| error.to_string())? {
        Found::Private(key) => Ok(key),
        Found::Bare(secret) if is_whole(&secret) => Ok(PrivateKeyFile {
            key_type: algorithm.key_type(),
            is_bare: false,
            secret,
            claimed_public_keys: Vec::new(),
            claimed_hash: None,
        }),
        _ => Err(WRONG_KIND.into()),
    }
}

/// SEC1 in PEM for ECDSA. Otherwise base64 of the seed, which Ed25519's public key follows.
pub fn private_key_text(
    key_type: KeyType,
    secret: &[u8],
    public_key: &[u8],
) -> Result<Zeroizing<String>, KeyFileError> {
    if key_type.is_weierstrass() {
        return asn1::sec1_pem(key_type, secret, public_key);
    }
    let appended: &[u8] = match key_type {
        KeyType::Ed25519 => public_key,
        _ => &[],
    };
    let bytes = Zeroizing::new([secret, appended].concat());
    Ok(Base64::encode_string(&bytes).into())
}

/// SPKI in PEM for ECDSA, and otherwise base64 of the raw key.
pub fn public_key_text(key_type: KeyType, public_key: &[u8]) -> Result<String, KeyFileError> {
    match key_type.is_weierstrass() {
        true => asn1::public_key_pem(key_type, public_key),
        false => Ok(Base64::encode_string(public_key)),
    }
}

//! JSON Web Keys (RFC 7518, RFC 8037, RFC 8812, RFC 9964) and their thumbprints (RFC 7638).

use base64ct::{Base64UrlUnpadded, Encoding};
use serde::{Deserialize, Serialize};
use serde_json::error::Category;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::shape::UNCOMPRESSED;
use super::{Found, KeyFileError, KeyType, PrivateKeyFile, PublicKeyFile, Secret, text};
use crate::algorithm::{Algorithm, Shape};

/// Other members are ignored.
#[derive(Deserialize)]
struct Members {
    kty: Option<String>,
    crv: Option<String>,
    x: Option<String>,
    y: Option<String>,
    d: Option<Zeroizing<String>>,
    alg: Option<serde_json::Value>,
    r#pub: Option<String>,
    r#priv: Option<Zeroizing<String>>,
}

/// Whether a JWK of any type holds a private or a symmetric key.
pub fn is_secret_jwk(jwk: &serde_json::Value) -> bool {
    ["d", "k", "priv"]
        .iter()
        .any(|member| jwk.get(member).is_some())
}

fn malformed(cause: impl std::fmt::Display) -> KeyFileError {
    KeyFileError::malformed("JWK", cause)
}

fn missing(member: &str) -> KeyFileError {
    malformed(format_args!("`{member}` is missing"))
}

pub(super) fn read(json: &str) -> Result<Found, KeyFileError> {
    let key: Members = serde_json::from_str(json).map_err(|error| match error.classify() {
        // serde's own message would quote the value.
        Category::Data => malformed(format_args!(
            "a member is repeated or has the wrong type at line {} column {}",
            error.line(),
            error.column()
        )),
        _ => malformed(error),
    })?;
    let key_type = key.key_type()?;
    let (member, secret, has_public) = match key_type.shape() {
        Shape::Seeded { .. } => ("priv", &key.r#priv, key.r#pub.is_some()),
        _ => ("d", &key.d, key.x.is_some() || key.y.is_some()),
    };
    let Some(secret) = secret else {
        return PublicKeyFile::new(key_type, &key.public_key(key_type)?).map(Found::Public);
    };
    let public_key = has_public.then(|| key.public_key(key_type)).transpose()?;
    let secret = decode(member, Some(secret))?;
    PrivateKeyFile::new(key_type, &secret, public_key.as_deref()).map(Found::Private)
}

fn decode(member: &str, value: Option<&String>) -> Result<Secret, KeyFileError> {
    text::decode_base64(value.ok_or_else(|| missing(member))?)
        .ok_or_else(|| malformed(format_args!("`{member}` is not base64url")))
}

fn kty_of(key_type: KeyType) -> &'static str {
    match key_type.shape() {
        Shape::Weierstrass => "EC",
        Shape::Octets => "OKP",
        Shape::Seeded { .. } => "AKP",
    }
}

impl Members {
    fn key_type(&self) -> Result<KeyType, KeyFileError> {
        let kty = self.kty.as_deref().ok_or_else(|| missing("kty"))?;
        // Azure says where it keeps the key.
        let kty = kty.strip_suffix("-HSM").unwrap_or(kty);
        let name = match kty.to_ascii_uppercase().as_str() {
            "EC" | "OKP" => self.crv.as_deref().ok_or_else(|| missing("crv"))?,
            "AKP" => {
                (self.alg.as_ref().and_then(|alg| alg.as_str())).ok_or_else(|| missing("alg"))?
            }
            other @ ("RSA" | "OCT") => return Err(KeyFileError::unsupported(other)),
            _ => return Err(malformed("`kty` must be EC, OKP or AKP")),
        };
        let key_type = match name {
            "P-256K" => Some(KeyType::Secp256k1), // Azure's name
            _ => KeyType::of_name(name),
        };
        let key_type = key_type.ok_or_else(|| KeyFileError::unsupported(&format!("`{name}`")))?;
        let expected = kty_of(key_type);
        if !kty.eq_ignore_ascii_case(expected) {
            return Err(malformed(format_args!(
                "`kty` must be {expected} for {key_type}"
            )));
        }
        Ok(key_type)
    }

    fn public_key(&self, key_type: KeyType) -> Result<Vec<u8>, KeyFileError> {
        if let Shape::Seeded { .. } = key_type.shape() {
            return Ok(decode("pub", self.r#pub.as_ref())?.to_vec());
        }
        let x = key_type.fit("coordinate `x`", &decode("x", self.x.as_ref())?)?;
        if !key_type.is_weierstrass() {
            return Ok(x.to_vec());
        }
        let y = key_type.fit("coordinate `y`", &decode("y", self.y.as_ref())?)?;
        Ok([&[UNCOMPRESSED][..], &x, &y].concat())
    }
}

/// The required members of a public JWK, in the order that a thumbprint hashes them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Jwk {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alg: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crv: Option<&'static str>,
    pub kty: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#pub: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<String>,
}

fn encode(bytes: &[u8]) -> Option<String> {
    Some(Base64UrlUnpadded::encode_string(bytes))
}

impl Jwk {
    pub fn new(key_type: KeyType, public_key: &[u8]) -> Result<Self, KeyFileError> {
        key_type.check_public(public_key)?;
        let (kty, name) = (kty_of(key_type), Some(key_type.name()));
        Ok(match key_type.shape() {
            Shape::Octets => Self::octet_key(key_type.name(), public_key),
            Shape::Seeded { .. } => Self {
                kty,
                alg: name,
                r#pub: encode(public_key),
                ..Self::default()
            },
            Shape::Weierstrass if public_key[0] == UNCOMPRESSED => {
                let (x, y) = public_key[1..].split_at(key_type.width());
                Self {
                    kty,
                    crv: name,
                    x: encode(x),
                    y: encode(y),
                    ..Self::default()
                }
            }
            Shape::Weierstrass => {
                let format = "JWKs while they are compressed";
                return Err(KeyFileError::NoSuchForm { key_type, format });
            }
        })
    }

    /// The JWK whose thumbprint is a key's `kid`. A key with no registered form stands as an octet
    /// key on a curve named after its algorithm.
    pub fn of(algorithm: Algorithm, public_key: &[u8]) -> Self {
        let standard = algorithm
            .key_type()
            .and_then(|key_type| Self::new(key_type, public_key).ok());
        standard.unwrap_or_else(|| Self::octet_key(algorithm.name(), public_key))
    }

    fn octet_key(crv: &'static str, public_key: &[u8]) -> Self {
        Self {
            kty: "OKP",
            crv: Some(crv),
            x: encode(public_key),
            ..Self::default()
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a struct of strings serialises")
    }

    pub fn thumbprint(&self) -> String {
        Base64UrlUnpadded::encode_string(&Sha256::digest(self.to_json()))
    }
}

/// The public key as one line of JSON.
pub fn public_key_jwk(key_type: KeyType, public_key: &[u8]) -> Result<String, KeyFileError> {
    Ok(Jwk::new(key_type, public_key)?.to_json())
}

//! JSON Web Keys (RFC 7518, RFC 8037) and their thumbprints (RFC 7638).

use base64ct::{Base64UrlUnpadded, Encoding};
use serde::{Deserialize, Serialize};
use serde_json::error::Category;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::key_type::UNCOMPRESSED;
use super::{Found, KeyFileError, KeyType, PrivateKeyFile, PublicKeyFile, Secret, text};

/// Other members are ignored.
#[derive(Deserialize)]
struct Members {
    kty: Option<String>,
    crv: Option<String>,
    x: Option<String>,
    y: Option<String>,
    d: Option<Zeroizing<String>>,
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
    let Some(d) = &key.d else {
        return PublicKeyFile::new(key_type, &key.public_key(key_type)?).map(Found::Public);
    };
    let has_public = key.x.is_some() || key.y.is_some();
    let public_key = has_public.then(|| key.public_key(key_type)).transpose()?;
    PrivateKeyFile::new(key_type, &decode("d", Some(d))?, public_key.as_deref()).map(Found::Private)
}

fn decode(member: &str, value: Option<&String>) -> Result<Secret, KeyFileError> {
    text::decode_base64(value.ok_or_else(|| missing(member))?)
        .ok_or_else(|| malformed(format_args!("`{member}` is not base64url")))
}

fn kty_of(key_type: KeyType) -> &'static str {
    if key_type.is_weierstrass() {
        "EC"
    } else {
        "OKP"
    }
}

impl Members {
    fn key_type(&self) -> Result<KeyType, KeyFileError> {
        let kty = self.kty.as_deref().ok_or_else(|| missing("kty"))?;
        // Azure says where it keeps the key.
        let kty = kty.strip_suffix("-HSM").unwrap_or(kty);
        match kty.to_ascii_uppercase().as_str() {
            "EC" | "OKP" => {}
            other @ ("RSA" | "OCT" | "AKP") => return Err(KeyFileError::unsupported(other)),
            _ => return Err(malformed("`kty` must be EC or OKP")),
        }
        let crv = self.crv.as_deref().ok_or_else(|| missing("crv"))?;
        let key_type =
            KeyType::of_name(crv).ok_or_else(|| KeyFileError::unsupported(&format!("`{crv}`")))?;
        let expected = kty_of(key_type);
        if !kty.eq_ignore_ascii_case(expected) {
            return Err(malformed(format_args!(
                "`kty` must be {expected} for {key_type}"
            )));
        }
        Ok(key_type)
    }

    fn public_key(&self, key_type: KeyType) -> Result<Vec<u8>, KeyFileError> {
        let x = key_type.fit("coordinate `x`", &decode("x", self.x.as_ref())?)?;
        if !key_type.is_weierstrass() {
            return Ok(x.to_vec());
        }
        let y = key_type.fit("coordinate `y`", &decode("y", self.y.as_ref())?)?;
        Ok([&[UNCOMPRESSED][..], &x, &y].concat())
    }
}

/// The required members of a public JWK, in the order that a thumbprint hashes them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Jwk {
    pub crv: &'static str,
    pub kty: &'static str,
    pub x: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<String>,
}

impl Jwk {
    pub fn new(key_type: KeyType, public_key: &[u8]) -> Result<Self, KeyFileError> {
        key_type.check_public(public_key)?;
        if !key_type.is_weierstrass() {
            return Ok(Self::octet_key(key_type.name(), public_key));
        }
        if public_key[0] != UNCOMPRESSED {
            let format = "JWKs while they are compressed";
            return Err(KeyFileError::NoSuchForm { key_type, format });
        }
        let (x, y) = public_key[1..].split_at(key_type.width());
        Ok(Self {
            crv: key_type.name(),
            kty: kty_of(key_type),
            x: Base64UrlUnpadded::encode_string(x),
            y: Some(Base64UrlUnpadded::encode_string(y)),
        })
    }

    /// An `OKP` key: the public key as one string.
    pub fn octet_key(crv: &'static str, public_key: &[u8]) -> Self {
        Self {
            crv,
            kty: "OKP",
            x: Base64UrlUnpadded::encode_string(public_key),
            y: None,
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

//! An issuer of JWTs, and shorthands for roles.

use base64ct::{Base64UrlUnpadded, Encoding};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

pub use crate::custody::support::*;

pub const ISSUER: &str = "https://issuer.invalid";
pub const REFUSED: &str = "401 LOGIN_REFUSED";
pub const ENDED: &str = "401 INVALID_TOKEN";

pub fn base64url(bytes: impl AsRef<[u8]>) -> String {
    Base64UrlUnpadded::encode_string(bytes.as_ref())
}

/// `changes` replace members of `object`, and a null takes one out.
pub fn with(mut object: Value, changes: Value) -> Value {
    let members = object.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    object
}

pub fn now() -> u64 {
    jsonwebtoken::get_current_timestamp()
}

/// The Ed25519 key with this number, which is also its `kid`.
#[derive(Clone, Copy)]
pub struct IssuerKey(pub u8);

impl IssuerKey {
    fn key(self) -> SigningKey {
        SigningKey::from_bytes(&[self.0; 32])
    }

    pub fn jwk(self) -> Value {
        let x = base64url(self.key().verifying_key());
        json!({"kty": "OKP", "crv": "Ed25519", "kid": self.0.to_string(), "x": x})
    }

    pub fn jwks(self) -> String {
        json!({"keys": [self.jwk()]}).to_string()
    }

    pub fn sign(self, header: &[u8], claims: &[u8]) -> String {
        let signed = format!("{}.{}", base64url(header), base64url(claims));
        format!(
            "{signed}.{}",
            base64url(self.key().sign(signed.as_bytes()).to_bytes())
        )
    }

    pub fn jwt_with(self, header: Value, changes: Value) -> String {
        let header = with(json!({"alg": "EdDSA", "kid": self.0.to_string()}), header);
        self.sign(
            header.to_string().as_bytes(),
            claims(changes).to_string().as_bytes(),
        )
    }

    pub fn jwt(self, changes: Value) -> String {
        self.jwt_with(json!({}), changes)
    }
}

/// Those that [`role`] admits.
pub fn claims(changes: Value) -> Value {
    with(
        json!({"iss": ISSUER, "aud": "eccd", "sub": "team:api", "exp": now() + 3600}),
        changes,
    )
}

/// The role `r`, which signs with `k` and trusts the key 1.
pub fn role(changes: Value) -> Value {
    let role = json!({"name": "r", "keys": ["k"], "jobs": ["sign"], "issuer": ISSUER,
        "audience": "eccd", "subject": "team:*", "jwks": IssuerKey(1).jwks()});
    with(role, changes)
}

impl Client {
    pub async fn put_role(&self, changes: Value) -> Value {
        self.ok("POST /v1/roles", role(changes)).await
    }

    pub async fn login_verdict(&self, role: &str, jwt: &str) -> String {
        self.with(None)
            .verdict("POST /v1/login", json!({"role": role, "jwt": jwt}))
            .await
    }

    pub async fn log_in(&self, role: &str) -> Self {
        let request = json!({"role": role, "jwt": IssuerKey(1).jwt(json!({}))});
        self.with(self.with(None).ok("POST /v1/login", request).await["token"].as_str())
    }

    pub async fn make_token(&self, request: Value) -> Self {
        self.with(self.ok("POST /v1/tokens", request).await["token"].as_str())
    }
}

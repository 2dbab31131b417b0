//! Whom a role admits. These types are part of the store's format.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    /// How long a login lasts.
    pub ttl_ms: i64,
    pub admits: Admission,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Admission {
    Jwt(Arc<JwtRules>),
    /// A pattern for a name in the client's certificate.
    Certificate(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JwtRules {
    pub issuer: String,
    pub audience: String,
    /// A pattern, as are the values of `claims`.
    pub subject: String,
    pub claims: BTreeMap<String, String>,
    pub keys: KeySource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    /// A JWK Set.
    Given(String),
    Fetched(KeyAddress),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeyAddress {
    /// Without it, OIDC discovery at the issuer gives it.
    pub url: Option<String>,
    /// In PEM. Without it, the system's authorities are trusted.
    pub ca: Option<String>,
}

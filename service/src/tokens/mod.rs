//! Bearer tokens: the admin token in its file, and scoped tokens in the store.

mod admin;
mod scope;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use base64ct::{Base64UrlUnpadded, Encoding};
use sha2::{Digest as _, Sha256};
use zeroize::Zeroizing;

pub(crate) use admin::AdminTokenFile;
pub use admin::replace_admin_token;
pub use scope::Scope;
pub(crate) use scope::Span;

use crate::keys::Turns;
use crate::store::{DataKeys, TokenRecord, random_bytes};

/// The SHA-256 of a token. A token is 256 random bits, so a fast hash is enough, and what a
/// look-up by digest leaks does not help to find one.
pub(crate) type Digest = [u8; 32];

pub(crate) fn digest(token: &[u8]) -> Digest {
    Sha256::digest(token).into()
}

/// Lets secret scanners recognise a token.
const PREFIX: &str = "eccd_";

/// Whether `text` has the form of one of our tokens: 32 bytes take 43 digits.
pub(crate) fn is_secret(text: &str) -> bool {
    text.strip_prefix(PREFIX)
        .is_some_and(|digits| digits.len() == 43)
}

pub(crate) fn new_secret() -> Zeroizing<String> {
    let random = Zeroizing::new(Base64UrlUnpadded::encode_string(&random_bytes(32)));
    Zeroizing::new([PREFIX, &random].concat())
}

/// Milliseconds since 1970.
pub(crate) fn now_ms() -> i64 {
    let elapsed = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or(i64::MAX)
}

#[derive(Debug)]
pub struct Token {
    pub name: Arc<str>,
    pub keys: Scope,
    pub jobs: Scope,
    /// Seconds since 1970.
    pub created_at: i64,
    /// Milliseconds since 1970.
    pub expires_ms: Option<i64>,
    pub(crate) digest: Digest,
    pub(crate) listings: Turns,
}

impl Token {
    pub fn has_expired(&self) -> bool {
        self.expires_ms.is_some_and(|end| end <= now_ms())
    }

    pub(crate) fn seal(&self, data_key: &DataKeys) -> TokenRecord {
        let mut record = TokenRecord {
            name: self.name.to_string(),
            key_scope: self.keys.to_stored(),
            job_scope: self.jobs.to_stored(),
            created_at: self.created_at,
            expires_ms: self.expires_ms.unwrap_or(0),
            ..TokenRecord::default()
        };
        record.sealed = data_key.seal(&record.binding(), &self.digest);
        record
    }

    /// `None` if it was revoked, or altered in the database.
    pub(crate) fn open(record: &TokenRecord, data_key: &DataKeys) -> Option<Self> {
        let digest = data_key.open(&record.binding(), &record.sealed)?;
        Some(Self {
            name: record.name.as_str().into(),
            keys: Scope::from_stored(&record.key_scope),
            jobs: Scope::from_stored(&record.job_scope),
            created_at: record.created_at,
            expires_ms: (record.expires_ms != 0).then_some(record.expires_ms),
            digest: digest.as_slice().try_into().ok()?,
            listings: Turns::of_one_caller(),
        })
    }
}

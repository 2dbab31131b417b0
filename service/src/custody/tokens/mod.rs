//! Scoped tokens.

mod scope;

use std::sync::Arc;

use super::store::{DataKeys, TokenRecord, now_ms};
use super::turns::Turns;
use crate::token_text::Digest;
pub use scope::Scope;
pub(crate) use scope::Span;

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

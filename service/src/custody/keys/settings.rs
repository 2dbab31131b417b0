//! Changing a key's settings, which seals its versions anew.

use std::sync::Arc;

use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{KeySettings, StoredKey};

use super::Custody;
use super::schedule::MIN_PERIOD;

/// What is `None` stays as it is.
#[derive(Clone, Copy, Default)]
pub struct SettingsChange {
    pub published: Option<bool>,
    pub protected: Option<bool>,
    pub rotation_period: Option<u32>,
    pub deletion_allowed: Option<bool>,
    /// A manager cannot turn `protected` off.
    pub by_manager: bool,
}

/// The `alg` of a key that a JWK Set can hold.
pub(crate) fn jws_algorithm(algorithm: Algorithm) -> Result<&'static str> {
    algorithm.descriptor().jose.ok_or_else(|| {
        let message = format!(
            "a JWK Set holds keys that sign JSON Web Tokens, and this one is for {algorithm}"
        );
        Error::new(Reason::WrongPurpose, message)
    })
}

pub(super) fn check_settings(settings: KeySettings, algorithm: Algorithm) -> Result<()> {
    if settings.published {
        jws_algorithm(algorithm)?;
    }
    let (reason, why) = match algorithm {
        _ if settings.rotation_period == 0 => return Ok(()),
        Algorithm::Xmss(_) => (
            Reason::WrongPurpose,
            "is not for XMSS; rotate such a key as its leaves run out",
        ),
        Algorithm::Exchange(_) | Algorithm::Group(_) | Algorithm::Oprf(_) => (
            Reason::WrongPurpose,
            "is for signing and HPKE keys; this one's results would change unasked",
        ),
        _ if settings.rotation_period < MIN_PERIOD => (
            Reason::InvalidField,
            "must be at least an hour, or \"0s\" for never",
        ),
        _ => return Ok(()),
    };
    Err(Error::new(reason, format!("`rotation_period` {why}")))
}

impl Custody {
    pub async fn configure_key(
        &self,
        name: &str,
        change: SettingsChange,
    ) -> Result<Arc<StoredKey>> {
        self.change_key(name, |record, data_key| {
            let old = record.vouched_settings(data_key)?;
            let settings = KeySettings {
                published: change.published.unwrap_or(old.published),
                protected: change.protected.unwrap_or(old.protected),
                rotation_period: change.rotation_period.unwrap_or(old.rotation_period),
                deletion_allowed: change.deletion_allowed.unwrap_or(old.deletion_allowed),
            };
            if change.by_manager && old.protected && !settings.protected {
                let message = "only the admin token can turn `protected` off";
                return Err(Error::new(Reason::AdminRequired, message));
            }
            check_settings(settings, record.algorithm.parse()?)?;
            for at in 0..record.versions.len() {
                if settings.protected {
                    record.call_off_deletion(record.versions[at].version, data_key);
                }
                // A damaged version is left as it is.
                if let Some(secret) = record.open(&record.versions[at], data_key) {
                    record.seal(at, &secret, settings, data_key);
                }
            }
            Ok(())
        })
        .await
    }
}

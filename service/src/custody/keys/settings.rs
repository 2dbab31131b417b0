//! Changing a key's settings, which seals its versions anew.

use std::sync::Arc;

use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{KeySettings, StoredKey};

use super::Custody;

/// What is `None` stays as it is.
#[derive(Clone, Copy, Default)]
pub struct SettingsChange {
    pub published: Option<bool>,
    pub protected: Option<bool>,
    pub rotation_period: Option<u32>,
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
    if settings.rotation_period > 0 && matches!(algorithm, Algorithm::Xmss(_)) {
        let message = "an XMSS key takes no `rotation_period`; rotate it as its leaves run out";
        return Err(Error::new(Reason::WrongPurpose, message));
    }
    Ok(())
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
            };
            check_settings(settings, record.algorithm.parse()?)?;
            for at in 0..record.versions.len() {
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

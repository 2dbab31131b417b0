//! The changes that an admin can make. Each is durable, and in service here, when it returns.

use std::sync::Arc;
use std::time::Duration;

use eccd_engine::algorithm::PrivateKey;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{StoredKey, name};
use eccd_engine::keys::{no_such_version, retired, unreadable};
use zeroize::Zeroizing;

use super::{Custody, Errand, Turns, no_such_key};
use crate::custody::store::now_ms;
use crate::custody::store::{DataKeys, KeyRecord, TokenRecord, VersionRecord};
use crate::custody::tokens::{Scope, Token};

impl KeyRecord {
    fn check_exists(&self) -> Result<()> {
        if self.versions.is_empty() {
            return Err(no_such_key(&self.name));
        }
        Ok(())
    }

    pub(super) fn version_mut(&mut self, number: u32) -> Result<&mut VersionRecord> {
        self.check_exists()?;
        let at = self
            .position(number)
            .ok_or_else(|| no_such_version(&self.name, number))?;
        Ok(&mut self.versions[at])
    }

    fn add_version(&mut self, key: &PrivateKey, activate: bool, data_key: &DataKeys) -> Result<()> {
        let exhausted = || {
            Error::new(
                Reason::InvalidField,
                "this `name` has used up its version numbers",
            )
        };
        let version = self.last_version.checked_add(1).ok_or_else(exhausted)?;
        self.versions.push(VersionRecord {
            version,
            activated: activate,
            retired: false,
            created_at: now_ms() / 1000,
            next_leaf: 0,
            generated_percent: 0,
            closed: false,
            sealed: data_key.seal(&self.binding(version), key.secret()),
        });
        self.last_version = version;
        // The old version goes on signing while an XMSS key is generated.
        let must_wait = self.versions.len() > 1 && matches!(key, PrivateKey::Xmss(_));
        if activate && !must_wait {
            self.current_version = version;
        }
        Ok(())
    }
}

impl Custody {
    async fn change_key(
        &self,
        name: &str,
        edit: impl FnOnce(&mut KeyRecord, &DataKeys) -> Result<()>,
    ) -> Result<Arc<StoredKey>> {
        name::check("name", name)?;
        self.edit_key(Errand::Change, name, edit)
            .await?
            .ok_or_else(|| no_such_key(name))
    }

    pub async fn create_key(
        &self,
        name: &str,
        key: &PrivateKey,
        exportable: bool,
    ) -> Result<Arc<StoredKey>> {
        self.change_key(name, |record, data_key| {
            if !record.versions.is_empty() {
                let message = format!("the key `{name}` exists; rotate it, or choose another name");
                return Err(Error::new(Reason::KeyExists, message));
            }
            record.algorithm = key.algorithm().name().into();
            record.exportable = exportable;
            record.add_version(key, true, data_key)
        })
        .await
    }

    pub async fn rotate_key(
        &self,
        name: &str,
        key: &PrivateKey,
        activate: bool,
    ) -> Result<Arc<StoredKey>> {
        self.change_key(name, |record, data_key| {
            record.check_exists()?;
            if record.algorithm != key.algorithm().name() {
                let message = format!("the key `{name}` is not for {}", key.algorithm());
                return Err(Error::new(Reason::WrongPurpose, message));
            }
            // A new version must not vouch for a flag that was altered in the database.
            let opens = |old: &VersionRecord| {
                data_key
                    .open(&record.binding(old.version), &old.sealed)
                    .is_some()
            };
            if !record.versions.iter().any(opens) {
                return Err(unreadable(name, record.current_version));
            }
            record.add_version(key, activate, data_key)
        })
        .await
    }

    pub async fn activate_key(&self, name: &str, number: u32) -> Result<Arc<StoredKey>> {
        self.change_key(name, |record, _| {
            if record.version_mut(number)?.retired {
                return Err(retired(name, number));
            }
            // This choice overrides an earlier rotation that is still being generated.
            for at in 0..record.versions.len() {
                record.versions[at].activated &= !record.awaits(&record.versions[at]);
            }
            record.version_mut(number)?.activated = true;
            record.current_version = number;
            Ok(())
        })
        .await
    }

    /// Retires a version, or restores it to the state that it would otherwise have.
    pub async fn set_retired(
        &self,
        name: &str,
        number: u32,
        retired: bool,
    ) -> Result<Arc<StoredKey>> {
        self.change_key(name, |record, _| {
            record.version_mut(number)?.retired = retired;
            Ok(())
        })
        .await
    }

    /// Destroys one version, or else the whole key.
    pub async fn delete_key(&self, name: &str, number: Option<u32>) -> Result<()> {
        name::check("name", name)?;
        let delete = |record: &mut KeyRecord, _: &DataKeys| {
            record.check_exists()?;
            let Some(number) = number else {
                record.versions.clear();
                return Ok(());
            };
            record.version_mut(number)?;
            if number == record.current_version {
                let message = format!(
                    "version {number} is the current one; activate another, or delete the whole key"
                );
                return Err(Error::new(Reason::VersionIsCurrent, message));
            }
            record.versions.retain(|version| version.version != number);
            Ok(())
        };
        self.edit_key(Errand::Change, name, delete).await.map(drop)
    }

    /// Gives the token and its secret, which is kept nowhere. An expired token's name is free.
    pub async fn create_token(
        &self,
        name: &str,
        keys: Scope,
        jobs: Scope,
        ttl: Option<Duration>,
    ) -> Result<(Token, Zeroizing<String>)> {
        name::check("name", name)?;
        let (secret, now) = (crate::token_text::new_secret(), now_ms());
        let token = Token {
            name: name.into(),
            keys,
            jobs,
            created_at: now / 1000,
            expires_ms: ttl
                .map(|ttl| now.saturating_add(ttl.as_millis().try_into().unwrap_or(i64::MAX))),
            digest: crate::token_text::digest(secret.as_bytes()),
            listings: Turns::of_one_caller(),
        };
        self.edit_token(Errand::Change, name, |old, data_key| {
            if old
                .and_then(|old| Token::open(&old, data_key))
                .is_some_and(|old| !old.has_expired())
            {
                let message =
                    format!("the token `{name}` exists; revoke it, or choose another name");
                return Err(Error::new(Reason::TokenExists, message));
            }
            Ok(token.seal(data_key))
        })
        .await?;
        Ok((token, secret))
    }

    pub async fn revoke_token(&self, name: &str) -> Result<()> {
        name::check("name", name)?;
        self.edit_token(Errand::Revocation, name, |old, _| match old {
            Some(_) => Ok(TokenRecord::revoked(name)),
            None => Err(Error::new(
                Reason::TokenNotFound,
                format!("there is no token named `{name}`"),
            )),
        })
        .await
    }
}

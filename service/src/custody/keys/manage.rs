//! The changes that an admin can make. Each is durable, and in service here, when it returns.

use std::sync::Arc;

use eccd_engine::algorithm::PrivateKey;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{KeySettings, Notes, StoredKey, name};
use eccd_engine::keys::{no_such_version, retired, unreadable};

use super::schedule::STAGING;
use super::settings::check_settings;
use super::{Custody, Errand, no_such_key};
use crate::clock::now_seconds;
use crate::custody::store::{DataKeys, KeyRecord, VersionRecord};

/// Leaves a name more numbers than it can ever use.
const MAX_CHOSEN_VERSION: u32 = 1_000_000_000;

/// The secret of a new version, and the number that an import asks for.
#[derive(Clone, Copy)]
pub struct NewVersion<'a> {
    pub key: &'a PrivateKey,
    pub number: Option<u32>,
}

impl<'a> From<&'a PrivateKey> for NewVersion<'a> {
    fn from(key: &'a PrivateKey) -> Self {
        Self { key, number: None }
    }
}

impl KeyRecord {
    /// Makes `number`, if there is one, the next to be given.
    fn skip_to(&mut self, number: Option<u32>) -> Result<()> {
        match number {
            Some(number) if number <= self.last_version => {
                let message = format!(
                    "`version` must be above {}: a name never uses a number twice",
                    self.last_version
                );
                return Err(Error::new(Reason::InvalidField, message));
            }
            Some(number) if number > MAX_CHOSEN_VERSION => {
                let message = format!("`version` can be at most {MAX_CHOSEN_VERSION}");
                return Err(Error::new(Reason::InvalidField, message));
            }
            Some(number) => self.last_version = number - 1,
            None => {}
        }
        Ok(())
    }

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

    /// A new seal must not vouch for a flag or a setting that was altered in the database.
    pub(super) fn vouched_settings(&self, data_key: &DataKeys) -> Result<KeySettings> {
        self.check_exists()?;
        self.settings(data_key)
            .ok_or_else(|| unreadable(&self.name, self.current_version))
    }

    /// `now` is in seconds, here and below.
    fn add_version(
        &mut self,
        key: &PrivateKey,
        settings: KeySettings,
        notes: &Notes,
        now: i64,
        data_key: &DataKeys,
    ) -> Result<&mut VersionRecord> {
        let exhausted = || {
            Error::new(
                Reason::InvalidField,
                "this `name` has used up its version numbers",
            )
        };
        self.last_version = self.last_version.checked_add(1).ok_or_else(exhausted)?;
        let at = self.versions.len();
        self.versions.push(VersionRecord {
            version: self.last_version,
            created_at: now,
            ..VersionRecord::default()
        });
        self.versions[at].write_notes(notes);
        self.seal(at, key.secret(), settings, data_key);
        Ok(&mut self.versions[at])
    }

    /// Adds a version that becomes current by itself, once every replica and cache has it.
    pub(super) fn stage(&mut self, key: &PrivateKey, now: i64, data_key: &DataKeys) -> Result<()> {
        let settings = self.vouched_settings(data_key)?;
        self.add_version(key, settings, Notes::NONE, now, data_key)?
            .activates_at = now + i64::from(STAGING);
        Ok(())
    }

    /// See [`Custody::rotate_key`] for `activate`.
    fn rotate(
        &mut self,
        key: &PrivateKey,
        activate: Option<bool>,
        now: i64,
        data_key: &DataKeys,
    ) -> Result<()> {
        self.check_exists()?;
        if self.algorithm != key.algorithm().name() {
            let message = format!("the key `{}` is not for {}", self.name, key.algorithm());
            return Err(Error::new(Reason::WrongPurpose, message));
        }
        let settings = self.vouched_settings(data_key)?;
        let current = self.position(self.current_version);
        let can_sign_meanwhile = current.is_some_and(|at| !self.versions[at].retired);
        if activate.is_none() && settings.published && can_sign_meanwhile {
            return self.stage(key, now, data_key);
        }
        let version = self.add_version(key, settings, Notes::NONE, now, data_key)?;
        match activate {
            Some(false) => {}
            // The old version goes on signing while this one is generated.
            _ if matches!(key, PrivateKey::Xmss(_)) => version.activated = true,
            _ => self.make_current(self.last_version, u32::MAX)?,
        }
        Ok(())
    }

    pub(super) fn set_retired(&mut self, number: u32, retired: bool) -> Result<()> {
        let version = self.version_mut(number)?;
        version.retired = retired;
        if retired {
            // It leaves the JWK Set, so caches may lack it when its time comes.
            version.activates_at = 0;
        }
        Ok(())
    }

    /// The versions up to `overridden` no longer become current by themselves.
    pub(super) fn make_current(&mut self, number: u32, overridden: u32) -> Result<()> {
        self.version_mut(number)?.activated = true;
        self.current_version = number;
        for version in &mut self.versions {
            if version.version <= overridden {
                version.activates_at = 0;
            }
        }
        Ok(())
    }
}

impl Custody {
    pub(super) async fn change_key(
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
        new: impl Into<NewVersion<'_>>,
        exportable: bool,
        settings: KeySettings,
    ) -> Result<Arc<StoredKey>> {
        self.create_noted_key(name, new.into(), exportable, settings, Notes::NONE)
            .await
    }

    /// `notes` has no alias.
    pub(crate) async fn create_noted_key(
        &self,
        name: &str,
        NewVersion { key, number }: NewVersion<'_>,
        exportable: bool,
        settings: KeySettings,
        notes: &Notes,
    ) -> Result<Arc<StoredKey>> {
        check_settings(settings, key.algorithm())?;
        self.change_key(name, |record, data_key| {
            if !record.versions.is_empty() {
                let message = format!("the key `{name}` exists; rotate it, or choose another name");
                return Err(Error::new(Reason::KeyExists, message));
            }
            record.algorithm = key.algorithm().name().into();
            record.exportable = exportable;
            record.skip_to(number)?;
            record.add_version(key, settings, notes, now_seconds(), data_key)?;
            record.make_current(record.last_version, u32::MAX)
        })
        .await
    }

    /// With no `activate`, the new version becomes current as soon as no verifier would miss it.
    pub async fn rotate_key(
        &self,
        name: &str,
        new: impl Into<NewVersion<'_>>,
        activate: impl Into<Option<bool>>,
    ) -> Result<Arc<StoredKey>> {
        let NewVersion { key, number } = new.into();
        self.change_key(name, |record, data_key| {
            record.skip_to(number)?;
            record.rotate(key, activate.into(), now_seconds(), data_key)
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
            record.make_current(number, u32::MAX)
        })
        .await
    }

    /// Retires a version, or restores it to the state that it would otherwise have, which calls off
    /// its deletion.
    pub async fn set_retired(
        &self,
        name: &str,
        number: u32,
        retired: bool,
    ) -> Result<Arc<StoredKey>> {
        self.change_key(name, |record, data_key| {
            if !retired {
                record.call_off_deletion(number, data_key);
            }
            record.set_retired(number, retired)
        })
        .await
    }

    pub(super) fn check_unprotected(&self, record: &KeyRecord, data_key: &DataKeys) -> Result<()> {
        record.check_exists()?;
        let name = &record.name;
        let is_protected = match record.settings(data_key) {
            Some(settings) => settings.protected,
            // Nothing vouches for either answer, and the damage may yet be mended.
            None => {
                record
                    .versions
                    .iter()
                    .any(|version| version.settings.protected)
                    || self
                        .last_known_key(name)
                        .is_some_and(|key| key.settings.protected)
            }
        };
        if is_protected {
            let message = format!("the key `{name}` is protected; turn `protected` off first");
            return Err(Error::new(Reason::KeyProtected, message));
        }
        Ok(())
    }

    pub(super) fn destroy(
        &self,
        record: &mut KeyRecord,
        number: Option<u32>,
        data_key: &DataKeys,
    ) -> Result<()> {
        self.check_unprotected(record, data_key)?;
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
    }

    /// Destroys one version, or else the whole key.
    pub async fn delete_key(&self, name: &str, number: Option<u32>) -> Result<()> {
        name::check("name", name)?;
        let delete =
            |record: &mut KeyRecord, data_key: &DataKeys| self.destroy(record, number, data_key);
        self.edit_key(Errand::Change, name, delete).await.map(drop)
    }
}

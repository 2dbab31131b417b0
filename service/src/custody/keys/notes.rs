//! A version's description and its scheduled deletion. Each change seals the version anew.

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{Notes, unreadable};

use super::Custody;
use crate::custody::store::{DataKeys, KeyRecord, VersionRecord};

/// While a deletion is pending, only its cancellation is allowed.
pub enum VersionChange {
    Enable,
    Disable,
    Describe(String),
    /// At this time, in seconds since 1970.
    ScheduleDeletion(i64),
    /// Leaves the version retired.
    CancelDeletion,
}

pub(crate) fn deletion_pending() -> Error {
    let message = "the key is pending deletion; cancel that first";
    Error::new(Reason::VersionRetired, message)
}

impl VersionRecord {
    fn read_notes(&self) -> Option<Notes> {
        match self.notes.as_str() {
            "" => Some(Notes::default()),
            json => serde_json::from_str(json).ok(),
        }
    }

    /// For a version that is then sealed.
    pub(super) fn write_notes(&mut self, notes: &Notes) {
        self.notes = match notes == Notes::NONE {
            true => String::new(),
            false => serde_json::to_string(notes).expect("its maps have string keys"),
        };
    }

    /// What the row says, which nothing has vouched for.
    fn claims_deletion(&self) -> bool {
        self.read_notes()
            .is_some_and(|notes| notes.deletes_at.is_some())
    }
}

impl KeyRecord {
    /// `None` unless the version's seal vouches for them.
    pub(super) fn notes(&self, version: &VersionRecord, data_key: &DataKeys) -> Option<Notes> {
        self.open(version, data_key)?;
        version.read_notes()
    }

    pub(super) fn edit_notes<T>(
        &mut self,
        number: u32,
        data_key: &DataKeys,
        edit: impl FnOnce(&mut Notes) -> Result<T>,
    ) -> Result<T> {
        self.version_mut(number)?;
        let at = self.position(number).expect("it has just been found");
        let version = &self.versions[at];
        let opened = self.open(version, data_key).zip(version.read_notes());
        let (secret, mut notes) = opened.ok_or_else(|| unreadable(&self.name, number))?;
        let outcome = edit(&mut notes)?;
        self.versions[at].write_notes(&notes);
        self.seal(at, &secret, self.versions[at].settings, data_key);
        Ok(outcome)
    }

    /// A damaged version is left as it is: the schedule does not delete one.
    pub(super) fn call_off_deletion(&mut self, number: u32, data_key: &DataKeys) {
        if (self.version_mut(number)).is_ok_and(|version| version.claims_deletion()) {
            let cancel = |notes: &mut Notes| Ok(notes.deletes_at.take());
            self.edit_notes(number, data_key, cancel).ok();
        }
    }

    /// The current version goes last, and the key with it.
    fn check_can_go(&self, number: u32) -> Result<()> {
        let stays = |other: &VersionRecord| other.version != number && !other.claims_deletion();
        if number == self.current_version && self.versions.iter().any(stays) {
            let message = format!(
                "this is the current version of the key `{}`; activate another, \
                 or schedule the deletion of the others first",
                self.name
            );
            return Err(Error::new(Reason::VersionIsCurrent, message));
        }
        Ok(())
    }
}

impl Custody {
    pub async fn change_version(
        &self,
        name: &str,
        number: u32,
        change: VersionChange,
    ) -> Result<()> {
        use VersionChange::*;
        let edit = |record: &mut KeyRecord, data_key: &DataKeys| {
            if let ScheduleDeletion(_) = change {
                self.check_unprotected(record, data_key)?;
                record.check_can_go(number)?;
            }
            let retired = record.edit_notes(number, data_key, |notes| {
                match (change, notes.deletes_at) {
                    (CancelDeletion, Some(_)) => notes.deletes_at = None,
                    (CancelDeletion, None) => {
                        let message = "the key is not pending deletion";
                        return Err(Error::new(Reason::VersionRetired, message));
                    }
                    (_, Some(_)) => return Err(deletion_pending()),
                    (ScheduleDeletion(time), None) => notes.deletes_at = Some(time),
                    (Disable, None) => {}
                    (Enable, None) => return Ok(Some(false)),
                    (Describe(text), None) => {
                        notes.description = text;
                        return Ok(None);
                    }
                }
                Ok(Some(true))
            })?;
            retired.map_or(Ok(()), |retired| record.set_retired(number, retired))
        };
        self.change_key(name, edit).await.map(drop)
    }
}

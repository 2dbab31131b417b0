//! A stored key as jobs see it: in memory, expanded and never changed.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::{KeySlot, LastUse, Notes};
use crate::algorithm::{Algorithm, PrivateKey};
use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Staged,
    Current,
    Previous,
    Retired,
}

impl State {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Staged => "staged",
            Self::Current => "current",
            Self::Previous => "previous",
            Self::Retired => "retired",
        }
    }
}

/// A UUID that names one version of one key for ever.
pub type VersionId = [u8; 16];

#[derive(Clone, Debug)]
pub struct Version {
    pub number: u32,
    pub id: VersionId,
    pub state: State,
    /// Seconds since 1970.
    pub created_at: i64,
    /// For XMSS, as are the next two.
    pub next_leaf: u64,
    pub generated_percent: u32,
    /// It verifies and does not sign.
    pub closed: bool,
    /// Shared by every snapshot that has this version.
    pub key: Arc<PrivateKey>,
    /// For its faster form, while it is in use.
    pub slot: Arc<KeySlot>,
    /// Shared like `key`.
    pub last_use: Arc<LastUse>,
    pub notes: Option<Arc<Notes>>,
}

impl Version {
    pub fn notes(&self) -> &Notes {
        self.notes.as_deref().unwrap_or(Notes::NONE)
    }

    /// False only for an XMSS key whose generation has not ended.
    pub fn is_generated(&self) -> bool {
        !self.key.public_key().is_empty()
    }

    /// For an XMSS key: the leaves that nobody has reserved, and those that this replica has.
    pub fn signatures_left(&self) -> Option<u64> {
        let PrivateKey::Xmss(signer) = &*self.key else {
            return None;
        };
        if self.closed {
            return Some(0);
        }
        let free = signer.key().set().capacity().saturating_sub(self.next_leaf);
        Some(free + signer.leaves_in_hand())
    }
}

/// What the admin may change about a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeySettings {
    /// Anyone may read its JWK Set.
    pub published: bool,
    /// Neither it nor a version of it can be deleted.
    pub protected: bool,
    /// In seconds; 0 for never.
    pub rotation_period: u32,
    /// Transit deletes a key only with this. It does not override `protected`.
    pub deletion_allowed: bool,
}

#[derive(Debug)]
pub struct StoredKey {
    pub name: Arc<str>,
    pub algorithm: Algorithm,
    pub exportable: bool,
    pub settings: KeySettings,
    pub current_version: u32,
    /// The staged versions that become current by themselves, each with its time in seconds.
    pub activations: Vec<(u32, i64)>,
    /// In ascending order.
    pub versions: Vec<Version>,
    /// Versions that are damaged, or sealed under a master key that this replica lacks.
    pub unreadable: Vec<u32>,
    /// Its JWK Set, written once however many verifiers ask for it.
    pub jwks_json: OnceLock<Bytes>,
}

pub fn no_such_version(name: &str, number: u32) -> Error {
    Error::new(
        Reason::VersionNotFound,
        format!("the key `{name}` has no version {number}"),
    )
}

pub fn retired(name: &str, number: u32) -> Error {
    let message = format!("version {number} of the key `{name}` is retired; restore it first");
    Error::new(Reason::VersionRetired, message)
}

pub fn unreadable(name: &str, number: u32) -> Error {
    let message = format!(
        "version {number} of the key `{name}` does not decrypt: \
         it is damaged, or this server lacks the current master key"
    );
    Error::new(Reason::KeyUnreadable, message)
}

impl StoredKey {
    pub fn find(&self, number: u32) -> Option<&Version> {
        let at = self
            .versions
            .binary_search_by_key(&number, |version| version.number);
        at.ok().map(|at| &self.versions[at])
    }

    /// The version that serves a job: the one asked for, or else the current one.
    #[inline]
    pub fn version(&self, asked: Option<u32>) -> Result<&Version> {
        let (name, number) = (&self.name, asked.unwrap_or(self.current_version));
        match self.find(number) {
            Some(version) if version.state != State::Retired => Ok(version),
            Some(_) if asked.is_some() => Err(retired(name, number)),
            Some(_) => Err(Error::new(
                Reason::KeyDisabled,
                format!("the key `{name}` is disabled: its current version, {number}, is retired"),
            )),
            None if self.unreadable.contains(&number) => Err(unreadable(name, number)),
            None => Err(no_such_version(name, number)),
        }
    }

    /// As [`StoredKey::version`], for a job that would not notice a wrong one.
    pub fn unambiguous_version(&self, asked: Option<u32>) -> Result<&Version> {
        let has_several = || self.versions.len() + self.unreadable.len() > 1;
        if asked.is_none() && (has_several() || self.settings.rotation_period > 0) {
            let message = format!(
                "missing field `key_version`: the key `{}` has several versions or rotates by itself, \
                 and this job cannot notice a wrong one",
                self.name
            );
            return Err(Error::new(Reason::MissingField, message));
        }
        self.version(asked)
    }

    /// The versions in service, newest first.
    pub fn serving(&self) -> impl Iterator<Item = &Version> {
        self.versions
            .iter()
            .rev()
            .filter(|version| version.state != State::Retired)
    }
}

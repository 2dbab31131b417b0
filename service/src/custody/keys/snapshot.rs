//! Every key and token in memory, as of one revision of the store.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use eccd_engine::algorithm::{Algorithm, PrivateKey};
use eccd_engine::keys::{KeySettings, Notes, State, StoredKey, Version};
use eccd_ffi::Engine;
use rpds::{QueueSync, RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::directory::{Directory, version_id};
use super::index::Index;
use super::schedule::{is_full, next_step};
use super::xmss::XmssSigner;
use crate::custody::store::{DataKeys, HISTORY, KeyRecord, Page, TokenRecord, VersionRecord};
use crate::custody::tokens::{Id, Token};
use crate::token_text::Digest;

#[derive(Clone, Default)]
pub(super) struct Snapshot {
    pub keys: Index<Arc<str>, Arc<StoredKey>>,
    /// The same keys in order, for listings.
    pub keys_by_name: RedBlackTreeMapSync<Arc<str>, Arc<StoredKey>>,
    pub directory: Directory,
    /// The keys that are to change by themselves, soonest first.
    pub agenda: RedBlackTreeSetSync<(i64, Arc<str>)>,
    /// Roles are among them.
    pub tokens: RedBlackTreeMapSync<Arc<str>, Arc<Token>>,
    /// The roles that the admin made and that admit by a certificate.
    pub certificate_roles: RedBlackTreeMapSync<Arc<str>, Arc<Token>>,
    pub tokens_by_digest: Index<Digest, Arc<Token>>,
    pub tokens_by_id: Index<Id, Arc<Token>>,
    /// The tokens that were last seen to go, oldest first.
    revoked: QueueSync<Digest>,
}

impl Snapshot {
    /// A start for loading the store again.
    pub fn emptied(&self) -> Self {
        Self {
            revoked: self.revoked.clone(),
            ..Self::default()
        }
    }

    /// Removes the tokens that were revoked once, and gives their names.
    pub fn revoke_again(&mut self) -> Vec<Arc<str>> {
        let revived = self
            .revoked
            .iter()
            .filter_map(|digest| self.tokens_by_digest.get(digest));
        let names: Vec<_> = revived.map(|token| token.name.clone()).collect();
        for name in &names {
            self.remove_token(name);
        }
        names
    }

    fn remove_token(&mut self, name: &str) {
        if let Some(token) = self.tokens.get(name) {
            self.tokens_by_digest.remove(&token.digest);
            self.tokens_by_id.remove(&token.id);
            self.certificate_roles.remove_mut(name);
            self.tokens.remove_mut(name);
        }
    }

    /// Whether an XMSS version would sign with leaves that `earlier` knew to be taken.
    pub fn has_lost_leaves_of(&self, earlier: &Self) -> bool {
        self.keys_by_name.values().any(|key| {
            let before = |version: &Version| earlier.keys.get(&key.name)?.find(version.number);
            key.versions.iter().any(|now| {
                !now.closed && before(now).is_some_and(|before| now.next_leaf < before.next_leaf)
            })
        })
    }

    /// A record that does not open is left out of service, and harms no other.
    pub fn apply(&mut self, page: Page, data_key: &DataKeys, engine: &Engine) {
        let mut by_algorithm: HashMap<Algorithm, Vec<KeyRecord>> = HashMap::new();
        for record in page.keys {
            match record.algorithm.parse() {
                Ok(algorithm) if !record.versions.is_empty() => {
                    by_algorithm.entry(algorithm).or_default().push(record);
                }
                _ => {
                    self.drop_from_agenda(&record.name);
                    let old = self.keys.remove(record.name.as_str());
                    self.directory.replace(old.as_deref(), None);
                    self.keys_by_name.remove_mut(record.name.as_str());
                    if !record.versions.is_empty() {
                        tracing::error!(key = ?record.name, "a stored key needs a newer eccd");
                    }
                }
            }
        }
        for (algorithm, records) in by_algorithm {
            self.apply_keys(algorithm, &records, data_key, engine);
        }
        for record in &page.tokens {
            self.apply_token(record, data_key);
        }
    }

    fn drop_from_agenda(&mut self, name: &str) {
        if let Some(key) = self.keys.get(name)
            && let Some((time, _)) = next_step(key)
        {
            self.agenda.remove_mut(&(time, key.name.clone()));
        }
    }

    /// A version number is never used again, so a loaded version cannot be out of date, unless it
    /// was still being generated. Closing a version gives up the leaves that were reserved here.
    fn loaded(&self, record: &KeyRecord, stored: &VersionRecord) -> Option<Arc<PrivateKey>> {
        let known = self.keys.get(record.name.as_str())?;
        let same =
            known.algorithm.name() == record.algorithm && known.exportable == record.exportable;
        Some(
            known
                .find(stored.version)
                .filter(|version| {
                    same && version.is_generated() && version.closed == stored.closed
                })?
                .key
                .clone(),
        )
    }

    /// Expands all new versions in one call, so that they fill the lanes.
    fn apply_keys(
        &mut self,
        algorithm: Algorithm,
        records: &[KeyRecord],
        data_key: &DataKeys,
        engine: &Engine,
    ) {
        let (mut slots, mut waiting, mut secrets) = (Vec::new(), Vec::new(), Vec::new());
        for record in records {
            for version in &record.versions {
                let loaded = self.loaded(record, version);
                if loaded.is_none()
                    && let Some(secret) = record.open(version, data_key)
                {
                    waiting.push(slots.len());
                    secrets.push(secret);
                }
                slots.push(loaded);
            }
        }
        let keys = match algorithm {
            Algorithm::Xmss(set) => secrets
                .iter()
                .map(|secret| XmssSigner::load(set, secret))
                .collect(),
            _ => algorithm.load(engine, &secrets).keys,
        };
        // Cloned, since a move would leave the secret in the vector unwiped.
        for (slot, key) in waiting.into_iter().zip(&keys) {
            slots[slot] = key.as_ref().ok().cloned().map(Arc::new);
        }
        let mut slots = slots.into_iter();
        for record in records {
            // Loaded versions serve on when the record does not open, and so do their settings.
            let last_known = || Some(self.keys.get(record.name.as_str())?.settings);
            let settings = record
                .settings(data_key)
                .or_else(last_known)
                .unwrap_or_default();
            let known = self.keys.get(record.name.as_str());
            let key = assemble(algorithm, record, settings, known, data_key, &mut slots);
            let key = Arc::new(key);
            self.directory
                .replace(known.map(|known| &**known), Some(&key));
            if is_full(&key) {
                tracing::error!(key = ?record.name, "a key has too many versions to rotate by itself; delete old ones");
            }
            self.drop_from_agenda(&key.name);
            if let Some((time, _)) = next_step(&key) {
                self.agenda.insert_mut((time, key.name.clone()));
            }
            self.keys_by_name.insert_mut(key.name.clone(), key.clone());
            self.keys.insert(key.name.clone(), key);
        }
    }

    fn apply_token(&mut self, record: &TokenRecord, data_key: &DataKeys) {
        let mut token = Token::open(record, data_key);
        if let Some(old) = self.tokens.get(record.name.as_str()) {
            if let Some(new) = token.as_mut().filter(|new| new.id == old.id) {
                new.meters = old.meters.clone();
            }
            if record.sealed.is_empty()
                || token.as_ref().is_some_and(|new| new.digest != old.digest)
            {
                self.revoked.enqueue_mut(old.digest);
            }
            if self.revoked.len() > HISTORY as usize {
                self.revoked.dequeue_mut();
            }
        }
        self.remove_token(&record.name);
        if let Some(token) = token.map(Arc::new) {
            self.tokens.insert_mut(token.name.clone(), token.clone());
            if token.maker.is_none() && token.certificate_san().is_some() {
                self.certificate_roles
                    .insert_mut(token.name.clone(), token.clone());
            }
            self.tokens_by_id.insert(token.id, token.clone());
            self.tokens_by_digest.insert(token.digest, token);
        } else if !record.sealed.is_empty() {
            tracing::error!(token = ?record.name, "a stored token does not decrypt");
        }
    }
}

/// Takes one of `loaded` for each version.
fn assemble(
    algorithm: Algorithm,
    record: &KeyRecord,
    settings: KeySettings,
    known: Option<&Arc<StoredKey>>,
    data_key: &DataKeys,
    loaded: &mut impl Iterator<Item = Option<Arc<PrivateKey>>>,
) -> StoredKey {
    let mut key = StoredKey {
        name: record.name.as_str().into(),
        algorithm,
        exportable: record.exportable,
        settings,
        current_version: record.current_version,
        activations: Vec::new(),
        jwks_json: OnceLock::new(),
        versions: Vec::with_capacity(record.versions.len()),
        unreadable: Vec::new(),
    };
    for (version, private_key) in record.versions.iter().zip(loaded) {
        let number = version.version;
        let Some(private_key) = private_key else {
            tracing::error!(key = ?record.name, version = number, "a stored key does not decrypt");
            key.unreadable.push(number);
            continue;
        };
        let known = known.and_then(|key| key.find(number));
        let notes = notes_of(record, version, known, data_key);
        let state = match notes.as_ref().and_then(|notes| notes.deletes_at) {
            Some(_) => State::Retired,
            None => state_of(record, version),
        };
        if state == State::Staged && version.activates_at != 0 {
            key.activations.push((number, version.activates_at));
        }
        let last_use = known.map_or_else(Arc::default, |known| known.last_use.clone());
        last_use.note_saved(version.last_used);
        key.versions.push(Version {
            number,
            id: version_id(&record.name, number, private_key.public_key()),
            state,
            created_at: version.created_at,
            next_leaf: version.next_leaf,
            generated_percent: version.generated_percent,
            closed: version.closed,
            key: private_key,
            slot: Arc::default(),
            last_use,
            notes,
        });
    }
    key
}

/// A loaded version keeps its notes when its record does not open.
fn notes_of(
    record: &KeyRecord,
    version: &VersionRecord,
    known: Option<&Version>,
    data_key: &DataKeys,
) -> Option<Arc<Notes>> {
    let last_known = known.and_then(|known| known.notes.clone());
    if version.notes.is_empty() && last_known.is_none() {
        return None;
    }
    record.notes(version, data_key).map(Arc::new).or(last_known)
}

fn state_of(key: &KeyRecord, version: &VersionRecord) -> State {
    if version.retired {
        State::Retired
    } else if version.version == key.current_version {
        State::Current
    } else if version.activated && !key.awaits(version) {
        State::Previous
    } else {
        State::Staged
    }
}

//! A key's config, and the deletion of the key or of its old versions.
//!
//! Vault's versions below `min_decryption_version` are our retired ones. A request is checked whole
//! before its first change, and versions go oldest first, so one that is cut off can be sent again.

use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{State, StoredKey};
use eccd_proto::v1::{ConfigureKeyRequest, KeyVersionRequest};
use serde::Deserialize;
use serde_json::Value;

use super::keys;
use super::params::{self, Loose};
use super::unserved::{self, NO_BACKUPS, refusal};
use crate::access::Caller;
use crate::admin;

/// From the store, since this replica may not yet have seen a change made on another. A failure is
/// recorded as one of `action`.
async fn managed_key(action: &'static str, caller: &Caller, name: &str) -> Result<Arc<StoredKey>> {
    let find = async {
        let key = caller.grant()?.managing(name)?.key_in_store(name).await?;
        keys::key_type(&key).map(|_| key)
    };
    admin::audit_failure(action, caller, name, find.await)
}

fn request(name: &str, version: Option<u32>) -> KeyVersionRequest {
    let name = name.into();
    KeyVersionRequest { name, version }
}

/// The numbers below `end`, ascending. Those of unreadable versions are among them.
fn numbers_below(key: &StoredKey, end: u32) -> Vec<u32> {
    let readable = key.versions.iter().map(|version| version.number);
    let mut numbers = Vec::from_iter(readable.chain(key.unreadable.iter().copied()));
    numbers.retain(|number| *number < end);
    numbers.sort_unstable();
    numbers
}

fn is_retired(key: &StoredKey, number: u32) -> bool {
    (key.find(number)).is_some_and(|version| version.state == State::Retired)
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Config<'a> {
    min_decryption_version: Loose<'a>,
    min_encryption_version: Loose<'a>,
    deletion_allowed: Loose<'a>,
    exportable: Loose<'a>,
    allow_plaintext_backup: Loose<'a>,
    auto_rotate_period: Loose<'a>,
}

impl Config<'_> {
    /// The versions below this one are to be retired.
    fn minimum(&self, key: &StoredKey) -> Result<u32> {
        const NAME: &str = "min_decryption_version";
        let present = keys::min_decryption_version(key);
        let asked = match self.min_decryption_version.word(NAME)? {
            Some(_) => Some(self.min_decryption_version.number(NAME)?),
            None => None,
        };
        if asked > Some(key.current_version) {
            return Err(Error::must_be(NAME, "no higher than the latest version"));
        }
        let comes_back = |number| asked.is_some_and(|asked| asked <= number);
        let mut below = numbers_below(key, present).into_iter();
        if below.any(|number| comes_back(number) && is_retired(key, number)) {
            let message = "`min_decryption_version` is not lowered here, since the versions below it would sign \
                again and may have been retired after a leak; use `eccctl keys restore`";
            return Err(Error::new(Reason::VersionRetired, message));
        }
        const FOR_SIGNING: &str = "min_encryption_version";
        let for_signing = self.min_encryption_version.number(FOR_SIGNING)?;
        if for_signing > asked.unwrap_or(0).max(present) {
            let why = "a version that verifies also signs; raise `min_decryption_version` as far";
            return Err(refusal(FOR_SIGNING, why));
        }
        Ok(asked.unwrap_or(0).max(for_signing))
    }

    fn deletion_allowed(&self, key: &StoredKey) -> Result<Option<bool>> {
        const NAME: &str = "deletion_allowed";
        let is_allowed = self.deletion_allowed.flag(NAME)?;
        if is_allowed && key.settings.protected {
            let message = "`deletion_allowed` cannot be set on a protected key; \
                the admin token lifts that with `eccctl keys config NAME --protected=false`";
            return Err(Error::new(Reason::KeyProtected, message));
        }
        Ok(self.deletion_allowed.word(NAME)?.map(|_| is_allowed))
    }
}

pub(super) async fn write(caller: &Caller, name: &str, body: &[u8]) -> Result<Value> {
    let key = managed_key("configure_key", caller, name).await?;
    let fields: Config = params::object(body)?;
    let backup = &fields.allow_plaintext_backup;
    unserved::check_fields(&[(backup, "allow_plaintext_backup", NO_BACKUPS)])?;
    // Vault passes over `false` for a key that is exportable.
    if fields.exportable.flag("exportable")? && !key.exportable {
        let why = "a key is exportable from its creation or never";
        return Err(refusal("exportable", why));
    }
    let (minimum, deletion_allowed) = (fields.minimum(&key)?, fields.deletion_allowed(&key)?);
    let settings = ConfigureKeyRequest {
        name: name.into(),
        rotation_period: keys::rotation_period(&fields.auto_rotate_period)?,
        ..ConfigureKeyRequest::default()
    };
    if deletion_allowed.is_some() || settings.rotation_period.is_some() {
        admin::configure_key_and_deletion(caller.clone(), settings, deletion_allowed).await?;
    }
    for number in numbers_below(&key, minimum) {
        if !is_retired(&key, number) {
            admin::retire_key(caller.clone(), request(name, Some(number))).await?;
        }
    }
    keys::read(caller, name)
}

pub(super) async fn trim(caller: &Caller, name: &str, body: &[u8]) -> Result<Value> {
    const NAME: &str = "min_available_version";
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Trim<'a> {
        min_available_version: Loose<'a>,
    }

    let key = managed_key("delete_key", caller, name).await?;
    let fields: Trim = params::object(body)?;
    let minimum = fields.min_available_version.number(NAME)?;
    if minimum < keys::min_available_version(&key).max(1) {
        return Err(Error::must_be(NAME, "above zero, and no lower than it is"));
    }
    let doomed = numbers_below(&key, minimum);
    if minimum > key.current_version || !doomed.iter().all(|number| is_retired(&key, *number)) {
        let expected = "no higher than `min_decryption_version`, with every lower version retired";
        return Err(Error::must_be(NAME, expected));
    }
    for number in doomed {
        admin::delete_key(caller.clone(), request(name, Some(number))).await?;
    }
    keys::read(caller, name)
}

pub(super) async fn delete(caller: &Caller, name: &str) -> Result<()> {
    let key = managed_key("delete_key", caller, name).await?;
    if !key.settings.deletion_allowed {
        let message = "deletion is not allowed for this key; set `deletion_allowed` in its config";
        let refused = Err(Error::new(Reason::KeyProtected, message));
        return admin::audit_failure("delete_key", caller, name, refused);
    }
    let deleted = admin::delete_key(caller.clone(), request(name, None));
    deleted.await.map(drop)
}

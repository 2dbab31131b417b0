//! The Admin calls on keys.

use std::sync::Arc;

use eccd_engine::algorithm::stored_only;
use eccd_engine::algorithm::{Algorithm, PrivateKey};
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keyfile::{self, KeyFileError};
use eccd_engine::keys::{KeySettings, StoredKey, name};
use eccd_engine::supervise::blocking;
use eccd_proto::v1::*;
use zeroize::Zeroizing;

use super::{Action, CENTURY, end_page, managing, no_details, page_size, required_name, view};
use crate::access::{Caller, Grant, Published};
use crate::custody::keys::{Custody, NewVersion, SettingsChange, jws_algorithm};
use crate::observe::audit::{self, Details};

/// Where a new version's secret comes from: one of these, or else the operating system.
struct Source {
    private_key: Option<keyfile::Secret>,
    key_file: Option<keyfile::Secret>,
}

impl Source {
    fn new(private_key: Option<Vec<u8>>, key_file: Option<Vec<u8>>) -> Self {
        Self {
            private_key: private_key.map(Zeroizing::new),
            key_file: key_file.map(Zeroizing::new),
        }
    }

    fn is_import(&self) -> bool {
        self.private_key.is_some() || self.key_file.is_some()
    }

    fn number(&self, version: Option<u32>) -> Result<Option<u32>> {
        match version.is_none() || self.is_import() {
            true => Ok(version),
            false => Err(Error::unused("version", "a key that the server makes")),
        }
    }

    async fn key(self, custody: &Custody, algorithm: Option<Algorithm>) -> Result<PrivateKey> {
        if let Some(Algorithm::Xmss(set)) = algorithm {
            return match self.is_import() {
                true => Err(stored_only(set)),
                false => custody.new_xmss_key(set),
            };
        }
        let engine = custody.engine();
        let named = move || algorithm.ok_or_else(|| Error::missing("algorithm"));
        blocking(move || match (self.private_key, self.key_file) {
            (Some(_), Some(_)) => Err(Error::unused("key_file", "`private_key`")),
            (None, None) => named()?.generate(&engine, 1).into_single(),
            (Some(raw), None) => named()?.load(&engine, &[raw]).into_single(),
            (None, Some(file)) => {
                let file = keyfile::read_private(&file, None).map_err(|error| match error {
                    KeyFileError::PassphraseNeeded => Error::new(
                        Reason::InvalidKeyFile,
                        "the key file is encrypted and the server takes no passphrase; use `eccctl keys import`",
                    ),
                    other => other.into(),
                })?;
                file.load(&engine, keyfile::choose_algorithm(file.key_type(), algorithm, None)?)
            }
        })
        .await
    }
}

fn newest(key: &Key, details: &mut Details) {
    details.version = key.versions.last().map(|version| version.version);
    details.algorithm = Some(key.algorithm.clone());
    details.exportable = Some(key.exportable);
}

fn settings(key: &Key, details: &mut Details) {
    details.published = Some(key.published);
    details.protected = Some(key.protected);
    details.rotation_period = Some(key.rotation_period.map_or(0, |period| period.seconds));
}

fn rotation_seconds(period: eccd_proto::Duration) -> Result<u32> {
    let seconds = u32::try_from(period.seconds).ok();
    seconds
        .filter(|&seconds| period.nanos == 0 && u64::from(seconds) <= CENTURY.as_secs())
        .ok_or_else(|| {
            let message =
                "`rotation_period` must be whole seconds, up to 100 years; \"0s\" is never";
            Error::new(Reason::InvalidField, message)
        })
}

pub async fn create_key(caller: Caller, request: CreateKeyRequest) -> Result<Key> {
    let mut action = Action::new("create_key", &caller, &request.name, None);
    let source = Source::new(request.private_key, request.key_file);
    action.details.imported = Some(source.is_import());
    let work = async move {
        let custody = managing(&caller, &request.name)?;
        name::check("name", &request.name)?;
        let number = source.number(request.version)?;
        let algorithm = (!request.algorithm.is_empty())
            .then(|| request.algorithm.parse())
            .transpose()?;
        if let (Some(Algorithm::Xmss(set)), true) = (algorithm, request.exportable) {
            return Err(stored_only(set));
        }
        let settings = KeySettings {
            published: request.published,
            protected: request.protected,
            rotation_period: request.rotation_period.map_or(Ok(0), rotation_seconds)?,
            deletion_allowed: false,
        };
        let key = source.key(custody, algorithm).await?;
        let key = custody
            .create_key(
                &request.name,
                NewVersion { key: &key, number },
                request.exportable,
                settings,
            )
            .await?;
        Ok(view::key(&*custody.generate(key).await))
    };
    let describe = |key: &Key, details: &mut Details| {
        newest(key, details);
        settings(key, details);
    };
    action.run(describe, work).await
}

pub async fn configure_key(caller: Caller, request: ConfigureKeyRequest) -> Result<Key> {
    configure_key_and_deletion(caller, request, None).await
}

/// Only Transit has `deletion_allowed`, so the schema lacks it.
pub async fn configure_key_and_deletion(
    caller: Caller,
    request: ConfigureKeyRequest,
    deletion_allowed: Option<bool>,
) -> Result<Key> {
    let mut action = Action::new("configure_key", &caller, &request.name, None);
    action.details.deletion_allowed = deletion_allowed;
    let work = async move {
        let (custody, name) = (managing(&caller, &request.name)?, &request.name);
        let change = SettingsChange {
            published: request.published,
            protected: request.protected,
            rotation_period: request.rotation_period.map(rotation_seconds).transpose()?,
            deletion_allowed,
            by_manager: caller.scoped().is_some(),
        };
        Ok(view::key(&*custody.configure_key(name, change).await?))
    };
    action.run(settings, work).await
}

pub async fn rotate_key(caller: Caller, request: RotateKeyRequest) -> Result<Key> {
    let activate = request.activate.unwrap_or(true);
    let mut action = Action::new(
        if activate { "rotate_key" } else { "stage_key" },
        &caller,
        &request.name,
        None,
    );
    let source = Source::new(request.private_key, request.key_file);
    action.details.imported = Some(source.is_import());
    let work = async move {
        let (custody, name) = (managing(&caller, &request.name)?, &request.name);
        let number = source.number(request.version)?;
        let algorithm = custody.latest_key(name).await?.algorithm;
        let key = source.key(custody, Some(algorithm)).await?;
        let key = custody
            .rotate_key(name, NewVersion { key: &key, number }, request.activate)
            .await?;
        Ok(view::key(&*custody.generate(key).await))
    };
    let describe = |key: &Key, details: &mut Details| {
        newest(key, details);
        let waits = key
            .versions
            .last()
            .is_some_and(|version| version.activates_at.is_some());
        details.action = waits.then_some("stage_key");
    };
    action.run(describe, work).await
}

#[derive(Clone, Copy)]
enum Change {
    Activate,
    Retire,
    Restore,
}

async fn change_state(
    action: &'static str,
    change: Change,
    caller: Caller,
    request: KeyVersionRequest,
) -> Result<Key> {
    let action = Action::new(action, &caller, &request.name, request.version);
    let work = async move {
        let (custody, name) = (managing(&caller, &request.name)?, &request.name);
        let version = request.version.ok_or_else(|| Error::missing("version"))?;
        let key = match change {
            Change::Activate => custody.activate_key(name, version).await,
            Change::Retire => custody.set_retired(name, version, true).await,
            Change::Restore => custody.set_retired(name, version, false).await,
        };
        Ok(view::key(&*key?))
    };
    action.run(no_details, work).await
}

pub async fn activate_key(caller: Caller, request: KeyVersionRequest) -> Result<Key> {
    change_state("activate_key", Change::Activate, caller, request).await
}

pub async fn retire_key(caller: Caller, request: KeyVersionRequest) -> Result<Key> {
    change_state("retire_key", Change::Retire, caller, request).await
}

pub async fn restore_key(caller: Caller, request: KeyVersionRequest) -> Result<Key> {
    change_state("restore_key", Change::Restore, caller, request).await
}

pub async fn export_key(caller: Caller, request: KeyVersionRequest) -> Result<ExportKeyResponse> {
    let action = Action::new("export_key", &caller, &request.name, request.version);
    let work = async move {
        let key = caller
            .grant()?
            .admin()?
            .key(required_name(&request.name)?)?;
        if !key.exportable {
            let message = format!("the key `{}` was not made exportable", key.name);
            return Err(Error::new(Reason::NotExportable, message));
        }
        let version = key.version(request.version)?;
        Ok(ExportKeyResponse {
            name: request.name,
            algorithm: key.algorithm.name().into(),
            version: version.number,
            private_key: version.key.secret().into(),
            public_key: version.key.public_key().into(),
        })
    };
    action
        .run(
            |exported: &ExportKeyResponse, details| details.version = Some(exported.version),
            work,
        )
        .await
}

pub async fn delete_key(caller: Caller, request: KeyVersionRequest) -> Result<DeleteKeyResponse> {
    let action = Action::new("delete_key", &caller, &request.name, request.version);
    let work = async move {
        managing(&caller, &request.name)?
            .delete_key(&request.name, request.version)
            .await?;
        Ok(DeleteKeyResponse {})
    };
    action.run(no_details, work).await
}

pub async fn list_keys(caller: Caller, request: ListKeysRequest) -> Result<ListKeysResponse> {
    let action = Action::new("list_keys", &caller, "", None);
    let size = page_size(request.page_size);
    let page = move |mut keys: Vec<Arc<StoredKey>>| ListKeysResponse {
        next_page_token: end_page(&mut keys, size, |key| &key.name),
        keys: keys.iter().map(|key| view::key(key)).collect(),
    };
    let work = async move {
        Ok(caller
            .grant()?
            .fresh()?
            .keys(request.page_token, size + 1, page)
            .await)
    };
    action.run_here(no_details, work).await
}

// Applications poll the reads below, so only their failures are recorded.

pub fn audit_failure<T>(
    action: &'static str,
    caller: &Caller,
    name: &str,
    outcome: Result<T>,
) -> Result<T> {
    outcome.inspect_err(|error| audit::admin(action, caller, name, Details::default(), Some(error)))
}

pub async fn get_key(caller: Caller, request: GetKeyRequest) -> Result<Key> {
    let read = || {
        Ok(view::key(
            &*caller.grant()?.visible_key(required_name(&request.name)?)?,
        ))
    };
    audit_failure("get_key", &caller, &request.name, read())
}

pub(super) fn jwks_of(key: &StoredKey) -> Result<Jwks> {
    jws_algorithm(key.algorithm)?;
    Ok(Jwks {
        keys: view::signing_jwks(key).into_iter().flatten().collect(),
    })
}

/// `None` leaves the request to [`get_key_jwks`], which looks at the token before the name.
pub(super) fn published_jwks<T>(
    published: Option<&Published>,
    name: &str,
    write: fn(&StoredKey) -> Result<T>,
) -> Option<Result<T>> {
    let key = published?.key(name).transpose()?;
    Some(key.and_then(|key| write(&key)))
}

pub async fn get_key_jwks(caller: Caller, request: GetKeyRequest) -> Result<Jwks> {
    let read = || jwks_of(&*caller.grant()?.visible_key(required_name(&request.name)?)?);
    audit_failure("get_key_jwks", &caller, &request.name, read())
}

pub async fn get_jwks(caller: Caller, _: GetJwksRequest) -> Result<Jwks> {
    let grant = caller.grant().and_then(Grant::fresh);
    let grant = audit_failure("get_jwks", &caller, "", grant)?;
    let set = |keys: Vec<Arc<StoredKey>>| Jwks {
        keys: keys
            .iter()
            .filter_map(|key| view::signing_jwks(key))
            .flatten()
            .collect(),
    };
    Ok(grant.keys(String::new(), usize::MAX, set).await)
}

//! Transit's view of stored keys.

use std::sync::Arc;
use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keyfile::KeyType;
use eccd_engine::keyfile::vault::{self, TYPES};
use eccd_engine::keys::{State, StoredKey, Version};
use eccd_engine::settings::parse_time;
use eccd_proto::v1::{CreateKeyRequest, RotateKeyRequest};
use http::Uri;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::answers::{rfc3339, warned};
use super::params::{self, Loose};
use super::unserved::{self, NO_BACKUPS, NOT_DERIVED};
use crate::access::Caller;
use crate::admin;
use crate::serve::Answer;

fn type_names() -> String {
    TYPES.map(|(name, _)| name).join(", ")
}

/// Its type in Transit, and in a key file.
pub(super) fn types(key: &StoredKey) -> Result<(&'static str, KeyType)> {
    let algorithm = key.algorithm;
    let name = TYPES.iter().find(|(_, ours)| *ours == algorithm.name());
    name.map(|&(name, _)| name)
        .zip(algorithm.key_type())
        .ok_or_else(|| {
            let message = format!(
                "the key is for {algorithm}; Transit serves only {}",
                type_names()
            );
            Error::new(Reason::WrongPurpose, message)
        })
}

pub(super) fn key_type(key: &StoredKey) -> Result<KeyType> {
    Ok(types(key)?.1)
}

/// Newest first. Staged ones are left out, since some clients take the highest for the latest.
pub(super) fn listed(key: &StoredKey) -> impl Iterator<Item = &Version> {
    key.serving()
        .filter(|version| version.state != State::Staged)
}

pub(super) fn min_decryption_version(key: &StoredKey) -> u32 {
    let oldest = listed(key).last().map(|oldest| oldest.number);
    oldest.unwrap_or(u32::MAX).min(key.current_version)
}

/// Zero while version 1 is there, as in a Vault key that was never trimmed.
pub(super) fn min_available_version(key: &StoredKey) -> u32 {
    let readable = key.versions.first().map(|oldest| oldest.number);
    let oldest = key.unreadable.iter().copied().chain(readable).min();
    oldest.filter(|oldest| *oldest > 1).unwrap_or(0)
}

pub(super) fn read(caller: &Caller, name: &str) -> Result<Value> {
    let key = caller.grant()?.visible_key(name)?;
    let (type_name, key_type) = types(&key)?;
    let versions = listed(&key).map(|version| {
        let described = json!({
            "name": if key_type.is_weierstrass() { key_type.name() } else { type_name },
            "public_key": vault::public_key_text(key_type, version.key.public_key())?,
            "creation_time": rfc3339(version.created_at),
            "certificate_chain": "",
        });
        Ok((version.number.to_string(), described))
    });
    Ok(json!({
        "name": &*key.name,
        "type": type_name,
        "latest_version": key.current_version,
        "keys": versions.collect::<Result<Map<_, _>>>()?,
        "min_available_version": min_available_version(&key),
        "min_decryption_version": min_decryption_version(&key),
        "min_encryption_version": 0,
        "deletion_allowed": key.settings.deletion_allowed && !key.settings.protected,
        "auto_rotate_period": key.settings.rotation_period,
        "derived": false,
        "exportable": key.exportable,
        "allow_plaintext_backup": false,
        "supports_signing": true,
        "supports_encryption": false,
        "supports_decryption": false,
        "supports_derivation": false,
    }))
}

/// `after` and `limit` are OpenBao's.
pub(super) async fn list(caller: &Caller, uri: &Uri) -> Result<Value> {
    let after = Loose::of_query(uri, "after");
    let after = after.text("after")?.unwrap_or_default().to_owned();
    let limit = Loose::of_query(uri, "limit");
    let limit = limit.word("limit")?.map_or(Ok(0), str::parse::<isize>);
    let limit = match limit.map_err(|_| Error::must_be("limit", "a whole number"))? {
        ..=0 => usize::MAX,
        limit => limit as usize,
    };
    let names = move |keys: Vec<Arc<StoredKey>>| {
        let names = keys
            .iter()
            .filter(|key| key_type(key).is_ok())
            .take(limit)
            .map(|key| &*key.name);
        json!({"keys": names.collect::<Vec<_>>()})
    };
    let listed = caller
        .grant()?
        .fresh()?
        .keys(after, usize::MAX, names)
        .await;
    crate::observe::audit::admin("list_keys", caller, "", Default::default(), None);
    Ok(listed)
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct NewKey<'a> {
    r#type: Loose<'a>,
    exportable: Loose<'a>,
    derived: Loose<'a>,
    context: Loose<'a>,
    convergent_encryption: Loose<'a>,
    allow_plaintext_backup: Loose<'a>,
    auto_rotate_period: Loose<'a>,
    key_size: Loose<'a>,
    parameter_set: Loose<'a>,
    hybrid_key_type_ec: Loose<'a>,
    hybrid_key_type_pqc: Loose<'a>,
    managed_key_name: Loose<'a>,
    managed_key_id: Loose<'a>,
    external_key_ref: Loose<'a>,
}

impl<'a> NewKey<'a> {
    /// Also for a rotation, which in Vault takes the last three.
    #[rustfmt::skip]
    fn read(body: &'a [u8]) -> Result<Self> {
        const BY_TYPE: &str = "`type` alone says what the key is";
        const OWN_KEYS: &str = "eccd holds its keys itself";
        let fields: Self = params::object(body)?;
        unserved::check_fields(&[
            (&fields.derived, "derived", NOT_DERIVED),
            (&fields.context, "context", NOT_DERIVED),
            (&fields.convergent_encryption, "convergent_encryption", "these keys only sign"),
            (&fields.allow_plaintext_backup, "allow_plaintext_backup", NO_BACKUPS),
            (&fields.key_size, "key_size", BY_TYPE),
            (&fields.parameter_set, "parameter_set", BY_TYPE),
            (&fields.hybrid_key_type_ec, "hybrid_key_type_ec", BY_TYPE),
            (&fields.hybrid_key_type_pqc, "hybrid_key_type_pqc", BY_TYPE),
            (&fields.managed_key_name, "managed_key_name", OWN_KEYS),
            (&fields.managed_key_id, "managed_key_id", OWN_KEYS),
            (&fields.external_key_ref, "external_key_ref", OWN_KEYS),
        ])?;
        Ok(fields)
    }

    fn refuse_period(&self) -> Result<()> {
        let why = "the key exists; change its period in `keys/NAME/config`";
        unserved::check_fields(&[(&self.auto_rotate_period, "auto_rotate_period", why)])
    }
}

/// Seconds, or a time with units. Vault takes none below an hour, but for zero.
pub(super) fn rotation_period(field: &Loose) -> Result<Option<eccd_proto::Duration>> {
    const NAME: &str = "auto_rotate_period";
    let parse = |text: &str| {
        let seconds = text.parse().map(Duration::from_secs).ok();
        let period = seconds.or_else(|| parse_time(text));
        period
            .filter(|period| period.is_zero() || period.as_secs() >= 60 * 60)
            .and_then(|period| period.try_into().ok())
            .ok_or_else(|| Error::must_be(NAME, "0, or a time of at least an hour, such as 720h"))
    };
    field.word(NAME)?.map(parse).transpose()
}

pub(super) async fn create(caller: &Caller, name: &str, body: &[u8]) -> Result<Answer> {
    let fields = NewKey::read(body)?;
    // Vault's default.
    let asked = fields.r#type.word("type")?.unwrap_or("aes256-gcm96");
    let algorithm = vault::algorithm_of(asked).ok_or_else(|| {
        let why = unserved::key_type(asked).map_or(String::new(), |why| format!("; {why}"));
        Error::must_be("type", format!("one of {}{why}", type_names()))
    })?;
    let period = rotation_period(&fields.auto_rotate_period)?.filter(|period| period.seconds > 0);
    let request = CreateKeyRequest {
        name: name.into(),
        algorithm: algorithm.name().into(),
        exportable: fields.exportable.flag("exportable")?,
        rotation_period: period,
        ..CreateKeyRequest::default()
    };
    let warning = match admin::create_key(caller.clone(), request).await {
        Err(error) if error.reason != Reason::KeyExists => return Err(error),
        Err(_) => Some(format!("key {name} already existed")),
        Ok(_) => None,
    };
    let has = caller.grant()?.visible_key(name)?.settings.rotation_period;
    if period.is_some_and(|period| period.seconds != i64::from(has)) {
        fields.refuse_period()?;
    }
    Ok(warned(read(caller, name)?, warning.as_deref()))
}

pub(super) async fn rotate(caller: &Caller, name: &str, body: &[u8]) -> Result<Value> {
    NewKey::read(body)?.refuse_period()?;
    if let Ok(key) = caller.grant()?.visible_key(name) {
        key_type(&key)?;
    }
    let request = RotateKeyRequest {
        name: name.into(),
        ..RotateKeyRequest::default()
    };
    admin::rotate_key(caller.clone(), request).await?;
    read(caller, name)
}

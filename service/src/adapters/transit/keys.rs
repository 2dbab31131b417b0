//! Transit's view of stored keys.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use base64ct::{Base64, Encoding};
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keyfile::{self, KeyType};
use eccd_engine::keys::{State, StoredKey, Version};
use eccd_proto::v1::{CreateKeyRequest, RotateKeyRequest};
use http::Uri;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::params::{self, Loose, invalid};
use super::unserved::{self, NOT_DERIVED};
use crate::access::Caller;
use crate::admin;

/// Transit's name for each type of key, and our algorithm. The ML-DSA types are OpenBao's.
const TYPES: [(&str, &str); 7] = [
    ("ed25519", "ed25519"),
    ("ecdsa-p256", "ecdsa-p256"),
    ("ecdsa-p384", "ecdsa-p384"),
    ("ecdsa-p521", "ecdsa-p521"),
    ("mldsa-44", "ml-dsa-44"),
    ("mldsa-65", "ml-dsa-65"),
    ("mldsa-87", "ml-dsa-87"),
];

fn type_names() -> String {
    TYPES.map(|(name, _)| name).join(", ")
}

/// Its type in Transit, and in a key file.
fn types(key: &StoredKey) -> Result<(&'static str, KeyType)> {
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

pub(super) fn rfc3339(seconds: i64) -> String {
    // The last second that the format can write.
    let seconds = seconds.clamp(0, 253_402_300_799) as u64;
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
}

fn describe_version(type_name: &str, key_type: KeyType, version: &Version) -> Result<Value> {
    let public_key = version.key.public_key();
    let (name, public_key) = match key_type.is_weierstrass() {
        true => (
            key_type.name(),
            keyfile::public_key_pem(key_type, public_key)?,
        ),
        false => (type_name, Base64::encode_string(public_key)),
    };
    Ok(
        json!({"name": name, "public_key": public_key, "creation_time": rfc3339(version.created_at)}),
    )
}

pub(super) fn read(caller: &Caller, name: &str) -> Result<Value> {
    let key = caller.grant()?.visible_key(name)?;
    let (type_name, key_type) = types(&key)?;
    // Some clients take the highest version listed for the latest.
    let listed = || {
        key.serving()
            .filter(|version| version.state != State::Staged)
    };
    let versions = listed().map(|version| {
        Ok((
            version.number.to_string(),
            describe_version(type_name, key_type, version)?,
        ))
    });
    Ok(json!({
        "name": &*key.name,
        "type": type_name,
        "latest_version": key.current_version,
        "keys": versions.collect::<Result<Map<_, _>>>()?,
        "min_decryption_version": listed().last().map_or(key.current_version, |oldest| oldest.number),
        "min_encryption_version": 0,
        "deletion_allowed": false,
        "auto_rotate_period": key.settings.rotation_period,
        "derived": false,
        "exportable": key.exportable,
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
    let limit = match limit.map_err(|_| invalid("limit", "a whole number"))? {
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
            (&fields.allow_plaintext_backup, "allow_plaintext_backup", "use `exportable`, or `eccd backup`"),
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
        let why = "the key exists; change its period with `POST /v1/keys/NAME/config`";
        unserved::check_fields(&[(&self.auto_rotate_period, "auto_rotate_period", why)])
    }
}

/// Seconds, or a time with units. Vault takes none below an hour, but for zero.
fn rotation_period(field: &Loose) -> Result<Option<eccd_proto::Duration>> {
    const NAME: &str = "auto_rotate_period";
    let parse = |text: &str| {
        // humantime can panic at 2^64 seconds, which so short a text cannot reach.
        let with_units = || humantime::parse_duration((text.len() <= 12).then_some(text)?).ok();
        let period = text
            .parse()
            .map(Duration::from_secs)
            .ok()
            .or_else(with_units);
        period
            .filter(|period| period.is_zero() || period.as_secs() >= 60 * 60)
            .and_then(|period| period.try_into().ok())
            .ok_or_else(|| invalid(NAME, "0, or a time of at least an hour, such as 720h"))
    };
    field.word(NAME)?.map(parse).transpose()
}

pub(super) async fn create(caller: &Caller, name: &str, body: &[u8]) -> Result<Value> {
    let fields = NewKey::read(body)?;
    let asked = fields.r#type.word("type")?.unwrap_or_default();
    let found = TYPES
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(asked));
    let (_, algorithm) =
        found.ok_or_else(|| invalid("type", &format!("one of {}", type_names())))?;
    let period = rotation_period(&fields.auto_rotate_period)?.filter(|period| period.seconds > 0);
    let request = CreateKeyRequest {
        name: name.into(),
        algorithm: (*algorithm).into(),
        exportable: fields.exportable.flag("exportable")?,
        rotation_period: period,
        ..CreateKeyRequest::default()
    };
    match admin::create_key(caller.clone(), request).await {
        Err(error) if error.reason != Reason::KeyExists => return Err(error),
        _ => {}
    }
    let has = caller.grant()?.visible_key(name)?.settings.rotation_period;
    if period.is_some_and(|period| period.seconds != i64::from(has)) {
        fields.refuse_period()?;
    }
    read(caller, name)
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

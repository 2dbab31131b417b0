//! Making, reading and changing one key.

use eccd_engine::error::{Error, Result};
use eccd_engine::keyfile;
use eccd_engine::keys::State;
use http::HeaderValue;
use serde_json::{Value, json};

use super::Call;
use super::answers::success;
use super::fields::Fields;
use super::names::{Found, Home, Reference};
use super::new_name::new_name;
use super::specs::Spec;
use super::unserved::{IMPORTS, unsupported};
use crate::admin;
use crate::clock::now_seconds;
use crate::custody::keys::{Place, VersionChange};
use crate::serve::Answer;

/// In characters.
const MAX_DESCRIPTION: usize = 8192;

/// The least and the most days before a scheduled deletion.
const WAITING_DAYS: (i64, i64) = (7, 30);

pub(super) fn description(fields: &mut Fields) -> Result<Option<String>> {
    match fields.text("Description")? {
        Some(text) if text.chars().count() > MAX_DESCRIPTION => Err(Error::must_be(
            "Description",
            format_args!("at most {MAX_DESCRIPTION} characters long"),
        )),
        text => Ok(text.map(Into::into)),
    }
}

/// Adds what `DescribeKey` and `GetPublicKey` both say. A header names the key as eccd does.
fn about(found: &Found, mut facts: Value, wrap: fn(Value) -> Value) -> Answer {
    let spec = found.spec;
    facts["KeySpec"] = spec.name.into();
    facts["CustomerMasterKeySpec"] = spec.name.into();
    facts["KeyUsage"] = spec.usage.name().into();
    facts[spec.usage.offers_field()] = spec.offers.into();
    let (mut answer, (name, number)) = (success(wrap(facts)), found.place());
    if let Ok(place) = HeaderValue::try_from(format!("{name}:{number}")) {
        answer.headers_mut().insert("eccd-key", place);
    }
    answer
}

fn metadata(found: &Found, home: Home) -> Answer {
    let (version, notes, id) = (found.version(), found.version().notes(), found.id());
    let mut facts = json!({
        "AWSAccountId": home.account,
        "KeyId": id.as_str(),
        "Arn": home.key_arn(&id),
        "CreationDate": version.created_at,
        "Description": notes.description,
        "Enabled": version.state != State::Retired,
        "KeyState": match (notes.deletes_at, version.state) {
            (Some(_), _) => "PendingDeletion",
            (_, State::Retired) => "Disabled",
            _ => "Enabled",
        },
        "Origin": "AWS_KMS",
        "KeyManager": "CUSTOMER",
        "MultiRegion": false,
    });
    if let Some(time) = notes.deletes_at {
        facts["DeletionDate"] = time.into();
    }
    about(found, facts, |facts| json!({"KeyMetadata": facts}))
}

pub(super) async fn create(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let grant = call.caller.grant()?;
    admin::audit_failure("create_key", call.caller, "", grant.manager())?;
    let spec = match (
        fields.text("KeySpec")?,
        fields.text("CustomerMasterKeySpec")?,
    ) {
        (Some(_), Some(_)) => {
            return Err(Error::must_be(
                "CustomerMasterKeySpec",
                "left out with `KeySpec`",
            ));
        }
        (new, old) => new.or(old).unwrap_or("SYMMETRIC_DEFAULT".into()),
    };
    let spec = Spec::named(&spec, fields.text("KeyUsage")?.as_deref())?;
    match fields.text("Origin")?.as_deref() {
        None | Some("AWS_KMS") => {}
        Some("EXTERNAL") => return Err(unsupported("the `Origin` EXTERNAL", IMPORTS)),
        Some(_) => return Err(unsupported("this `Origin`", "custom key stores")),
    }
    let description = description(&mut fields)?.unwrap_or_default();
    fields.finish()?;
    let (caller, name) = (call.caller.clone(), new_name(grant)?);
    let key = admin::create_described_key(caller, name, spec.algorithm, description).await?;
    let number = key.current_version;
    Ok(metadata(&Found::new(key, number)?, Home::of(call)))
}

pub(super) async fn describe(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let key_id = fields.required("KeyId")?;
    fields.finish()?;
    let reference = Reference::read(call, &key_id)?;
    Ok(metadata(
        &reference.find_visible(call).await?,
        reference.home,
    ))
}

pub(super) async fn public_key(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let key_id = fields.required("KeyId")?;
    fields.finish()?;
    let reference = Reference::read(call, &key_id)?;
    let found = reference.find_visible(call).await?;
    found.check_enabled()?;
    let key_type = found
        .key
        .algorithm
        .key_type()
        .expect("each of KMS's keys has a file form");
    let der = keyfile::public_key_der(key_type, found.version().key.public_key())?;
    let facts = json!({
        "KeyId": reference.home.key_arn(&found.id()),
        "PublicKey": base64_simd::STANDARD.encode_to_string(der),
    });
    Ok(about(&found, facts, |facts| facts))
}

/// Gives the key's ARN.
async fn apply(call: Call<'_>, mut fields: Fields<'_>, change: VersionChange) -> Result<String> {
    let key_id = fields.required("KeyId")?;
    fields.finish()?;
    let reference = Reference::read_id(call, &key_id)?;
    let record = |place: Option<Place>, error: &Error| {
        admin::version_refused(call.caller, place.as_ref(), &change, error);
    };
    let found = reference.find_to_change(call, record).await?;
    admin::change_version(call.caller.clone(), found.place(), change).await?;
    Ok(reference.home.key_arn(&found.id()))
}

pub(super) async fn change(
    call: Call<'_>,
    fields: Fields<'_>,
    change: VersionChange,
) -> Result<Answer> {
    apply(call, fields, change).await?;
    Ok(success(json!({})))
}

pub(super) async fn schedule_deletion(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let days = fields
        .number("PendingWindowInDays", WAITING_DAYS)?
        .unwrap_or(WAITING_DAYS.1);
    let time = now_seconds() + days * 24 * 60 * 60;
    let arn = apply(call, fields, VersionChange::ScheduleDeletion(time)).await?;
    Ok(success(json!({
        "KeyId": arn,
        "KeyState": "PendingDeletion",
        "DeletionDate": time,
        "PendingWindowInDays": days,
    })))
}

pub(super) async fn cancel_deletion(call: Call<'_>, fields: Fields<'_>) -> Result<Answer> {
    let arn = apply(call, fields, VersionChange::CancelDeletion).await?;
    Ok(success(json!({"KeyId": arn})))
}

//! Making, reading and changing one key.

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keyfile;
use eccd_engine::keys::{State, name};
use http::HeaderValue;
use serde_json::{Value, json};

use super::Call;
use super::answers::success;
use super::fields::{Fields, invalid};
use super::names::{Found, Home, Reference};
use super::specs::Spec;
use super::unserved::{IMPORTS, unsupported};
use crate::access::Grant;
use crate::admin;
use crate::custody::keys::VersionChange;
use crate::custody::store::now_ms;
use crate::serve::Answer;
use crate::token_text::random_bytes;

/// In characters.
const MAX_DESCRIPTION: usize = 8192;

/// The least and the most days before a scheduled deletion.
const WAITING_DAYS: (i64, i64) = (7, 30);

pub(super) fn description(fields: &mut Fields) -> Result<Option<String>> {
    match fields.text("Description")? {
        Some(text) if text.chars().count() > MAX_DESCRIPTION => Err(invalid(
            "Description",
            format_args!("at most {MAX_DESCRIPTION} characters long"),
        )),
        text => Ok(text.map(Into::into)),
    }
}

/// Adds what `DescribeKey` and `GetPublicKey` both say. A header names the key as eccd does.
fn about(found: &Found, mut facts: Value, wrap: fn(Value) -> Value) -> Answer {
    let (spec, [usage, _, algorithms]) = (found.spec, found.spec.usage.names());
    facts["KeySpec"] = spec.name.into();
    facts["CustomerMasterKeySpec"] = spec.name.into();
    facts["KeyUsage"] = usage.into();
    facts[algorithms] = spec.offers.into();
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

/// A free name in the caller's `manage`, and if possible in its `keys` too: the first pattern with
/// something random for its star.
fn new_name(grant: &Grant) -> Result<String> {
    let random = format!("kms-{}", base16ct::lower::encode_string(&random_bytes(8)));
    let Some(holder) = grant.scoped() else {
        return Ok(random);
    };
    let rights = &holder.token.rights;
    let patterns = [rights.keys.patterns(), rights.manage.patterns()].concat();
    let (starred, plain): (Vec<_>, Vec<_>) = patterns.iter().partition(|text| text.contains('*'));
    let is_free = |name: &String| {
        name::is_valid(name)
            && holder.may(|rights| rights.manage.contains(name))
            && (grant.place_of_alias(name)).is_err_and(|error| error.reason == Reason::KeyNotFound)
    };
    let names = starred
        .into_iter()
        .map(|text| text.replacen('*', &random, 1).replace('*', ""));
    names
        .chain(plain.into_iter().cloned())
        .find(is_free)
        .ok_or_else(|| {
            let message = "this token's `manage` has no free name; give it a pattern with `*`";
            Error::new(Reason::TooManyElements, message)
        })
}

pub(super) async fn create(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let grant = call.caller.grant()?;
    grant.manager()?;
    let spec = match (
        fields.text("KeySpec")?,
        fields.text("CustomerMasterKeySpec")?,
    ) {
        (Some(_), Some(_)) => {
            return Err(invalid("CustomerMasterKeySpec", "left out with `KeySpec`"));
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
    call.caller.grant()?.manager()?;
    let key_id = fields.required("KeyId")?;
    fields.finish()?;
    let reference = Reference::read_id(call, &key_id)?;
    let found = reference.find_visible(call).await?;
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
    let time = now_ms() / 1000 + days * 24 * 60 * 60;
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

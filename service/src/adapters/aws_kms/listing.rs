//! `ListKeys` and `ListAliases`. A marker names the last entry of its page.

use eccd_engine::error::{Error, Result};
use eccd_engine::keys::{StoredKey, VersionId, name};
use serde_json::{Value, json};

use super::Call;
use super::answers::{Exception, success};
use super::fields::Fields;
use super::names::{ALIAS, Home, Reference};
use super::specs::Spec;
use crate::access::Grant;
use crate::adapters::uuid::Uuid;
use crate::custody::keys::{Alias, Place, is_alias_name};
use crate::observe::audit::{self, Details};
use crate::serve::Answer;

/// The keys that are looked through at a time, of which KMS may lack any number.
const STRIDE: usize = 256;

fn limit(fields: &mut Fields, default: i64) -> Result<usize> {
    Ok(fields.number("Limit", (1, 1000))?.unwrap_or(default) as usize)
}

fn invalid_marker() -> Error {
    Exception::InvalidMarker.with("`Marker` must be the `NextMarker` of this listing's last page")
}

/// `entries` has more than `limit` if another page follows.
fn page<T>(
    field: &str,
    entries: &[T],
    limit: usize,
    marker: impl Fn(&T) -> String,
    view: impl Fn(&T) -> Value,
) -> Answer {
    let mut page = json!({"Truncated": entries.len() > limit});
    page[field] = entries.iter().take(limit).map(view).collect();
    if entries.len() > limit {
        page["NextMarker"] = marker(&entries[limit - 1]).into();
    }
    success(page)
}

fn versions_after(key: &StoredKey, number: u32) -> impl Iterator<Item = (Place, VersionId)> {
    let is_served = Spec::of(key.algorithm).is_some();
    (key.versions.iter())
        .filter(move |version| is_served && version.number > number)
        .map(|version| ((key.name.clone(), version.number), version.id))
}

/// The first `wanted` versions after that one.
async fn versions(
    grant: &Grant,
    (name, number): (&str, u32),
    wanted: usize,
) -> Vec<(Place, VersionId)> {
    let (mut found, mut after) = (Vec::new(), Some(name.to_owned()));
    if let Ok(key) = grant.visible_key(name) {
        found.extend(versions_after(&key, number).take(wanted));
    }
    while let Some(name) = after.filter(|_| found.len() < wanted) {
        let keys = grant.keys(name, STRIDE, |keys| keys).await;
        let versions = keys.iter().flat_map(|key| versions_after(key, 0));
        found.extend(versions.take(wanted - found.len()));
        after = keys.get(STRIDE - 1).map(|key| key.name.to_string());
    }
    found
}

pub(super) async fn keys(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let (limit, marker) = (limit(&mut fields, 100)?, fields.text("Marker")?);
    let owners = fields.value::<Vec<String>>("ResourceOwners", "a list of strings")?;
    fields.finish()?;
    let after = marker.as_deref().map_or(Some(("", 0)), |marker| {
        let (key, number) = marker
            .split_once(':')
            .filter(|(key, _)| name::is_valid(key))?;
        Some((key, number.parse().ok()?))
    });
    let after = after.ok_or_else(invalid_marker)?;
    // No other account shares a key.
    let owners = owners.unwrap_or_else(|| vec!["SELF".into()]);
    let is_known = |owner: &String| matches!(owner.as_str(), "SELF" | "OTHER_ACCOUNTS_VIA_RAM");
    if owners.is_empty() || !owners.iter().all(is_known) {
        return Err(Error::must_be(
            "ResourceOwners",
            "SELF, OTHER_ACCOUNTS_VIA_RAM or both",
        ));
    }
    let found = match owners.iter().any(|owner| owner == "SELF") {
        true => versions(call.caller.grant()?.fresh()?, after, limit + 1).await,
        false => Vec::new(),
    };
    audit::admin("list_keys", call.caller, "", Details::default(), None);
    let view = |(_, id): &(Place, VersionId)| {
        let id = Uuid::of(id);
        json!({"KeyId": id.as_str(), "KeyArn": Home::of(call).key_arn(&id)})
    };
    Ok(page(
        "Keys",
        &found,
        limit,
        |((name, number), _)| format!("{name}:{number}"),
        view,
    ))
}

pub(super) async fn aliases(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let (limit, marker, key_id) = (
        limit(&mut fields, 50)?,
        fields.text("Marker")?,
        fields.text("KeyId")?,
    );
    fields.finish()?;
    let after = marker.as_deref().map_or(Some(""), |marker| {
        marker
            .strip_prefix(ALIAS)
            .filter(|name| is_alias_name(name))
    });
    let after = after.ok_or_else(invalid_marker)?.to_owned();
    let (mut home, mut only) = (Home::of(call), None);
    if let Some(key_id) = &key_id {
        let reference = Reference::read_id(call, key_id)?;
        (home, only) = (
            reference.home,
            Some(reference.find_visible(call).await?.place()),
        );
    }
    let found = call
        .caller
        .grant()?
        .fresh()?
        .aliases(only, after, limit + 1)
        .await;
    audit::admin("list_aliases", call.caller, "", Details::default(), None);
    let full_name = |alias: &Alias| [ALIAS, &alias.name].concat();
    let view = |alias: &Alias| {
        json!({
            "AliasName": full_name(alias),
            "AliasArn": home.arn(ALIAS, &alias.name).concat(),
            "TargetKeyId": Uuid::of(&alias.target).as_str(),
            "CreationDate": alias.times.created_at,
            "LastUpdatedDate": alias.times.updated_at,
        })
    };
    Ok(page("Aliases", &found, limit, full_name, view))
}

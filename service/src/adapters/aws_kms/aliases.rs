//! Making, moving and deleting an alias.

use eccd_engine::error::{Error, Result};
use eccd_engine::keys::name;
use serde_json::json;

use super::Call;
use super::answers::{Exception, success};
use super::fields::Fields;
use super::names::{ALIAS, Reference};
use crate::admin;
use crate::custody::keys::{AliasChange, Place, is_alias_name};
use crate::serve::Answer;

/// Without its `alias/`.
fn alias_name(fields: &mut Fields) -> Result<String> {
    match fields.required("AliasName")?.strip_prefix(ALIAS) {
        Some(name) if is_alias_name(name) && !name.starts_with("aws/") => Ok(name.into()),
        _ => Err(Exception::InvalidAliasName.with(format!(
            "`AliasName` must be alias/ and 1 to {} letters, digits, `/`, `_` or `-`, not beginning with aws/",
            name::MAX_BYTES
        ))),
    }
}

async fn apply(call: Call<'_>, alias: String, change: AliasChange) -> Result<Answer> {
    admin::change_alias(call.caller.clone(), alias, change).await?;
    Ok(success(json!({})))
}

pub(super) async fn point(
    call: Call<'_>,
    mut fields: Fields<'_>,
    change: fn(Place) -> AliasChange,
) -> Result<Answer> {
    let (alias, target) = (alias_name(&mut fields)?, fields.required("TargetKeyId")?);
    fields.finish()?;
    let record = |place: Option<Place>, error: &Error| {
        let change = change(place.unwrap_or_default());
        admin::alias_refused(call.caller, &alias, &change, error);
    };
    let target = Reference::read_id(call, &target)?;
    let target = target.find_to_change(call, record).await?;
    apply(call, alias, change(target.place())).await
}

pub(super) async fn delete(call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    let alias = alias_name(&mut fields)?;
    fields.finish()?;
    apply(call, alias, AliasChange::Delete).await
}

//! Calls that treat a version as a key of its own, as AWS KMS does.

use std::sync::Arc;

use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::Result;
use eccd_engine::keys::{KeySettings, Notes, StoredKey};
use eccd_engine::supervise::blocking;

use super::{Action, managing, no_details};
use crate::access::Caller;
use crate::custody::keys::{AliasChange, Place, VersionChange};
use crate::observe::audit::Details;

/// Not for XMSS.
pub async fn create_described_key(
    caller: Caller,
    name: String,
    algorithm: Algorithm,
    description: String,
) -> Result<Arc<StoredKey>> {
    let mut action = Action::new("create_key", &caller, &name, None);
    action.details.algorithm = Some(algorithm.name().into());
    let work = async move {
        let custody = managing(&caller, &name)?;
        let engine = custody.engine();
        let key = blocking(move || algorithm.generate(&engine, 1).into_single()).await?;
        let notes = Notes {
            description,
            ..Notes::default()
        };
        let made =
            custody.create_noted_key(&name, (&key).into(), false, KeySettings::default(), &notes);
        made.await
    };
    let describe = |key: &Arc<StoredKey>, details: &mut Details| {
        details.version = Some(key.current_version);
        (details.exportable, details.imported) = (Some(key.exportable), Some(false));
    };
    action.run(describe, work).await
}

pub async fn change_version(
    caller: Caller,
    (name, number): Place,
    change: VersionChange,
) -> Result<()> {
    let (action, deletes_at) = match change {
        VersionChange::Enable => ("restore_key", None),
        VersionChange::Disable => ("retire_key", None),
        VersionChange::Describe(_) => ("set_description", None),
        VersionChange::ScheduleDeletion(time) => ("schedule_deletion", Some(time)),
        VersionChange::CancelDeletion => ("cancel_deletion", None),
    };
    let mut action = Action::new(action, &caller, &name, Some(number));
    action.details.deletes_at = deletes_at;
    let work = async move {
        let custody = managing(&caller, &name)?;
        custody.change_version(&name, number, change).await
    };
    action.run(no_details, work).await
}

/// The caller must manage the alias's name, the key that it leaves and the key that it joins.
pub async fn change_alias(caller: Caller, alias: String, change: AliasChange) -> Result<()> {
    let action = match change {
        AliasChange::Create(_) => "create_alias",
        AliasChange::Update(_) => "update_alias",
        AliasChange::Delete => "delete_alias",
    };
    let target = change.target();
    let (name, number) = target.map_or(("", None), |(name, number)| (name, Some(*number)));
    let mut action = Action::new(action, &caller, name, number);
    action.details.alias = Some(alias.clone());
    let work = async move {
        let check = |name: &str| managing(&caller, name).map(drop);
        let custody = managing(&caller, &alias)?;
        custody.change_alias(&alias, &change, check).await
    };
    action.run(no_details, work).await
}

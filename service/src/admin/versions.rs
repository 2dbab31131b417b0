//! Calls that treat a version as a key of its own, as AWS KMS does.

use std::sync::{Arc, OnceLock};

use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::{Error, Result};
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

impl Action {
    fn at(action: &'static str, caller: &Caller, place: Option<&Place>) -> Self {
        let (name, number) = place.map_or(("", None), |(name, number)| (name, Some(*number)));
        Self::new(action, caller, name, number)
    }

    fn on_version(caller: &Caller, place: Option<&Place>, change: &VersionChange) -> Self {
        let (action, deletes_at) = match *change {
            VersionChange::Enable => ("restore_key", None),
            VersionChange::Disable => ("retire_key", None),
            VersionChange::Describe(_) => ("set_description", None),
            VersionChange::ScheduleDeletion(time) => ("schedule_deletion", Some(time)),
            VersionChange::CancelDeletion => ("cancel_deletion", None),
        };
        let mut action = Self::at(action, caller, place);
        action.details.deletes_at = deletes_at;
        action
    }

    fn on_alias(caller: &Caller, alias: &str, change: &AliasChange) -> Self {
        let action = match change {
            AliasChange::Create(_) => "create_alias",
            AliasChange::Update(_) => "update_alias",
            AliasChange::Delete => "delete_alias",
        };
        let target = change.target().filter(|(name, _)| !name.is_empty());
        let mut action = Self::at(action, caller, target);
        action.details.alias = Some(alias.into());
        action
    }
}

/// Records a change that failed before [`change_version`] could be asked.
pub fn version_refused(
    caller: &Caller,
    place: Option<&Place>,
    change: &VersionChange,
    error: &Error,
) {
    Action::on_version(caller, place, change).record(Some(error));
}

/// The same for [`change_alias`]. A target that was not found has an empty name.
pub fn alias_refused(caller: &Caller, alias: &str, change: &AliasChange, error: &Error) {
    Action::on_alias(caller, alias, change).record(Some(error));
}

pub async fn change_version(caller: Caller, place: Place, change: VersionChange) -> Result<()> {
    let (action, (name, number)) = (Action::on_version(&caller, Some(&place), &change), place);
    let work = async move {
        let custody = managing(&caller, &name)?;
        custody.change_version(&name, number, change).await
    };
    action.run(no_details, work).await
}

/// The caller must manage the alias's name, the key that it leaves and the key that it joins.
pub async fn change_alias(caller: Caller, alias: String, change: AliasChange) -> Result<()> {
    let action = Action::on_alias(&caller, &alias, &change);
    let work = async move {
        let left = OnceLock::new();
        let check = |place: &Place| {
            left.get_or_init(|| place.clone());
            managing(&caller, &place.0).map(drop)
        };
        let custody = managing(&caller, &alias)?;
        custody.change_alias(&alias, &change, check).await?;
        Ok(left.into_inner().filter(|_| change.target().is_none()))
    };
    let describe = |left: &Option<Place>, details: &mut Details| {
        if let Some((name, number)) = left {
            (details.name, details.version) = (Some(name.to_string()), Some(*number));
        }
    };
    action.run(describe, work).await.map(drop)
}

//! Aliases: further names for a version. A key's own name stands for its current version, unless an
//! alias had that name first.

use std::ops::Bound;
use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{AliasTimes, VersionId, name};

use super::notes::deletion_pending;
use super::snapshot::Snapshot;
use super::{Bearer, Custody, Errand, Place};
use crate::clock::now_seconds;
use crate::custody::store::{DataKeys, KeyRecord};
use crate::custody::turns::Length;

/// For one version. Each change writes them all again.
const MAX_ALIASES: usize = 50;

pub enum AliasChange {
    Create(Place),
    Update(Place),
    Delete,
}

impl AliasChange {
    pub fn target(&self) -> Option<&Place> {
        match self {
            Self::Create(place) | Self::Update(place) => Some(place),
            Self::Delete => None,
        }
    }
}

/// An alias as a listing gives it.
pub struct Alias {
    pub name: String,
    pub target: VersionId,
    pub times: AliasTimes,
}

/// No scope holds a longer name than a key's.
pub(crate) fn is_alias_name(alias: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"/_-".contains(&byte);
    (1..=name::MAX_BYTES).contains(&alias.len()) && alias.bytes().all(is_allowed)
}

fn no_such_alias() -> Error {
    Error::new(Reason::KeyNotFound, "there is no alias of that name")
}

impl Snapshot {
    /// The places that `change` takes the alias from.
    fn check_alias_change(&self, alias: &str, change: &AliasChange) -> Result<Vec<Place>> {
        let (places, is_key) = (
            self.directory.places_of(alias),
            self.keys.get(alias).is_some(),
        );
        let own_name = || format!("`{alias}` is a key's own name, and follows its current version");
        let purpose = |(name, _): &Place| self.keys.get(name).map(|key| key.algorithm.purpose());
        match (change, places) {
            (AliasChange::Create(_), []) if is_key => {
                Err(Error::new(Reason::KeyExists, own_name()))
            }
            (AliasChange::Create(_), []) => Ok(Vec::new()),
            (AliasChange::Create(_), _) => Err(Error::new(
                Reason::KeyExists,
                format!("the alias `{alias}` exists"),
            )),
            (_, []) if is_key => Err(Error::new(Reason::UnusedField, own_name())),
            (_, []) => Err(no_such_alias()),
            (AliasChange::Update(new), [old, ..])
                if purpose(new).is_some_and(|new| Some(new) != purpose(old)) =>
            {
                let message = "an alias can move only to a key with the same usage";
                Err(Error::new(Reason::InvalidField, message))
            }
            _ => Ok(places.to_vec()),
        }
    }
}

impl Custody {
    /// Checks no scope, nor does [`Custody::place_of_alias`].
    pub fn place_of(&self, id: &VersionId) -> Result<Place> {
        self.check_fresh()?;
        let place = self.snapshot.load().directory.ids.get(id).cloned();
        place.ok_or_else(|| Error::new(Reason::KeyNotFound, "there is no key with that id"))
    }

    pub fn place_of_alias(&self, alias: &str) -> Result<Place> {
        self.check_fresh()?;
        let snapshot = self.snapshot.load();
        match snapshot.directory.places_of(alias) {
            [] => (snapshot.keys.get(alias))
                .map(|key| (key.name.clone(), key.current_version))
                .ok_or_else(no_such_alias),
            [place] => Ok(place.clone()),
            _ => Err(Error::new(
                Reason::KeyUnreadable,
                "the store has this alias twice; update it, or delete it",
            )),
        }
    }

    /// Reads what other replicas have only just written.
    pub async fn look_again(&self) -> Result<()> {
        Ok(self.read_changes(Errand::LookUp).await?)
    }

    /// One write moves the alias. `check` sees each version that it leaves or joins.
    pub async fn change_alias(
        &self,
        alias: &str,
        change: &AliasChange,
        check: impl Fn(&Place) -> Result<()>,
    ) -> Result<()> {
        let now = now_seconds();
        let plan = |snapshot: &Snapshot| {
            let old = snapshot.check_alias_change(alias, change)?;
            let places = old.iter().chain(change.target());
            places.clone().try_for_each(&check)?;
            let mut names = Vec::from_iter(places.map(|(name, _)| name.clone()));
            names.sort_unstable();
            names.dedup();
            let first = old
                .first()
                .and_then(|place| snapshot.alias_at(alias, place));
            let times = AliasTimes {
                created_at: first.map_or(now, |first| first.times.created_at),
                updated_at: now,
            };
            let edit = move |record: &mut KeyRecord, data_key: &DataKeys| {
                let name = Arc::<str>::from(record.name.as_str());
                for (_, number) in old.iter().filter(|place| place.0 == name) {
                    record
                        .edit_notes(*number, data_key, |notes| Ok(notes.aliases.remove(alias)))?;
                }
                match change.target().filter(|place| place.0 == name) {
                    Some((_, number)) => record.add_alias(*number, alias, times, data_key),
                    None => Ok(()),
                }
            };
            Ok((names, edit))
        };
        self.edit_keys(plan).await
    }

    /// The first `limit` after the name `after`, of which the bearer sees both the name and the
    /// key. With `only`, those of that version.
    pub(crate) async fn list_aliases(
        &self,
        bearer: &Bearer,
        only: Option<Place>,
        after: String,
        limit: usize,
    ) -> Vec<Alias> {
        let lister = bearer.clone();
        let work = move |snapshot: &Snapshot| {
            let sees = |name: &str| lister.scoped().is_none_or(|holder| holder.sees(name));
            let later = (Bound::Excluded(after.as_str()), Bound::Unbounded);
            let later = snapshot.directory.aliases.range::<str, _>(later);
            later
                .map(|(alias, places)| (alias, &places[0]))
                .filter(|(_, place)| only.as_ref().is_none_or(|only| only == *place))
                .filter(|(alias, place)| sees(alias) && sees(&place.0))
                .filter_map(|(alias, place)| snapshot.alias_at(alias, place))
                .take(limit)
                .collect()
        };
        // A page passes over everyone else's.
        self.in_turn(bearer, Length::Long, work).await
    }
}

impl Snapshot {
    fn alias_at(&self, alias: &str, (name, number): &Place) -> Option<Alias> {
        let version = self.keys.get(name)?.find(*number)?;
        Some(Alias {
            name: alias.into(),
            target: version.id,
            times: *version.notes().aliases.get(alias)?,
        })
    }
}

impl KeyRecord {
    fn add_alias(
        &mut self,
        number: u32,
        alias: &str,
        times: AliasTimes,
        data_key: &DataKeys,
    ) -> Result<()> {
        self.edit_notes(number, data_key, |notes| {
            if notes.deletes_at.is_some() {
                return Err(deletion_pending());
            }
            if notes.aliases.len() >= MAX_ALIASES {
                let message = format!("a key can have at most {MAX_ALIASES} aliases");
                return Err(Error::new(Reason::TooManyElements, message));
            }
            notes.aliases.insert(alias.into(), times);
            Ok(())
        })
    }
}

//! Gives the jobs of a call the faster forms of their keys.

use std::sync::Arc;

use eccd_ffi::{Key, KeyTable};

use super::key::KeyRef;
use crate::algorithm::PrivateKey;
use crate::keys::cache::Kept;
use crate::keys::{Expanded, Half, KeySlot, Recipe};
use crate::scheduler::Lanes;

/// The key of one job, with its faster form if it has one.
pub struct UsedKey<'a> {
    pub given: KeyRef<'a>,
    kept: Option<Arc<Kept<Expanded>>>,
}

impl<'a> From<KeyRef<'a>> for UsedKey<'a> {
    fn from(given: KeyRef<'a>) -> Self {
        Self { given, kept: None }
    }
}

impl<'a> UsedKey<'a> {
    pub fn public(&self) -> &'a [u8] {
        self.given.public()
    }

    pub fn secret(&self) -> &'a [u8] {
        self.given.secret()
    }

    pub fn expanded(&self) -> Option<&Expanded> {
        self.kept.as_ref().map(|kept| &kept.form)
    }

    pub fn table(&self) -> Option<&KeyTable> {
        match self.expanded()? {
            Expanded::Table(table) => Some(table),
            _ => None,
        }
    }

    /// As [`KeyRef::loaded`].
    #[inline]
    pub fn loaded<K>(&self, pick: impl FnOnce(&PrivateKey) -> Option<&K>) -> Key<'_, K> {
        match self.expanded() {
            Some(Expanded::Private(key)) => {
                Key::Loaded(pick(key).expect("the key's algorithm chose the task"))
            }
            _ => self.given.loaded(pick),
        }
    }

    fn slot(&self) -> Option<*const KeySlot> {
        match self.given {
            KeyRef::Stored(version) => Some(Arc::as_ptr(&version.slot)),
            KeyRef::Shared(key) => Some(Arc::as_ptr(&key.slot)),
            KeyRef::Inline(_) => None,
        }
    }
}

/// Neighbours with one key ask the cache together. `key_of` finds the key in a job.
pub fn expand<'a, J>(
    lanes: &Lanes,
    half: Half,
    mut jobs: &mut [J],
    key_of: impl Fn(&mut J) -> &mut UsedKey<'a>,
) {
    let Some(cache) = &lanes.cache else { return };
    let mut visit = None;
    while let Some(first) = jobs.first_mut().map(&key_of) {
        let (key, slot) = (first.given, first.slot());
        let alike = jobs.iter_mut().map(&key_of);
        let count = alike.take_while(|key| key.slot() == slot).count();
        let (alike, rest) = jobs.split_at_mut(count);
        jobs = rest;
        let (slot, algorithm, is_stored, uses) = match key {
            KeyRef::Stored(version) => (&version.slot, version.key.algorithm(), true, count),
            KeyRef::Shared(key) => (&key.slot, key.algorithm, false, key.rows),
            KeyRef::Inline(_) => continue,
        };
        let Some(recipe) = Recipe::of(algorithm, half, is_stored) else {
            continue;
        };
        let Some(cost) = recipe.cost(&lanes.engine) else {
            continue;
        };
        // All the uses of a request's key are known from the start.
        if !is_stored && uses < cost.pays_after {
            continue;
        }
        let build = || match recipe.source() {
            Half::Public => recipe.build(&lanes.engine, key.public()),
            Half::Private => recipe.build(&lanes.engine, key.secret()),
        };
        let visit = visit.get_or_insert_with(|| cache.visit());
        // Services with different back ends may share a stored key.
        let suits = |kept: &Arc<Kept<Expanded>>| match &kept.form {
            Expanded::Table(table) => table.backend() == lanes.engine.backend(),
            _ => true,
        };
        let kept = visit.get(slot, uses, cost, build).filter(suits);
        for job in alike {
            key_of(job).kept.clone_from(&kept);
        }
    }
}

/// The keys of a call that has no other record of its jobs.
pub fn expanded<'a>(
    lanes: &Lanes,
    half: Half,
    keys: impl Iterator<Item = KeyRef<'a>>,
) -> Vec<UsedKey<'a>> {
    let mut keys = Vec::from_iter(keys.map(UsedKey::from));
    expand(lanes, half, &mut keys, |key| key);
    keys
}

pub fn tables<'k, 'a: 'k>(
    keys: impl IntoIterator<Item = &'k UsedKey<'a>>,
) -> Vec<Option<&'k KeyTable>> {
    keys.into_iter().map(UsedKey::table).collect()
}

//! What an audit record says of a request's jobs.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Error;
use crate::keys::{State, StoredKey, Version, name};

/// A caller chooses these names, and must not fill the log with them.
const MAX_DENIED_KEYS: usize = 16;

#[derive(Default)]
pub struct Tally {
    pub jobs: usize,
    /// Those that the caller had no right to.
    pub denied: usize,
    uses: Vec<(Arc<StoredKey>, Versions)>,
    denied_keys: BTreeSet<Box<str>>,
}

enum Versions {
    One(u32),
    Tried(Arc<Hits>),
}

/// The versions that have served the jobs of one request that try several.
#[derive(Default)]
pub(crate) struct Hits {
    current: AtomicBool,
    others: Mutex<BTreeSet<u32>>,
}

impl Hits {
    pub fn note(&self, version: &Version) {
        if version.state == State::Current {
            return self.current.store(true, Relaxed);
        }
        version.last_use.touch();
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        others.insert(version.number);
    }

    /// With no hit at all, the current version stands for those that were tried.
    fn numbers(&self, current: u32) -> Vec<u32> {
        let others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        let has_current = others.is_empty() || self.current.load(Relaxed);
        Vec::from_iter(others.iter().copied().chain(has_current.then_some(current)))
    }
}

impl Tally {
    fn last_of(&self, key: &Arc<StoredKey>) -> Option<&Versions> {
        let (last, versions) = self.uses.last()?;
        Arc::ptr_eq(last, key).then_some(versions)
    }

    #[inline]
    pub fn note_use(&mut self, key: &Arc<StoredKey>, version: &Version) {
        if !matches!(self.last_of(key), Some(Versions::One(number)) if *number == version.number) {
            version.last_use.touch();
            self.uses.push((key.clone(), Versions::One(version.number)));
        }
    }

    /// For jobs that try the `current` version first, and then the others.
    pub(crate) fn note_trial(&mut self, key: &Arc<StoredKey>, current: &Version) -> Arc<Hits> {
        if let Some(Versions::Tried(hits)) = self.last_of(key) {
            return hits.clone();
        }
        current.last_use.touch();
        let hits = Arc::<Hits>::default();
        self.uses.push((key.clone(), Versions::Tried(hits.clone())));
        hits
    }

    /// Keeps the name of a key that the caller had no right to.
    pub fn note_failure(&mut self, key: &str, error: &Error) {
        if error.is_denial() && self.denied_keys.len() < MAX_DENIED_KEYS && name::is_valid(key) {
            self.denied_keys.insert(key.into());
        }
    }

    /// Each stored key's name with a version, in order.
    pub fn keys(&self) -> BTreeSet<(&str, u32)> {
        let mut keys = BTreeSet::new();
        for (key, versions) in &self.uses {
            let numbers = match versions {
                Versions::One(number) => vec![*number],
                Versions::Tried(hits) => hits.numbers(key.current_version),
            };
            keys.extend(numbers.into_iter().map(|number| (&*key.name, number)));
        }
        keys
    }

    pub fn denied_keys(&self) -> impl Iterator<Item = &str> {
        self.denied_keys.iter().map(|name| &**name)
    }
}

//! A map that is cheap to copy and change, so that readers can keep the old copy without a lock.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::quality::RandomState;

/// A change copies the list of shards and one shard: under a thousand pointers at 100,000 entries.
const SHARDS: usize = 256;

#[derive(Clone)]
pub(crate) struct Index<K, V> {
    chooser: RandomState,
    shards: Vec<Arc<HashMap<K, V, RandomState>>>,
}

impl<K, V> Default for Index<K, V> {
    fn default() -> Self {
        let empty = Arc::default();
        Self {
            chooser: RandomState::default(),
            shards: vec![empty; SHARDS],
        }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Index<K, V> {
    fn shard_of(&self, key: &(impl Hash + ?Sized)) -> usize {
        self.chooser.hash_one(key) as usize % SHARDS
    }

    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.shards[self.shard_of(key)].get(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        let shard = self.shard_of(&key);
        Arc::make_mut(&mut self.shards[shard]).insert(key, value);
    }

    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.get(key)?;
        let shard = self.shard_of(key);
        Arc::make_mut(&mut self.shards[shard]).remove(key)
    }
}

//! Finds a version by its id or by an alias.

use std::sync::Arc;

use eccd_engine::keys::{StoredKey, Version, VersionId};
use rpds::RedBlackTreeMapSync;
use sha2::{Digest, Sha256};

use super::index::Index;

/// A key's name, and the number of one of its versions.
pub type Place = (Arc<str>, u32);

/// Programs keep these ids, so the formula never changes. The public key keeps a store that has
/// lost writes from giving an id to another secret.
pub(super) fn version_id(name: &str, number: u32, public_key: &[u8]) -> VersionId {
    let hash = Sha256::new_with_prefix(b"eccd version id")
        .chain_update((name.len() as u64).to_be_bytes())
        .chain_update(name)
        .chain_update(number.to_be_bytes())
        .chain_update(public_key);
    as_uuid(&hash.finalize().into())
}

/// With the bits that RFC 9562 gives a random one.
pub(crate) fn as_uuid(hash: &[u8; 32]) -> [u8; 16] {
    let bytes = *hash.first_chunk().expect("a hash is longer");
    uuid::Builder::from_random_bytes(bytes)
        .into_uuid()
        .into_bytes()
}

#[derive(Clone, Default)]
pub(super) struct Directory {
    pub ids: Index<VersionId, Place>,
    /// An alias has several places only while its move is being read, or if an older copy of a
    /// row was put back.
    pub aliases: RedBlackTreeMapSync<String, Vec<Place>>,
}

/// The versions of `key` that `other` lacks, or has with other aliases.
fn differing<'a>(
    key: Option<&'a StoredKey>,
    other: Option<&'a StoredKey>,
) -> impl Iterator<Item = (Place, &'a Version)> {
    let differs = move |version: &&Version| {
        let twin = other.and_then(|other| other.find(version.number));
        twin.is_none_or(|twin| {
            twin.id != version.id || twin.notes().aliases != version.notes().aliases
        })
    };
    key.into_iter().flat_map(move |key| {
        let versions = key.versions.iter().filter(differs);
        versions.map(|version| ((key.name.clone(), version.number), version))
    })
}

impl Directory {
    pub fn replace(&mut self, old: Option<&StoredKey>, new: Option<&StoredKey>) {
        for (place, version) in differing(old, new) {
            self.ids.remove(&version.id);
            for alias in version.notes().aliases.keys() {
                self.edit_alias(alias, |places| places.retain(|other| *other != place));
            }
        }
        for (place, version) in differing(new, old) {
            for alias in version.notes().aliases.keys() {
                self.edit_alias(alias, |places| places.push(place.clone()));
            }
            self.ids.insert(version.id, place);
        }
    }

    pub fn places_of(&self, alias: &str) -> &[Place] {
        self.aliases.get(alias).map_or(&[], Vec::as_slice)
    }

    fn edit_alias(&mut self, alias: &str, edit: impl FnOnce(&mut Vec<Place>)) {
        let mut places = self.places_of(alias).to_vec();
        edit(&mut places);
        if places.is_empty() {
            self.aliases.remove_mut(alias);
        } else {
            self.aliases.insert_mut(alias.into(), places);
        }
    }
}

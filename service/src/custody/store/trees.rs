//! The stored nodes of XMSS trees.

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::seal::Binding;
use super::sql::{Query, query};
use super::{Db, KeyRecord, SealingKey, StoreError};

/// One tree of one version of a key.
#[derive(Clone, Copy)]
pub(crate) struct TreeId<'a> {
    pub name: &'a str,
    pub version: u32,
    pub layer: u32,
    pub tree: u64,
}

impl TreeId<'_> {
    /// Nodes are public, but a false one would get a one-time key to sign twice. They are sealed
    /// under their own key's seeds, so a new master key need not touch them.
    pub fn sealing(self, seeds: &[u8]) -> (SealingKey, Binding) {
        let hash = Sha256::new_with_prefix(b"eccd xmss nodes").chain_update(seeds);
        let key = Zeroizing::new(<[u8; 32]>::from(hash.finalize()));
        let binding = Binding::new(&[&self.layer.to_be_bytes(), &self.tree.to_be_bytes()]);
        (SealingKey::new(&*key).expect("a key's length"), binding)
    }

    /// No layer has 2^63 trees.
    fn bind(self, statement: Query) -> Query {
        statement
            .text(self.name)
            .number(self.version)
            .number(self.layer)
            .number(self.tree.cast_signed())
    }
}

impl Db {
    pub async fn tree(&mut self, id: TreeId<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        let select = query(
            "SELECT sealed FROM xmss_trees
             WHERE name = $1 AND version = $2 AND layer = $3 AND tree = $4",
        );
        let rows = self.fetch(id.bind(select)).await?;
        rows.first().map(|row| row.bytes(0)).transpose()
    }

    /// Keeps what a replica that is further on has written, and drops trees that are long used up.
    pub async fn put_tree(&mut self, id: TreeId<'_>, sealed: &[u8]) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO xmss_trees (name, version, layer, tree, sealed) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (name, version, layer, tree) DO UPDATE SET sealed = $5
             WHERE length(xmss_trees.sealed) <= length(excluded.sealed)",
        );
        self.execute(id.bind(upsert).bytes(sealed)).await?;
        let delete = query(
            "DELETE FROM xmss_trees
             WHERE name = $1 AND version = $2 AND layer = $3 AND tree + 1 < $4",
        );
        self.execute(id.bind(delete)).await
    }

    pub(super) async fn copy_trees(
        &mut self,
        key: &KeyRecord,
        target: &mut Db,
    ) -> Result<(), StoreError> {
        for version in key.versions.iter().map(|version| version.version) {
            let select = query(
                "SELECT layer, tree, sealed FROM xmss_trees WHERE name = $1 AND version = $2",
            );
            let select = select.text(&key.name).number(version);
            for row in self.fetch(select).await? {
                let id = TreeId {
                    name: &key.name,
                    version,
                    layer: row.number(0)?,
                    tree: row.number(1)?,
                };
                let sealed = row.bytes(2)?;
                target.put_tree(id, &sealed).await?;
            }
        }
        Ok(())
    }
}

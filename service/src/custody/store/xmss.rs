//! Closing XMSS versions, so that a store that may have lost signatures makes no more with them.

use eccd_ffi::Xmss;

use super::Paths;
use super::sql::query;
use super::{Db, Head, KeyRecord, StoreConfig, StoreError, VersionRecord};

impl KeyRecord {
    pub(super) fn xmss_set(&self) -> Option<Xmss> {
        self.algorithm.parse().ok()
    }

    /// Whether `version` is to become the current one as soon as it is generated.
    pub fn awaits(&self, version: &VersionRecord) -> bool {
        version.activated
            && version.version > self.current_version
            && version.generated_percent < 100
            && self.xmss_set().is_some()
    }

    /// Gives the number of versions that were open.
    pub(super) fn close(&mut self) -> usize {
        if self.xmss_set().is_none() {
            return 0;
        }
        let open = self.versions.iter_mut().filter(|version| !version.closed);
        open.map(|version| version.closed = true).count()
    }
}

impl Db {
    /// Within a write. Gives the number of versions that were open.
    pub(super) async fn close_xmss(&mut self, head: &mut Head) -> Result<usize, StoreError> {
        let mut closed = 0;
        for row in self
            .fetch(query("SELECT name FROM keys WHERE algorithm LIKE 'xmss%'"))
            .await?
        {
            let before = self.key(&row.text(0)?).await?;
            let mut key = before.clone();
            if let open @ 1.. = key.close() {
                closed += open;
                key.revision = self.advance(head).await?;
                self.put_key(&key, &before).await?;
            }
        }
        Ok(closed)
    }

    /// As [`Db::close_xmss`], in a store that has gone back. Servers that come later then do not
    /// close the versions that are made after this.
    pub async fn recover(&mut self, head: &mut Head) -> Result<usize, StoreError> {
        head.leap();
        self.advance(head).await?;
        self.close_xmss(head).await
    }
}

/// Closes every XMSS version, and gives the number that were open.
pub async fn close_xmss(config: &StoreConfig) -> Result<usize, StoreError> {
    let mut db = Db::upgraded(&Paths::of(config)?.database).await?;
    let mut head = db.begin_write().await?;
    let closed = db.close_xmss(&mut head).await?;
    db.commit().await?;
    db.close().await?;
    Ok(closed)
}

/// Lets a closed version sign again, from `next_leaf` on. Gives the signatures that are left.
pub async fn reopen_xmss(
    config: &StoreConfig,
    name: &str,
    number: u32,
    next_leaf: u64,
) -> Result<u64, StoreError> {
    let mut db = Db::upgraded(&Paths::of(config)?.database).await?;
    let mut head = db.begin_write().await?;
    let before = db.key(name).await?;
    let mut key = before.clone();
    let closed = key.position(number).filter(|&at| key.versions[at].closed);
    let (at, set) = closed.zip(key.xmss_set()).ok_or(StoreError::NotClosed)?;
    let version = &mut key.versions[at];
    let unused = version.next_leaf..set.capacity();
    if !unused.contains(&next_leaf) {
        return Err(StoreError::LeafOutOfRange(unused));
    }
    (version.closed, version.next_leaf) = (false, next_leaf);
    key.revision = db.advance(&mut head).await?;
    db.put_key(&key, &before).await?;
    db.commit().await?;
    db.close().await?;
    Ok(unused.end - next_leaf)
}

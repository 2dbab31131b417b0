//! Brings the snapshot to the store's head, and deals with a store that is not the one it knew.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use eccd_engine::supervise::blocking;

use super::Custody;
use super::link::Link;
use super::snapshot::Snapshot;
use crate::custody::store::{Db, Head, Lineage, Location, Page, StoreError, TokenRecord};

impl Custody {
    pub(super) fn replaced(&self) -> StoreError {
        StoreError::Replaced(self.paths.database.to_string())
    }

    /// Reads the records that were written since the snapshot. A replica that lacks a rotated
    /// master key still follows revocations, retirements and deletions, which need no key; the
    /// inner result is that fault.
    pub(super) async fn catch_up(
        &self,
        link: &mut Link,
        db: &mut Db,
        head: &Head,
    ) -> Result<Result<(), StoreError>, StoreError> {
        if link.is_at(head) {
            return Ok(Ok(()));
        }
        let lineage = db.lineage(link.head.mark, head).await?;
        let afresh = lineage != Lineage::Continues;
        // PostgreSQL may fail over to a standby that lacks some writes. A file has no such reason.
        let is_file = matches!(self.paths.database, Location::File(_));
        let is_other = head.identity != link.head.identity || lineage == Lineage::Superseded;
        if is_other || afresh && is_file {
            return Err(self.replaced());
        }
        if lineage == Lineage::WentBack {
            self.note_rollback();
        }
        let mut unlocked = Ok(());
        if head.data_key != link.head.data_key {
            let data_keys = link.unlocking.unlock(&self.paths.master_key, head).await;
            unlocked = data_keys.map(|data_keys| {
                (link.data_keys, link.head.data_key) = (Arc::new(data_keys), head.data_key.clone());
            });
        }
        let known = self.snapshot.load_full();
        let (mut snapshot, mut revision) = match (afresh, &unlocked) {
            (true, _) => (known.emptied(), 0),
            (false, Ok(())) => (Snapshot::clone(&known), link.opened_to),
            (false, Err(_)) => (Snapshot::clone(&known), link.head.mark.revision),
        };
        while let Some(page) = db.next_page(&mut revision, head.mark.revision).await? {
            snapshot = self.apply(link, snapshot, page).await;
        }
        if afresh {
            link.opened_to = 0;
            if snapshot.has_lost_leaves_of(&known) {
                self.note_rollback();
            }
        }
        if afresh || !link.revived.is_empty() {
            link.revived.extend(snapshot.revoke_again());
        }
        self.publish(link, snapshot, head);
        Ok(unlocked)
    }

    pub(super) async fn apply(&self, link: &Link, mut snapshot: Snapshot, page: Page) -> Snapshot {
        let (data_keys, engine) = (link.data_keys.clone(), self.engine);
        blocking(move || {
            snapshot.apply(page, &data_keys, &engine);
            snapshot
        })
        .await
    }

    pub(super) fn publish(&self, link: &mut Link, snapshot: Snapshot, head: &Head) {
        self.snapshot.store(Arc::new(snapshot));
        link.head.mark = head.mark;
        if link.head.data_key == head.data_key {
            link.opened_to = head.mark.revision;
        }
        self.remember(link, head);
    }

    /// Until the XMSS versions are closed, the lost mark is all that would tell the next start.
    fn remember(&self, link: &Link, head: &Head) {
        if let Some(memory) = &link.memory
            && !self.rolled_back.load(SeqCst)
        {
            memory.record(head);
        }
    }

    /// Makes a store that has gone back safe for servers that start later: revokes again the
    /// tokens that it has revived, and closes its XMSS versions.
    pub(super) async fn repair(&self, link: &mut Link, db: &mut Db) -> Result<(), StoreError> {
        if link.revived.is_empty() && !self.rolled_back.load(SeqCst) {
            return Ok(());
        }
        let mut head = db.begin_write().await?;
        self.catch_up(link, db, &head).await?.ok();
        // A name may have gone to a new token meanwhile.
        let snapshot = self.snapshot.load_full();
        link.revived
            .retain(|name| !snapshot.tokens.contains_key(name));
        for name in &link.revived {
            let mut token = TokenRecord::revoked(name);
            token.revision = db.advance(&mut head).await?;
            db.put_token(&token).await?;
        }
        let (mut revision, mut closed) = (link.head.mark.revision, 0);
        if self.rolled_back.load(SeqCst) {
            closed = db.recover(&mut head).await?;
        }
        let mut snapshot = Snapshot::clone(&snapshot);
        while let Some(page) = db.next_page(&mut revision, head.mark.revision).await? {
            snapshot = self.apply(link, snapshot, page).await;
        }
        db.commit().await?;
        self.publish(link, snapshot, &head);
        self.rolled_back.store(false, SeqCst);
        self.remember(link, &head);
        tracing::warn!(
            tokens_revoked_again = std::mem::take(&mut link.revived).len(),
            xmss_versions_closed = closed,
            "the key store has lost changes; repeat the others from the audit records"
        );
        Ok(())
    }
}

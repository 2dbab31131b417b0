//! Keeps the snapshot in step with the database: by polling, and as part of every write.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::MutexGuard;

use super::snapshot::Snapshot;
use super::{Custody, StoredKey, blocking};
use crate::error::{Error, Reason, Result};
use crate::store::{Db, Head, KeyRecord, Page, SealingKey, StoreError, TokenRecord, TreeId};

/// Longer than any one statement may take.
const TURN_DEADLINE: Duration = Duration::from_secs(10);

/// Why the link is wanted. Only one of each kind waits for it at a time, so a flood of one kind
/// delays another by a turn or two.
#[derive(Clone, Copy)]
pub(super) enum Errand {
    Revocation,
    Poll,
    Change,
    LookUp,
    Xmss,
}

impl Errand {
    pub const COUNT: usize = Self::Xmss as usize + 1;
}

/// Whoever holds it alone talks to the database and publishes snapshots.
pub(super) struct Link {
    /// Taken for each use and put back only on success, so a fault or a cancellation closes it.
    db: Option<Db>,
    /// What the published snapshot reflects.
    revision: i64,
    data_key: Arc<SealingKey>,
    /// `data_key` as the database had it. A difference means that the master key was rotated.
    sealed_data_key: Vec<u8>,
}

impl Link {
    pub fn new(db: Db, head: Head, data_key: SealingKey) -> Self {
        Self {
            db: Some(db),
            revision: 0,
            data_key: Arc::new(data_key),
            sealed_data_key: head.data_key,
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(Reason::StoreUnavailable, error.to_string())
    }
}

/// An open transaction that holds the store's write lock.
struct Write<'a> {
    link: MutexGuard<'a, Link>,
    db: Db,
    revision: i64,
}

impl Write<'_> {
    async fn refuse(mut self, error: Error) -> Error {
        if self.db.rollback().await.is_ok() {
            self.link.db = Some(self.db);
        }
        error
    }
}

impl Custody {
    async fn take_turn(&self, errand: Errand) -> Result<(MutexGuard<'_, Link>, Db), StoreError> {
        let turn = tokio::time::timeout(TURN_DEADLINE, async {
            let _first_of_its_kind = self.queues[errand as usize].lock().await;
            self.link.lock().await
        });
        let mut link = turn.await.map_err(|_| StoreError::Timeout)?;
        let db = match link.db.take() {
            Some(db) => db,
            None => Db::connect(&self.paths.database).await?,
        };
        #[cfg(test)]
        self.traps.link.pass();
        Ok((link, db))
    }

    pub(super) async fn refresh(&self) -> Result<(), StoreError> {
        self.read_changes(Errand::Poll).await
    }

    /// One small query, unless something has changed.
    pub(super) async fn read_changes(&self, errand: Errand) -> Result<(), StoreError> {
        let (mut link, mut db) = self.take_turn(errand).await?;
        let asked = Instant::now();
        let head = db.head().await?;
        if head.revision != link.revision || head.data_key != link.sealed_data_key {
            let head = db.begin_read().await?;
            self.catch_up(&mut link, &mut db, head).await?;
            db.rollback().await?;
        }
        self.store_read.record(asked);
        link.db = Some(db);
        Ok(())
    }

    /// Reads the records that were written since the snapshot. A replica that lacks a rotated
    /// master key still follows revocations, retirements and deletions, which need no key; it
    /// then reports that fault.
    async fn catch_up(&self, link: &mut Link, db: &mut Db, head: Head) -> Result<(), StoreError> {
        let unlocked =
            (head.data_key != link.sealed_data_key).then(|| self.paths.master_key.unlock(&head));
        let (new_key, fault) = match unlocked.transpose() {
            Ok(new_key) => (new_key.map(Arc::new), Ok(())),
            Err(error) => (None, Err(error)),
        };
        // A lower revision means that a backup has taken the database's place.
        let rolled_back = head.revision < link.revision;
        if rolled_back {
            self.note_rollback();
        }
        let afresh = new_key.is_some() || rolled_back;
        if !afresh && head.revision == link.revision {
            return fault;
        }
        let (mut snapshot, mut revision) = match afresh {
            true => (Snapshot::default(), 0),
            false => (Snapshot::clone(&self.snapshot.load()), link.revision),
        };
        while let Some(page) = db.next_page(&mut revision, head.revision).await? {
            snapshot = self
                .apply(snapshot, page, new_key.as_ref().unwrap_or(&link.data_key))
                .await;
        }
        if let Some(new_key) = new_key {
            (link.data_key, link.sealed_data_key) = (new_key, head.data_key);
        }
        self.publish(link, snapshot, head.revision);
        fault
    }

    async fn apply(
        &self,
        mut snapshot: Snapshot,
        page: Page,
        data_key: &Arc<SealingKey>,
    ) -> Snapshot {
        let (data_key, engine) = (data_key.clone(), self.engine);
        blocking(move || {
            snapshot.apply(page, &data_key, &engine);
            snapshot
        })
        .await
    }

    fn publish(&self, link: &mut Link, snapshot: Snapshot, revision: i64) {
        link.revision = revision;
        self.snapshot.store(Arc::new(snapshot));
    }

    async fn begin(&self, errand: Errand) -> Result<Write<'_>, StoreError> {
        let (mut link, mut db) = self.take_turn(errand).await?;
        let mut head = db.begin_write().await?;
        let revision = head.revision;
        head.revision -= 1;
        self.catch_up(&mut link, &mut db, head).await?;
        Ok(Write { link, db, revision })
    }

    /// Returns once `page` is durable and in service here, with the turn still held.
    async fn commit<'a>(
        &self,
        write: Write<'a>,
        page: Page,
        scrub: bool,
    ) -> Result<MutexGuard<'a, Link>> {
        let Write {
            mut link,
            mut db,
            revision,
        } = write;
        db.commit().await.map_err(|error| {
            let message =
                format!("{error}; check whether the change was saved before you repeat it");
            Error::new(Reason::StoreUnavailable, message)
        })?;
        let snapshot = Snapshot::clone(&self.snapshot.load());
        let snapshot = self.apply(snapshot, page, &link.data_key).await;
        self.publish(&mut link, snapshot, revision);
        if !scrub || db.scrub().await.is_ok() {
            link.db = Some(db);
        }
        Ok(link)
    }

    /// Changes one key as the database has it. Gives the result, unless it was deleted.
    pub(super) async fn edit_key(
        &self,
        errand: Errand,
        name: &str,
        edit: impl FnOnce(&mut KeyRecord, &SealingKey) -> Result<()>,
    ) -> Result<Option<Arc<StoredKey>>> {
        let mut write = self.begin(errand).await?;
        let before = write.db.key(name).await?;
        let mut key = before.clone();
        if let Err(error) = edit(&mut key, &write.link.data_key) {
            return Err(write.refuse(error).await);
        }
        key.revision = write.revision;
        write.db.put_key(&key, &before).await?;
        let destroys = key.versions.len() < before.versions.len();
        let page = Page {
            keys: vec![key],
            tokens: Vec::new(),
        };
        let _turn = self.commit(write, page, destroys).await?;
        Ok(self.last_known_key(name))
    }

    /// Replaces one token, or its absence, with what `edit` makes of it.
    pub(super) async fn edit_token(
        &self,
        errand: Errand,
        name: &str,
        edit: impl FnOnce(Option<TokenRecord>, &SealingKey) -> Result<TokenRecord>,
    ) -> Result<()> {
        let mut write = self.begin(errand).await?;
        let before = write.db.token(name).await?;
        let mut token = match edit(before, &write.link.data_key) {
            Ok(token) => token,
            Err(error) => return Err(write.refuse(error).await),
        };
        token.revision = write.revision;
        write.db.put_token(&token).await?;
        let page = Page {
            keys: Vec::new(),
            tokens: vec![token],
        };
        self.commit(write, page, false).await.map(drop)
    }

    pub(super) async fn read_tree(&self, id: TreeId<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        let (mut link, mut db) = self.take_turn(Errand::Xmss).await?;
        let sealed = db.tree(id).await?;
        link.db = Some(db);
        Ok(sealed)
    }

    pub(super) async fn write_tree(&self, id: TreeId<'_>, sealed: &[u8]) -> Result<(), StoreError> {
        let (mut link, mut db) = self.take_turn(Errand::Xmss).await?;
        db.put_tree(id, sealed).await?;
        link.db = Some(db);
        Ok(())
    }

    /// Ends the connection in good order, which leaves an SQLite store as one file.
    pub(super) async fn disconnect(&self) -> Result<(), StoreError> {
        match self.link.lock().await.db.take() {
            Some(db) => db.close().await,
            None => Ok(()),
        }
    }
}

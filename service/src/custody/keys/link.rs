//! Keeps the snapshot in step with the database: by polling, and as part of every write.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::StoredKey;
use tokio::sync::MutexGuard;

use super::Custody;
use super::snapshot::Snapshot;
use crate::custody::store::{
    DataKeys, Db, FileId, Head, KeyRecord, Memory, Opened, Page, StoreError, TokenRecord, TreeId,
    Unlocking, Use,
};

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
    Schedule,
    Uses,
    Xmss,
}

impl Errand {
    pub const COUNT: usize = Self::Xmss as usize + 1;
}

/// Whoever holds it alone talks to the database and publishes snapshots.
pub(super) struct Link {
    /// Taken for each use and put back only on success, so a fault or a cancellation closes it.
    db: Option<Db>,
    /// The SQLite file that was opened at the start. No other is ever opened.
    file: Option<FileId>,
    /// The mark that the published snapshot reflects, and the sealed form of `data_keys`.
    pub head: Head,
    pub data_keys: Arc<DataKeys>,
    pub unlocking: Unlocking,
    /// Later records are unread, or were read without the current master key.
    pub opened_to: i64,
    /// Revoked tokens that the store has again. They are not in the snapshot.
    pub revived: Vec<Arc<str>>,
    pub memory: Option<Memory>,
}

impl Link {
    pub fn new(opened: Opened) -> Self {
        Self {
            file: opened.db.file(),
            db: Some(opened.db),
            head: opened.head,
            data_keys: Arc::new(opened.data_keys),
            unlocking: Unlocking::default(),
            opened_to: 0,
            revived: Vec::new(),
            memory: opened.memory,
        }
    }

    pub fn is_at(&self, head: &Head) -> bool {
        self.head == *head && self.opened_to == head.mark.revision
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
    head: Head,
}

impl Write<'_> {
    /// Writes what `edit` makes of a key as the database has it, unless `edit` refuses.
    async fn edit_key(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut KeyRecord, &DataKeys) -> Result<()>,
    ) -> Result<Result<KeyRecord>, StoreError> {
        let before = self.db.key(name).await?;
        let mut key = before.clone();
        if let Err(error) = edit(&mut key, &self.link.data_keys) {
            return Ok(Err(error));
        }
        key.revision = self.db.advance(&mut self.head).await?;
        self.db.put_key(&key, &before).await?;
        Ok(Ok(key))
    }

    /// Commits a write that is no part of a snapshot.
    async fn finish_aside(mut self) -> Result<(), StoreError> {
        self.db.commit().await?;
        self.link.db = Some(self.db);
        Ok(())
    }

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
        let db = link.db.take();
        if link.file != self.paths.database.file() {
            return Err(self.replaced());
        }
        let db = match db {
            Some(mut db) => db.look_again().await.map(|()| db)?,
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
        let mut unlocked = Ok(());
        if !link.is_at(&db.head().await?) {
            let head = db.begin_read_since(link.head.mark).await?;
            unlocked = self.catch_up(&mut link, &mut db, &head).await?;
            db.rollback().await?;
        }
        self.store_read.record(asked);
        if unlocked.is_ok() {
            self.store_opened.record(asked);
        }
        self.repair(&mut link, &mut db).await?;
        // In case a reader was in the way after the last write. A full disk must not stop reads.
        db.settle().await.ok();
        link.db = Some(db);
        unlocked
    }

    async fn begin(&self, errand: Errand) -> Result<Write<'_>, StoreError> {
        let (mut link, mut db) = self.take_turn(errand).await?;
        let head = db.begin_write().await?;
        let unlocked = self.catch_up(&mut link, &mut db, &head).await?;
        // A revocation seals nothing, so it need not wait for a new master key.
        if !matches!(errand, Errand::Revocation) {
            unlocked?;
        }
        Ok(Write { link, db, head })
    }

    /// Returns once `page` is durable and in service here, with the turn still held.
    async fn commit<'a>(&self, write: Write<'a>, page: Page) -> Result<MutexGuard<'a, Link>> {
        let Write {
            mut link,
            mut db,
            head,
        } = write;
        db.commit().await.map_err(|error| {
            let message =
                format!("{error}; check whether the change was saved before you repeat it");
            Error::new(Reason::StoreUnavailable, message)
        })?;
        let snapshot = Snapshot::clone(&self.snapshot.load());
        let snapshot = self.apply(&link, snapshot, page).await;
        self.publish(&mut link, snapshot, &head);
        link.db = Some(db);
        Ok(link)
    }

    /// Changes one key as the database has it. Gives the result, unless it was deleted.
    pub(super) async fn edit_key(
        &self,
        errand: Errand,
        name: &str,
        edit: impl FnOnce(&mut KeyRecord, &DataKeys) -> Result<()>,
    ) -> Result<Option<Arc<StoredKey>>> {
        let mut write = self.begin(errand).await?;
        let key = match write.edit_key(name, edit).await? {
            Ok(key) => key,
            Err(error) => return Err(write.refuse(error).await),
        };
        let page = Page {
            keys: vec![key],
            tokens: Vec::new(),
        };
        let _turn = self.commit(write, page).await?;
        Ok(self.last_known_key(name))
    }

    /// Changes several keys or none. Under the write lock, `plan` names them and gives their edit.
    pub(super) async fn edit_keys<E: Fn(&mut KeyRecord, &DataKeys) -> Result<()>>(
        &self,
        plan: impl FnOnce(&Snapshot) -> Result<(Vec<Arc<str>>, E)>,
    ) -> Result<()> {
        let mut write = self.begin(Errand::Change).await?;
        let (names, edit) = match plan(&self.snapshot.load_full()) {
            Ok(plan) => plan,
            Err(error) => return Err(write.refuse(error).await),
        };
        let mut page = Page::default();
        for name in names {
            match write.edit_key(&name, &edit).await? {
                Ok(key) => page.keys.push(key),
                Err(error) => return Err(write.refuse(error).await),
            }
        }
        self.commit(write, page).await.map(drop)
    }

    /// Replaces one token, or its absence, with what `edit` makes of it.
    pub(super) async fn edit_token(
        &self,
        errand: Errand,
        name: &str,
        edit: impl FnOnce(Option<TokenRecord>, &DataKeys) -> Result<TokenRecord>,
    ) -> Result<()> {
        let mut write = self.begin(errand).await?;
        let before = write.db.token(name).await?;
        let mut token = match edit(before, &write.link.data_keys) {
            Ok(token) => token,
            Err(error) => return Err(write.refuse(error).await),
        };
        token.revision = write.db.advance(&mut write.head).await?;
        write.db.put_token(&token).await?;
        let page = Page {
            keys: Vec::new(),
            tokens: vec![token],
        };
        self.commit(write, page).await.map(drop)
    }

    pub(super) async fn read_tree(&self, id: TreeId<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        let (mut link, mut db) = self.take_turn(Errand::Xmss).await?;
        let sealed = db.tree(id).await?;
        link.db = Some(db);
        Ok(sealed)
    }

    pub(super) async fn write_tree(&self, id: TreeId<'_>, sealed: &[u8]) -> Result<(), StoreError> {
        let mut write = self.begin(Errand::Xmss).await?;
        write.db.put_tree(id, sealed).await?;
        write.finish_aside().await
    }

    pub(super) async fn read_uses(
        &self,
        seen: &mut i64,
        rounds: i64,
    ) -> Result<Option<Vec<Use>>, StoreError> {
        let (mut link, mut db) = self.take_turn(Errand::Uses).await?;
        let uses = db.next_uses(seen, rounds).await?;
        link.db = Some(db);
        Ok(uses)
    }

    pub(super) async fn write_uses(&self, uses: &[Use]) -> Result<(), StoreError> {
        let mut write = self.begin(Errand::Uses).await?;
        write.db.put_uses(uses).await?;
        write.finish_aside().await
    }

    /// Ends the connection in good order, which leaves an SQLite store as one file.
    pub(super) async fn disconnect(&self) -> Result<(), StoreError> {
        match self.link.lock().await.db.take() {
            Some(db) => db.close().await,
            None => Ok(()),
        }
    }
}

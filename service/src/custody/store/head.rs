//! The head of a store: which store it is, and how far its history has come.

use sha2::{Digest, Sha256};

use super::sql::query;
use super::{Db, StoreError};
use crate::clock::now_ms;
use crate::primitives::random_bytes;

/// The revisions whose stamps are kept.
pub(crate) const HISTORY: i64 = 1 << 16;

/// A point in a store's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    pub revision: i64,
    /// Random, or 0 if the store has none for this revision.
    pub stamp: i64,
    /// The revision at which a restore or a move made this copy of the store, or 0.
    pub copied_at: i64,
}

/// The row of the `store` table.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Head {
    pub identity: String,
    pub mark: Mark,
    pub data_key: Vec<u8>,
}

/// How a head relates to a mark that was seen earlier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lineage {
    Continues,
    /// Writes up to the mark have been lost.
    WentBack,
    /// It is too far ahead to tell, or in a later copy of the store.
    Unknown,
    /// The mark is in a later copy, so it says nothing of what this one has lost.
    Superseded,
}

impl Head {
    /// The identity comes from the sealed data key, which is random. So a store of format 1 or 2
    /// and its backups come to the same one.
    pub(super) fn new(data_key: Vec<u8>) -> Self {
        Self {
            identity: base16ct::lower::encode_string(&Sha256::digest(&data_key)[..16]),
            mark: Mark::default(),
            data_key,
        }
    }

    /// Moves past every revision that a lost history or a copy may have used: none has taken a
    /// write each microsecond since 1970. Whoever remembers one then finds [`Lineage::Unknown`].
    /// A store that is ahead of the clock has only the margin: [`HISTORY`] revisions for the other
    /// history to have used, and as many again.
    pub(super) fn leap(&mut self) {
        self.mark.revision = self.mark.revision.max(now_ms().saturating_mul(1000)) + 2 * HISTORY;
    }

    /// The head of a copy that takes over from this store.
    pub(super) fn successor(&self) -> Self {
        let mut head = self.clone();
        head.leap();
        head.mark.copied_at = head.mark.revision;
        head
    }
}

impl Db {
    /// `None` if the database holds no store.
    pub(super) async fn try_head(&mut self) -> Result<Option<Head>, StoreError> {
        let select = match self.format {
            0 => return Ok(None),
            1 | 2 => query("SELECT data_key, revision, '', 0, 0 FROM store"),
            _ => query(
                "SELECT data_key, s.revision, identity, COALESCE(stamp, 0), copied_at FROM store s
                 LEFT JOIN history h ON slot = s.revision % $1 AND h.revision = s.revision",
            )
            .number(HISTORY),
        };
        let Some(row) = self.fetch(select).await?.pop() else {
            return Ok(None);
        };
        let mut head = Head::new(row.bytes(0)?);
        head.mark = Mark {
            revision: row.number(1)?,
            stamp: row.number(3)?,
            copied_at: row.number(4)?,
        };
        let identity = row.text(2)?;
        if !identity.is_empty() {
            head.identity = identity;
        }
        Ok(Some(head))
    }

    pub async fn head(&mut self) -> Result<Head, StoreError> {
        let head = self.try_head().await?;
        head.ok_or_else(|| StoreError::NoStore(self.location.to_string()))
    }

    pub(super) async fn insert_head(&mut self, head: &Head) -> Result<(), StoreError> {
        let insert = query(
            "INSERT INTO store (id, identity, revision, copied_at, data_key)
             VALUES (1, $1, $2, $3, $4)",
        );
        let insert = insert.text(&head.identity).number(head.mark.revision);
        let insert = insert.number(head.mark.copied_at);
        self.execute(insert.bytes(&head.data_key)).await
    }

    /// Until [`Db::rollback`], reads see the store as it is now.
    pub async fn begin_read(&mut self) -> Result<Head, StoreError> {
        self.run(self.dialect().begin_read).await?;
        self.head().await
    }

    /// As [`Db::begin_read`], but a store that is behind `seen` is read under the write lock. A
    /// standby, which may yet catch up, refuses that, so only a real loss is taken for one.
    pub async fn begin_read_since(&mut self, seen: Mark) -> Result<Head, StoreError> {
        let head = self.begin_read().await?;
        if self.lineage(seen, &head).await? != Lineage::WentBack {
            return Ok(head);
        }
        self.rollback().await?;
        let locked = self.begin_write().await;
        locked.map_err(|cause| StoreError::Behind(Box::new(cause)))
    }

    /// Waits for other writers, and keeps them waiting until the transaction ends.
    pub async fn begin_write(&mut self) -> Result<Head, StoreError> {
        self.run(self.dialect().begin_write).await?;
        self.run(self.dialect().lock_store).await?;
        self.head().await
    }

    /// Takes the next revision, for the write of one key or token.
    pub async fn advance(&mut self, head: &mut Head) -> Result<i64, StoreError> {
        let random = random_bytes(8)[..].try_into().expect("eight bytes");
        let (revision, stamp) = (
            head.mark.revision + 1,
            i64::from_le_bytes(random) & i64::MAX,
        );
        (head.mark.revision, head.mark.stamp) = (revision, stamp);
        self.execute(query("UPDATE store SET revision = $1").number(revision))
            .await?;
        let record = query(
            "INSERT INTO history (slot, revision, stamp) VALUES ($1, $2, $3)
             ON CONFLICT (slot) DO UPDATE SET revision = $2, stamp = $3",
        );
        self.execute(
            record
                .number(revision % HISTORY)
                .number(revision)
                .number(stamp),
        )
        .await?;
        Ok(revision)
    }

    pub async fn lineage(&mut self, seen: Mark, head: &Head) -> Result<Lineage, StoreError> {
        let stamp = match head.mark.revision - seen.revision {
            _ if head.mark.copied_at < seen.copied_at => return Ok(Lineage::Superseded),
            _ if head.mark.copied_at > seen.copied_at => return Ok(Lineage::Unknown),
            ..0 => return Ok(Lineage::WentBack),
            0 => head.mark.stamp,
            HISTORY.. => return Ok(Lineage::Unknown),
            _ => {
                let select = query("SELECT stamp FROM history WHERE slot = $1 AND revision = $2");
                let select = select.number(seen.revision % HISTORY).number(seen.revision);
                self.fetch(select)
                    .await?
                    .pop()
                    .map_or(Ok(0), |row| row.number(0))?
            }
        };
        Ok(match stamp == seen.stamp {
            true => Lineage::Continues,
            false => Lineage::WentBack,
        })
    }
}

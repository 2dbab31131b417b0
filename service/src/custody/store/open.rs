//! Opening a store, and making one only where none can have been.

use std::path::Path;

use super::head::Mark;
use super::memory::Remembered;
use super::{DataKeys, Db, Head, Lineage, Location, Memory, Paths, StoreConfig, StoreError, files};
use crate::custody::store::AdminTokenFile;

pub(crate) struct Opened {
    pub db: Db,
    pub head: Head,
    pub data_keys: DataKeys,
    pub memory: Option<Memory>,
    is_new: bool,
}

/// For a server: makes the store at the first start.
pub(crate) async fn open(config: &StoreConfig) -> Result<Opened, StoreError> {
    open_or_make(config, false).await
}

/// Makes the store, with a master key and an admin token if they are missing. False if it was
/// there already; it then has the current format.
pub async fn init(config: &StoreConfig) -> Result<bool, StoreError> {
    let opened = open_or_make(config, true).await?;
    AdminTokenFile(Paths::of(config)?.admin_token).read_or_create()?;
    opened.db.close().await?;
    Ok(opened.is_new)
}

/// Why no store may be made. It looks only at files that are written after a store is committed,
/// so it must come before the look at the database.
fn objection(config: &StoreConfig, paths: &Paths, asked: bool) -> Option<StoreError> {
    let place = paths.database.to_string();
    if let Some(memory) = paths.memory.as_ref().filter(|memory| memory.exists()) {
        return Some(StoreError::Lost(place, memory.clone()));
    }
    if config.require_store {
        return Some(StoreError::Required(place));
    }
    // The only trace that a store of format 1 or 2 leaves in its directory.
    let has_served = config.admin_token_file.is_none()
        && paths.master_key.exists()
        && AdminTokenFile(paths.admin_token.clone()).was_made_by_eccd();
    (has_served && !asked).then(|| StoreError::ProbablyLost(place, paths.admin_token.clone()))
}

impl Db {
    /// False if another process was first.
    async fn make_store(&mut self, paths: &Paths, asked: bool) -> Result<bool, StoreError> {
        let master_key = paths.master_key.for_new_store().await?;
        self.lock_format().await?;
        let is_new = self.try_head().await?.is_none();
        if is_new {
            // A new store gets its tables and its head in one transaction.
            if self.format > 0 && !asked {
                return Err(StoreError::Emptied(self.location.to_string()));
            }
            self.migrate().await?;
            self.insert_head(&master_key.new_head()?).await?;
        }
        self.commit().await?;
        Ok(is_new)
    }
}

/// `asked` is whether the operator has asked for a new store.
async fn open_or_make(config: &StoreConfig, asked: bool) -> Result<Opened, StoreError> {
    let paths = Paths::of(config)?;
    let remembered = paths
        .memory
        .as_deref()
        .map(Remembered::read)
        .transpose()?
        .flatten();
    let mut objection = objection(config, &paths, asked);
    if let Location::File(path) = &paths.database
        && !path.exists()
    {
        objection.take().map_or(Ok(()), Err)?;
        files::create_if_missing(path, b"")?;
    }
    let mut db = Db::as_found(&paths.database).await?;
    let is_new = match (db.try_head().await?, objection) {
        (Some(_), _) => false,
        (None, Some(objection)) => return Err(objection),
        (None, None) => db.make_store(&paths, asked).await?,
    };

    // The wrong store is left in the format that it has.
    let head = db.head().await?;
    if let Some((remembered, path)) = remembered.as_ref().zip(paths.memory.as_ref()) {
        remembered.check(path, &head, &paths.database.to_string())?;
    }
    let data_keys = paths.master_key.unlock(&head).await?;
    db.upgrade().await?;
    let mark = match remembered.zip(paths.memory.as_ref()) {
        Some((remembered, path)) => db.check_history(remembered.mark, path).await?,
        None => head.mark,
    };
    let head = Head { mark, ..head };
    let memory = paths.memory.as_ref().map(|path| Memory::open(path, &head));
    Ok(Opened {
        memory: memory.transpose()?.flatten(),
        db,
        head,
        data_keys,
        is_new,
    })
}

impl Db {
    /// Closes the XMSS keys of a store that is behind what `memory` has seen. Gives its mark.
    async fn check_history(&mut self, seen: Mark, memory: &Path) -> Result<Mark, StoreError> {
        let mut head = self.begin_read_since(seen).await?;
        match self.lineage(seen, &head).await? {
            Lineage::Continues | Lineage::Unknown => {
                return self.rollback().await.map(|()| head.mark);
            }
            Lineage::Superseded => {
                return Err(StoreError::Superseded(
                    self.location.to_string(),
                    memory.to_owned(),
                ));
            }
            Lineage::WentBack => {}
        }
        let closed = self.recover(&mut head).await?;
        self.commit().await?;
        tracing::error!(
            xmss_versions_closed = closed,
            "the key store has gone back in time since this data directory saw it; \
             repeat the revocations that it has lost"
        );
        Ok(head.mark)
    }
}

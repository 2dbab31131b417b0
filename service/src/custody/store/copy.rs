//! Backing up, restoring and moving. A backup is an SQLite store in one file, whichever database
//! it came from. Records stay sealed.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::Paths;
use super::memory::Remembered;
use super::records::{ROLE_PREFIX, TokenRecord};
use super::{Db, Destination, Head, KeyRecord, Location, Memory, StoreConfig, StoreError, files};

/// What was copied, without deleted keys and revoked tokens.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub keys: usize,
    pub tokens: usize,
    pub roles: usize,
    /// Those of the keys that have a state, which only one copy may go on from.
    pub xmss_keys: usize,
}

impl Contents {
    pub(super) fn count_token(&mut self, record: &TokenRecord) {
        let count = match record.name.starts_with(ROLE_PREFIX) {
            true => &mut self.roles,
            false => &mut self.tokens,
        };
        *count += usize::from(!record.sealed.is_empty());
    }
}

/// The copy's XMSS versions.
#[derive(Clone, Copy, PartialEq)]
enum Xmss {
    Closed,
    AsTheyAre,
}

/// Copies the store as of one moment, and only reads it; servers may go on writing. Never
/// overwrites `file`.
pub async fn backup(config: &StoreConfig, file: &Path) -> Result<Contents, StoreError> {
    if file.exists() {
        return Err(StoreError::file("create", file)(
            ErrorKind::AlreadyExists.into(),
        ));
    }
    let mut source = Db::as_found(&Paths::of(config)?.database).await?;
    let head = source.begin_read().await?;
    let draft = files::draft(file, b"")?;
    let mut target = Db::claim(&Location::File(draft.path().to_owned()), None, &head).await?;
    // Closed here already, since the file works as a store if it is just copied into place.
    let contents = source.copy(&head, &mut target, Xmss::Closed).await?;
    target.finish().await?;
    source.close().await?;
    files::publish(draft, file).map_err(StoreError::file("create", file))?;
    Ok(contents)
}

/// Fills an empty data directory or database from a backup, wholly or not at all. Also says
/// whether there was a master key to check.
pub async fn restore(config: &StoreConfig, file: &Path) -> Result<(Contents, bool), StoreError> {
    let paths = Paths::of(config)?;
    let (mut source, mut head) = Db::open_backup(file).await?;
    let has_master_key = config.master_key_file.is_some() || paths.master_key.exists();
    if has_master_key {
        paths.master_key.unlock(&head).await?;
    }
    // Whatever the clock says, the directory must not take this copy for an earlier one.
    if let Some(path) = &paths.memory
        && let Some(remembered) = Remembered::read(path)?
    {
        head.mark.revision = head.mark.revision.max(remembered.mark.revision);
    }
    let head = head.successor();
    let mut target = Db::claim(&paths.database, paths.memory.as_deref(), &head).await?;
    let contents = source.copy(&head, &mut target, Xmss::Closed).await?;
    target.finish().await?;
    source.close().await?;
    Ok((contents, has_master_key))
}

/// Copies the store with its XMSS versions open, and closes them here before the copy is
/// committed. It leaves no file that could be opened a second time.
pub async fn move_store(config: &StoreConfig, to: &Destination) -> Result<Contents, StoreError> {
    let (location, memory) = match (&to.to_database_url, &to.to_data_dir) {
        (Some(url), _) => (Location::Server(url.clone()), None),
        (None, directory) => {
            let directory = directory.as_ref().ok_or(StoreError::NoDataDir)?;
            let paths = Paths::of(&StoreConfig::in_dir(directory))?;
            (paths.database, paths.memory)
        }
    };
    Db::as_found(&Paths::of(config)?.database)
        .await?
        .head()
        .await?;
    // As a server would, so that a store that has gone back is closed first.
    let mut source = super::open(config).await?;
    let mut target = Db::claim(&location, memory.as_deref(), &source.head).await?;
    let mut head = source.db.begin_write().await?;
    source.db.run(source.db.dialect().allow_idling).await?;
    let moved = head.successor();
    let contents = source.db.copy(&moved, &mut target, Xmss::AsTheyAre).await?;
    source.db.close_xmss(&mut head).await?;
    let hand_over = async {
        source.db.commit().await?;
        source.memory.inspect(|memory| memory.record(&head));
        target.finish().await
    };
    hand_over
        .await
        .map_err(|cause| StoreError::UnfinishedMove(Box::new(cause)))?;
    source.db.close().await?;
    Ok(contents)
}

impl Db {
    /// Checks that the file is whole, and begins to read it.
    pub(super) async fn open_backup(file: &Path) -> Result<(Self, Head), StoreError> {
        if !file
            .metadata()
            .map_err(StoreError::file("read", file))?
            .is_file()
        {
            return Err(StoreError::file("read", file)(io::Error::other(
                "it is not a regular file",
            )));
        }
        let open = async {
            let mut source = Self::read_only(file).await?;
            source.read_format().await?;
            let head = source.begin_read().await?;
            Ok((source, head))
        };
        let unreadable = |error| StoreError::NotABackup(file.to_owned(), Box::new(error));
        open.await.map_err(unreadable)
    }

    /// Begins to write the store of `head` to a place that has none. The memory and the empty
    /// tables come first: if the rest is cut off, either keeps a server from making a store there.
    async fn claim(
        place: &Location,
        memory: Option<&Path>,
        head: &Head,
    ) -> Result<Self, StoreError> {
        let occupied = || StoreError::NotEmpty(place.to_string());
        if !matches!(place, Location::File(path) if !path.exists())
            && Self::as_found(place).await?.holds_store().await?
        {
            return Err(occupied());
        }
        if let Some(path) = memory {
            if let Some(remembered) = Remembered::read(path)? {
                remembered.check(path, head, "the copy")?;
            }
            Memory::open(path, head)?;
        }
        if let Location::File(path) = place {
            files::create_if_missing(path, b"")?;
        }
        let mut db = Self::as_found(place).await?;
        db.upgrade().await?;
        db.lock_format().await?;
        db.run(db.dialect().allow_idling).await?;
        match db.try_head().await? {
            Some(_) => Err(occupied()),
            None => Ok(db),
        }
    }

    async fn holds_store(mut self) -> Result<bool, StoreError> {
        let head = self.try_head().await?;
        self.close().await.map(|()| head.is_some())
    }

    async fn copy(
        &mut self,
        head: &Head,
        target: &mut Db,
        xmss: Xmss,
    ) -> Result<Contents, StoreError> {
        target.insert_head(head).await?;
        let (mut revision, mut contents) = (0, Contents::default());
        while let Some(page) = self.next_page(&mut revision, head.mark.revision).await? {
            for mut key in page.keys {
                if xmss == Xmss::Closed {
                    key.close();
                }
                target.put_key(&key, &KeyRecord::default()).await?;
                contents.keys += usize::from(!key.versions.is_empty());
                if key.xmss_set().is_some() && !key.versions.is_empty() {
                    self.copy_trees(&key, target).await?;
                    contents.xmss_keys += 1;
                }
            }
            for token in &page.tokens {
                target.put_token(token).await?;
                contents.count_token(token);
            }
        }
        Ok(contents)
    }

    async fn finish(mut self) -> Result<(), StoreError> {
        self.commit().await?;
        // Closing would empty the log too, but would not report a full disk.
        self.settle().await?;
        self.close().await
    }
}

//! A backup is an SQLite store in one file, whichever database it came from. It stays sealed:
//! neither direction needs the master key.

use std::fs::Permissions;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use eccd_ffi::Xmss;

use super::{Db, KeyRecord, Location, StoreConfig, StoreError, files};

/// What was copied, without deleted keys and revoked tokens.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub keys: usize,
    pub tokens: usize,
    /// Those of the keys whose state a restore rolls back.
    pub xmss_keys: usize,
}

/// Copies the store as of one moment; servers may go on writing. Never overwrites `file`.
pub async fn backup(config: &StoreConfig, file: &Path) -> Result<Contents, StoreError> {
    if file.exists() {
        return Err(StoreError::file("create", file)(
            ErrorKind::AlreadyExists.into(),
        ));
    }
    let source = Db::open(&config.paths()?.database).await?;
    let draft = files::draft(file, b"")?;
    let contents = copy(source, &Location::File(draft.path().to_owned())).await?;
    files::publish(draft, file).map_err(StoreError::file("create", file))?;
    Ok(contents)
}

/// Fills an empty data directory or database from a backup, wholly or not at all.
pub async fn restore(config: &StoreConfig, file: &Path) -> Result<Contents, StoreError> {
    // Opening may migrate, and the backup may be read-only: work on a copy.
    let scratch = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .map_err(StoreError::file("copy", file))?;
    let copied = scratch.path().join("backup.db");
    std::fs::File::open(file)
        .and_then(|mut from| std::io::copy(&mut from, &mut std::fs::File::create(&copied)?))
        .map_err(StoreError::file("read", file))?;
    let unreadable = |error| StoreError::NotABackup(file.to_owned(), Box::new(error));
    let mut source = Db::open(&Location::File(copied))
        .await
        .map_err(unreadable)?;
    if source.try_head().await?.is_none() {
        return Err(StoreError::NoStore(file.display().to_string()));
    }
    copy(source, &config.paths()?.database).await
}

async fn copy(mut source: Db, destination: &Location) -> Result<Contents, StoreError> {
    let head = source.begin_read().await?;
    let mut target = Db::create(destination).await?;
    target.begin().await?;
    if !target.insert_head(&head).await? {
        return Err(StoreError::NotEmpty(destination.to_string()));
    }
    let (mut revision, mut contents) = (0, Contents::default());
    while let Some(page) = source.next_page(&mut revision, head.revision).await? {
        for key in &page.keys {
            target.put_key(key, &KeyRecord::default()).await?;
            contents.keys += usize::from(!key.versions.is_empty());
            if key.algorithm.parse::<Xmss>().is_ok() && !key.versions.is_empty() {
                source.copy_trees(key, &mut target).await?;
                contents.xmss_keys += 1;
            }
        }
        for token in &page.tokens {
            target.put_token(token).await?;
            contents.tokens += usize::from(!token.sealed.is_empty());
        }
    }
    target.commit().await?;
    // Closing would empty the log too, but would not report a full disk.
    target.scrub().await?;
    target.close().await?;
    source.close().await?;
    Ok(contents)
}

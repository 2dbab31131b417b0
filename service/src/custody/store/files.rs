//! Owner-only files that appear whole or not at all, and are on the disk when a call returns.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown};
use std::path::Path;

use eccd_engine::keyfile::Secret;
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use super::StoreError;

/// Far more than a master key or a token takes, even in UTF-16 and with comments.
const MAX_SECRET_FILE_BYTES: usize = 4096;

pub(super) fn read_to_end(source: impl Read) -> io::Result<Secret> {
    // Never regrown, so no copy is left behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(2 * MAX_SECRET_FILE_BYTES));
    source
        .take(MAX_SECRET_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SECRET_FILE_BYTES {
        return Err(io::Error::from(ErrorKind::FileTooLarge));
    }
    Ok(bytes)
}

/// `None` if there is no such file.
pub(crate) fn read_secret(path: &Path) -> Result<Option<Secret>, StoreError> {
    match File::open(path).and_then(read_to_end) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(StoreError::file("read", path)),
    }
}

fn directory_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

fn sync_directory_of(path: &Path) -> io::Result<()> {
    File::open(directory_of(path))?.sync_all()
}

fn make_directory(path: &Path) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    make_directory(directory_of(path))?;
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    sync_directory_of(path)
}

/// An owner-only file that is to become `path`, and vanishes unless it is published.
pub(crate) fn draft(path: &Path, contents: &[u8]) -> Result<NamedTempFile, StoreError> {
    let write = || {
        make_directory(directory_of(path))?;
        let mut file = NamedTempFile::new_in(directory_of(path))?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        Ok(file)
    };
    write().map_err(StoreError::file("write", path))
}

/// Fails if `path` exists.
pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.persist_noclobber(path)?;
    sync_directory_of(path)
}

/// Leaves an existing file alone, even one that another process makes at the same moment.
pub(crate) fn create_if_missing(path: &Path, contents: &[u8]) -> Result<(), StoreError> {
    if path.exists() {
        return Ok(());
    }
    match publish(draft(path, contents)?, path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome.map_err(StoreError::file("create", path)),
    }
}

/// The new file takes the old one's owner and group: a server must still be able to read what
/// root has replaced for it.
pub(crate) fn rename(from: &Path, to: &Path) -> Result<(), StoreError> {
    let rename = || {
        if let Ok(old) = to.metadata() {
            chown(from, Some(old.uid()), Some(old.gid()))?;
            fs::set_permissions(from, Permissions::from_mode(old.mode() & 0o640))?;
            File::open(from)?.sync_all()?;
        }
        fs::rename(from, to)?;
        sync_directory_of(to)
    };
    rename().map_err(StoreError::file("replace", to))
}

pub(crate) fn replace(path: &Path, contents: &[u8]) -> Result<(), StoreError> {
    rename(draft(path, contents)?.path(), path)
}

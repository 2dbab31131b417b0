use std::io;
use std::path::{Path, PathBuf};

use sqlx::migrate::MigrateError;

/// A fault of the database or of the files beside it, worded for the operator.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the key database failed: {0}")]
    Database(sqlx::Error),
    #[error("the key database did not answer in time")]
    Timeout,
    #[error("the key database has format {0}, which only a newer eccd reads")]
    NewerFormat(i64),
    #[error("cannot bring the key database to the current format: {0}")]
    Migration(MigrateError),
    #[error("there is no key store in {0}; check --data-dir and --database-url")]
    NoStore(String),
    #[error("{0} already holds a key store; restore into an empty data directory or database")]
    NotEmpty(String),
    #[error("cannot open {} as a backup: {}", .0.display(), .1)]
    NotABackup(PathBuf, Box<StoreError>),
    #[error("this user has no data directory; pass --data-dir")]
    NoDataDir,
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
    #[error(
        "the master key {} is missing, and the key store is encrypted under it; \
         put it back, or name it with --master-key-file",
        .0.display()
    )]
    MissingMasterKey(PathBuf),
    #[error(
        "wrong master key: {} does not open this key store; \
         name the right one with --master-key-file",
        .0.display()
    )]
    WrongMasterKey(PathBuf),
    #[error(
        "{} is not a master key: expected 32 bytes, as hex, base64 or raw \
         (`openssl rand -hex 32` makes one)",
        .0.display()
    )]
    MalformedMasterKey(PathBuf),
    #[error("{} holds the master key that is already in use", .0.display())]
    SameMasterKey(PathBuf),
    #[error(
        "{}. The store may already be encrypted under the new master key in {}: \
         keep both that file and the old one",
        .1,
        .0.display()
    )]
    UnfinishedRotation(PathBuf, Box<StoreError>),
    #[error(
        "{} is not an admin token: expected one line of at least 16 printable characters \
         without spaces (`eccd replace-admin-token` makes one)",
        .0.display()
    )]
    MalformedAdminToken(PathBuf),
}

impl StoreError {
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File {
            action,
            path: path.to_owned(),
            cause,
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(version) => Self::NewerFormat(version),
            MigrateError::Execute(error) => Self::Database(error),
            other => Self::Migration(other),
        }
    }
}

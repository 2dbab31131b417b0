use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::KeyPlace;

/// A fault of the database or of the files beside it, worded for the operator.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the key database failed: {0}")]
    Database(String),
    #[error("cannot use the database URL: {0}")]
    Url(String),
    #[error("the key database did not answer in time")]
    Timeout,
    #[error("the key database has format {0}, which only a newer eccd reads")]
    NewerFormat(i64),
    #[error(
        "the key database has a migration {0} that is not eccd's; give eccd a database or schema of its own"
    )]
    ForeignMigration(i64),
    #[error(
        "cannot bring the key database to the current format; run `eccd init` as the owner of its tables: {0}"
    )]
    Migration(Box<StoreError>),
    #[error(
        "there is no key store in {0}, but {file} remembers one. Put it back, or restore a backup; \
         to give it up and start with no keys, remove that file and run `eccd init`",
        file = .1.display()
    )]
    Lost(String, PathBuf),
    #[error(
        "there is no key store in {0}, but {file} was made for one. Put it back, or restore a \
         backup; to start with no keys, run `eccd init`",
        file = .1.display()
    )]
    ProbablyLost(String, PathBuf),
    #[error(
        "{0} has eccd's tables and no key store: it was emptied, or a restore did not finish. \
         Restore a backup; to start with no keys, run `eccd init`"
    )]
    Emptied(String),
    #[error(
        "there is no key store in {0}, and --require-store forbids making one. Check --data-dir \
         and --database-url, or restore a backup; `eccd init` without that flag makes the first"
    )]
    Required(String),
    #[error(
        "{0} holds another key store than the one that {file} remembers; \
         to change to it, remove that file",
        file = .1.display()
    )]
    NotRemembered(String, PathBuf),
    #[error(
        "{0} holds an earlier copy of the key store than {file} remembers: a later one was made by \
         `eccd move` or `eccd restore`. Check --database-url. To go back to this one, remove that \
         file; if its XMSS keys may have signed in any other copy, run `eccd close-xmss` too",
        file = .1.display()
    )]
    Superseded(String, PathBuf),
    #[error(
        "the key database lacks changes that were seen in it, and takes no writes; \
         it may be a standby that has yet to catch up: {0}"
    )]
    Behind(Box<StoreError>),
    #[error("{} is damaged; check that the key store is the right one, and remove that file", .0.display())]
    MalformedMemory(PathBuf),
    #[error(
        "{0} was deleted, or replaced by another key store or an older copy; \
         put the right one back, or restart this server to take what is there"
    )]
    Replaced(String),
    #[error(
        "{0}. The XMSS versions may be closed in both stores: if the new one has no keys, \
         `eccd reopen-xmss` opens them in the old one"
    )]
    UnfinishedMove(Box<StoreError>),
    #[error("the key store has no closed XMSS version of that name and number")]
    NotClosed,
    #[error(
        "--next-leaf must be at least {}, where the store's own count stands, and below {}",
        .0.start,
        .0.end
    )]
    LeafOutOfRange(Range<u64>),
    #[error("another rotation of the master key has taken over")]
    Overtaken,
    #[error("there is no key store in {0}; check --data-dir and --database-url")]
    NoStore(String),
    #[error("{0} already holds a key store; restore into an empty data directory or database")]
    NotEmpty(String),
    #[error("cannot open {} as a backup: {}", .0.display(), .1)]
    NotABackup(PathBuf, Box<StoreError>),
    #[error("{file} is damaged. Records that do not open: {1}, beginning with {2}", file = .0.display())]
    DamagedBackup(PathBuf, usize, String),
    #[error("{0}")]
    Usage(&'static str),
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
        "wrong master key: {0} does not open this key store; \
         name the right one with --master-key-file or --master-key-command"
    )]
    WrongMasterKey(KeyPlace),
    #[error(
        "{0} is not a master key: expected 32 bytes, as hex, base64 or raw \
         (`openssl rand -hex 32` makes one)"
    )]
    MalformedMasterKey(KeyPlace),
    #[error("{0} failed ({1}). What it prints is never shown; run it by hand to see why")]
    KeyCommand(&'static str, io::Error),
    #[error("{0} prints another key each time; it must fetch a key that is kept, not make one")]
    UnsteadyKeyCommand(&'static str),
    #[error("the master key was rotated, and this server lacks the new one: {0}")]
    AwaitingMasterKey(String),
    #[error("{0} holds the master key that is already in use")]
    SameMasterKey(KeyPlace),
    #[error(
        "{1}. The store may already be encrypted under the new master key in {0}: \
         keep the old key and the new, and run the command again"
    )]
    UnfinishedRotation(KeyPlace, Box<StoreError>),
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

//! The durable side of custody: the database, the encryption of what it holds, and the files
//! beside it. SQLite and PostgreSQL run the same statements.

mod admin_token;
mod command;
mod config;
mod copy;
mod db;
mod error;
pub(crate) mod files;
mod format;
mod head;
mod master;
mod memory;
mod open;
mod postgres;
mod records;
mod rotation;
mod seal;
mod sql;
mod sqlite;
mod trees;
mod unlocking;
mod uses;
mod verify;
mod xmss;

pub use eccd_flags::{DatabaseUrl, Destination, ShellCommand, StoreConfig};

pub(crate) use admin_token::AdminTokenFile;
pub use admin_token::replace_admin_token;
pub(crate) use config::{Location, Paths};
pub use copy::{Contents, backup, move_store, restore};
pub(crate) use db::Db;
pub use error::StoreError;
pub(crate) use head::{HISTORY, Head, Lineage};
pub use master::KeyPlace;
pub(crate) use master::{DataKeys, MasterKey, MasterKeyFile};
pub(crate) use memory::Memory;
pub use open::init;
pub(crate) use open::{Opened, open};
pub(crate) use records::ROLE_PREFIX;
pub(crate) use records::{KeyRecord, Page, TokenRecord, VersionRecord};
pub use rotation::{Rotation, rotate_master_key, rotate_to_command};
pub(crate) use seal::SealingKey;
pub(crate) use sqlite::FileId;
pub(crate) use trees::TreeId;
pub(crate) use unlocking::Unlocking;
pub(crate) use uses::Use;
pub use verify::verify_backup;
pub use xmss::{close_xmss, reopen_xmss};

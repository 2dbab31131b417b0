//! Custody of stored keys and tokens.
//!
//! Jobs read an immutable snapshot, with no lock and no query. Writes go to the database first
//! and then replace the snapshot; other replicas pick them up by polling.

mod aliases;
mod bearer;
mod catch_up;
mod credentials;
mod directory;
mod follow;
mod index;
mod link;
mod listing;
mod manage;
mod notes;
mod schedule;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;
mod uses;
pub mod xmss;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arc_swap::ArcSwap;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{StoredKey, name};
use eccd_ffi::Engine;
use tokio::sync::{Mutex, watch};

use super::turns::Turns;
use crate::clock::now_seconds;
use crate::custody::store::AdminTokenFile;
use crate::custody::store::{self, Paths, StoreConfig, StoreError};
use crate::token_text::Digest;
pub(crate) use aliases::is_alias_name;
pub use aliases::{Alias, AliasChange};
pub use bearer::{Bearer, invalid_token};
pub use credentials::{Draft, Kind};
pub use directory::Place;
pub(crate) use directory::as_uuid;
use follow::LastRead;
use link::{Errand, Link};
pub use manage::NewVersion;
pub use notes::VersionChange;
pub(crate) use notes::deletion_pending;
pub(crate) use schedule::JWKS_MAX_AGE;
pub use settings::SettingsChange;
pub(crate) use settings::jws_algorithm;
use snapshot::Snapshot;

/// How long a shutdown waits to save when keys were last used.
const LAST_WRITE: Duration = Duration::from_secs(2);

pub struct Custody {
    snapshot: ArcSwap<Snapshot>,
    admin_token: ArcSwap<Digest>,
    link: Mutex<Link>,
    /// Where each kind of [`Errand`] waits before it waits for the link.
    queues: [Mutex<()>; Errand::COUNT],
    store_read: LastRead,
    /// The last read for which this server had the master key.
    store_opened: LastRead,
    admin_token_read: LastRead,
    max_staleness: Duration,
    /// In seconds since 1970.
    started_at: i64,
    listings: Turns,
    admin_listings: Turns,
    closed: watch::Sender<bool>,
    paths: Paths,
    engine: Engine,
    allow_xmss_signing: bool,
    /// Set from when the store is seen to have gone back in time until its XMSS versions are closed.
    rolled_back: AtomicBool,
    workshop: xmss::Workshop,
    #[cfg(test)]
    traps: tests::Traps,
}

fn no_such_key(name: &str) -> Error {
    let message = match name::is_valid(name) {
        true => format!("there is no key named `{name}`"),
        false => "there is no key of that name".into(),
    };
    Error::new(Reason::KeyNotFound, message)
}

impl Custody {
    /// Opens the store, making it on first start, loads everything, and follows its changes.
    pub async fn open(config: &StoreConfig, engine: Engine) -> Result<Arc<Self>, StoreError> {
        let paths = Paths::of(config)?;
        let opened = store::open(config).await?;
        if opened.data_keys.is_rotating() {
            tracing::warn!(
                "a rotation of the master key is unfinished; if it has stopped, run it again"
            );
        }
        let admin_token = AdminTokenFile(paths.admin_token.clone()).read_or_create()?;
        let custody = Arc::new(Self {
            snapshot: ArcSwap::default(),
            admin_token: ArcSwap::from_pointee(admin_token),
            link: Mutex::new(Link::new(opened)),
            queues: Default::default(),
            store_read: LastRead::now(),
            store_opened: LastRead::now(),
            admin_token_read: LastRead::now(),
            max_staleness: config.max_staleness,
            started_at: now_seconds(),
            listings: Turns::of_all_callers(),
            admin_listings: Turns::of_one_caller(),
            closed: watch::Sender::new(false),
            paths,
            engine,
            allow_xmss_signing: config.allow_xmss_signing,
            rolled_back: AtomicBool::new(false),
            workshop: xmss::Workshop::default(),
            #[cfg(test)]
            traps: Default::default(),
        });
        custody.refresh().await?;
        custody.resume_generation();
        custody.start_following();
        custody.start_schedule();
        custody.start_sharing_uses();
        Ok(custody)
    }

    /// Stops following the store, and closes it.
    pub async fn close(&self) {
        self.closed.send_replace(true);
        tokio::time::timeout(LAST_WRITE, self.save_uses(i64::MAX))
            .await
            .ok();
        if let Err(error) = self.disconnect().await {
            tracing::warn!(%error, "the key store did not close in good order");
        }
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Checks no scope: that is for the caller to do first.
    pub fn key(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.check_fresh()?;
        self.last_known_key(name).ok_or_else(|| no_such_key(name))
    }

    pub(crate) fn published_key(&self, name: &str) -> Result<Option<Arc<StoredKey>>> {
        self.check_opened()?;
        Ok(self
            .last_known_key(name)
            .filter(|key| key.settings.published))
    }

    fn last_known_key(&self, name: &str) -> Option<Arc<StoredKey>> {
        self.snapshot.load().keys.get(name).cloned()
    }

    /// As [`Custody::key`], but also finds a key that another replica has only just made.
    pub async fn latest_key(&self, name: &str) -> Result<Arc<StoredKey>> {
        if self.key(name).is_err() {
            self.read_changes(Errand::LookUp).await?;
        }
        self.key(name)
    }

    /// With every change that any replica has made so far.
    pub async fn key_in_store(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.read_changes(Errand::LookUp).await?;
        self.key(name)
    }
}

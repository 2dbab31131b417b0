//! Custody of stored keys and tokens.
//!
//! Jobs read an immutable snapshot, with no lock and no query. Writes go to the database first
//! and then replace the snapshot; other replicas pick them up by polling.

mod index;
mod key;
mod link;
mod manage;
pub mod name;
mod snapshot;
#[cfg(test)]
mod tests;
pub mod xmss;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwap;
use eccd_ffi::Engine;
use subtle::ConstantTimeEq;
use tokio::sync::{Mutex, watch};

pub use key::{State, StoredKey, Version};
use link::Link;
use snapshot::Snapshot;

use crate::error::{Error, Reason, Result};
use crate::store::{Db, Paths, StoreConfig, StoreError};
use crate::tokens::{AdminTokenFile, Digest, Token};

/// Well inside the promise that a change holds on every replica within 2 seconds.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Who presented a valid token.
#[derive(Clone, Debug)]
pub enum Bearer {
    Admin,
    Scoped(Arc<Token>),
}

pub struct Custody {
    snapshot: ArcSwap<Snapshot>,
    admin_token: ArcSwap<Digest>,
    link: Mutex<Link>,
    scanning: Arc<Mutex<()>>,
    closed: watch::Sender<bool>,
    paths: Paths,
    engine: Engine,
    allow_xmss_signing: bool,
    /// Set for good once the store is seen to have gone back in time.
    rolled_back: AtomicBool,
    workshop: xmss::Workshop,
}

fn no_such_key(name: &str) -> Error {
    let message = match name::is_valid(name) {
        true => format!("there is no key named `{name}`"),
        false => "there is no key of that name".into(),
    };
    Error::new(Reason::KeyNotFound, message)
}

/// Runs `work` off the runtime's threads.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic())
    {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}

impl Custody {
    /// Opens the store, making it on first start, loads everything, and follows its changes.
    pub async fn open(config: &StoreConfig, engine: Engine) -> Result<Arc<Self>, StoreError> {
        let paths = config.paths()?;
        let mut db = Db::create(&paths.database).await?;
        paths.master_key.initialise(&mut db).await?;
        let head = db.head().await?;
        let data_key = paths.master_key.unlock(&head)?;
        let admin_token = AdminTokenFile(paths.admin_token.clone()).read_or_create()?;
        let custody = Arc::new(Self {
            snapshot: ArcSwap::default(),
            admin_token: ArcSwap::from_pointee(admin_token),
            link: Mutex::new(Link::new(db, head, data_key)),
            scanning: Arc::default(),
            closed: watch::Sender::new(false),
            paths,
            engine,
            allow_xmss_signing: config.allow_xmss_signing,
            rolled_back: AtomicBool::new(false),
            workshop: xmss::Workshop::default(),
        });
        custody.refresh().await?;
        custody.resume_generation();
        // Apart, so that a database that hangs does not delay a new admin token.
        for source in [Source::Database, Source::AdminTokenFile] {
            tokio::spawn(follow(Arc::downgrade(&custody), source));
        }
        Ok(custody)
    }

    /// Stops following the store, and closes it.
    pub async fn close(&self) {
        self.closed.send_replace(true);
        if let Err(error) = self.disconnect().await {
            tracing::warn!(%error, "the key store did not close in good order");
        }
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Checks no scope: that is for the caller to do first.
    pub fn key(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.snapshot
            .load()
            .keys
            .get(name)
            .cloned()
            .ok_or_else(|| no_such_key(name))
    }

    /// As [`Custody::key`], but also finds a key that another replica has only just made.
    pub async fn latest_key(&self, name: &str) -> Result<Arc<StoredKey>> {
        if self.key(name).is_err() {
            self.refresh().await?;
        }
        self.key(name)
    }

    /// Runs `work`, which looks at every key or token, off the runtime's threads. Scans take turns,
    /// so that many callers cost no more memory or cores than one.
    pub async fn scan<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> T {
        let (turn, custody) = (self.scanning.clone().lock_owned().await, self.clone());
        blocking(move || {
            let _turn = turn;
            work(&custody)
        })
        .await
    }

    /// The first `limit` of the wanted keys, by name. A server calls it within [`Custody::scan`].
    pub fn keys(&self, limit: usize, wanted: impl Fn(&str) -> bool) -> Vec<Arc<StoredKey>> {
        self.snapshot.load_full().keys.first_by_name(limit, wanted)
    }

    /// As [`Custody::keys`]. Expired tokens are among them.
    pub fn tokens(&self, limit: usize, wanted: impl Fn(&str) -> bool) -> Vec<Arc<Token>> {
        self.snapshot
            .load_full()
            .tokens
            .first_by_name(limit, wanted)
    }

    #[cfg(test)]
    fn authenticate(&self, token: &[u8]) -> Result<Bearer> {
        self.bearer(&crate::tokens::digest(token))
    }

    pub(crate) fn bearer(&self, digest: &Digest) -> Result<Bearer> {
        if bool::from(self.admin_token.load().ct_eq(digest)) {
            return Ok(Bearer::Admin);
        }
        let message = match self.snapshot.load().tokens_by_digest.get(digest) {
            Some(token) if !token.has_expired() => return Ok(Bearer::Scoped(token.clone())),
            Some(_) => "the token has expired",
            None => "the token is unknown, or has been revoked",
        };
        Err(Error::new(Reason::InvalidToken, message))
    }

    async fn reread_admin_token(&self) -> Result<(), StoreError> {
        let file = AdminTokenFile(self.paths.admin_token.clone());
        let digest = blocking(move || file.read()).await?;
        if **self.admin_token.load() != digest {
            self.admin_token.store(Arc::new(digest));
            tracing::info!("a new admin token is in use");
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Database,
    AdminTokenFile,
}

/// While a source fails, what was last read from it stays in service. Logs each change of health.
async fn follow(custody: Weak<Custody>, source: Source) {
    let mut healthy = true;
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let Some(custody) = custody.upgrade() else {
            return;
        };
        let mut closed = custody.closed.subscribe();
        let poll = async {
            match source {
                Source::Database => custody.refresh().await,
                Source::AdminTokenFile => custody.reread_admin_token().await,
            }
        };
        let outcome = tokio::select! {
            biased;
            _ = closed.wait_for(|closed| *closed) => return,
            outcome = poll => outcome,
        };
        match &outcome {
            Err(error) if healthy => {
                tracing::error!(?source, %error, "cannot follow changes; jobs go on")
            }
            Ok(()) if !healthy => tracing::info!(?source, "following changes again"),
            _ => {}
        }
        healthy = outcome.is_ok();
    }
}

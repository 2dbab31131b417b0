//! Polls the store and the admin token's file, and knows how long ago each was last read.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::supervise::blocking;
use eccd_engine::supervise::supervise;

use super::Custody;
use crate::custody::store::AdminTokenFile;
use crate::custody::store::StoreError;

/// Well inside the promise that a change holds on every replica within 2 seconds.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// When a source was last read.
pub(super) struct LastRead {
    origin: Instant,
    microseconds: AtomicU64,
}

impl LastRead {
    pub fn now() -> Self {
        Self {
            origin: Instant::now(),
            microseconds: AtomicU64::new(0),
        }
    }

    /// `asked` is when the read began, since what it gave may be as old as that.
    pub fn record(&self, asked: Instant) {
        let since_origin = (asked - self.origin).as_micros() as u64;
        self.microseconds.fetch_max(since_origin, Relaxed);
    }

    pub fn age(&self) -> Duration {
        (self.origin + Duration::from_micros(self.microseconds.load(Relaxed))).elapsed()
    }
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Database,
    AdminTokenFile,
}

#[cold]
fn unread(source: &str) -> Error {
    let message = format!(
        "this server has not been able to read {source} for longer than its --max-staleness, \
         so it may have missed a revocation; its log says why"
    );
    Error::new(Reason::StoreUnavailable, message)
}

impl Custody {
    /// The time since the store was last read in full, which takes its current master key.
    pub fn age(&self) -> Duration {
        self.store_opened.age()
    }

    /// Whether stored keys and scoped tokens are refused, as the store is too long unread.
    pub fn is_stale(&self) -> bool {
        self.store_read.age() > self.max_staleness
    }

    pub(crate) fn check_fresh(&self) -> Result<()> {
        match self.is_stale() {
            true => Err(unread("its key store")),
            false => Ok(()),
        }
    }

    /// Without the current master key, a replica misses new versions and settings.
    pub(super) fn check_opened(&self) -> Result<()> {
        match self.age() > self.max_staleness {
            true => Err(unread("all of its key store")),
            false => Ok(()),
        }
    }

    pub(super) fn check_admin_token_fresh(&self) -> Result<()> {
        match self.admin_token_read.age() > self.max_staleness {
            true => Err(unread("the admin token's file")),
            false => Ok(()),
        }
    }

    pub(super) fn start_following(self: &Arc<Self>) {
        // Apart, so that a database that hangs does not delay a new admin token.
        for (task, source) in [
            ("following the store", Source::Database),
            ("following the admin token", Source::AdminTokenFile),
        ] {
            let custody = Arc::downgrade(self);
            tokio::spawn(supervise(task, move || follow(custody.clone(), source)));
        }
    }

    async fn reread_admin_token(&self) -> Result<(), StoreError> {
        #[cfg(test)]
        self.traps.admin_token.pass();
        let (file, asked) = (
            AdminTokenFile(self.paths.admin_token.clone()),
            Instant::now(),
        );
        let digest = blocking(move || file.read()).await?;
        let is_new = *self.admin_token.swap(Arc::new(digest)) != digest;
        self.admin_token_read.record(asked);
        if is_new {
            tracing::info!("a new admin token is in use");
        }
        Ok(())
    }
}

/// Logs each new fault, and the recovery.
async fn follow(custody: Weak<Custody>, source: Source) {
    let mut last_fault = None;
    loop {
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
        let fault = tokio::select! {
            biased;
            _ = closed.wait_for(|closed| *closed) => return,
            outcome = poll => outcome.err(),
        };
        let kind = fault.as_ref().map(std::mem::discriminant);
        if std::mem::replace(&mut last_fault, kind) != kind {
            match fault {
                Some(error) => tracing::error!(
                    ?source,
                    %error,
                    "cannot follow changes; what was last read serves for --max-staleness"
                ),
                None => tracing::info!(?source, "following changes again"),
            }
        }
        drop(custody);
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

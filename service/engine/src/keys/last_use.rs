//! When a version of a key was last used.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::SystemTime;

/// In seconds since 1970; 0 for never.
#[derive(Debug, Default)]
pub struct LastUse {
    latest: AtomicI64,
    /// The latest that the store is known to have.
    saved: AtomicI64,
}

impl LastUse {
    /// Writes once a second at most, so that cores do not fight over a busy key's cache line.
    #[inline]
    pub fn touch(&self) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let now = now.as_secs().cast_signed();
        if self.latest.load(Relaxed) < now {
            self.latest.fetch_max(now, Relaxed);
        }
    }

    pub fn latest(&self) -> i64 {
        self.latest.load(Relaxed)
    }

    pub fn saved(&self) -> i64 {
        self.saved.load(Relaxed)
    }

    pub fn note_saved(&self, time: i64) {
        self.saved.fetch_max(time, Relaxed);
        self.latest.fetch_max(time, Relaxed);
    }
}

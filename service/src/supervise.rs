//! Background work that a panic does not end.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use futures_util::FutureExt;

const RESTART_DELAY: Duration = Duration::from_millis(250);

/// `None` if `work` panics, which is logged.
pub(crate) async fn caught<T>(task: &str, work: impl Future<Output = T>) -> Option<T> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await.ok();
    if outcome.is_none() {
        // It may have been the log that panicked.
        let _ = catch_unwind(|| tracing::error!(task, "a background task panicked"));
    }
    outcome
}

/// Runs what `start` gives, anew after each panic, until it returns.
pub(crate) async fn supervise<F: Future<Output = ()>>(task: &str, start: impl Fn() -> F) {
    while caught(task, start()).await.is_none() {
        tokio::time::sleep(RESTART_DELAY).await;
    }
}

/// Makes the next few passes through some place panic.
#[cfg(test)]
#[derive(Default)]
pub(crate) struct Trap(pub std::sync::atomic::AtomicU32);

#[cfg(test)]
impl Trap {
    pub fn pass(&self) {
        use std::sync::atomic::Ordering::SeqCst;
        let sprung = self.0.fetch_update(SeqCst, SeqCst, |n| n.checked_sub(1));
        assert!(sprung.is_err(), "a test asked for this panic");
    }
}

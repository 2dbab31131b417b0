//! Background work, and what becomes of a panic in it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use futures_util::FutureExt;

const RESTART_DELAY: Duration = Duration::from_millis(250);

/// `None` if `work` panics, which is logged.
pub async fn caught<T>(task: &str, work: impl Future<Output = T>) -> Option<T> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await.ok();
    if outcome.is_none() {
        // It may have been the log that panicked.
        let _ = catch_unwind(|| tracing::error!(task, "a background task panicked"));
    }
    outcome
}

/// Runs what `start` gives, anew after each panic, until it returns.
pub async fn supervise<F: Future<Output = ()>>(task: &str, start: impl Fn() -> F) {
    while caught(task, start()).await.is_none() {
        tokio::time::sleep(RESTART_DELAY).await;
    }
}

/// Runs `work` off the runtime's threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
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

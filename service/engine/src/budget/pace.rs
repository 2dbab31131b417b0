//! Shares the runtime's threads between callers.
//!
//! The runtime runs ready tasks in order, so a caller with a thousand of them would make everyone
//! wait for a thousand steps. Here a task needs one of its caller's few turns for each step, and
//! the others wait outside the run queue. After each slice of time a turn rests until the runtime
//! has looked at its sockets and run everybody else.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;

use super::Account;

const SLICE: Duration = Duration::from_micros(500);

pub struct Pace {
    turns: Semaphore,
    nanos_since_rest: AtomicU64,
    threads: Arc<Semaphore>,
}

impl Pace {
    pub(super) fn new(workers: usize) -> Self {
        Self {
            // The spare ones keep a worker busy while a turn rests or waits on another.
            turns: Semaphore::new(2 * workers - 1),
            nanos_since_rest: AtomicU64::new(0),
            threads: Arc::new(Semaphore::new(workers)),
        }
    }

    /// Whether this step has used up a slice.
    fn spend(&self, time: Duration) -> bool {
        let nanos = time.as_nanos() as u64;
        let is_spent = self.nanos_since_rest.fetch_add(nanos, Relaxed) + nanos;
        let is_spent = is_spent >= SLICE.as_nanos() as u64;
        if is_spent {
            self.nanos_since_rest.store(0, Relaxed);
        }
        is_spent
    }

    /// Runs `work` off the runtime's threads. A caller has as many such threads as there are workers.
    pub async fn aside<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let thread = self.threads.clone().acquire_owned().await;
        crate::supervise::blocking(move || {
            let _held_to_the_end = thread;
            work()
        })
        .await
    }
}

async fn pending_once(arrange_waking: impl Fn(&Waker)) {
    let mut has_waited = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        arrange_waking(context.waker());
        Poll::Pending
    })
    .await;
}

/// Ends when the runtime has polled its sockets and run every task that was ready by then.
pub async fn let_others_run() {
    tokio::task::yield_now().await;
    // That may end in the LIFO slot, ahead of everyone. Waking oneself leads to the back.
    pending_once(Waker::wake_by_ref).await;
}

async fn step<F: Future>(account: Arc<Account>, mut work: Pin<&mut F>) -> Poll<F::Output> {
    // A free turn has nobody waiting for it.
    let turn = match account.pace.turns.try_acquire() {
        Ok(turn) => turn,
        Err(_) => account
            .pace
            .turns
            .acquire()
            .await
            .expect("the turns are never closed"),
    };
    let started = Instant::now();
    let poll = poll_fn(|context| Poll::Ready(work.as_mut().poll(context))).await;
    if account.pace.spend(started.elapsed()) {
        turn.forget();
        let account = account.clone();
        tokio::spawn(async move {
            let_others_run().await;
            account.pace.turns.add_permits(1);
        });
    }
    poll
}

/// Runs `work`, each step in a turn of the account that `payer` then names. `work` must not be
/// paced itself: it would wait for the turn that it holds.
pub async fn paced<F: Future>(payer: impl Fn() -> Arc<Account>, work: F) -> F::Output {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(output) = step(payer(), work.as_mut()).await {
            return output;
        }
        // `work` has this task's waker.
        pending_once(|_| {}).await;
    }
}

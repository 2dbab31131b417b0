//! A queue, and the drainers that run its calls.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use eccd_ffi::Engine;
use futures_util::FutureExt;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::WINDOW_JOBS;
use super::queue::{Call, CallerId, Class, Parcel, Queue, SLICE, Ticket};
use super::task::{Lanes, Work};
use super::turnstile::Turn;
use crate::budget::Share;
use crate::metrics::{LaneRecorder, Metrics};

pub struct Pool {
    queue: Mutex<Queue>,
    arrival: Notify,
    /// Some parcel has lost its caller since the last purge.
    abandoned: AtomicBool,
    closed: AtomicBool,
    has_own_threads: bool,
    engine: Engine,
    metrics: Arc<Metrics>,
}

impl Pool {
    pub fn new(engine: Engine, workers: usize, max_wait: Duration, metrics: Arc<Metrics>) -> Self {
        let queue = Queue::new(engine.lanes() as usize, max_wait, workers * WINDOW_JOBS);
        Self {
            queue: Mutex::new(queue),
            arrival: Notify::new(),
            abandoned: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            has_own_threads: false,
            engine,
            metrics,
        }
    }

    /// A second pool, drained by threads of its own that give way to the runtime's.
    pub fn on_own_threads(&self, threads: usize) -> Arc<Self> {
        let pool = Arc::new(Self {
            has_own_threads: true,
            ..Self::new(self.engine, threads, Duration::ZERO, self.metrics.clone())
        });
        for _ in 0..threads {
            let pool = pool.clone();
            let drain = move || {
                give_way();
                let runtime = tokio::runtime::Builder::new_current_thread()
                    .enable_time()
                    .build();
                runtime
                    .expect("a runtime without I/O opens nothing")
                    .block_on(pool.drain());
            };
            let thread = std::thread::Builder::new()
                .name("eccd-long".into())
                .spawn(drain);
            thread.expect("the system starts a thread for long jobs");
        }
        pool
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wants_window(&self, share: &Share) -> bool {
        self.queue().wants_window(CallerId::of(share))
    }

    pub fn join_turnstile(&self, share: &Share, jobs: usize) -> Turn {
        let turn = self.queue().join_turnstile(CallerId::of(share), jobs);
        self.arrival.notify_one();
        turn
    }

    /// Queues `works`, which are all of one kind, and gives back those that are long work.
    pub fn push(
        &self,
        mut works: Vec<Work>,
        class: Class,
        share: &Arc<Share>,
        tickets: &mut Vec<Ticket>,
    ) -> Vec<Work> {
        let (before, mut queue) = (tickets.len(), self.queue());
        let long = match self.has_own_threads {
            true => Vec::new(),
            false => queue.split_off_long(&mut works),
        };
        queue.push(works, class, share, Instant::now(), tickets);
        drop(queue);
        (before..tickets.len()).for_each(|_| self.arrival.notify_one());
        long
    }

    /// A drainer does the purge, once for all who have left since its last turn.
    pub fn note_cancellation(&self) {
        self.abandoned.store(true, Ordering::Release);
        self.arrival.notify_one();
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.arrival.notify_one();
    }

    /// Runs calls until the pool is closed. A panic loses the call in hand, and no other.
    pub async fn drain(self: Arc<Self>) {
        while AssertUnwindSafe(self.run_calls())
            .catch_unwind()
            .await
            .is_err()
        {
            tracing::error!("a drainer failed, and starts again");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    async fn run_calls(&self) {
        let mut lanes = Lanes::new(self.engine, Some(LaneRecorder::new(self.metrics.clone())));
        while self.wait_for_work().await {
            // The task that queued a job wakes this one into the LIFO slot, ahead of every other.
            // Without the yield, which also polls the sockets, each call would hold one job.
            tokio::task::yield_now().await;
            let_ready_tasks_run().await;
            self.run_slice(&mut lanes);
        }
        // Each drainer that leaves wakes the next.
        self.arrival.notify_one();
    }

    /// False once the pool is closed.
    async fn wait_for_work(&self) -> bool {
        while !self.closed.load(Ordering::Acquire) {
            if self.abandoned.swap(false, Ordering::Acquire) {
                self.queue().purge();
            }
            let due = self.queue().due();
            let is_due = due.is_some_and(|due| due <= Instant::now());
            if self.queue().admit_windows(is_due) || is_due {
                return true;
            }
            match due {
                None => self.arrival.notified().await,
                Some(due) => drop(timeout_at(due, self.arrival.notified()).await),
            }
        }
        false
    }

    /// Runs calls until none is due or another like the last would overrun the slice.
    fn run_slice(&self, lanes: &mut Lanes) {
        let mut started = Instant::now();
        let end = started + SLICE;
        loop {
            let Some(Call { mut parcels, bill }) = self.queue().take(started) else {
                return;
            };
            for parcel in &parcels {
                self.metrics
                    .queue_wait
                    .observe((started - parcel.queued_at).as_secs_f64());
            }
            let mut works: Vec<_> = parcels.iter_mut().flat_map(Parcel::works).collect();
            Work::run_together(lanes, &mut works);
            parcels.into_iter().for_each(Parcel::send_back);
            let finished = Instant::now();
            let elapsed = finished - started;
            self.queue().settle(bill, elapsed);
            if finished + elapsed > end {
                return;
            }
            started = finished;
        }
    }
}

/// Lowers the calling thread's priority.
pub(crate) fn give_way() {
    // Only on Linux is niceness a property of the thread. Failing costs some latency.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// Goes to the back of the run queue. Unlike `yield_now`, it does not wait for that to empty.
async fn let_ready_tasks_run() {
    let mut woken = false;
    poll_fn(|context| {
        if std::mem::replace(&mut woken, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

//! A queue, and the drainers that run its calls.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use eccd_ffi::Engine;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::WINDOW_JOBS;
use super::queue::{Call, CallerId, Class, LONG_CALL, Next, Parcel, Queue, SLICE, Ticket};
use super::task::Lanes;
use super::turnstile::Turn;
use super::work::Work;
use crate::budget::{Share, let_others_run};
use crate::keys::KeyCache;
use crate::metrics::{LaneRecorder, Metrics};
use crate::supervise::supervise;

pub struct Pool {
    queue: Mutex<Queue>,
    arrival: Notify,
    /// Some parcel has lost its caller since the last purge.
    abandoned: AtomicBool,
    closed: AtomicBool,
    role: Role,
    engine: Engine,
    cache: Arc<KeyCache>,
    metrics: Arc<Metrics>,
}

enum Role {
    /// On the runtime's threads. The other pool is started by the first long job.
    Short {
        long: OnceLock<Arc<Pool>>,
        workers: usize,
    },
    Long {
        short: Weak<Pool>,
    },
}

impl Pool {
    pub fn new(
        engine: Engine,
        cache: Arc<KeyCache>,
        workers: usize,
        max_wait: Duration,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        let (lanes, long) = (engine.lanes() as usize, OnceLock::new());
        let queue = Queue::new(lanes, max_wait, workers * WINDOW_JOBS, Some(LONG_CALL));
        Self::with(queue, Role::Short { long, workers }, engine, cache, metrics)
    }

    fn with(
        queue: Queue,
        role: Role,
        engine: Engine,
        cache: Arc<KeyCache>,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        Arc::new(Self {
            queue: Mutex::new(queue),
            arrival: Notify::new(),
            abandoned: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            role,
            engine,
            cache,
            metrics,
        })
    }

    /// The pool for long work.
    pub fn long(self: &Arc<Self>) -> &Arc<Self> {
        match &self.role {
            Role::Short { long, workers } => long.get_or_init(|| self.on_own_threads(*workers)),
            Role::Long { .. } => self,
        }
    }

    /// This pool, and the one for long work if that has been started.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let long = match &self.role {
            Role::Short { long, .. } => long.get(),
            Role::Long { .. } => None,
        };
        std::iter::once(self).chain(long.map(Arc::as_ref))
    }

    /// A second pool, drained by threads of its own that give way to the runtime's.
    fn on_own_threads(self: &Arc<Self>, threads: usize) -> Arc<Self> {
        let queue = Queue::new(self.engine.lanes() as usize, Duration::ZERO, 0, None);
        let short = Arc::downgrade(self);
        let pool = Self::with(
            queue,
            Role::Long { short },
            self.engine,
            self.cache.clone(),
            self.metrics.clone(),
        );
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

    /// Queues `works`, which are all of one kind.
    pub fn push(
        &self,
        works: Vec<Work>,
        class: Class,
        share: &Arc<Share>,
        tickets: &mut Vec<Ticket>,
    ) {
        let before = tickets.len();
        self.queue()
            .push(works, class, share, Instant::now(), tickets);
        (before..tickets.len()).for_each(|_| self.arrival.notify_one());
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
        supervise("drainer", || self.run_calls()).await;
    }

    async fn run_calls(self: &Arc<Self>) {
        let mut lanes = Lanes::new(self.engine, Some(LaneRecorder::new(self.metrics.clone())));
        lanes.cache = Some(self.cache.clone());
        while self.wait_for_work().await {
            // The task that queued a job wakes this one into the LIFO slot, ahead of every other.
            // Without this pause, each call would hold one job.
            let_others_run().await;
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
    fn run_slice(self: &Arc<Self>, lanes: &mut Lanes) {
        let mut started = Instant::now();
        let end = started + SLICE;
        loop {
            let next = self.queue().take(started);
            let Call { mut parcels, bill } = match next {
                None => return,
                Some(Next::Run(call)) => call,
                Some(Next::PassOn(parcel, class)) => {
                    self.long().queue().adopt(parcel, class);
                    self.long().arrival.notify_one();
                    started = Instant::now();
                    match started > end {
                        true => return,
                        false => continue,
                    }
                }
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
            let (kind, group_cost) = self.queue().settle(bill, elapsed);
            if let Role::Long { short } = &self.role
                && let Some(short) = short.upgrade()
            {
                short.queue().lower_group_cost(kind, group_cost);
            }
            if finished + elapsed > end {
                return;
            }
            started = finished;
        }
    }
}

/// Lowers the calling thread's priority.
pub fn give_way() {
    // Only on Linux is niceness a property of the thread. Failing costs some latency.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

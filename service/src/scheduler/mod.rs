//! Merges jobs from all callers into kernel calls. docs/scheduler.md explains the policy.
//!
//! It knows nothing of algorithms or transports: a job kind implements [`Task`].

mod pool;
mod queue;
mod task;
#[cfg(test)]
mod tests;
mod turnstile;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use eccd_ffi::Engine;

use self::pool::Pool;
pub(crate) use self::pool::give_way;
pub(crate) use self::queue::{Class, Ticket};
pub use self::task::{
    LONG_WEIGHT, Lanes, OPERATION_WEIGHT, Outcome, Results, Slot, Task, Work, unanswered,
};
use crate::budget::Share;
use crate::metrics::Metrics;

/// How many jobs of a batch enter together: enough to fill the lanes from a mix of kernels, and few
/// enough to decode in about 0.1 ms.
pub(crate) const WINDOW_JOBS: usize = 256;

pub(crate) struct Scheduler {
    short: Arc<Pool>,
    /// Started by the first long task.
    long: OnceLock<Arc<Pool>>,
    workers: usize,
}

impl Scheduler {
    /// Starts `workers` drainers on the current runtime.
    pub fn start(
        engine: Engine,
        workers: usize,
        max_wait: Duration,
        metrics: Arc<Metrics>,
    ) -> Self {
        let short = Pool::new(engine, workers, max_wait, metrics);
        for _ in 0..workers {
            tokio::spawn(short.clone().drain());
        }
        Self {
            short,
            long: OnceLock::new(),
            workers,
        }
    }

    /// Whether a batch may decode a window now.
    pub fn wants_window(&self) -> bool {
        self.short.wants_window()
    }

    /// Waits until a batch may decode a window of `jobs`.
    pub async fn turn(&self, jobs: usize) {
        if !self.wants_window() {
            // The pool holds the sender until it calls, so this cannot fail.
            let _ = self.short.join_turnstile(jobs).await;
        }
    }

    /// Queues one caller's jobs, of any mix of kernels. Each comes back on one of the tickets.
    pub fn submit(&self, works: Vec<Work>, class: Class, share: &Arc<Share>) -> Vec<Ticket> {
        let mut groups: Vec<(_, Vec<Work>)> = Vec::new();
        let count = works.len();
        for work in works {
            let key = (work.weight >= LONG_WEIGHT, work.kind());
            let index = groups
                .iter()
                .position(|group| group.0 == key)
                .unwrap_or_else(|| {
                    groups.push((
                        key,
                        Vec::with_capacity(if groups.is_empty() { count } else { 0 }),
                    ));
                    groups.len() - 1
                });
            groups[index].1.push(work);
        }
        let mut tickets = Vec::new();
        for ((long, _), works) in groups {
            let pool = match long {
                true => self
                    .long
                    .get_or_init(|| self.short.on_own_threads(self.workers)),
                false => &self.short,
            };
            pool.push(works, class, share, &mut tickets);
        }
        tickets
    }

    /// Call this after dropping tickets, so that their jobs leave the queue before their turn.
    pub fn note_cancellation(&self) {
        self.pools().for_each(Pool::note_cancellation);
    }

    fn pools(&self) -> impl Iterator<Item = &Pool> {
        std::iter::once(&self.short)
            .chain(self.long.get())
            .map(Arc::as_ref)
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.pools().for_each(Pool::close);
    }
}

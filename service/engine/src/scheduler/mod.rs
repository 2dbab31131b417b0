//! Merges jobs from all callers into kernel calls. docs/internals/scheduler.md explains the policy.
//!
//! It knows nothing of algorithms, messages or transports: a job kind implements [`Task`].

mod pool;
mod queue;
mod rota;
mod task;
#[cfg(test)]
mod tests;
mod turnstile;
mod work;

use std::sync::Arc;
use std::time::Duration;

use eccd_ffi::Engine;

use self::pool::Pool;
pub use self::pool::give_way;
use self::queue::Class;
pub(crate) use self::queue::Ticket;
pub use self::task::{LONG_WEIGHT, Lanes, OPERATION_WEIGHT, Results, Row, Task};
pub(crate) use self::work::{AnyTask, Work};
use crate::budget::Share;
use crate::keys::KeyCache;
use crate::metrics::Metrics;

/// How many jobs of a batch enter together: enough to fill the lanes from a mix of kernels, and few
/// enough to decode in about 0.1 ms.
pub const WINDOW_JOBS: usize = 256;

/// A request that costs up to this many curve operations is scheduled like a single job.
pub(crate) const PROMPT_UNITS: usize = 16;

pub(crate) struct Scheduler {
    short: Arc<Pool>,
}

impl Scheduler {
    /// Starts `workers` drainers on the current runtime.
    pub fn start(
        engine: Engine,
        cache: Arc<KeyCache>,
        workers: usize,
        max_wait: Duration,
        metrics: Arc<Metrics>,
    ) -> Self {
        let short = Pool::new(engine, cache, workers, max_wait, metrics);
        for _ in 0..workers {
            tokio::spawn(short.clone().drain());
        }
        Self { short }
    }

    /// Whether a batch of `share`'s caller may decode a window now.
    pub fn wants_window(&self, share: &Share) -> bool {
        self.short.wants_window(share)
    }

    /// Waits until a batch of `share`'s caller may decode a window of `jobs`.
    pub async fn turn(&self, share: &Share, jobs: usize) {
        if !self.wants_window(share) {
            // The pool holds the sender until it calls, so this cannot fail.
            let _ = self.short.join_turnstile(share, jobs).await;
        }
    }

    /// Queues one request's jobs, of any mix of kernels. Each comes back on one of the tickets.
    /// The request is `whole` if it has no others.
    pub fn submit(&self, mut works: Vec<Work>, whole: bool, share: &Arc<Share>) -> Vec<Ticket> {
        let units: usize = works.iter().map(Work::units).sum();
        let is_one_job = matches!(&works[..], [only] if only.jobs() == 1);
        let class = match whole && (is_one_job || units <= PROMPT_UNITS) {
            true => Class::Prompt,
            false => Class::Bulk,
        };
        let (mut tickets, line) = (Vec::new(), |work: &Work| (work.is_long(), work.kind()));
        while let Some(first @ (is_long, _)) = works.first().map(line) {
            let others = Vec::from_iter(works.extract_if(1.., |work| line(work) != first));
            let pool = if is_long {
                self.short.long()
            } else {
                &self.short
            };
            pool.push(
                std::mem::replace(&mut works, others),
                class,
                share,
                &mut tickets,
            );
        }
        tickets
    }

    /// Call this after dropping tickets, so that their jobs leave the queue before their turn.
    pub fn note_cancellation(&self) {
        self.short.all().for_each(Pool::note_cancellation);
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.short.all().for_each(Pool::close);
    }
}

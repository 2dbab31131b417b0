//! Feeds one request's jobs to the scheduler a window at a time, and puts the answers in order.
//!
//! Only a few windows of a batch exist at once. So a large batch takes turns with other callers,
//! its decoded form stays in the cache, and dropping it leaves little to cancel.

use std::collections::VecDeque;
use std::future::ready;
use std::sync::Arc;

use eccd_proto::JobKind;
use eccd_proto::v1::job::Request;

use crate::access::Access;
use crate::budget::Share;
use crate::error::{Code, Error, Reason, Result};
use crate::job::{self, Context, Prepared};
use crate::scheduler::{Outcome, PROMPT_UNITS, Ticket};
use crate::service::{Service, Shared};

/// A job as its transport read it.
pub struct Decoded {
    /// `None` if it is too malformed to tell.
    pub kind: Option<JobKind>,
    pub request: Result<Request>,
}

impl From<Result<Request>> for Decoded {
    #[inline]
    fn from(request: Result<Request>) -> Self {
        Self {
            kind: request.as_ref().ok().map(Request::kind),
            request,
        }
    }
}

struct Window {
    kinds: Vec<Option<JobKind>>,
    outcomes: Vec<Outcome>,
    tickets: Vec<Ticket>,
}

pub struct Pipeline<'a> {
    service: &'a Shared,
    caller: &'a dyn Access,
    share: &'a Arc<Share>,
    /// In the whole request.
    jobs: usize,
    windows: VecDeque<Window>,
    started: bool,
    /// What all jobs that are not yet queued fail with.
    stopped: Option<Error>,
    /// Jobs so far that the caller had no right to.
    pub denied: usize,
}

impl Service {
    /// `share` must already hold the request's `jobs`.
    pub fn pipeline<'a>(
        &'a self,
        caller: &'a dyn Access,
        share: &'a Arc<Share>,
        jobs: usize,
    ) -> Pipeline<'a> {
        Pipeline {
            service: &self.0,
            caller,
            share,
            jobs,
            windows: VecDeque::new(),
            started: false,
            stopped: None,
            denied: 0,
        }
    }
}

impl Pipeline<'_> {
    /// A window for each worker, and one to read or write meanwhile. A batch waits for its turn
    /// only when it has no answers to collect.
    pub fn has_room(&self) -> bool {
        let is_wanted = || self.service.scheduler.wants_window(self.share);
        self.windows.is_empty() || (self.windows.len() <= self.service.workers && is_wanted())
    }

    /// In its turn, decodes and checks a window of `count` jobs and queues those that pass.
    pub async fn start(
        &mut self,
        count: usize,
        decode: impl Future<Output = impl IntoIterator<Item = Decoded>>,
    ) {
        let standing = self.take_turn(count).await;
        let jobs = decode.await.into_iter();
        let (mut kinds, mut outcomes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut works = Vec::with_capacity(count);
        let mut waiting = Vec::new();
        let mut cx = Context::new(&self.service.limits, self.caller, self.share);
        for Decoded { kind, request } in jobs {
            kinds.push(kind);
            if let Err(error) = &standing {
                outcomes.push(Err(error.clone()));
                continue;
            }
            match request.and_then(|request| job::prepare(request, &mut cx)) {
                Ok(prepared) => {
                    match prepared {
                        Prepared::Ready(mut work) => {
                            work.place = outcomes.len();
                            works.push(work);
                        }
                        Prepared::Waiting(work) => waiting.push((outcomes.len(), work)),
                    }
                    // This stands only if the job never comes back.
                    outcomes.push(Err(Error::new(
                        Reason::ShuttingDown,
                        "the scheduler has stopped",
                    )));
                }
                Err(error) => outcomes.push(Err(error)),
            }
        }
        for (place, work) in waiting {
            match work.await {
                Ok(mut work) => {
                    work.place = place;
                    works.push(work);
                }
                Err(error) => outcomes[place] = Err(error),
            }
        }
        let is_denied = |outcome: &&Outcome| outcome.as_ref().is_err_and(Error::is_denial);
        self.denied += outcomes.iter().filter(is_denied).count();
        let tickets = (self.service.scheduler).submit(works, count == self.jobs, self.share);
        self.windows.push_back(Window {
            kinds,
            outcomes,
            tickets,
        });
    }

    /// Fails if the caller's token has ended meanwhile: a batch may run for minutes.
    async fn take_turn(&mut self, jobs: usize) -> Result<()> {
        let has_started = std::mem::replace(&mut self.started, true);
        if has_started {
            tokio::task::yield_now().await;
        } else if self.jobs <= PROMPT_UNITS && jobs == self.jobs {
            return Ok(());
        }
        if self.windows.is_empty() {
            self.service.scheduler.turn(self.share, jobs).await;
        }
        self.stopped
            .clone()
            .map_or_else(|| self.caller.confirm(), Err)
    }

    /// Fails the jobs that are not yet queued.
    pub fn stop(&mut self, error: Error) {
        self.stopped = Some(error);
    }

    /// The answers of the oldest window that was started.
    pub async fn next(&mut self) -> Option<Vec<Outcome>> {
        let window = self.windows.front_mut()?;
        for ticket in &mut window.tickets {
            for work in ticket.await.unwrap_or_default() {
                let place = work.place;
                window.outcomes[place] = work.into_outcome();
            }
        }
        let Window {
            kinds, outcomes, ..
        } = self.windows.pop_front()?;
        self.count(&kinds, &outcomes);
        Some(outcomes)
    }

    /// Runs a request of one job.
    pub async fn finish_with(mut self, job: Decoded) -> Vec<Outcome> {
        self.start(1, ready([job])).await;
        self.next().await.unwrap_or_default()
    }

    /// Adds each run of like outcomes to the metrics at once.
    fn count(&self, kinds: &[Option<JobKind>], outcomes: &[Outcome]) {
        let codes = outcomes
            .iter()
            .map(|outcome| outcome.as_ref().map_or_else(Error::code, |_| Code::Ok));
        let mut labels = kinds.iter().copied().zip(codes).peekable();
        while let Some(label @ (kind, code)) = labels.next() {
            let run = 1 + std::iter::from_fn(|| labels.next_if_eq(&label)).count();
            self.service.metrics.count_jobs(kind, code, run);
        }
    }
}

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        if !self.windows.is_empty() {
            self.windows.clear();
            self.service.scheduler.note_cancellation();
        }
    }
}

//! Feeds one request's jobs to the scheduler a window at a time, and puts the answers in order.
//!
//! Only a few windows of a batch exist at once. So a large batch takes turns with other callers,
//! its decoded form stays in the cache, and dropping it leaves little to cancel.

use std::collections::VecDeque;
use std::future::ready;
use std::ops::Range;
use std::sync::Arc;

use eccd_proto::JobKind;

use crate::access::Access;
use crate::budget::Share;
use crate::error::{Code, Error, Result};
use crate::job::{self, Context, Outcome, Run, Window};
use crate::metrics::Metrics;
use crate::rows::Jobs;
use crate::scheduler::{PROMPT_UNITS, Scheduler, Ticket};
use crate::settings::Limits;

/// What all requests of one service go through.
pub(crate) struct Plant {
    pub workers: usize,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
    pub scheduler: Scheduler,
}

struct Started {
    /// Each for so many jobs in a row.
    kinds: Vec<(Option<JobKind>, usize)>,
    window: Window,
    tickets: Vec<Ticket>,
}

pub struct Pipeline<'a> {
    plant: &'a Plant,
    caller: &'a dyn Access,
    share: &'a Arc<Share>,
    /// In the whole request.
    jobs: usize,
    windows: VecDeque<Started>,
    started: bool,
    /// What all jobs that are not yet queued fail with.
    stopped: Option<Error>,
    /// Jobs so far that the caller had no right to.
    pub denied: usize,
}

impl<'a> Pipeline<'a> {
    pub(crate) fn new(
        plant: &'a Plant,
        caller: &'a dyn Access,
        share: &'a Arc<Share>,
        jobs: usize,
    ) -> Self {
        Self {
            plant,
            caller,
            share,
            jobs,
            windows: VecDeque::new(),
            started: false,
            stopped: None,
            denied: 0,
        }
    }

    pub(crate) fn context(&self) -> Context<'a> {
        Context::new(&self.plant.limits, self.caller, self.share)
    }

    /// A window for each worker, and one to read or write meanwhile. A batch waits for its turn
    /// only when it has no answers to collect.
    pub fn has_room(&self) -> bool {
        let is_wanted = || self.plant.scheduler.wants_window(self.share);
        self.windows.is_empty() || (self.windows.len() <= self.plant.workers && is_wanted())
    }

    /// In its turn, decodes and checks a window of `count` jobs and queues those that pass.
    pub async fn start(&mut self, count: usize, decode: impl Future<Output = Vec<Jobs>>) {
        let standing = self.take_turn(count).await;
        let (mut kinds, mut window) = (Vec::new(), Window::new(count));
        let mut cx = self.context();
        for jobs in decode.await {
            let rows = jobs.rows;
            match kinds.last_mut() {
                Some((kind, count)) if *kind == jobs.kind => *count += rows,
                _ => kinds.push((jobs.kind, rows)),
            }
            match &standing {
                Ok(()) => window.add(&job::check(jobs, &mut cx), 0..rows).await,
                Err(error) => window.fail(rows, error),
            }
        }
        assert_eq!(
            window.outcomes.len(),
            count,
            "a window has the jobs that it announced"
        );
        self.submit(kinds, window);
    }

    /// As [`Self::start`], for some rows of a run that has been checked.
    pub(crate) async fn start_rows(&mut self, kind: JobKind, run: &Run, rows: Range<usize>) {
        let count = rows.len();
        let mut window = Window::new(count);
        match self.take_turn(count).await {
            Ok(()) => window.add(run, rows).await,
            Err(error) => window.fail(count, &error),
        }
        self.submit(vec![(Some(kind), count)], window);
    }

    fn submit(&mut self, kinds: Vec<(Option<JobKind>, usize)>, mut window: Window) {
        let is_denied = |outcome: &&Outcome| outcome.as_ref().is_err_and(Error::is_denial);
        self.denied += window.outcomes.iter().filter(is_denied).count();
        let (works, is_whole) = (
            std::mem::take(&mut window.works),
            window.outcomes.len() == self.jobs,
        );
        let tickets = self.plant.scheduler.submit(works, is_whole, self.share);
        self.windows.push_back(Started {
            kinds,
            window,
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
            self.plant.scheduler.turn(self.share, jobs).await;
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
        let Started {
            window, tickets, ..
        } = self.windows.front_mut()?;
        for ticket in tickets {
            for work in ticket.await.unwrap_or_default() {
                window.receive(work);
            }
        }
        let Started { kinds, window, .. } = self.windows.pop_front()?;
        self.count(&kinds, &window.outcomes);
        Some(window.outcomes)
    }

    /// Runs a request of one job.
    pub async fn finish_with(mut self, job: Jobs) -> Vec<Outcome> {
        self.start(1, ready(vec![job])).await;
        self.next().await.unwrap_or_default()
    }

    /// Adds each stretch of like outcomes to the metrics at once.
    fn count(&self, kinds: &[(Option<JobKind>, usize)], mut outcomes: &[Outcome]) {
        let code = |outcome: &Outcome| outcome.as_ref().map_or_else(Error::code, |_| Code::Ok);
        for &(kind, jobs) in kinds {
            let own = outcomes.split_off(..jobs).expect("each job has an outcome");
            for like in own.chunk_by(|one, next| code(one) == code(next)) {
                self.plant
                    .metrics
                    .count_jobs(kind, code(&like[0]), like.len());
            }
        }
    }
}

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        if !self.windows.is_empty() {
            self.windows.clear();
            self.plant.scheduler.note_cancellation();
        }
    }
}

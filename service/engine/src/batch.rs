//! Feeds one request's jobs to the scheduler a window at a time, and puts the answers in order.
//!
//! Only a few windows of a batch exist at once. So a large batch takes turns with other callers,
//! its decoded form stays in the cache, and dropping it leaves little to cancel.

use std::collections::VecDeque;
use std::future::ready;
use std::ops::Range;
use std::sync::Arc;

use crate::access::Access;
use crate::budget::Share;
use crate::error::{Error, Result};
use crate::job::{self, Answered, Context, Outcome, Run, Window};
use crate::metrics::Metrics;
use crate::rows::Jobs;
use crate::scheduler::{PROMPT_UNITS, Scheduler, Ticket};
use crate::settings::Limits;
use crate::tally::Tally;

/// What all requests of one service go through.
pub(crate) struct Plant {
    pub workers: usize,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
    pub scheduler: Scheduler,
}

struct Started {
    window: Window,
    tickets: Vec<Ticket>,
}

pub struct Pipeline<'a> {
    plant: &'a Plant,
    caller: &'a dyn Access,
    share: &'a Arc<Share>,
    tally: &'a mut Tally,
    windows: VecDeque<Started>,
    started: bool,
    /// What all jobs that are not yet queued fail with.
    stopped: Option<Error>,
}

impl<'a> Pipeline<'a> {
    pub(crate) fn new(
        plant: &'a Plant,
        caller: &'a dyn Access,
        share: &'a Arc<Share>,
        tally: &'a mut Tally,
    ) -> Self {
        Self {
            plant,
            caller,
            share,
            tally,
            windows: VecDeque::new(),
            started: false,
            stopped: None,
        }
    }

    /// In the whole request.
    pub fn jobs(&self) -> usize {
        self.tally.jobs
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
        let mut window = Window::default();
        let mut cx = Context::new(&self.plant.limits, self.caller, self.share, self.tally);
        for jobs in decode.await {
            let rows = jobs.rows;
            match &standing {
                Ok(()) => window.add(&job::check(jobs, &mut cx), 0..rows).await,
                Err(error) => window.fail(jobs.kind, rows, error),
            }
        }
        assert_eq!(
            window.jobs, count,
            "a window has the jobs that it announced"
        );
        self.submit(window);
    }

    /// As [`Self::start`], for some rows of a run that has been checked.
    pub(crate) async fn start_rows(&mut self, run: &Run, rows: Range<usize>) {
        let count = rows.len();
        let mut window = Window::default();
        match self.take_turn(count).await {
            Ok(()) => window.add(run, rows).await,
            Err(error) => window.fail(run.kind, count, &error),
        }
        self.submit(window);
    }

    fn submit(&mut self, mut window: Window) {
        self.tally.denied += window.denied;
        let (works, is_whole) = (
            std::mem::take(&mut window.works),
            window.jobs == self.jobs(),
        );
        let tickets = self.plant.scheduler.submit(works, is_whole, self.share);
        self.windows.push_back(Started { window, tickets });
    }

    /// Fails if the caller's token has ended meanwhile: a batch may run for minutes.
    async fn take_turn(&mut self, jobs: usize) -> Result<()> {
        let has_started = std::mem::replace(&mut self.started, true);
        if has_started {
            tokio::task::yield_now().await;
        } else if jobs <= PROMPT_UNITS && jobs == self.jobs() {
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
    pub async fn next(&mut self) -> Option<Answered> {
        let Started { window, tickets } = self.windows.front_mut()?;
        for ticket in tickets {
            match ticket.await.unwrap_or_default() {
                works if window.works.is_empty() => window.works = works,
                works => window.works.extend(works),
            }
        }
        let window = self.windows.pop_front()?.window;
        Some(window.answers(Some(self.plant.metrics.clone())))
    }

    /// Runs a request of one job.
    pub async fn finish_with(mut self, job: Jobs) -> Outcome {
        self.start(1, ready(vec![job])).await;
        let outcome = self.next().await.and_then(|mut answers| answers.next());
        outcome.expect("a job has an outcome")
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

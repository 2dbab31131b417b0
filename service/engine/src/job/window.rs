//! Some neighbouring jobs of one request, from their runs to their answers in order.

use std::ops::Range;

use eccd_proto::v1::job::Request;
use futures_util::FutureExt;

use super::run::{Finish, Outcome, Prepared, Ready, Run};
use super::{Context, check};
use crate::access::Anonymous;
use crate::budget::Budget;
use crate::error::{Error, Reason};
use crate::scheduler::{Lanes, Work};
use crate::settings::Limits;

pub struct Window {
    /// To be queued. Each then comes back through [`Window::receive`].
    pub works: Vec<Work>,
    /// Each for the works from this position on.
    finishes: Vec<(usize, Finish)>,
    pub outcomes: Vec<Outcome>,
}

impl Window {
    pub fn new(jobs: usize) -> Self {
        Self {
            works: Vec::new(),
            finishes: Vec::new(),
            outcomes: Vec::with_capacity(jobs),
        }
    }

    pub fn fail(&mut self, jobs: usize, error: &Error) {
        let failures = std::iter::repeat_with(|| Err(error.clone()));
        self.outcomes.extend(failures.take(jobs));
    }

    fn add_ready(&mut self, ready: &Ready, rows: Range<usize>) {
        let (place, jobs) = (self.outcomes.len(), rows.len());
        Work::cut(&ready.task, rows, place, &mut self.works);
        self.finishes.push((place, ready.finish));
        // This stands only if the job never comes back.
        self.fail(
            jobs,
            &Error::new(Reason::ShuttingDown, "the scheduler has stopped"),
        );
    }

    /// Appends `rows` of `run`. It waits only for what a job needs from the key store.
    pub async fn add(&mut self, run: &Run, mut rows: Range<usize>) {
        while !rows.is_empty() {
            let fault = run.faults.first(rows.start, rows.end);
            let sound = rows.start..fault.map_or(rows.end, |(row, _)| row);
            rows.start = sound.end + 1;
            match &run.prepared {
                _ if sound.is_empty() => {}
                Err(error) => self.fail(sound.len(), error),
                Ok(Prepared::Ready(ready)) => self.add_ready(ready, sound),
                Ok(Prepared::Waiting(fetch)) => {
                    for row in sound {
                        match fetch(row).await {
                            Ok(ready) => self.add_ready(&ready, row..row + 1),
                            Err(error) => self.fail(1, &error),
                        }
                    }
                }
            }
            if let Some((_, error)) = fault {
                self.fail(1, error);
            }
        }
    }

    pub fn receive(&mut self, work: Work) {
        let later = self
            .finishes
            .partition_point(|(place, _)| *place <= work.place);
        let ((_, finish), place) = (self.finishes[later - 1], work.place);
        finish(work, &mut self.outcomes[place..]);
    }
}

/// Runs jobs that need no stored key on this thread, like ones in one call.
pub fn run_inline(lanes: &mut Lanes, requests: Vec<Request>) -> Vec<Outcome> {
    let limits = Limits::default();
    let (share, mut window) = (Budget::new(&limits).share(), Window::new(requests.len()));
    let mut cx = Context::new(&limits, &Anonymous, &share);
    for request in requests {
        let run = check(Ok(request).into(), &mut cx);
        let added = window.add(&run, 0..1).now_or_never();
        added.expect("an anonymous caller reaches no stored key");
    }
    while let Some(kind) = window.works.first().map(Work::kind) {
        let mut call = Vec::from_iter(window.works.extract_if(.., |work| work.kind() == kind));
        Work::run_together(lanes, &mut Vec::from_iter(&mut call));
        call.into_iter().for_each(|work| window.receive(work));
    }
    window.outcomes
}

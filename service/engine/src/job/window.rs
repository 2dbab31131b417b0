//! Some neighbouring jobs of one request, from their runs to their answers in order.

use std::ops::Range;
use std::sync::Arc;

use eccd_proto::JobKind;
use eccd_proto::v1::job::Request;
use futures_util::FutureExt;

use super::answered::{Answered, Part};
use super::run::{Finish, Outcome, Prepared, Ready, Run};
use super::{Context, check};
use crate::access::Anonymous;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::metrics::Metrics;
use crate::scheduler::{Lanes, Work};
use crate::settings::Limits;
use crate::tally::Tally;

#[derive(Default)]
pub struct Window {
    /// To be queued, and put back when they have run.
    pub works: Vec<Work>,
    parts: Vec<Part>,
    pub jobs: usize,
    /// Those that the caller had no right to.
    pub denied: usize,
}

impl Window {
    pub fn fail(&mut self, kind: Option<JobKind>, jobs: usize, error: &Error) {
        self.denied += if error.is_denial() { jobs } else { 0 };
        self.push(kind, jobs, Err(error.clone()));
    }

    fn push(&mut self, kind: Option<JobKind>, jobs: usize, finish: Result<Finish>) {
        self.parts
            .extend((jobs > 0).then_some(Part { kind, jobs, finish }));
        self.jobs += jobs;
    }

    fn add_ready(&mut self, kind: Option<JobKind>, ready: &Ready, rows: Range<usize>) {
        Work::cut(&ready.task, rows.clone(), self.jobs, &mut self.works);
        self.push(kind, rows.len(), Ok(ready.finish));
    }

    /// Appends `rows` of `run`. It waits only for what a job needs from the key store.
    pub async fn add(&mut self, run: &Run, mut rows: Range<usize>) {
        while !rows.is_empty() {
            let fault = run.faults.first(rows.clone());
            let sound = rows.start..fault.map_or(rows.end, |(row, _)| row);
            rows.start = sound.end + 1;
            match &run.prepared {
                _ if sound.is_empty() => {}
                Err(error) => self.fail(run.kind, sound.len(), error),
                Ok(Prepared::Ready(ready)) => self.add_ready(run.kind, ready, sound),
                Ok(Prepared::Waiting(fetch)) => {
                    for row in sound {
                        match fetch(row).await {
                            Ok(ready) => self.add_ready(run.kind, &ready, row..row + 1),
                            Err(error) => self.fail(run.kind, 1, &error),
                        }
                    }
                }
            }
            if let Some((_, error)) = fault {
                self.fail(run.kind, 1, error);
            }
        }
    }

    pub fn answers(self, metrics: Option<Arc<Metrics>>) -> Answered {
        Answered::new(self.parts, self.works, metrics)
    }
}

/// Runs jobs that need no stored key on this thread, like ones in one call.
pub fn run_inline(lanes: &mut Lanes, requests: Vec<Request>) -> Vec<Outcome> {
    let limits = Limits::default();
    let (share, mut window) = (Budget::new(&limits).share(), Window::default());
    let mut tally = Tally::default();
    let mut cx = Context::new(&limits, &Anonymous, &share, &mut tally);
    for request in requests {
        let run = check(Ok(request).into(), &mut cx);
        let added = window.add(&run, 0..1).now_or_never();
        added.expect("an anonymous caller reaches no stored key");
    }
    let mut done = Vec::new();
    while let Some(kind) = window.works.first().map(Work::kind) {
        let mut call = Vec::from_iter(window.works.extract_if(.., |work| work.kind() == kind));
        Work::run_together(lanes, &mut Vec::from_iter(&mut call));
        done.append(&mut call);
    }
    window.works = done;
    window.answers(None).collect()
}

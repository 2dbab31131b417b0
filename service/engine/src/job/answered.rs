//! The answers of a window, in order. Each is made when it is asked for, so that it is written
//! and freed while it is still in the cache.

use std::collections::VecDeque;
use std::sync::Arc;

use eccd_proto::JobKind;

use super::run::{Finish, Outcome};
use crate::error::{Code, Error, Reason, Result};
use crate::metrics::Metrics;
use crate::scheduler::Work;

/// Neighbouring jobs of one run that were queued, or that failed alike.
pub struct Part {
    pub kind: Option<JobKind>,
    pub jobs: usize,
    pub finish: Result<Finish>,
}

pub struct Answered {
    /// Made ahead by [`Answered::bytes`].
    made: VecDeque<Outcome>,
    parts: VecDeque<Part>,
    /// By their places.
    works: VecDeque<Work>,
    /// The places of the jobs that are left to make.
    places: std::ops::Range<usize>,
    metrics: Option<Arc<Metrics>>,
    /// The last answers that were alike, which the metrics get at once.
    uncounted: (Option<JobKind>, Code, usize),
}

impl Answered {
    pub(super) fn new(
        parts: Vec<Part>,
        mut works: Vec<Work>,
        metrics: Option<Arc<Metrics>>,
    ) -> Self {
        works.sort_by_key(|work| work.place);
        Self {
            made: VecDeque::new(),
            places: 0..parts.iter().map(|part| part.jobs).sum(),
            parts: parts.into(),
            works: works.into(),
            metrics,
            uncounted: (None, Code::Ok, 0),
        }
    }

    #[inline]
    fn make(&mut self) -> Option<Outcome> {
        let (place, part) = (self.places.next()?, self.parts.front_mut()?);
        let work = self.works.front_mut().filter(|work| work.place == place);
        let outcome = match (&part.finish, work) {
            (Ok(finish), Some(work)) => finish(work),
            (Ok(_), None) => Err(Error::new(
                Reason::ShuttingDown,
                "the scheduler has stopped",
            )),
            (Err(error), _) => Err(error.clone()),
        };
        let (kind, code) = (
            part.kind,
            outcome.as_ref().map_or_else(Error::code, |_| Code::Ok),
        );
        part.jobs -= 1;
        self.parts.pop_front_if(|part| part.jobs == 0);
        self.works.pop_front_if(|work| work.jobs() == 0);
        if (kind, code) != (self.uncounted.0, self.uncounted.1) {
            self.count((kind, code, 0));
        }
        self.uncounted.2 += 1;
        Some(outcome)
    }

    fn count(&mut self, next: (Option<JobKind>, Code, usize)) {
        let (kind, code, jobs) = std::mem::replace(&mut self.uncounted, next);
        if let Some(metrics) = self.metrics.as_ref().filter(|_| jobs > 0) {
            metrics.count_jobs(kind, code, jobs);
        }
    }

    /// About their length as protobuf. A job of one unit has an answer of a few KiB at most, so
    /// where all are such, the first stands for the others.
    pub fn bytes(&mut self) -> usize {
        let are_light = self.works.iter().all(|work| work.units() == work.jobs());
        while (self.made.is_empty() || !are_light)
            && let Some(outcome) = self.make()
        {
            self.made.push_back(outcome);
        }
        let made = self.made.iter().flatten();
        let bytes: usize = made.map(|response| response.encoded_len()).sum();
        if are_light { bytes * self.len() } else { bytes }
    }
}

impl Iterator for Answered {
    type Item = Outcome;

    #[inline]
    fn next(&mut self) -> Option<Outcome> {
        self.made.pop_front().or_else(|| self.make())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.made.len() + self.places.len();
        (left, Some(left))
    }
}

impl ExactSizeIterator for Answered {}

impl Drop for Answered {
    fn drop(&mut self) {
        self.count((None, Code::Ok, 0));
    }
}

//! Judges replies and counts them.

use std::collections::BTreeMap;
use std::time::Duration;

use eccd_proto::v1::{self, job_result::Response};
use hdrhistogram::Histogram;
use serde::Serialize;

use super::script::{Call, Form, Script};
use super::sender::Reply;
use crate::jobs::{Case, Reference};

/// All in jobs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    pub right: u64,
    pub wrong: u64,
    /// With 429 or RESOURCE_EXHAUSTED.
    pub refused: u64,
    /// With any other error that was not expected, or for want of an answer.
    pub failed: u64,
    /// Due in an open loop, but no connection was free before the end.
    pub unsent: u64,
    /// Random answers that were undone and found right.
    pub undone: u64,
    /// Of refusals and failures.
    pub reasons: BTreeMap<String, u64>,
    pub first_failure: Option<String>,
}

impl Counts {
    pub fn passed(&self) -> bool {
        self.wrong == 0 && self.failed == 0 && self.right > 0
    }

    pub fn sent(&self) -> u64 {
        self.right + self.wrong + self.refused + self.failed
    }

    fn add_error(&mut self, error: v1::Error, jobs: u64) {
        if error.code == eccd_engine::error::Code::ResourceExhausted.name() {
            self.refused += jobs;
        } else {
            self.failed += jobs;
            self.first_failure.get_or_insert(error.message);
        }
        let reason = if error.reason.is_empty() {
            error.code
        } else {
            error.reason
        };
        *self.reasons.entry(reason).or_default() += jobs;
    }
}

pub struct Tally {
    pub counts: Counts,
    /// In nanoseconds, of the calls that were answered in full.
    pub latency: Histogram<u64>,
    /// Random answers to undo after the run, with the positions of their cases.
    samples: Vec<(usize, Response)>,
    max_samples: usize,
}

impl Tally {
    pub fn new(max_samples: usize) -> Self {
        let latency = Histogram::new(3).expect("3 digits are in range");
        Self {
            counts: Counts::default(),
            latency,
            samples: Vec::new(),
            max_samples,
        }
    }

    pub fn add_latency(&mut self, latency: Duration, calls: u64) {
        let recorded = self.latency.record_n(latency.as_nanos() as u64, calls);
        recorded.expect("the histogram grows as needed");
    }

    pub fn add(
        &mut self,
        script: &Script,
        call: &Call,
        reply: Reply,
        latency: Duration,
        sample: bool,
    ) {
        let (jobs, right_before) = (call.cases.len() as u64, self.counts.right);
        match reply {
            Reply::AsExpected => self.counts.right += jobs,
            // A single job's own error fails its whole request.
            Reply::Error(error) if script.form == Form::Single => {
                self.judge(
                    &script.cases,
                    call.cases[0],
                    Some(Response::Error(error)),
                    sample,
                );
            }
            Reply::Error(error) => self.counts.add_error(error, jobs),
            Reply::Results(results) if results.len() != call.cases.len() => {
                self.counts.wrong += jobs
            }
            Reply::Results(results) => {
                for (&index, result) in call.cases.iter().zip(results) {
                    self.judge(&script.cases, index, result.response, sample);
                }
            }
        }
        if self.counts.right == right_before + jobs {
            self.add_latency(latency, 1);
        }
    }

    fn judge(&mut self, cases: &[Case], index: usize, answer: Option<Response>, sample: bool) {
        match answer {
            Some(answer) if cases[index].accepts(&answer) => {
                self.counts.right += 1;
                if sample && cases[index].random.is_some() && self.samples.len() < self.max_samples
                {
                    self.samples.push((index, answer));
                }
            }
            Some(Response::Error(error)) => self.counts.add_error(error, 1),
            _ => self.counts.wrong += 1,
        }
    }

    pub async fn undo_samples(&mut self, reference: &Reference, cases: &[Case]) {
        for (index, answer) in self.samples.drain(..) {
            match reference.confirms(&cases[index], answer).await {
                Some(true) => self.counts.undone += 1,
                Some(false) => {
                    self.counts.right -= 1;
                    self.counts.wrong += 1;
                }
                None => {}
            }
        }
    }
}

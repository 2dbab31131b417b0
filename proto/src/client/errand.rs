//! A batcher's requests beside its stream, and the jobs that the server left undone.
//!
//! The server refuses for a rate, or for a token that has ended, only before a job is queued. So
//! those jobs, and no others, can be sent again.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::bundle::Bundle;
use super::driver::{Link, Results};
use super::error::{INVALID_TOKEN, RATE_EXCEEDED};
use super::{Code, Error, bulk, one_for_each};
use crate::v1::job_result::Response;
use crate::v1::{Job, JobResult};

/// Well below the second's worth that a token saves up, so that none of its rate is lost.
const PAUSE: Duration = Duration::from_millis(100);

/// How long a rate may let nothing through, before its refusal goes to the callers.
const PATIENCE: Duration = Duration::from_secs(10);

/// A token can end twice under one job only if it lasts for moments.
const TOKENS_PER_JOB: u8 = 3;

#[derive(Clone)]
pub(super) struct Errands<L> {
    pub link: L,
    pub timeout: Option<Duration>,
    /// The server's limit on a request, which is no more than the rate.
    pub max_jobs: usize,
    /// The jobs that the rate is likely to let through. Refused requests take turns to hold it.
    pace: Arc<Mutex<usize>>,
}

impl<L: Link> Errands<L> {
    pub fn new(link: L, timeout: Option<Duration>) -> Self {
        Self {
            link,
            timeout,
            max_jobs: usize::MAX,
            pace: Arc::new(Mutex::new(usize::MAX)),
        }
    }

    /// Whether requests wait for the rate, which new ones would take from them.
    pub fn is_throttled(&self) -> bool {
        self.pace.try_lock().is_err()
    }

    /// Whether some of a request's jobs have not run, and may if they are sent again.
    pub fn is_unfinished(&self, outcome: &Results) -> bool {
        match outcome {
            Ok(results) => results.iter().any(|result| self.lacked_token(result)),
            Err(error) => error.reason == RATE_EXCEEDED || self.needs_login(&error.reason),
        }
    }

    fn needs_login(&self, reason: &str) -> bool {
        reason == INVALID_TOKEN && self.link.token_time_left().is_some()
    }

    fn lacked_token(&self, result: &JobResult) -> bool {
        matches!(&result.response, Some(Response::Error(error)) if self.needs_login(&error.reason))
    }

    /// Answers the callers. `outcome` is that of the stream, if the jobs have been on it.
    pub async fn run(self, bundle: Bundle, outcome: Option<Results>) {
        let Bundle {
            mut jobs,
            mut callers,
            are_alike,
        } = bundle;
        let mut results = Vec::new();
        let work = async {
            let outcome = match outcome {
                Some(outcome) => outcome,
                None => self.request(&mut jobs, are_alike).await,
            };
            if !self.is_unfinished(&outcome) {
                return outcome;
            }
            results.resize(jobs.len(), None);
            self.finish(&jobs, are_alike, outcome, &mut results).await?;
            Ok(results.drain(..).flatten().collect())
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = callers.all_gone() => return,
        };
        match outcome {
            Ok(results) => drop(callers.deliver(results)),
            Err(error) => callers.deliver_some(results, &error),
        }
    }

    /// Sends what `outcome` has left undone, in parts that halve at a refusal and double otherwise.
    async fn finish(
        &self,
        jobs: &[Job],
        are_alike: bool,
        mut outcome: Results,
        results: &mut [Option<JobResult>],
    ) -> Result<(), Error> {
        let patience = self.timeout.map_or(PATIENCE, |time| time.min(PATIENCE));
        let (mut part, mut undone) = (Vec::from_iter(0..jobs.len()), VecDeque::new());
        let (mut pace, mut waited, mut tokens) = (None, Duration::ZERO, vec![1; jobs.len()]);
        let mut is_first = true;
        loop {
            match outcome.and_then(|answers| one_for_each(part.len(), answers)) {
                Ok(answers) => {
                    for (&at, result) in part.iter().zip(answers) {
                        if self.lacked_token(&result) && tokens[at] < TOKENS_PER_JOB {
                            tokens[at] += 1;
                            undone.push_back(at);
                        }
                        results[at] = Some(result);
                    }
                    waited = Duration::ZERO;
                    if let Some(most) = pace.as_deref_mut() {
                        *most = usize::max(*most, 2 * part.len());
                    }
                }
                Err(error) if error.reason == RATE_EXCEEDED && waited < patience => {
                    part.iter().rev().for_each(|&at| undone.push_front(at));
                    match pace.as_deref_mut() {
                        None => pace = Some(self.pace.lock().await),
                        Some(most) => {
                            *most = part.len().div_ceil(2);
                            sleep(PAUSE).await;
                            waited += PAUSE;
                        }
                    }
                }
                // For any later request, the connection has already tried a fresh login.
                Err(error) if is_first && self.needs_login(&error.reason) => undone.extend(&part),
                Err(error) => return Err(error),
            }
            if undone.is_empty() {
                return Ok(());
            }
            let most = pace
                .as_deref()
                .map_or(usize::MAX, |most| self.max_jobs.min(*most));
            part = undone.drain(..most.clamp(1, undone.len())).collect();
            let mut again = Vec::from_iter(part.iter().map(|&at| jobs[at].clone()));
            (outcome, is_first) = (self.request(&mut again, are_alike).await, false);
        }
    }

    async fn request(&self, jobs: &mut [Job], are_alike: bool) -> Results {
        let request = async {
            match are_alike {
                true => self.as_bulk(jobs).await,
                false => self.link.alone(jobs.to_vec()).await,
            }
        };
        // The connection's own limit ends with the answer's headers.
        let results = timeout(self.timeout.unwrap_or(Duration::MAX), request).await;
        results.unwrap_or_else(|_| Err(Error::timed_out()))
    }

    /// A fault in what the jobs share refuses the whole request, before any has run. They then go
    /// as a batch, in which each gets exactly its own error. An error with no reason is not the
    /// server's, and says nothing of what has run.
    async fn as_bulk(&self, jobs: &mut [Job]) -> Results {
        use Code::*;
        match self.link.rows(bulk::of_like_jobs(jobs)).await {
            Err(Error {
                code:
                    InvalidArgument | NotFound | PermissionDenied | FailedPrecondition | OutOfRange
                    | Unimplemented | Unauthenticated,
                reason,
                ..
            }) if !reason.is_empty() => self.link.alone(jobs.to_vec()).await,
            results => results,
        }
    }
}

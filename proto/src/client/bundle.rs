//! Calls that travel in one request, and the way back from its results to each caller.

use std::collections::HashMap;

use tokio::sync::oneshot;

use super::bulk::Likeness;
use super::{Error, one_for_each};
use crate::v1::{Job, JobResult};

type Reply = oneshot::Sender<Result<Vec<JobResult>, Error>>;

pub(super) struct Call {
    pub jobs: Vec<Job>,
    /// What the jobs add to an encoded batch.
    pub bytes: usize,
    pub likeness: Option<Likeness>,
    pub reply: Reply,
}

#[derive(Default)]
pub(super) struct Bundle {
    pub jobs: Vec<Job>,
    pub callers: Callers,
    pub are_alike: bool,
}

/// Each with the number of its jobs, in the order of the request.
#[derive(Default)]
pub(super) struct Callers(Vec<(usize, Reply)>);

impl Bundle {
    pub fn add(&mut self, mut call: Call) {
        self.callers.0.push((call.jobs.len(), call.reply));
        self.jobs.append(&mut call.jobs);
    }

    /// A bundle for each `min_like_jobs` or more that are alike, and one for the rest.
    pub fn sort(calls: Vec<Call>, min_like_jobs: usize) -> (Vec<Self>, Self) {
        let mut counts = HashMap::<_, (usize, usize)>::new();
        let mut places = Vec::with_capacity(calls.len());
        for call in &calls {
            places.push(call.likeness.as_ref().map(|likeness| {
                let next = counts.len();
                let (place, jobs) = counts.entry(likeness).or_insert((next, 0));
                *jobs += call.jobs.len();
                *place
            }));
        }
        let mut like = Vec::from_iter(counts.values().map(|_| None));
        for (place, jobs) in counts.into_values() {
            like[place] = (jobs >= min_like_jobs).then(|| Self {
                are_alike: true,
                ..Self::default()
            });
        }
        let mut rest = Self::default();
        for (call, place) in calls.into_iter().zip(places) {
            let bundle = place.and_then(|place| like[place].as_mut());
            bundle.unwrap_or(&mut rest).add(call);
        }
        (like.into_iter().flatten().collect(), rest)
    }
}

impl Callers {
    /// Fails if the answer does not fit, which the callers are told too.
    pub fn deliver(self, results: Vec<JobResult>) -> Result<(), Error> {
        let asked = self.0.iter().map(|(jobs, _)| jobs).sum();
        let mut results = match one_for_each(asked, results) {
            Ok(results) => results.into_iter(),
            Err(error) => {
                self.fail(&error);
                return Err(error);
            }
        };
        for (jobs, reply) in self.0 {
            // A caller that has left still takes its results out of the line.
            let _ = reply.send(Ok(results.by_ref().take(jobs).collect()));
        }
        Ok(())
    }

    /// Those whose `results` are all there get them, and the others `error`.
    pub fn deliver_some(self, results: Vec<Option<JobResult>>, error: &Error) {
        let mut results = results.into_iter();
        for (jobs, reply) in self.0 {
            let own = Vec::from_iter(results.by_ref().take(jobs).flatten());
            let _ = reply.send(match own.len() == jobs {
                true => Ok(own),
                false => Err(error.clone()),
            });
        }
    }

    pub fn fail(self, error: &Error) {
        for (_, reply) in self.0 {
            let _ = reply.send(Err(error.clone()));
        }
    }

    pub async fn all_gone(&mut self) {
        for (_, reply) in &mut self.0 {
            reply.closed().await;
        }
    }
}

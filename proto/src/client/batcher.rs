//! The callers' side of a shared stream.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use prost::Message;
use tokio::sync::{mpsc, oneshot};

use super::bulk::Likeness;
use super::bundle::Call;
use super::driver::{Driver, Link};
use super::{Error, answer};
use crate::JobRequest;
use crate::v1::{Job, JobResult};

/// The bounds of a [`Batcher`]. Those on a batch are lowered to the server's own limits.
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub max_batch_jobs: usize,
    pub max_batch_bytes: usize,
    /// This many like jobs leave a batch and go as one `Bulk` call.
    pub min_bulk_jobs: usize,
    /// No batch is begun while this many requests await their answers.
    pub max_in_flight: usize,
    /// Calls not yet sent. Further callers wait for room.
    pub max_queued_calls: usize,
}

impl Default for Batching {
    fn default() -> Self {
        Self {
            max_batch_jobs: 256,
            max_batch_bytes: 1 << 20,
            // A call of its own costs the server about what this many rows save it.
            min_bulk_jobs: 32,
            max_in_flight: 8,
            max_queued_calls: 4096,
        }
    }
}

/// Merges concurrent calls: like jobs into `Bulk` calls, the rest into batches on one pipelined
/// `Stream`. Either way a job gets the same result. Clones share the stream.
///
/// There is no timer: a lone call leaves at once, and batches form while others are in flight.
/// When the stream breaks, the calls in flight fail and later ones open a new stream. Nothing
/// runs twice; see [`Error::is_retryable`]. A call dropped before it is sent is never sent.
///
/// Jobs that were refused for a rate, or for a login that has ended, have not run, and are sent again.
#[derive(Clone, Debug)]
pub struct Batcher {
    queue: mpsc::Sender<Call>,
}

impl Batcher {
    pub(super) fn start(link: impl Link, batching: Batching, timeout: Option<Duration>) -> Self {
        let (queue, calls) = mpsc::channel(batching.max_queued_calls.max(1));
        tokio::spawn(Driver::new(link, calls, batching, timeout).run());
        Self { queue }
    }

    /// Runs one job.
    pub async fn call<R: JobRequest>(&self, request: R) -> Result<R::Response, Error> {
        let mut results = self.batch(vec![request.into()]).await?;
        answer::<R>(results.swap_remove(0))
    }

    /// Runs `jobs` within one request, and gives one result for each, in order. A rate or the end
    /// of a login may part them over several, so a call that fails may have run some.
    pub async fn batch(&self, jobs: Vec<Job>) -> Result<Vec<JobResult>, Error> {
        self.submit(jobs).await.await
    }

    /// Waits for room in the queue, but not for the answer, so that one task can keep several
    /// calls in flight.
    pub async fn submit(&self, mut jobs: Vec<Job>) -> Pending {
        let (reply, results) = oneshot::channel();
        let framed = |length| 1 + prost::length_delimiter_len(length) + length;
        let bytes = jobs.iter().map(Message::encoded_len).map(framed).sum();
        let likeness = Likeness::of(&mut jobs);
        // If the driver is gone, `reply` is dropped here and `Pending` says so.
        let _ = self
            .queue
            .send(Call {
                jobs,
                bytes,
                likeness,
                reply,
            })
            .await;
        Pending(results)
    }
}

/// The results of [`Batcher::submit`].
#[derive(Debug)]
#[must_use = "dropping it cancels the call"]
pub struct Pending(oneshot::Receiver<Result<Vec<JobResult>, Error>>);

impl Future for Pending {
    type Output = Result<Vec<JobResult>, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let stopped = |_| Err(Error::disconnected("the client's runtime has stopped"));
        (Pin::new(&mut self.0).poll(context)).map(|results| results.unwrap_or_else(stopped))
    }
}

//! The task behind a batcher: it fills requests and hands each answer to its caller.
//!
//! Like jobs leave as a `Bulk` call of their own, since a fault in what they share would end a
//! stream. On the stream, answers are matched by order alone. So the list of waiting callers lives
//! and dies with its stream, and a stream that once answers wrongly is dropped.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::bundle::{Bundle, Call, Callers};
use super::{Batching, Client, Code, Error, bulk};
use crate::v1::{BatchRequest, BatchResponse, BulkRequest, Job, JobResult, Limits};

/// An idle stream is closed, so that it holds up neither a server's shutdown nor a balancer.
const IDLE_TIME: Duration = Duration::from_secs(2);

/// A busy stream is replaced after this long, so that it follows its connection to a new replica.
const STREAM_AGE: Duration = Duration::from_secs(60);

pub(super) type Answers = BoxStream<'static, Result<BatchResponse, Error>>;

pub(super) type Results = Result<Vec<JobResult>, Error>;

/// What the driver needs of a server.
pub(super) trait Link: Clone + Send + Sync + 'static {
    fn limits(&self) -> impl Future<Output = Result<Option<Limits>, Error>> + Send;
    fn open(&self, batches: mpsc::UnboundedReceiver<BatchRequest>) -> Answers;
    fn alone(&self, jobs: Vec<Job>) -> impl Future<Output = Results> + Send;
    fn rows(&self, request: BulkRequest) -> impl Future<Output = Results> + Send;
}

impl Link for Client {
    async fn limits(&self) -> Result<Option<Limits>, Error> {
        Ok(self.info().await?.limits)
    }

    fn open(&self, mut batches: mpsc::UnboundedReceiver<BatchRequest>) -> Answers {
        let mut ecc = self.ecc();
        let batches = stream::poll_fn(move |context| batches.poll_recv(context));
        let opened = async move { ecc.stream(batches).await.map(tonic::Response::into_inner) };
        stream::once(opened).try_flatten().err_into().boxed()
    }

    async fn alone(&self, jobs: Vec<Job>) -> Results {
        self.batch(jobs).await
    }

    async fn rows(&self, request: BulkRequest) -> Results {
        self.bulk(request).await
    }
}

/// A fault in what the jobs share refuses the whole request, before any has run. They then go as
/// a batch, in which each gets exactly its own error. An error with no reason is not the server's,
/// and says nothing of what has run.
async fn as_bulk(link: impl Link, mut jobs: Vec<Job>) -> Results {
    use Code::*;
    match link.rows(bulk::of_like_jobs(&mut jobs)).await {
        Err(Error {
            code:
                InvalidArgument | NotFound | PermissionDenied | FailedPrecondition | OutOfRange
                | Unimplemented | Unauthenticated,
            reason,
            ..
        }) if !reason.is_empty() => link.alone(jobs).await,
        results => results,
    }
}

/// A batch that awaits its answer.
struct Sent {
    callers: Callers,
    at: Instant,
}

pub(super) struct Driver<L> {
    link: L,
    calls: mpsc::Receiver<Call>,
    /// Taken from the queue and not yet sent.
    held: Option<Call>,
    /// The requests in flight beside the stream.
    alone: JoinSet<()>,
    batching: Batching,
    knows_limits: bool,
    timeout: Option<Duration>,
}

impl<L: Link> Driver<L> {
    pub fn new(
        link: L,
        calls: mpsc::Receiver<Call>,
        batching: Batching,
        timeout: Option<Duration>,
    ) -> Self {
        Self {
            link,
            calls,
            held: None,
            alone: JoinSet::new(),
            batching,
            knows_limits: false,
            timeout,
        }
    }

    pub async fn run(mut self) {
        loop {
            if self.held.is_none() {
                self.held = self.calls.recv().await;
            }
            if self.held.is_none() {
                self.alone.detach_all();
                return;
            }
            if let Err(error) = self.learn_limits().await {
                while let Some(call) = self.next_queued() {
                    let _ = call.reply.send(Err(error.clone()));
                }
                continue;
            }
            let mut in_flight = VecDeque::new();
            if let Err(error) = self.serve_stream(&mut in_flight).await {
                in_flight
                    .into_iter()
                    .for_each(|sent| sent.callers.fail(&error));
            }
        }
    }

    async fn learn_limits(&mut self) -> Result<(), Error> {
        if !self.knows_limits
            && let Some(limits) = self.link.limits().await?
        {
            // Our half of the server's queue must hold several batches, and several copies of each.
            let jobs = limits.max_batch_jobs.min(limits.max_queued_jobs / 8);
            let bytes = limits.max_body_bytes.min(limits.max_queued_bytes / 32);
            let ours = &mut self.batching;
            ours.max_batch_jobs = ours.max_batch_jobs.min(jobs as usize);
            ours.max_batch_bytes = ours.max_batch_bytes.min(bytes as usize);
        }
        self.knows_limits = true;
        Ok(())
    }

    /// Returns `Ok` only with nothing in flight.
    async fn serve_stream(&mut self, in_flight: &mut VecDeque<Sent>) -> Result<(), Error> {
        // `max_in_flight` bounds this channel.
        let (batches, outgoing) = mpsc::unbounded_channel();
        let mut answers = self.link.open(outgoing);
        let (mut callers_remain, end) = (true, Instant::now() + STREAM_AGE);
        while callers_remain || !in_flight.is_empty() {
            let is_old = Instant::now() >= end;
            if is_old && in_flight.is_empty() {
                break;
            }
            let has_room = !is_old && self.has_room(in_flight.len());
            if has_room && self.held.is_some() {
                // Lets the callers that were woken together queue their next calls.
                tokio::task::yield_now().await;
                let calls = self.take_calls(in_flight.len());
                let (like, Bundle { jobs, callers }) =
                    Bundle::sort(calls, self.batching.min_bulk_jobs);
                for Bundle { jobs, callers } in like {
                    self.send_aside(callers, as_bulk(self.link.clone(), jobs));
                }
                if !jobs.is_empty() {
                    let at = Instant::now();
                    in_flight.push_back(Sent { callers, at });
                    // If this fails, `answers` is about to say why.
                    let _ = batches.send(BatchRequest { jobs });
                }
                continue;
            }
            let deadline = match in_flight.front() {
                Some(oldest) => self.timeout.and_then(|time| oldest.at.checked_add(time)),
                None => Some(Instant::now() + IDLE_TIME),
            };
            tokio::select! {
                biased;
                answer = answers.next() => {
                    let ended = || Err(Error::disconnected("the server ended the stream"));
                    let results = answer.unwrap_or_else(ended)?.results;
                    let unasked = || Error::bad_answer("results came for no batch");
                    in_flight.pop_front().ok_or_else(unasked)?.callers.deliver(results)?;
                }
                Some(_) = self.alone.join_next() => {}
                call = self.calls.recv(), if has_room && callers_remain => {
                    callers_remain = call.is_some();
                    self.held = call;
                }
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                    return if in_flight.is_empty() { Ok(()) } else { Err(Error::timed_out()) };
                }
            }
        }
        Ok(())
    }

    fn has_room(&self, on_the_stream: usize) -> bool {
        on_the_stream + self.alone.len() < self.batching.max_in_flight.max(1)
    }

    fn next_queued(&mut self) -> Option<Call> {
        self.held.take().or_else(|| self.calls.try_recv().ok())
    }

    /// As many as one batch holds.
    fn take_calls(&mut self, on_the_stream: usize) -> Vec<Call> {
        let bounds = self.batching;
        let fits = |jobs, bytes| jobs <= bounds.max_batch_jobs && bytes <= bounds.max_batch_bytes;
        let (mut jobs, mut bytes, mut calls) = (0, 0, Vec::new());
        while let Some(call) = self.next_queued() {
            if call.reply.is_closed() {
                continue;
            }
            let is_outsized = !fits(call.jobs.len(), call.bytes);
            if call.jobs.is_empty() {
                let _ = call.reply.send(Ok(Vec::new()));
            } else if is_outsized && self.has_room(on_the_stream + calls.len().min(1)) {
                self.send_outsized(call);
            } else if fits(jobs + call.jobs.len(), bytes + call.bytes)
                && self.has_room(on_the_stream)
            {
                (jobs, bytes) = (jobs + call.jobs.len(), bytes + call.bytes);
                calls.push(call);
            } else {
                self.held = Some(call);
                break;
            }
        }
        calls
    }

    /// The server may refuse it, and on the stream that would fail its neighbours.
    fn send_outsized(&mut self, call: Call) {
        let (mut like, rest) = Bundle::sort(vec![call], self.batching.min_bulk_jobs);
        let link = self.link.clone();
        match like.pop() {
            Some(Bundle { jobs, callers }) => self.send_aside(callers, as_bulk(link, jobs)),
            None => self.send_aside(rest.callers, async move { link.alone(rest.jobs).await }),
        }
    }

    fn send_aside(
        &mut self,
        mut callers: Callers,
        request: impl Future<Output = Results> + Send + 'static,
    ) {
        // The connection's own limit ends with the answer's headers.
        let limit = self.timeout.unwrap_or(Duration::MAX);
        self.alone.spawn(async move {
            tokio::select! {
                results = timeout(limit, request) => match results.unwrap_or_else(|_| Err(Error::timed_out())) {
                    Ok(results) => drop(callers.deliver(results)),
                    Err(error) => callers.fail(&error),
                },
                () = callers.all_gone() => {}
            }
        });
    }
}

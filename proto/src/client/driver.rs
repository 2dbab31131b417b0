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
use tokio::time::{Instant, sleep_until};

use super::bundle::{Bundle, Call};
use super::errand::Errands;
use super::{Batching, Client, Error};
use crate::v1::{BatchRequest, BatchResponse, BulkRequest, Job, JobResult, Limits};

/// An idle stream is closed, so that it holds up neither a server's shutdown nor a balancer.
const IDLE_TIME: Duration = Duration::from_secs(2);

/// A busy stream is replaced after this long, so that it follows its connection to a new replica.
const STREAM_AGE: Duration = Duration::from_secs(60);

/// Time to send what it was opened for, whatever its token has left.
const LEAST_STREAM_AGE: Duration = Duration::from_millis(100);

pub(super) type Answers = BoxStream<'static, Result<BatchResponse, Error>>;

pub(super) type Results = Result<Vec<JobResult>, Error>;

/// What the driver needs of a server.
pub(super) trait Link: Clone + Send + Sync + 'static {
    fn limits(&self) -> impl Future<Output = Result<Option<Limits>, Error>> + Send;
    fn open(&self, batches: mpsc::UnboundedReceiver<BatchRequest>) -> Answers;
    fn alone(&self, jobs: Vec<Job>) -> impl Future<Output = Results> + Send;
    fn rows(&self, request: BulkRequest) -> impl Future<Output = Results> + Send;
    /// `None` unless it logs in, and so gets a new token when this one has ended.
    fn token_time_left(&self) -> Option<Duration>;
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

    fn token_time_left(&self) -> Option<Duration> {
        Some(self.connection.session.as_ref()?.time_left())
    }
}

/// A batch that awaits its answer.
struct Sent {
    /// Its jobs are kept, since the stream may end before it has run them.
    bundle: Bundle,
    at: Instant,
}

pub(super) struct Driver<L> {
    errands: Errands<L>,
    calls: mpsc::Receiver<Call>,
    /// Taken from the queue and not yet sent.
    held: Option<Call>,
    /// The requests in flight beside the stream.
    alone: JoinSet<()>,
    batching: Batching,
    knows_limits: bool,
}

impl<L: Link> Driver<L> {
    pub fn new(
        link: L,
        calls: mpsc::Receiver<Call>,
        batching: Batching,
        timeout: Option<Duration>,
    ) -> Self {
        Self {
            errands: Errands::new(link, timeout),
            calls,
            held: None,
            alone: JoinSet::new(),
            batching,
            knows_limits: false,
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
            // A stream that had no room to send could only idle, or fail again and again.
            while !self.has_room(0) && self.alone.join_next().await.is_some() {}
            let mut in_flight = VecDeque::new();
            if let Err(error) = self.serve_stream(&mut in_flight).await {
                for sent in in_flight {
                    let _ = self.settle(sent, Err(error.clone()));
                }
            }
        }
    }

    async fn learn_limits(&mut self) -> Result<(), Error> {
        if !self.knows_limits
            && let Some(limits) = self.errands.link.limits().await?
        {
            // Our half of the server's queue must hold several batches, and several copies of each.
            let jobs = limits.max_batch_jobs.min(limits.max_queued_jobs / 8);
            let bytes = limits.max_body_bytes.min(limits.max_queued_bytes / 32);
            self.errands.max_jobs = limits.max_batch_jobs as usize;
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
        let mut answers = self.errands.link.open(outgoing);
        // A stream keeps the token that it began with, so it is replaced well before that ends.
        let left = self.errands.link.token_time_left().unwrap_or(Duration::MAX);
        let end = Instant::now() + (left / 2).clamp(LEAST_STREAM_AGE, STREAM_AGE);
        let mut callers_remain = true;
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
                let (like, bundle) = Bundle::sort(calls, self.batching.min_bulk_jobs);
                like.into_iter()
                    .for_each(|like| self.send_aside(like, None));
                if !bundle.jobs.is_empty() {
                    let (jobs, at) = (bundle.jobs.clone(), Instant::now());
                    in_flight.push_back(Sent { bundle, at });
                    // If this fails, `answers` is about to say why.
                    let _ = batches.send(BatchRequest { jobs });
                }
                continue;
            }
            let deadline = match in_flight.front() {
                Some(oldest) => self
                    .errands
                    .timeout
                    .and_then(|time| oldest.at.checked_add(time)),
                None => Some(Instant::now() + IDLE_TIME),
            };
            tokio::select! {
                biased;
                answer = answers.next() => {
                    let ended = || Err(Error::disconnected("the server ended the stream"));
                    let results = answer.unwrap_or_else(ended)?.results;
                    let unasked = || Error::bad_answer("results came for no batch");
                    self.settle(in_flight.pop_front().ok_or_else(unasked)?, Ok(results))?;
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
            && !self.errands.is_throttled()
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
        self.send_aside(like.pop().unwrap_or(rest), None);
    }

    fn send_aside(&mut self, bundle: Bundle, outcome: Option<Results>) {
        self.alone.spawn(self.errands.clone().run(bundle, outcome));
    }

    /// Takes the stream's word on a batch. Fails if that does not fit.
    fn settle(&mut self, sent: Sent, outcome: Results) -> Result<(), Error> {
        let Sent { bundle, .. } = sent;
        let fits = (outcome.as_ref().ok()).is_none_or(|results| results.len() == bundle.jobs.len());
        if fits && self.errands.is_unfinished(&outcome) {
            self.send_aside(bundle, Some(outcome));
            return Ok(());
        }
        match outcome {
            Ok(results) => return bundle.callers.deliver(results),
            Err(error) => bundle.callers.fail(&error),
        }
        Ok(())
    }
}

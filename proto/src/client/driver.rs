//! The task behind a batcher: it fills batches and hands each answer to its caller.
//!
//! Answers are matched by order alone. So the list of waiting callers lives and dies with its
//! stream, and a stream that once answers wrongly is dropped.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::{Batching, Client, Error, one_for_each};
use crate::v1::{BatchRequest, BatchResponse, Job, JobResult, Limits};

/// An idle stream is closed, so that it holds up neither a server's shutdown nor a balancer.
const IDLE_TIME: Duration = Duration::from_secs(2);

/// A busy stream is replaced after this long, so that it follows its connection to a new replica.
const STREAM_AGE: Duration = Duration::from_secs(60);

type Reply = oneshot::Sender<Result<Vec<JobResult>, Error>>;
pub(super) type Answers = BoxStream<'static, Result<BatchResponse, Error>>;

pub(super) struct Call {
    pub jobs: Vec<Job>,
    /// What the jobs add to an encoded batch.
    pub bytes: usize,
    pub reply: Reply,
}

/// What the driver needs of a server.
pub(super) trait Link: Clone + Send + Sync + 'static {
    fn limits(&self) -> impl Future<Output = Result<Option<Limits>, Error>> + Send;
    fn open(&self, batches: mpsc::UnboundedReceiver<BatchRequest>) -> Answers;
    fn alone(&self, jobs: Vec<Job>) -> impl Future<Output = Result<Vec<JobResult>, Error>> + Send;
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

    async fn alone(&self, jobs: Vec<Job>) -> Result<Vec<JobResult>, Error> {
        self.batch(jobs).await
    }
}

/// A batch that awaits its answer.
struct Sent {
    /// Each caller with the number of its jobs, in the batch's order.
    callers: Vec<(usize, Reply)>,
    at: Instant,
}

impl Sent {
    fn deliver(self, results: Vec<JobResult>) -> Result<(), Error> {
        let asked = self.callers.iter().map(|(jobs, _)| jobs).sum();
        let results = match one_for_each(asked, results) {
            Ok(results) => results,
            Err(error) => {
                self.fail(&error);
                return Err(error);
            }
        };
        let mut results = results.into_iter();
        for (jobs, reply) in self.callers {
            // A caller that has left still takes its results out of the line.
            let _ = reply.send(Ok(results.by_ref().take(jobs).collect()));
        }
        Ok(())
    }

    fn fail(self, error: &Error) {
        for (_, reply) in self.callers {
            let _ = reply.send(Err(error.clone()));
        }
    }
}

pub(super) struct Driver<L> {
    link: L,
    calls: mpsc::Receiver<Call>,
    /// Taken from the queue and not yet sent.
    held: Option<Call>,
    /// The outsized calls in flight.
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
                in_flight.into_iter().for_each(|sent| sent.fail(&error));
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
                let (jobs, sent) = self.fill_batch(in_flight.len());
                if !sent.callers.is_empty() {
                    in_flight.push_back(sent);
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
                    in_flight.pop_front().ok_or_else(unasked)?.deliver(results)?;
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

    fn fill_batch(&mut self, on_the_stream: usize) -> (Vec<Job>, Sent) {
        let bounds = self.batching;
        let fits = |jobs, bytes| jobs <= bounds.max_batch_jobs && bytes <= bounds.max_batch_bytes;
        let (mut jobs, mut bytes, mut callers) = (Vec::new(), 0, Vec::new());
        while let Some(mut call) = self.next_queued() {
            if call.reply.is_closed() {
                continue;
            }
            let is_outsized = !fits(call.jobs.len(), call.bytes);
            if call.jobs.is_empty() {
                let _ = call.reply.send(Ok(Vec::new()));
            } else if is_outsized && self.has_room(on_the_stream + callers.len().min(1)) {
                self.send_alone(call);
            } else if fits(jobs.len() + call.jobs.len(), bytes + call.bytes)
                && self.has_room(on_the_stream)
            {
                callers.push((call.jobs.len(), call.reply));
                jobs.append(&mut call.jobs);
                bytes += call.bytes;
            } else {
                self.held = Some(call);
                break;
            }
        }
        let at = Instant::now();
        (jobs, Sent { callers, at })
    }

    /// The server may refuse an outsized call, and on the stream that would fail its neighbours.
    fn send_alone(&mut self, call: Call) {
        let (link, mut reply) = (self.link.clone(), call.reply);
        self.alone.spawn(async move {
            tokio::select! {
                results = link.alone(call.jobs) => drop(reply.send(results)),
                () = reply.closed() => {}
            }
        });
    }
}

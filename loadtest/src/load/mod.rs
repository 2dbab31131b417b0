//! Sends jobs in a closed or an open loop, and counts what comes back.

pub mod http;
mod kms;
mod pace;
mod pipe;
mod report;
mod scrape;
mod script;
mod sender;
mod shape;
mod tally;
mod transit;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use eccd_proto::client;
use tokio::task::JoinSet;

pub use report::{Latency, Report, ServerUse};
pub use scrape::Scrape;
pub use shape::{Shape, Transport};
pub use tally::Counts;

use crate::cores::own_cpu_seconds;
use crate::jobs::{Case, Reference};
use crate::target::Target;
use pace::Pace;
use script::Script;
use sender::{Reply, Sender};
use tally::Tally;

const CALL_TIMEOUT: Duration = Duration::from_secs(60);

/// Prime, so that the samples fall on every call of the script in turn.
const SAMPLE_EVERY: u64 = 61;
const SAMPLES: usize = 512;
/// Bounds the generator's memory when every answer is kept.
const ALL_SAMPLES: usize = 1 << 22;

/// Prepared requests and their connections, which stay open from run to run.
pub struct Load {
    target: Target,
    reference: Reference,
    script: Arc<Script>,
    senders: Vec<Sender>,
    /// Undo every random answer, not a sample.
    pub check_all: bool,
}

struct Shared {
    script: Arc<Script>,
    pace: Pace,
    tally: Mutex<Tally>,
    sample_every: u64,
}

impl Shared {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("no sender has panicked")
    }

    async fn keep_sending(self: Arc<Self>, mut sender: Sender) -> Sender {
        let script = &*self.script;
        while let Some((turn, due)) = self.pace.next().await {
            let call = &script.calls[turn as usize % script.calls.len()];
            let sample = call.has_random_answers && turn % self.sample_every == 0;
            let reply = tokio::time::timeout(CALL_TIMEOUT, sender.send(script, call, sample)).await;
            let reply = reply.unwrap_or_else(|late| Reply::fault(client::Error::TIMED_OUT, late));
            self.tally().add(script, call, reply, due.elapsed(), sample);
        }
        sender
    }
}

impl Load {
    pub fn new(
        target: &Target,
        reference: &Reference,
        cases: Vec<Case>,
        shape: Shape,
    ) -> Result<Self> {
        Self::with(target, reference, Script::new(cases, shape, target)?, shape)
    }

    /// `GET /healthz` with no token, each of which counts as a job.
    pub fn probes(target: &Target, reference: &Reference, connections: usize) -> Result<Self> {
        let script = Script::probe(&target.with_token(None).http()?);
        Self::with(
            target,
            reference,
            script,
            Shape::singles(Transport::Http, connections),
        )
    }

    fn with(target: &Target, reference: &Reference, script: Script, shape: Shape) -> Result<Self> {
        let mut senders = Vec::new();
        for _ in 0..shape.connections {
            senders.extend(Sender::connect(target, shape)?);
        }
        Ok(Self {
            target: target.clone(),
            reference: reference.clone(),
            script: Arc::new(script),
            senders,
            check_all: false,
        })
    }

    /// See [`Self::run_until`].
    pub async fn run(&mut self, rate: Option<f64>, time: Duration) -> Result<Report> {
        self.run_until(rate, async move { tokio::time::sleep(time).await })
            .await
    }

    /// Sends `rate` jobs a second until `end`, or as many as are answered if it is none. Then it
    /// waits for the calls in flight.
    pub async fn run_until(
        &mut self,
        rate: Option<f64>,
        end: impl Future<Output = ()>,
    ) -> Result<Report> {
        let jobs_in_a_call = self.script.jobs_in_a_call();
        let gap = rate.map(|rate| Duration::from_secs_f64(jobs_in_a_call as f64 / rate));
        let before = Scrape::of(&self.target).await?;
        let (started, own_cpu) = (Instant::now(), own_cpu_seconds());
        let shared = Arc::new(Shared {
            script: self.script.clone(),
            tally: Mutex::new(Tally::new(if self.check_all {
                ALL_SAMPLES
            } else {
                SAMPLES
            })),
            sample_every: if self.check_all { 1 } else { SAMPLE_EVERY },
            pace: Pace::new(gap),
        });
        let senders = self
            .senders
            .drain(..)
            .map(|sender| shared.clone().keep_sending(sender));
        let senders: JoinSet<_> = senders.collect();
        tokio::select! {
            failed = shared.pace.release() => failed?,
            () = end => {}
        }
        let unsent = shared.pace.stop();
        self.senders = senders.join_all().await;
        let (seconds, own_cpu) = (started.elapsed().as_secs_f64(), own_cpu_seconds() - own_cpu);
        let after = Scrape::of(&self.target).await?;

        let mut tally = std::mem::replace(&mut *shared.tally(), Tally::new(0));
        for (waited, calls) in unsent {
            tally.counts.unsent += calls * jobs_in_a_call as u64;
            tally.add_latency(waited, calls);
        }
        tally
            .undo_samples(&self.reference, &self.script.cases)
            .await;
        let right = tally.counts.right;
        Ok(Report {
            offered_rate: rate,
            rate: right as f64 / seconds,
            seconds,
            latency_us: Latency::of(&tally.latency),
            jobs: tally.counts,
            generator_cores: own_cpu / seconds,
            server: (before.zip(after))
                .map(|(before, after)| ServerUse::between(&before, &after, seconds, right)),
        })
    }

    /// The bytes of some HTTP request of this load; empty for gRPC.
    pub fn http_request(&self, turn: usize) -> &[u8] {
        &self.script.calls[turn % self.script.calls.len()]
            .http
            .request
    }
}

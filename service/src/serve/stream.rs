//! The `Stream` and `BulkStream` RPCs: requests in, their answers out in the same order.
//!
//! Batches that have arrived together run as one group, so one-job messages fill lanes as well
//! as a batch does. The response body drives it all, so a peer that stops reading stops the work.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::response::Response;
use eccd_engine::budget::{Resource, Share};
use eccd_engine::error::{Error, Result};
use eccd_engine::scheduler::WINDOW_JOBS;
use eccd_engine::{Access, Tally};
use futures_util::{StreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;

use super::call::Call;
use super::codec::{self, BatchWriter, BulkRequest, EncodedJobs, STEP_BYTES};
use super::inbound::Inbound;
use super::lifecycle::{Stage, shutting_down};
use super::record::Record;
use super::route::{Protocol, Route};
use super::{deadline, outbound};

/// One group runs while the next is read. Each spreads over the workers by itself.
const GROUPS_IN_FLIGHT: usize = 2;

/// How often a silent stream's token is checked.
const TOKEN_CHECK: Duration = Duration::from_secs(1);

struct Group {
    call: Call,
    started: Instant,
    share: Arc<Share>,
    jobs: EncodedJobs,
    /// The number of jobs in each message.
    batches: Vec<usize>,
    /// A bulk request, which is a group by itself.
    bulk: Option<BulkRequest>,
    tally: Tally,
}

/// The end of the stream, with its error if it has one.
struct End(Option<Error>);

struct Reader {
    call: Call,
    body: Inbound,
    deadline: Option<Instant>,
    /// A fault in a later message, which waits until the earlier ones are answered.
    fault: Option<Error>,
    /// Of a bulk request that is being checked.
    tally: Tally,
}

/// `place` is the call's own share, which it keeps for as long as it is open.
pub fn open(
    call: Call,
    body: &mut Inbound,
    place: Arc<Share>,
    allowed: Option<Duration>,
) -> Result<Response> {
    place.keep_open(Resource::Streams)?;
    let guards = (place, call.link.busy());
    let deadline = allowed.and_then(|allowed| Instant::now().checked_add(allowed));
    let link = call.link.clone();
    let reader = Reader {
        deadline,
        body: body.take(),
        call,
        fault: None,
        tally: Tally::default(),
    };
    let groups = stream::unfold(Some(reader), async |reader| {
        let mut reader = reader?;
        Some(match reader.next_group().await {
            Ok(Some(group)) => (Ok(group), Some(reader)),
            Ok(None) => (Err(End(None)), None),
            Err(error) => (Err(reader.fail(error)), None),
        })
    });
    let frames = groups
        .map(move |group| answer(group, deadline))
        .buffered(GROUPS_IN_FLIGHT)
        .flat_map(move |answered| {
            let _held_to_the_end = &guards;
            // The peer's time to read starts only now: an earlier group may have held this one up.
            let frames = match answered {
                Ok((chunks, share)) => {
                    let chunks = link.send(chunks, Some(share));
                    chunks.into_iter().map(Frame::data).collect()
                }
                Err(End(error)) => vec![Frame::trailers(outbound::grpc_trailers(error))],
            };
            stream::iter(frames).map(Ok::<_, Infallible>)
        });
    Ok(outbound::response(
        Protocol::Grpc,
        Body::new(StreamBody::new(frames)),
    ))
}

async fn answer(
    group: Result<Group, End>,
    deadline: Option<Instant>,
) -> Result<(Vec<Vec<u8>>, Arc<Share>), End> {
    let Group {
        call,
        started,
        share,
        jobs,
        batches,
        bulk,
        tally,
    } = group?;
    let writer = BatchWriter::new(Protocol::Grpc, batches);
    let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    let mut record = Record::new(call, started);
    record.tally = tally;
    let (call, tally) = (&record.call, &mut record.tally);
    let (service, caller) = (&call.port.service, &call.caller);
    let run = async {
        match bulk {
            Some(bulk) => Ok(codec::run_bulk(service, caller, &share, bulk, tally).await),
            None => Ok(codec::run_batches(service, caller, &share, jobs, writer, tally).await),
        }
    };
    let answers = deadline::within(left, run).await;
    record.finish(answers.as_ref().err());
    Ok((answers.map_err(|error| End(Some(error)))?, share))
}

impl Reader {
    fn fail(self, error: Error) -> End {
        self.call.port.discards.add(self.body, &self.call, false);
        let mut record = Record::new(self.call, Instant::now());
        record.tally = self.tally;
        record.finish(Some(&error));
        End(Some(error))
    }

    /// Whether the stream may go on. Its token may have expired or been revoked.
    fn confirm(&self) -> Result<()> {
        if self.call.port.lifecycle.stage() == Stage::Closing {
            return Err(shutting_down());
        }
        if self
            .deadline
            .is_some_and(|deadline| deadline <= Instant::now())
        {
            return Err(deadline::exceeded());
        }
        self.call.caller.confirm()
    }

    /// False when the peer has ended its side.
    async fn wait_for_message(&mut self) -> Result<bool> {
        loop {
            tokio::select! {
                biased;
                more = self.body.has_more() => return more,
                () = self.call.port.lifecycle.reached(Stage::Closing) => {}
                () = tokio::time::sleep(TOKEN_CHECK) => {}
            }
            self.confirm()?;
        }
    }

    async fn next_group(&mut self) -> Result<Option<Group>> {
        self.fault.take().map_or(Ok(()), Err)?;
        if !self.wait_for_message().await? {
            return Ok(None);
        }
        let (call, started) = (self.call.clone(), Instant::now());
        let share = call.account.clone().share();
        share.add_request(0)?;
        let mut group = Group {
            call,
            started,
            share,
            jobs: EncodedJobs::default(),
            batches: Vec::new(),
            bulk: None,
            tally: Tally::default(),
        };
        if self.call.route == Route::BulkStream {
            let message = self.body.message(&group.share).await?;
            let (service, caller) = (&self.call.port.service, &self.call.caller);
            // Before its keys are looked up, and again below.
            caller.confirm()?;
            let read = codec::read_bulk(
                service,
                caller,
                &group.share,
                Protocol::Grpc,
                message,
                &mut self.tally,
            );
            group.bulk = Some(read.await?);
            group.tally = std::mem::take(&mut self.tally);
        } else {
            let bytes = self.add_message(&mut group).await?;
            self.fault = self.add_waiting_messages(&mut group, bytes).await.err();
        }
        // Last, because the first message may have been long in coming.
        self.confirm()?;
        Ok(Some(group))
    }

    async fn add_waiting_messages(&mut self, group: &mut Group, mut bytes: usize) -> Result<()> {
        while group.jobs.jobs.max(group.batches.len()) < WINDOW_JOBS
            && bytes < STEP_BYTES
            && self.body.message_has_arrived()?
        {
            bytes += self.add_message(group).await?;
        }
        Ok(())
    }

    /// Adds the whole of the next message or none of it, and gives its length.
    async fn add_message(&mut self, group: &mut Group) -> Result<usize> {
        let message = self.body.message(&group.share).await?;
        let (service, jobs) = (&self.call.port.service, &mut group.jobs);
        let count = codec::split_batch(
            service,
            &self.call.caller,
            Protocol::Grpc,
            &message,
            &group.share,
            jobs,
        )
        .await?;
        group.batches.push(count);
        Ok(message.len())
    }
}

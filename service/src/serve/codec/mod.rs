//! Jobs from bytes and answers to bytes, in either protocol, without holding a thread for long.

mod batch_writer;
mod bulk_reader;
mod bulk_writer;
mod read;
mod split;
mod stencil;
#[cfg(test)]
mod tests;
mod wire;
mod write;

use std::sync::Arc;

use bytes::Bytes;
use eccd_engine::batch::Pipeline;
use eccd_engine::budget::{JOB_BYTES, Share};
use eccd_engine::bulk::Checked;
use eccd_engine::error::Result;
use eccd_engine::rows::Jobs;
use eccd_engine::scheduler::WINDOW_JOBS;
use eccd_engine::{Answered, Service, Tally};
use eccd_proto::JobKind;

pub use self::batch_writer::BatchWriter;
use self::bulk_writer::BulkWriter;
use self::split::EncodedRun;
pub use self::split::{EncodedJobs, split_batch};
pub use self::write::{grpc_frame, write_message};
use super::route::Protocol;
use crate::access::Caller;

/// Reading or writing this much takes up to 0.1 ms. More is done in steps, or on another thread.
pub const STEP_BYTES: usize = 64 << 10;

/// Runs `work`, which handles `bytes` bytes, where it holds up no other request.
pub async fn sized<T: Send + 'static>(
    share: &Share,
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    match bytes <= STEP_BYTES {
        true => work(),
        false => share.account.pace.aside(work).await,
    }
}

/// Runs the body of one job's own route, and gives that of its response.
pub async fn run_single(
    service: &Service,
    caller: &Caller,
    share: &Arc<Share>,
    protocol: Protocol,
    kind: JobKind,
    body: Bytes,
    tally: &mut Tally,
) -> Result<Vec<u8>> {
    let max_elements = service.limits().max_elements;
    let request = sized(share, body.len(), move || {
        read::request(protocol, kind, &body, max_elements)
    })
    .await;
    let response = service
        .run_one(
            caller,
            share,
            Jobs {
                kind: Some(kind),
                ..request.into()
            },
            tally,
        )
        .await?;
    let bytes = response.encoded_len();
    Ok(sized(share, bytes, move || {
        write::response(protocol, &response, bytes)
    })
    .await)
}

/// Some neighbouring jobs of a batch, which are decoded in their turn.
pub struct Window<D> {
    pub jobs: usize,
    /// What `decode` reads.
    pub bytes: usize,
    pub decode: D,
}

/// Writes the answer to a batch, a window at a time.
pub trait Answers: Send + 'static {
    /// The outcomes are about `bytes` long as protobuf.
    fn add(&mut self, outcomes: Answered, bytes: usize);

    /// The memory of all that it has written.
    fn bytes(&self) -> usize;
}

/// Runs the `jobs` of one or more batches, which `share` holds and `writer` knows the lengths of.
pub async fn run_batches(
    service: &Service,
    caller: &Caller,
    share: &Arc<Share>,
    mut jobs: EncodedJobs,
    writer: BatchWriter,
    tally: &mut Tally,
) -> Vec<Vec<u8>> {
    let (protocol, max_elements) = (writer.protocol, service.limits().max_elements);
    let (pipeline, body_bytes) = (
        service.pipeline(caller, share, jobs.jobs, tally),
        jobs.bytes,
    );
    let windows = std::iter::from_fn(move || {
        let (runs, jobs, bytes) = next_window(protocol, &mut jobs);
        let decode = move || {
            Vec::from_iter(
                runs.into_iter()
                    .map(|run| run.decode(protocol, max_elements)),
            )
        };
        (jobs > 0).then_some(Window {
            jobs,
            bytes,
            decode,
        })
    });
    run_windows(pipeline, share, body_bytes, windows, writer)
        .await
        .finish()
}

/// `windows` have all of the pipeline's jobs, from a body of `body_bytes`.
pub async fn run_windows<A: Answers, D: FnOnce() -> Vec<Jobs> + Send + 'static>(
    mut pipeline: Pipeline<'_>,
    share: &Share,
    body_bytes: usize,
    mut windows: impl Iterator<Item = Window<D>>,
    mut answers: A,
) -> A {
    let (mut unstarted, mut unanswered) = (pipeline.jobs(), pipeline.jobs());
    loop {
        while unstarted > 0
            && pipeline.has_room()
            && let Some(Window {
                jobs,
                bytes,
                decode,
            }) = windows.next()
        {
            pipeline.start(jobs, sized(share, bytes, decode)).await;
            unstarted -= jobs;
        }
        let Some(mut outcomes) = pipeline.next().await else {
            return answers;
        };
        unanswered -= outcomes.len();
        let bytes = outcomes.bytes();
        let write = move || {
            answers.add(outcomes, bytes);
            answers
        };
        answers = sized(share, bytes, write).await;
        // A short job can have a long answer, such as an error that lists the valid names.
        if let Err(error) = share.cover(body_bytes + answers.bytes() + unanswered * JOB_BYTES) {
            pipeline.stop(error);
        }
    }
}

/// Whether a window of `jobs` that take `bytes` to decode gets one more. However large its jobs,
/// it fills the lanes.
pub fn window_has_room(protocol: Protocol, jobs: usize, bytes: usize) -> bool {
    let lanes = eccd_ffi::Engine::MAX_LANES as usize;
    let enough_bytes = match protocol {
        // Small jobs take this much longer a byte to read as JSON.
        Protocol::Http => STEP_BYTES / 4,
        Protocol::Grpc => STEP_BYTES / 2,
    };
    jobs < WINDOW_JOBS && (bytes < enough_bytes || !jobs.is_multiple_of(lanes))
}

/// The runs of the next window, their jobs, and the bytes to decode.
fn next_window(protocol: Protocol, jobs: &mut EncodedJobs) -> (Vec<EncodedRun>, usize, usize) {
    let (mut window, mut count, mut bytes) = (Vec::new(), 0, 0);
    // Runs can step over every count that fills the lanes.
    while window_has_room(protocol, count, bytes)
        && (bytes < STEP_BYTES || window.len() < eccd_ffi::Engine::MAX_LANES as usize)
        && let Some(run) = jobs.runs.pop_front()
    {
        (count, bytes) = (count + run.rows, bytes + run.job.len());
        window.push(run);
    }
    (window, count, bytes)
}

/// A bulk request that has been read and checked.
pub struct BulkRequest {
    checked: Checked,
    writer: BulkWriter,
    body_bytes: usize,
}

pub async fn read_bulk(
    service: &Service,
    caller: &Caller,
    share: &Share,
    protocol: Protocol,
    body: Bytes,
    tally: &mut Tally,
) -> Result<BulkRequest> {
    let (body_bytes, reader) = (body.len(), service.clone());
    let read = move || bulk_reader::read(&reader, protocol, &body);
    // Columns take about half as long a byte as jobs.
    let (mut request, columns) = sized(share, body_bytes / 2, read).await?;
    Ok(BulkRequest {
        writer: BulkWriter::new(protocol, &mut request, &columns),
        checked: service.check_bulk(caller, share, request, columns, tally)?,
        body_bytes,
    })
}

/// Gives the body of its response.
pub async fn run_bulk(
    service: &Service,
    caller: &Caller,
    share: &Arc<Share>,
    request: BulkRequest,
    tally: &mut Tally,
) -> Vec<Vec<u8>> {
    let BulkRequest {
        checked,
        mut writer,
        body_bytes,
    } = request;
    let (mut bulk, mut unanswered) = (service.bulk(caller, share, checked, tally), writer.rows());
    while let Some(mut outcomes) = bulk.next().await {
        unanswered -= outcomes.len();
        let bytes = outcomes.bytes() + outcomes.len() * writer.blank_row_bytes();
        writer = sized(share, bytes, move || writer.with(outcomes)).await;
        if let Err(error) = share.cover(body_bytes + writer.bytes() + unanswered * JOB_BYTES) {
            bulk.pipeline.stop(error);
        }
    }
    sized(share, writer.bytes_to_finish(), move || writer.finish()).await
}

//! Jobs from bytes and answers to bytes, in either protocol, without holding a thread for long.

mod encoded;
mod read;
mod write;

use std::future::ready;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use eccd_engine::Service;
use eccd_engine::batch::Decoded;
use eccd_engine::budget::{JOB_BYTES, Share};
use eccd_engine::error::Result;
use eccd_engine::scheduler::WINDOW_JOBS;
use eccd_proto::JobKind;

pub use self::encoded::EncodedJobs;
pub use self::read::split_batch;
pub use self::write::{BatchWriter, grpc_frame, write_message};
use super::record::Tally;
use super::route::Protocol;
use crate::access::Caller;

/// Reading or writing this much takes up to 0.1 ms. More is done in steps, or on another thread.
pub const STEP_BYTES: usize = 64 << 10;

/// Runs `work`, which handles `bytes` bytes, where it holds up no other request.
async fn sized<T: Send + 'static>(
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
            Decoded {
                kind: Some(kind),
                request,
            },
        )
        .await?;
    let bytes = response.encoded_len();
    Ok(sized(share, bytes, move || {
        write::response(protocol, &response, bytes)
    })
    .await)
}

/// Runs the `jobs` of one or more batches, which `share` holds and `writer` knows the lengths of.
pub async fn run_batches(
    service: &Service,
    caller: &Caller,
    share: &Arc<Share>,
    jobs: EncodedJobs,
    mut writer: BatchWriter,
    tally: &mut Tally,
) -> Vec<Vec<u8>> {
    let (protocol, max_elements) = (writer.protocol, service.limits().max_elements);
    let decode = move |jobs: &EncodedJobs, index| {
        Decoded::from(read::job(protocol, jobs.job(index), max_elements))
    };
    let (count, mut answered) = (jobs.len(), 0);
    let body_bytes = jobs.bytes_in(0..count);
    tally.jobs = count;
    let mut pipeline = service.pipeline(caller, share, count);
    let (mut jobs, mut started) = (Arc::new(jobs), 0);
    loop {
        while started < count && pipeline.has_room() {
            let (window, bytes) = next_window(protocol, &jobs, started);
            started = window.end;
            let length = window.len();
            if bytes <= STEP_BYTES {
                let decoded = window.map(|index| decode(&jobs, index));
                pipeline.start(length, ready(decoded)).await;
            } else {
                let jobs = jobs.clone();
                let decode_all = move || Vec::from_iter(window.map(|index| decode(&jobs, index)));
                pipeline
                    .start(length, sized(share, bytes, decode_all))
                    .await;
            }
            tally.denied = pipeline.denied;
            if started == count {
                // The bodies go while the last jobs run.
                jobs = Arc::default();
            }
        }
        let Some(outcomes) = pipeline.next().await else {
            return writer.finish();
        };
        answered += outcomes.len();
        let bytes = outcomes
            .iter()
            .flatten()
            .map(|response| response.encoded_len())
            .sum();
        writer = sized(share, bytes, move || writer.with(outcomes, bytes)).await;
        // A short job can have a long answer, such as an error that lists the valid names.
        let held = body_bytes + writer.bytes + (count - answered) * JOB_BYTES;
        if let Err(error) = share.cover(held) {
            pipeline.stop(error);
        }
    }
}

/// The jobs and the bytes of the next window. However large its jobs, it fills the lanes.
fn next_window(protocol: Protocol, jobs: &EncodedJobs, start: usize) -> (Range<usize>, usize) {
    let lanes = eccd_ffi::Engine::MAX_LANES as usize;
    let most_bytes = match protocol {
        // Small jobs take this much longer a byte to read as JSON.
        Protocol::Http => STEP_BYTES / 4,
        Protocol::Grpc => STEP_BYTES,
    };
    let last = jobs.len().min(start + WINDOW_JOBS);
    let (mut end, mut bytes) = (start, 0);
    while end < last {
        let group = end..last.min(end + lanes);
        let more = jobs.bytes_in(group.clone());
        if end > start && bytes + more > most_bytes {
            break;
        }
        end = group.end;
        bytes += more;
    }
    (start..end, bytes)
}

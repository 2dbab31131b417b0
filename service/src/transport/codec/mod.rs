//! Jobs from bytes and answers to bytes, in either protocol, without holding a thread for long.

mod read;
mod write;

use std::sync::Arc;

use bytes::Bytes;
use eccd_proto::JobKind;

pub use self::read::split_batch;
pub use self::write::{BatchWriter, write_message};
use super::call::Tally;
use super::route::Protocol;
use crate::access::Caller;
use crate::batch::Decoded;
use crate::budget::Share;
use crate::error::{Error, Result};
use crate::keys::blocking;
use crate::scheduler::WINDOW_JOBS;
use crate::service::Service;

/// Reading or writing this much takes up to 0.1 ms. More is done in steps, or on another thread.
pub const STEP_BYTES: usize = 64 << 10;

/// Runs `work`, which handles `bytes` bytes, where it holds up no other request.
async fn sized<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    match bytes <= STEP_BYTES {
        true => work(),
        false => blocking(work).await,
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
    let max_elements = service.0.limits.max_elements;
    let request = sized(body.len(), move || {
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
    Ok(sized(bytes, move || write::response(protocol, &response, bytes)).await)
}

/// What came of one or more batches.
pub struct Answers {
    pub chunks: Vec<Vec<u8>>,
    pub tally: Tally,
}

/// Runs the `jobs` of one or more batches, which `share` holds and `writer` knows the lengths of.
pub async fn run_batches(
    service: &Service,
    caller: &Caller,
    share: &Arc<Share>,
    jobs: Vec<Bytes>,
    mut writer: BatchWriter,
) -> Answers {
    let (protocol, max_elements) = (writer.protocol, service.0.limits.max_elements);
    let decode = move |job: Bytes| Decoded::from(read::job(protocol, job, max_elements));
    let (count, mut denied) = (jobs.len(), 0);
    let mut pipeline = service.pipeline(caller, share, count);
    let mut jobs = jobs.into_iter();
    loop {
        while jobs.len() > 0 && pipeline.has_room() {
            let (length, bytes) = next_window(jobs.as_slice());
            let window = jobs.by_ref().take(length);
            if bytes <= STEP_BYTES {
                pipeline.start(window.map(decode)).await;
            } else {
                let window: Vec<_> = window.collect();
                let decode_all = move || window.into_iter().map(decode).collect::<Vec<_>>();
                pipeline.start(sized(bytes, decode_all).await).await;
            }
        }
        let Some(outcomes) = pipeline.next().await else {
            return Answers {
                chunks: writer.finish(),
                tally: Tally {
                    jobs: count,
                    denied,
                },
            };
        };
        denied += outcomes
            .iter()
            .filter(|outcome| outcome.as_ref().is_err_and(Error::is_denial))
            .count();
        let bytes = outcomes
            .iter()
            .flatten()
            .map(|response| response.encoded_len())
            .sum();
        writer = sized(bytes, move || writer.with(outcomes, bytes)).await;
    }
}

/// The jobs and the bytes of the next window. However large its jobs, it fills the lanes.
fn next_window(jobs: &[Bytes]) -> (usize, usize) {
    let lanes = eccd_ffi::Engine::MAX_LANES as usize;
    let (mut length, mut bytes) = (0, 0);
    for group in jobs.chunks(lanes).take(WINDOW_JOBS / lanes) {
        let more: usize = group.iter().map(Bytes::len).sum();
        if length > 0 && bytes + more > STEP_BYTES {
            break;
        }
        length += group.len();
        bytes += more;
    }
    (length, bytes)
}

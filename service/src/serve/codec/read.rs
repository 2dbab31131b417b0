//! Decodes one job.

use bytes::Bytes;
use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::v1::{Job, job::Request};
use eccd_proto::{JobKind, json};
use prost::Message;

use super::wire::Fields;
use crate::serve::route::Protocol;

/// An empty item of a list takes two or three bytes to send and about thirty to hold. So the
/// items of a large job are counted, roughly, before it is decoded, and exactly afterwards.
fn check_items(
    protocol: Protocol,
    bytes: &[u8],
    in_batch: bool,
    max_elements: usize,
) -> Result<()> {
    let bound = 4 * max_elements + 64;
    if bytes.len() <= bound {
        return Ok(());
    }
    let items = match (protocol, in_batch) {
        (Protocol::Http, _) => match bytes.iter().filter(|byte| **byte == b',').count() {
            few if few <= bound => few,
            _ => separators(bytes),
        },
        (Protocol::Grpc, false) => Fields::new(bytes).count(),
        (Protocol::Grpc, true) => {
            let requests = Fields::new(bytes).filter_map(|field| field.ok()?.value);
            requests
                .map(|range| Fields::new(&bytes[range]).count())
                .sum()
        }
    };
    if items > bound {
        let message = format!("a list in the job has more than the limit of {max_elements} items");
        return Err(Error::new(Reason::TooManyElements, message));
    }
    Ok(())
}

/// The commas of JSON text that are outside its strings.
fn separators(json: &[u8]) -> usize {
    let (mut bytes, mut in_string, mut count) = (json.iter(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Decodes one job of a batch.
#[inline]
pub fn job(protocol: Protocol, bytes: Bytes, max_elements: usize) -> Result<Request> {
    check_items(protocol, &bytes, true, max_elements)?;
    let job = match protocol {
        Protocol::Http => json::from_slice(&bytes)?,
        Protocol::Grpc => Job::decode(bytes)?,
    };
    let message = "missing field for the job: it is empty, or of a kind that this server lacks";
    job.request
        .ok_or_else(|| Error::new(Reason::MissingField, message))
}

/// Decodes the body of one job's own route.
pub fn request(
    protocol: Protocol,
    kind: JobKind,
    bytes: &[u8],
    max_elements: usize,
) -> Result<Request> {
    check_items(protocol, bytes, false, max_elements)?;
    Ok(match protocol {
        Protocol::Http => kind.request_from_json(bytes)?,
        Protocol::Grpc => kind.request_from_protobuf(bytes)?,
    })
}

//! Cuts a batch into its jobs, and decodes one job.

use std::ops::Range;

use bytes::{Buf, Bytes};
use eccd_engine::Service;
use eccd_engine::budget::Share;
use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::JobKind;
use eccd_proto::json::{self, BatchSplitter};
use eccd_proto::v1::{Job, job::Request};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::STEP_BYTES;
use super::encoded::{EncodedJob, EncodedJobs};
use crate::serve::route::Protocol;

/// `BatchRequest.jobs`.
const JOBS_FIELD: u32 = 1;

/// Appends the undecoded jobs of a batch to `jobs`, adds them to `share`, and says how many it has.
pub async fn split_batch(
    service: &Service,
    protocol: Protocol,
    body: &Bytes,
    share: &Share,
    jobs: &mut EncodedJobs,
) -> Result<usize> {
    jobs.begin_body(body.clone());
    match protocol {
        Protocol::Http => {
            let ranges = BatchSplitter::new(body).map(|range| Ok(Some(range?)));
            collect_jobs(service, ranges, share, jobs).await
        }
        Protocol::Grpc => {
            let ranges = Fields::new(body).map(|field| match field? {
                (JOBS_FIELD, None) => Err(Error::new(
                    Reason::InvalidProtobuf,
                    "`jobs` must hold messages",
                )),
                (JOBS_FIELD, range) => Ok(range),
                _ => Ok(None),
            });
            collect_jobs(service, ranges, share, jobs).await
        }
    }
}

/// `ranges` has a `None` for each unknown field, so that those cannot hold the thread either.
async fn collect_jobs(
    service: &Service,
    ranges: impl Iterator<Item = Result<Option<Range<usize>>>>,
    share: &Share,
    jobs: &mut EncodedJobs,
) -> Result<usize> {
    const FIELD_WEIGHT: usize = 32;
    let (mut count, mut unpaid, mut since_pause) = (0, 0, 0);
    for range in ranges {
        if let Some(range) = range? {
            count += 1;
            unpaid += 1;
            service.check_batch_length(count)?;
            since_pause += range.len();
            jobs.push(range);
        }
        since_pause += FIELD_WEIGHT;
        if since_pause > STEP_BYTES {
            since_pause = 0;
            share.add_jobs(std::mem::take(&mut unpaid))?;
            tokio::task::yield_now().await;
        }
    }
    share.add_jobs(unpaid)?;
    Ok(count)
}

/// The number of each field of a protobuf message, and its place if it has a length.
struct Fields<'a> {
    rest: &'a [u8],
    length: usize,
}

impl<'a> Fields<'a> {
    fn new(message: &'a [u8]) -> Self {
        Self {
            rest: message,
            length: message.len(),
        }
    }

    #[inline]
    fn field(&mut self) -> Result<(u32, Option<Range<usize>>)> {
        let (number, wire_type) = decode_key(&mut self.rest)?;
        if wire_type != WireType::LengthDelimited {
            skip_field(wire_type, number, &mut self.rest, DecodeContext::default())?;
            return Ok((number, None));
        }
        let length = usize::try_from(decode_varint(&mut self.rest)?).unwrap_or(usize::MAX);
        let start = self.length - self.rest.len();
        let cut_short = || Error::new(Reason::InvalidProtobuf, "the protobuf message is cut short");
        self.rest = self.rest.get(length..).ok_or_else(cut_short)?;
        Ok((number, Some(start..start + length)))
    }
}

impl Iterator for Fields<'_> {
    type Item = Result<(u32, Option<Range<usize>>)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.field().inspect_err(|_| self.rest = &[]))
    }
}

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
            let requests = Fields::new(bytes).filter_map(|field| field.ok()?.1);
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
pub fn job(protocol: Protocol, bytes: EncodedJob<'_>, max_elements: usize) -> Result<Request> {
    check_items(protocol, bytes.chunk(), true, max_elements)?;
    let job = match protocol {
        Protocol::Http => json::from_slice(bytes.chunk())?,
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

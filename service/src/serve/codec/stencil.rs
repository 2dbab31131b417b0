//! Recognises the jobs of a batch that are like an earlier one, without decoding them.
//!
//! A stencil is the encoded form of one job, with a hole for each field that may be a column. A job that is the
//! same outside the holes, byte for byte, differs from it in those fields alone. So only the first
//! is decoded, and the holes' contents become columns.

use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;
use eccd_engine::rows::Column;
use eccd_proto::schema::{FieldInfo, Shape};
use eccd_proto::{JobKind, json};
use serde_json::value::RawValue;

use super::wire::{Fields, delimited};
use crate::serve::route::Protocol;

/// A longer job costs far more to hash than to check, and is decoded in its own turn.
const MAX_JOB_BYTES: usize = 16 << 10;

struct Hole<'a> {
    /// All since the last hole.
    before: &'a [u8],
    field: &'static FieldInfo,
    /// What JSON's base64 stands for. In protobuf the cells lie in the body.
    decoded: Vec<u8>,
    cells: Vec<Range<u32>>,
}

pub struct Stencil<'a> {
    protocol: Protocol,
    body: &'a Bytes,
    kind: JobKind,
    holes: Vec<Hole<'a>>,
    after: &'a [u8],
    /// The jobs that have been added since the columns were last taken.
    pub rows: usize,
}

/// A job's kind, what stands around its holes, and each hole's place.
type Outline = (
    JobKind,
    Range<usize>,
    Vec<(Range<usize>, &'static FieldInfo)>,
);

/// Keeps `field` if it may be a column. A list may hold secrets, which must not be compared.
fn note_hole(
    outline: &mut Outline,
    field: Option<&'static FieldInfo>,
    place: Option<Range<usize>>,
) -> Option<()> {
    let holes = &mut outline.2;
    match (field, place) {
        (Some(field), _) if field.shape == Shape::BytesList => return None,
        (Some(field), _) if holes.iter().any(|hole| hole.1 == field) => return None,
        (Some(field), Some(place)) if field.column => holes.push((place, field)),
        _ => {}
    }
    Some(())
}

fn json_outline(body: &[u8], job: Range<usize>) -> Option<Outline> {
    type Object<'a, T> = BTreeMap<&'a str, T>;
    let mut object: Object<Object<&RawValue>> = serde_json::from_slice(&body[job.clone()]).ok()?;
    let (name, members) = object.pop_first().filter(|_| object.is_empty())?;
    let kind = JobKind::ALL
        .iter()
        .find(|kind| json::is_name_of(kind.name(), name))?;
    let mut outline = (*kind, job, Vec::new());
    for (name, value) in members {
        let field = kind
            .request_fields()
            .iter()
            .find(|field| json::is_name_of(field.name, name));
        let (value, start) = (
            value.get(),
            value.get().as_ptr().addr() - body.as_ptr().addr(),
        );
        let inside = value
            .starts_with('"')
            .then(|| start + 1..start + value.len() - 1);
        note_hole(&mut outline, field, inside)?;
    }
    outline.2.sort_by_key(|(place, _)| place.start);
    Some(outline)
}

/// The number and the place of the one field of a `Job`.
#[inline]
fn protobuf_request(body: &[u8], job: Range<usize>) -> Option<(u32, Range<usize>)> {
    let field = Fields::within(body, job.clone()).next()?.ok()?;
    let request = field.value.filter(|request| request.end == job.end)?;
    Some((field.number, request))
}

fn protobuf_outline(body: &[u8], job: Range<usize>) -> Option<Outline> {
    let (number, request) = protobuf_request(body, job)?;
    let kind = JobKind::ALL.iter().find(|kind| kind.number() == number)?;
    let mut outline = (*kind, request.clone(), Vec::new());
    for found in Fields::within(body, request) {
        let found = found.ok()?;
        let field = kind
            .request_fields()
            .iter()
            .find(|field| field.number == found.number);
        note_hole(
            &mut outline,
            field,
            found.value.map(|value| found.after_key..value.end),
        )?;
    }
    Some(outline)
}

impl<'a> Stencil<'a> {
    /// Of the job at this place in `body`, which becomes its first row.
    pub fn of(protocol: Protocol, body: &'a Bytes, job: Range<usize>) -> Option<Self> {
        let (kind, whole, holes) = match protocol {
            _ if job.len() > MAX_JOB_BYTES => return None,
            Protocol::Http => json_outline(body, job.clone())?,
            Protocol::Grpc => protobuf_outline(body, job.clone())?,
        };
        let mut at = whole.start;
        let holes = Vec::from_iter(holes.into_iter().map(|(place, field)| Hole {
            before: &body[std::mem::replace(&mut at, place.end)..place.start],
            field,
            decoded: Vec::new(),
            cells: Vec::new(),
        }));
        let after = &body[at..whole.end];
        let mut stencil = Self {
            protocol,
            body,
            kind,
            holes,
            after,
            rows: 0,
        };
        stencil.add(job).map(|_| stencil)
    }

    /// Adds the job at the start of `place` if it fits, and gives its end. A protobuf job must fill
    /// `place`. After a misfit, only the rows so far may be taken.
    #[inline]
    pub fn add(&mut self, place: Range<usize>) -> Option<usize> {
        let (body, is_json) = (&self.body[..], self.protocol == Protocol::Http);
        let text = match is_json {
            true => place.start..place.end.min(place.start + MAX_JOB_BYTES),
            false if place.len() > MAX_JOB_BYTES => return None,
            false => {
                let (number, request) = protobuf_request(body, place)?;
                (number == self.kind.number()).then_some(request)?
            }
        };
        let mut rest = &body[text.clone()];
        for hole in &mut self.holes {
            rest = rest.strip_prefix(hole.before)?;
            let (start, is_text) = (hole.decoded.len(), hole.field.shape == Shape::Text);
            let cell = if !is_json {
                let cell =
                    delimited(&mut rest).filter(|cell| !is_text || str::from_utf8(cell).is_ok())?;
                text.end - rest.len() - cell.len()..text.end - rest.len()
            } else if is_text {
                // Both quotes belong to what stands around the hole.
                let quoted = &body[text.end - rest.len() - 1..text.end];
                let mut strings =
                    serde_json::Deserializer::from_slice(quoted).into_iter::<String>();
                hole.decoded.extend(strings.next()?.ok()?.bytes());
                rest = &quoted[strings.byte_offset() - 1..];
                start..hole.decoded.len()
            } else {
                let digits = rest.split_off(..memchr::memchr(b'"', rest)?)?;
                json::base64::decode_line(digits, hole.field.secret, &mut hole.decoded)?;
                start..hole.decoded.len()
            };
            hole.cells.push(cell.start as u32..cell.end as u32);
        }
        rest = rest.strip_prefix(self.after)?;
        (is_json || rest.is_empty()).then(|| {
            self.rows += 1;
            text.end - rest.len()
        })
    }

    /// The columns of the rows so far, which it forgets.
    pub fn take_columns(&mut self) -> Vec<Column> {
        let rows = std::mem::take(&mut self.rows);
        let take = |hole: &mut Hole| {
            let data = match self.protocol {
                Protocol::Http => std::mem::take(&mut hole.decoded).into(),
                Protocol::Grpc => self.body.clone(),
            };
            hole.cells.truncate(rows);
            Column::new(hole.field, data, std::mem::take(&mut hole.cells))
        };
        self.holes.iter_mut().map(take).collect()
    }
}

//! Writes the answer to a bulk request as its outcomes come in, each column in its final form.

use eccd_engine::Answered;
use eccd_engine::rows::Column;
use eccd_proto::json;
use eccd_proto::schema::{FieldInfo, FieldMut, Shape};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::{BulkResponse, RowError};
use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};

use super::STEP_BYTES;
use super::bulk_reader::{FIELD, TEXTS, VALUES};
use super::write::set_length;
use crate::serve::inbound::GRPC_PREFIX_BYTES;
use crate::serve::route::Protocol;

/// `BulkResponse.columns`.
const COLUMNS: u32 = 1;

/// What a row's error takes beyond its message, in memory and again as text.
const ERROR_BYTES: usize = 256;

/// The cells of one column, in chunks: growing one buffer would copy megabytes.
struct Cells {
    field: &'static FieldInfo,
    rows: usize,
    chunks: Vec<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Form {
    protocol: Protocol,
    rows: usize,
}

impl Cells {
    #[inline]
    fn push(&mut self, form: Form, cell: &[u8]) {
        let is_text = self.field.shape == Shape::Text;
        let room = match form.protocol {
            Protocol::Http if !is_text => cell.len().div_ceil(3) * 4 + 3,
            Protocol::Http => cell.len() + 3,
            Protocol::Grpc => cell.len() + 1 + encoded_len_varint(cell.len() as u64),
        };
        if self
            .chunks
            .last()
            .is_none_or(|chunk| chunk.capacity() - chunk.len() < room)
        {
            let like_rest = room
                .saturating_mul(form.rows - self.rows)
                .min(2 * STEP_BYTES);
            self.chunks.push(Vec::with_capacity(like_rest.max(room)));
        }
        let out = self.chunks.last_mut().expect("there is room");
        match form.protocol {
            Protocol::Http => {
                out.extend((self.rows > 0).then_some(b','));
                match is_text {
                    true => json::write_text(str::from_utf8(cell).expect("it was a string"), out),
                    false => json::write_bytes(cell, self.field.secret, out),
                }
            }
            Protocol::Grpc => {
                write_length(if is_text { TEXTS } else { VALUES }, cell.len(), out);
                out.extend_from_slice(cell);
            }
        }
        self.rows += 1;
    }
}

/// `number` is below 16.
#[inline]
fn write_length(number: u32, length: usize, out: &mut Vec<u8>) {
    if length < 0x80 {
        return out.extend([
            (number << 3 | WireType::LengthDelimited as u32) as u8,
            length as u8,
        ]);
    }
    encode_key(number, WireType::LengthDelimited, out);
    encode_varint(length as u64, out);
}

pub struct BulkWriter {
    form: Form,
    written: usize,
    /// For each field of the answer, its columns: one for each item if it is a list.
    columns: Vec<Vec<Cells>>,
    /// All but the columns.
    rest: BulkResponse,
    error_bytes: usize,
}

/// The items that a list in the answer has: as many as the request's first list.
fn list_length(request: &mut Request, given: &[Column]) -> usize {
    let mut length = None;
    request.visit(&mut |field, value| {
        let is_column = given.iter().any(|column| column.field == field);
        length = length.or(match value {
            FieldMut::BytesList(_) if is_column => Some(1),
            FieldMut::BytesList(items) => Some(items.len()),
            FieldMut::Exports(exports) => Some(exports.len()),
            _ => None,
        });
    });
    length.unwrap_or(0)
}

/// Only an exchange with a one-time key has an optional field of bytes in its answer.
fn is_one_time(request: &Request, given: &[Column]) -> bool {
    matches!(request, Request::Exchange(job) if job.key.is_empty() && job.private_key.is_none())
        && given
            .iter()
            .all(|column| column.field.name != "private_key")
}

impl BulkWriter {
    /// The request alone fixes the columns, whichever rows fail.
    pub fn new(protocol: Protocol, request: &mut Request, given: &[Column]) -> Self {
        let rows = given.first().map_or(0, Column::rows);
        let (items, is_one_time) = (list_length(request, given), is_one_time(request, given));
        let (mut rest, mut columns) = (BulkResponse::default(), Vec::new());
        request.visit(&mut |field, value| match (field.name, value) {
            ("key", FieldMut::Text(name)) if !name.is_empty() => rest.key_versions = vec![0; rows],
            ("sender_key", FieldMut::Text(name)) if !name.is_empty() => {
                rest.sender_key_versions = vec![0; rows];
            }
            _ => {}
        });
        request.kind().blank_response().visit(|field, value| {
            let count = match value {
                FieldMut::Bytes(_) | FieldMut::Text(_) => 1,
                FieldMut::OptionalBytes(_) => usize::from(is_one_time),
                FieldMut::BytesList(_) => items,
                FieldMut::Flag(_) => {
                    rest.valid = vec![false; rows];
                    0
                }
                _ => 0,
            };
            let blank = |_| Cells {
                field,
                rows: 0,
                chunks: Vec::new(),
            };
            columns.push((0..count).map(blank).collect());
        });
        Self {
            form: Form { protocol, rows },
            written: 0,
            columns,
            rest,
            error_bytes: 0,
        }
    }

    /// Adds the outcomes of the next rows.
    pub fn with(mut self, outcomes: Answered) -> Self {
        let (form, rest) = (self.form, &mut self.rest);
        for outcome in outcomes {
            let row = self.written;
            self.written += 1;
            let mut response = match outcome {
                Ok(response) => response,
                Err(error) => {
                    self.error_bytes += ERROR_BYTES + 2 * error.message.len();
                    rest.errors.push(RowError {
                        row: row as u32,
                        error: Some(error.into()),
                    });
                    self.columns
                        .iter_mut()
                        .flatten()
                        .for_each(|cells| cells.push(form, &[]));
                    continue;
                }
            };
            let mut columns = self.columns.iter_mut();
            response.visit(|field, value| {
                let own = columns.next().expect("a job is answered in its own kind");
                let mut put = |item: usize, cell: &[u8]| own[item].push(form, cell);
                match value {
                    FieldMut::Bytes(bytes) | FieldMut::OptionalBytes(Some(bytes)) => put(0, bytes),
                    FieldMut::Text(text) => put(0, text.as_bytes()),
                    FieldMut::BytesList(items) => items
                        .iter()
                        .enumerate()
                        .for_each(|(at, item)| put(at, item)),
                    FieldMut::Flag(valid) => rest.valid[row] = *valid,
                    FieldMut::Number(Some(version)) => match field.name {
                        "key_version" => rest.key_versions[row] = *version,
                        _ => rest.sender_key_versions[row] = *version,
                    },
                    FieldMut::Count(Some(left)) => {
                        rest.signatures_left.resize(form.rows, 0);
                        rest.signatures_left[row] = *left;
                    }
                    _ => {}
                }
            });
        }
        self
    }

    pub fn rows(&self) -> usize {
        self.form.rows
    }

    /// What writing a row costs if all its cells are empty.
    pub fn blank_row_bytes(&self) -> usize {
        16 * self.columns.iter().map(Vec::len).sum::<usize>()
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let chunks = self
            .columns
            .iter()
            .flatten()
            .flat_map(|cells| &cells.chunks);
        self.error_bytes + chunks.map(Vec::capacity).sum::<usize>()
    }

    /// About what [`Self::finish`] has left to write.
    pub fn bytes_to_finish(&self) -> usize {
        self.error_bytes + 4 * self.form.rows
    }

    pub fn finish(self) -> Vec<Vec<u8>> {
        assert_eq!(self.written, self.form.rows, "every row has an outcome");
        let (mut chunks, is_json) = (Vec::new(), self.form.protocol == Protocol::Http);
        const OPENING: &[u8] = br#"{"columns":["#;
        let mut out = if is_json {
            OPENING.to_vec()
        } else {
            vec![0; GRPC_PREFIX_BYTES]
        };
        for (at, cells) in self.columns.into_iter().flatten().enumerate() {
            assert_eq!(
                cells.rows, self.form.rows,
                "a column has a cell for each row"
            );
            let name = cells.field.name;
            if is_json {
                let list = if cells.field.shape == Shape::Text {
                    "texts"
                } else {
                    "values"
                };
                out.extend((at > 0).then_some(b','));
                out.extend(format!(r#"{{"field":"{name}","{list}":["#).bytes());
            } else {
                let mut head = Vec::new();
                write_length(FIELD, name.len(), &mut head);
                head.extend(name.bytes());
                let length: usize = cells.chunks.iter().map(Vec::len).sum();
                write_length(COLUMNS, head.len() + length, &mut out);
                out.extend(head);
            }
            for chunk in cells.chunks {
                // A short chunk is cheaper to copy than to send by itself.
                match chunk.len() < STEP_BYTES / 16 {
                    true => out.extend(chunk),
                    false => chunks.extend([std::mem::take(&mut out), chunk]),
                }
            }
            out.extend(if is_json { &b"]}"[..] } else { &[] });
        }
        if is_json {
            let rest = json::to_vec(&self.rest);
            out.extend_from_slice(
                rest.strip_prefix(OPENING)
                    .expect("`columns` is the first field"),
            );
            out.push(b'\n');
        } else {
            out.extend(self.rest.encode_to_vec());
        }
        chunks.push(out);
        chunks.retain(|chunk| !chunk.is_empty());
        if !is_json {
            let length: usize = chunks.iter().map(Vec::len).sum();
            set_length(&mut chunks[0], length - GRPC_PREFIX_BYTES);
        }
        chunks
    }
}

//! Reads a bulk request: its job, and its columns with no allocation for a row.

use std::ops::Range;

use bytes::Bytes;
use eccd_engine::Service;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::faults::Faults;
use eccd_engine::rows::Column;
use eccd_proto::json::bulk::{Cell, Cells, MAX_COLUMNS, RawBulk};
use eccd_proto::schema::{FieldInfo, Shape};
use eccd_proto::v1::job::Request;
use eccd_proto::{JobKind, json};

use super::read;
use super::wire::Fields;
use crate::serve::route::Protocol;

pub fn read(service: &Service, protocol: Protocol, body: &Bytes) -> Result<(Request, Vec<Column>)> {
    match protocol {
        Protocol::Http => from_json(service, body),
        Protocol::Grpc => from_protobuf(service, body),
    }
}

/// The field that a column names, and the one of its two lists that such a field takes.
fn choose<T>(
    kind: JobKind,
    name: &str,
    lists: [T; 2],
    rows: fn(&T) -> usize,
) -> Result<(&'static FieldInfo, T)> {
    let mut fields = kind.request_fields().iter().filter(|field| field.column);
    let Some(field) = fields
        .clone()
        .find(|field| json::is_name_of(field.name, name))
    else {
        let valid = Vec::from_iter(fields.by_ref().map(|field| field.name)).join(", ");
        let message = format!(
            "a column's `field` must be one of these for {}: {valid}",
            kind.name()
        );
        return Err(Error::new(Reason::UnknownField, message));
    };
    let [values, texts] = lists;
    let (wanted, other, list) = match field.shape {
        Shape::Text => (texts, values, "texts"),
        _ => (values, texts, "values"),
    };
    if rows(&other) > 0 {
        let message = format!("the column `{}` takes only `{list}`", field.name);
        return Err(Error::new(Reason::InvalidField, message));
    }
    Ok((field, wanted))
}

fn from_json(service: &Service, body: &[u8]) -> Result<(Request, Vec<Column>)> {
    let RawBulk { job, columns } = RawBulk::from_slice(body)?;
    let job = Box::<str>::from(job).into_boxed_bytes().into();
    let request = read::job(Protocol::Http, job, service.limits().max_elements)?;
    let columns = columns.into_iter().map(|column| {
        let (field, cells) = choose(
            request.kind(),
            &column.field,
            [column.values, column.texts],
            Cells::rows,
        )?;
        service.check_batch_length(cells.rows())?;
        Ok(decode(field, &cells))
    });
    let columns = columns.collect::<Result<_>>()?;
    Ok((request, columns))
}

fn decode(field: &'static FieldInfo, cells: &Cells) -> Column {
    let (name, is_text) = (field.name, field.shape == Shape::Text);
    let mut data = Vec::with_capacity(if is_text {
        cells.bytes()
    } else {
        cells.bytes() * 3 / 4
    });
    let (mut places, mut faults) = (Vec::with_capacity(cells.rows()), Faults::default());
    let mut noted = [None; 3];
    for (row, cell) in cells.iter().enumerate() {
        let start = data.len() as u32;
        let is_read = match cell {
            Cell::Text(text) if is_text => {
                data.extend_from_slice(text);
                true
            }
            Cell::Text(digits) => {
                json::base64::decode_into(digits, field.secret, &mut data).is_some()
            }
            Cell::Null | Cell::NoString => false,
        };
        if !is_read {
            let (kind, reason, start) = match cell {
                Cell::Text(_) => (0, Reason::InvalidBase64, "invalid base64 in"),
                Cell::Null => (1, Reason::MissingField, "missing field"),
                Cell::NoString => (2, Reason::InvalidField, "invalid value, not a string, for"),
            };
            let note = || faults.note(Error::new(reason, format!("{start} `{name}`")));
            let fault = *noted[kind].get_or_insert_with(note);
            faults.fail(row..row + 1, fault);
        }
        places.push(start..data.len() as u32);
    }
    let mut column = Column::new(field, data.into(), places);
    column.faults = faults;
    column
}

// The numbers of the fields of `BulkRequest` and of `Column`.
const JOB: u32 = 1;
const COLUMNS: u32 = 2;
pub(super) const FIELD: u32 = 1;
pub(super) const VALUES: u32 = 2;
pub(super) const TEXTS: u32 = 3;

fn from_protobuf(service: &Service, body: &Bytes) -> Result<(Request, Vec<Column>)> {
    let (mut job, mut columns) = (Vec::new(), Vec::new());
    for field in Fields::new(body) {
        let field = field?;
        match field.number {
            // Protobuf merges the parts of a message, which is to join them.
            JOB => job.extend_from_slice(&body[field.delimited("job")?]),
            COLUMNS if columns.len() == MAX_COLUMNS => {
                let message = "invalid value for `columns`: no job has so many fields";
                return Err(Error::new(Reason::InvalidField, message));
            }
            COLUMNS => columns.push(field.delimited("columns")?),
            _ => {}
        }
    }
    let request = read::job(Protocol::Grpc, job.into(), service.limits().max_elements)?;
    let columns = columns
        .into_iter()
        .map(|place| column(service, request.kind(), body, place));
    let columns = columns.collect::<Result<_>>()?;
    Ok((request, columns))
}

fn column(service: &Service, kind: JobKind, body: &Bytes, place: Range<usize>) -> Result<Column> {
    let (mut name, mut lists) = (0..0, [Vec::new(), Vec::new()]);
    for field in Fields::within(body, place) {
        let field = field?;
        match field.number {
            FIELD => name = field.delimited("field")?,
            number @ (VALUES | TEXTS) => {
                let (list, cell) = (
                    &mut lists[usize::from(number == TEXTS)],
                    field.delimited("values")?,
                );
                list.push(cell.start as u32..cell.end as u32);
                service.check_batch_length(list.len())?;
            }
            _ => {}
        }
    }
    let name = str::from_utf8(&body[name]).unwrap_or_default();
    let (field, cells) = choose(kind, name, lists, Vec::len)?;
    let mut column = Column::new(field, body.clone(), cells);
    if field.shape == Shape::Text {
        let message = format!("`{}` is not UTF-8", field.name);
        let fault = column
            .faults
            .note(Error::new(Reason::InvalidProtobuf, message));
        for row in 0..column.rows() {
            if str::from_utf8(column.at(row)).is_err() {
                column.faults.fail(row..row + 1, fault);
            }
        }
    }
    Ok(column)
}

//! Writes like jobs as one `Bulk` request, and reads its answer as their results.
//!
//! Jobs are alike if they differ only in the content of fields that may be columns.

use prost::Message;
use subtle::ConstantTimeEq;

use super::Error;
use crate::JobKind;
use crate::schema::{FieldInfo, FieldMut, Shape};
use crate::v1::job::Request;
use crate::v1::job_result::Response;
use crate::v1::{BulkRequest, BulkResponse, Column, Job, JobResult};

/// The field's value, if it is there and may be an entry of a column.
fn cell<'a>(info: &FieldInfo, field: &'a FieldMut<'_>) -> Option<&'a [u8]> {
    match field {
        _ if !info.column => None,
        FieldMut::Bytes(bytes) => Some(bytes),
        FieldMut::OptionalBytes(bytes) => bytes.as_deref(),
        FieldMut::BytesList(list) if list.len() == 1 => Some(&list[0]),
        FieldMut::Text(text) if !text.is_empty() => Some(text.as_bytes()),
        _ => None,
    }
}

/// All of a job but its cells. Those of like jobs are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Likeness(Vec<u8>);

impl Likeness {
    /// `None` unless the jobs are alike and have a cell.
    pub fn of(jobs: &mut [Job]) -> Option<Self> {
        let (first, rest) = jobs.split_first_mut()?;
        let (mut likeness, mut other) = (Self(Vec::with_capacity(128)), Self::default());
        likeness.set(first)?;
        for job in rest {
            other.set(job).filter(|()| other == likeness)?;
        }
        Some(likeness)
    }

    fn set(&mut self, job: &mut Job) -> Option<()> {
        let (request, text) = (job.request.as_mut()?, &mut self.0);
        let (mut has_cell, mut is_unfit) = (false, false);
        text.clear();
        text.push(request.kind() as u8);
        request.visit(&mut |info, field| {
            let is_cell = cell(info, &field).is_some();
            has_cell |= is_cell;
            text.push(is_cell.into());
            let mut add = |number: Option<u64>| match number {
                Some(number) => text.extend([1].into_iter().chain(number.to_le_bytes())),
                None => text.push(0),
            };
            match field {
                _ if is_cell => {}
                FieldMut::Bytes(_) => is_unfit = true,
                FieldMut::OptionalBytes(bytes) => is_unfit |= bytes.is_some(),
                FieldMut::BytesList(list) => is_unfit |= !list.is_empty(),
                FieldMut::Flag(flag) => add(flag.then_some(1)),
                FieldMut::Number(number) => add(number.map(u64::from)),
                FieldMut::Count(count) => add(*count),
                FieldMut::Text(value) => {
                    add(Some(value.len() as u64).filter(|length| *length > 0));
                    text.extend(value.as_bytes());
                }
                FieldMut::Exports(exports) => {
                    add(Some(exports.len() as u64));
                    text.extend(
                        exports
                            .iter()
                            .flat_map(Message::encode_length_delimited_to_vec),
                    );
                }
            }
        });
        (has_cell && !is_unfit).then_some(())
    }
}

/// Visits the cells, each with its position among them.
fn visit_cells(job: &mut Job, mut visit: impl FnMut(usize, &'static FieldInfo, &[u8])) {
    let mut position = 0;
    job.request.iter_mut().for_each(|request| {
        request.visit(&mut |info, field| {
            if let Some(value) = cell(info, &field) {
                visit(position, info, value);
                position += 1;
            }
        });
    });
}

/// The request that runs `jobs`, if they are alike. It leaves them as they are.
pub fn request(jobs: &mut [Job]) -> Option<BulkRequest> {
    Likeness::of(jobs).map(|_| of_like_jobs(jobs))
}

/// A field that is the same in all jobs is sent once. Of secrets, that holds only for a private
/// key, which the server then loads once: a request's length must not tell that two others are equal.
pub(super) fn of_like_jobs(jobs: &mut [Job]) -> BulkRequest {
    let (mut shared, mut firsts) = (jobs[0].clone(), Vec::new());
    visit_cells(&mut shared, |_, info, value| {
        firsts.push((info.name, value.to_vec()));
    });
    let mut varies = vec![false; firsts.len()];
    for job in &mut *jobs {
        visit_cells(job, |at, info, value| {
            let first = &firsts[at].1[..];
            varies[at] = varies[at]
                || match info.name.ends_with("private_key") {
                    true => !bool::from(value.ct_eq(first)),
                    false => info.secret || value != first,
                };
        });
    }
    // Only a column can say how many rows there are.
    if !varies.contains(&true) {
        varies[firsts.len() - 1] = true;
    }
    let column = |(varies, (name, _)): (bool, &(&str, _))| {
        varies.then(|| Column {
            field: (*name).into(),
            ..Column::default()
        })
    };
    let mut columns: Vec<_> = varies.into_iter().zip(&firsts).map(column).collect();
    for job in jobs {
        visit_cells(job, |at, info, value| {
            match (&mut columns[at], info.shape) {
                (Some(column), Shape::Text) => {
                    column.texts.push(String::from_utf8_lossy(value).into())
                }
                (Some(column), _) => column.values.push(value.to_vec()),
                (None, _) => {}
            }
        });
    }
    let columns: Vec<_> = columns.into_iter().flatten().collect();
    (shared.request.iter_mut()).for_each(|request| clear_columns(request, &columns));
    BulkRequest {
        job: Some(shared),
        columns,
    }
}

fn clear_columns(request: &mut Request, columns: &[Column]) {
    request.visit(&mut |info, field| match field {
        _ if columns.iter().all(|column| column.field != info.name) => {}
        FieldMut::Bytes(bytes) => bytes.clear(),
        FieldMut::OptionalBytes(bytes) => *bytes = None,
        FieldMut::BytesList(list) => list.clear(),
        FieldMut::Text(text) => text.clear(),
        _ => {}
    });
}

/// What each of the `rows` would have got in a batch.
pub fn results(
    kind: JobKind,
    rows: usize,
    mut answer: BulkResponse,
) -> Result<Vec<JobResult>, Error> {
    let misfit = || Error::bad_answer(format!("the answer does not fit {rows} rows"));
    let columns = answer.columns.iter();
    let mut lengths =
        (columns.flat_map(|column| [column.values.len(), column.texts.len()])).chain([
            answer.valid.len(),
            answer.key_versions.len(),
            answer.sender_key_versions.len(),
            answer.signatures_left.len(),
        ]);
    if !lengths.all(|length| length == 0 || length == rows) {
        return Err(misfit());
    }
    let mut errors = std::mem::take(&mut answer.errors).into_iter().peekable();
    let mut results = Vec::with_capacity(rows);
    for row in 0..rows {
        let response = match errors.next_if(|failed| failed.row as usize == row) {
            Some(failed) => failed.error.map(Response::Error),
            None => take_row(kind, &mut answer, row),
        };
        results.push(JobResult {
            response: Some(response.ok_or_else(misfit)?),
        });
    }
    errors.next().map_or(Ok(results), |_| Err(misfit()))
}

/// `None` if the answer lacks something that every answer of this kind has.
fn take_row(kind: JobKind, answer: &mut BulkResponse, row: usize) -> Option<Response> {
    fn set<T>(field: &mut T, value: Option<T>) -> bool {
        value.map(|value| *field = value).is_some()
    }
    let (mut response, mut is_whole) = (kind.blank_response(), true);
    response.visit(|info, field| {
        let mut columns = (answer.columns.iter_mut()).filter(|column| column.field == info.name);
        let value = |column: &mut Column| column.values.get_mut(row).map(std::mem::take);
        let text = |column: &mut Column| column.texts.get_mut(row).map(std::mem::take);
        let versions = match info.name {
            "sender_key_version" => &answer.sender_key_versions,
            _ => &answer.key_versions,
        };
        match field {
            FieldMut::Bytes(bytes) => is_whole &= set(bytes, columns.next().and_then(value)),
            FieldMut::Text(string) => is_whole &= set(string, columns.next().and_then(text)),
            FieldMut::BytesList(list) => is_whole &= set(list, columns.map(value).collect()),
            FieldMut::Flag(valid) => is_whole &= set(valid, answer.valid.get(row).copied()),
            FieldMut::OptionalBytes(bytes) => {
                *bytes = (columns.next().and_then(value)).filter(|bytes| !bytes.is_empty());
            }
            FieldMut::Number(version) => *version = versions.get(row).copied().filter(|&n| n > 0),
            FieldMut::Count(left) => *left = answer.signatures_left.get(row).copied(),
            FieldMut::Exports(_) => is_whole = false,
        }
    });
    is_whole.then_some(response)
}

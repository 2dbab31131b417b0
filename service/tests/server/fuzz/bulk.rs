//! Bulk requests as JSON and as protobuf: each row must get what its job gets alone.

use eccd_fuzz::fuzz;
use eccd_proto::json;
use eccd_proto::schema::FieldMut;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::{BulkRequest, BulkResponse, Column, Job, JobResult};
use prost::Message;
use serde_json::json;

use super::jobs::{JOBS, assert_refused, post};
use super::rig::{Rig, answer_of};
use crate::ways::rows_of;

/// Good jobs as two rows, with every field of bytes or every other one as a column.
fn seeds() -> impl Iterator<Item = BulkRequest> {
    let small = JOBS.iter().filter(|job| job.encoded_len() < 900);
    let seeds = small.step_by(3).enumerate().map(|(number, request)| {
        let (mut request, mut columns, mut fields) = (request.clone(), Vec::new(), 0);
        request.visit(&mut |field, value| {
            let FieldMut::OptionalBytes(bytes @ Some(_)) = value else {
                return;
            };
            fields += number % 2;
            if fields % 2 == number % 2 {
                let values = vec![bytes.take().unwrap(); 2];
                columns.push(Column {
                    field: field.name.into(),
                    values,
                    texts: Vec::new(),
                });
            }
        });
        BulkRequest {
            job: Some(Job {
                request: Some(request),
            }),
            columns,
        }
    });
    seeds.filter(|bulk| !bulk.columns.is_empty())
}

fn row(bulk: &BulkRequest, row: usize) -> Request {
    let mut request = bulk.job.clone().unwrap().request.unwrap();
    request.visit(&mut |field, value| {
        let mut columns = bulk.columns.iter();
        match (
            columns.find(|column| json::is_name_of(field.name, &column.field)),
            value,
        ) {
            (Some(column), FieldMut::OptionalBytes(value)) => {
                *value = Some(column.values[row].clone())
            }
            (Some(column), FieldMut::BytesList(list)) => *list = vec![column.values[row].clone()],
            (Some(column), FieldMut::Text(text)) => *text = column.texts[row].clone(),
            (column, _) => assert!(column.is_none()),
        }
    });
    request
}

/// Whether it has a first row, and its columns stand for different fields that the job lacks.
fn is_well_formed(bulk: &BulkRequest) -> bool {
    let Some(mut request) = bulk.job.clone().and_then(|job| job.request) else {
        return false;
    };
    let mut fitting = 0;
    request.visit(&mut |field, value| {
        let fits = |column: &Column| {
            column.field == field.name && column.values.len() == 2 && column.texts.is_empty()
        };
        fitting += usize::from(
            matches!(value, FieldMut::OptionalBytes(None)) && bulk.columns.iter().any(fits),
        );
    });
    fitting > 0 && fitting == bulk.columns.len()
}

/// `bulk` is `None` if the reader of whole messages refuses it. True if any row succeeds.
fn check(rig: &Rig, bulk: Option<BulkRequest>, reply: Result<BulkResponse, String>) -> bool {
    let (bulk, answer) = match (bulk, reply) {
        (Some(bulk), Ok(answer)) => (bulk, answer),
        (None, Ok(answer)) => {
            assert!(!answer.errors.is_empty(), "only a bad cell may differ");
            return false;
        }
        (bulk, refusal) => {
            if let Some(bulk) = bulk.filter(is_well_formed) {
                assert!(
                    answer_of(rig.run_alone(&row(&bulk, 0))).is_err(),
                    "{bulk:?}: {refusal:?}"
                );
            }
            assert_refused(&refusal);
            return false;
        }
    };
    let rows = bulk.columns[0].values.len() + bulk.columns[0].texts.len();
    let kind = bulk.job.as_ref().unwrap().request.as_ref().unwrap().kind();
    let mut any = false;
    for (number, result) in rows_of(kind.name(), &json!(answer), rows)
        .iter()
        .enumerate()
    {
        let result: JobResult = serde_json::from_str(&result.to_string()).unwrap();
        any |= rig.check(&row(&bulk, number), [answer_of(result.response.unwrap())]);
    }
    any
}

#[test]
fn json_bulk() {
    let rig = Rig::new();
    fuzz(
        &Vec::from_iter(seeds().map(|bulk| json::to_vec(&bulk))),
        150,
        |body| {
            let reply =
                post(&rig, "/v1/bulk", body).map(|answer| json::from_slice(&answer).unwrap());
            check(&rig, json::from_slice(body).ok(), reply)
        },
    );
}

#[test]
fn grpc_bulk() {
    let rig = Rig::new();
    fuzz(
        &Vec::from_iter(seeds().map(|bulk| bulk.encode_to_vec())),
        150,
        |message| {
            let reply = rig.grpc("/ecc.v1.Ecc/Bulk", message);
            let reply = reply.map(|answer| Message::decode(&answer[..]).unwrap());
            check(&rig, BulkRequest::decode(message).ok(), reply)
        },
    );
}

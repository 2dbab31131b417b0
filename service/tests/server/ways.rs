//! Every way to send jobs, behind one function that takes and gives their JSON form.

use std::collections::BTreeMap;

use eccd::{Caller, Service};
use eccd_proto::client::{Client, Options};
use eccd_proto::schema::{FieldMut, Shape};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{self, BatchRequest, Job, JobResult};
use eccd_proto::{JobKind, json};
use eccd_testing::TestServer;
use futures_util::{TryStreamExt, stream};
use serde_json::{Value, json};

use crate::http::Http;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    HttpSingles,
    HttpBatch,
    GrpcSingles,
    GrpcBatch,
    GrpcStream,
    InProcess,
    HttpBulk,
    GrpcBulk,
    GrpcBulkStream,
}

impl Way {
    pub const ALL: [Self; 9] = [
        Self::HttpSingles,
        Self::HttpBatch,
        Self::GrpcSingles,
        Self::GrpcBatch,
        Self::GrpcStream,
        Self::InProcess,
        Self::HttpBulk,
        Self::GrpcBulk,
        Self::GrpcBulkStream,
    ];
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    <base64ct::Base64 as base64ct::Encoding>::encode_string(bytes.as_ref())
}

pub fn bytes(value: &Value) -> Vec<u8> {
    let text = value
        .as_str()
        .unwrap_or_else(|| panic!("not a string: {value}"));
    <base64ct::Base64 as base64ct::Encoding>::decode_vec(text).unwrap()
}

pub fn typed(job: &Value) -> Job {
    json::from_slice(job.to_string().as_bytes()).unwrap()
}

pub fn grpc(server: &TestServer) -> Client {
    Client::new(&server.url(), &Options::default()).unwrap()
}

/// A connection for each protocol.
pub struct Sender {
    http: Http,
    grpc: Client,
    service: Service,
}

impl Sender {
    pub async fn new(server: &TestServer) -> Self {
        Self {
            http: Http::connect(server.address()).await,
            grpc: grpc(server),
            service: server.service().clone(),
        }
    }

    /// Gives `{"KIND": {...}}` or `{"error": {...}}` for each job.
    pub async fn send(&mut self, way: Way, jobs: &[Value]) -> Vec<Value> {
        let mut results = Vec::new();
        match way {
            Way::HttpSingles => {
                for job in jobs {
                    results.push(self.http_single(job).await);
                }
            }
            Way::HttpBatch => {
                let reply = self.http.post("/v1/batch", json!({"jobs": jobs})).await;
                assert_eq!(reply.status, 200, "{reply:?}");
                results = reply.json()["results"].as_array().unwrap().clone();
            }
            Way::HttpBulk | Way::GrpcBulk | Way::GrpcBulkStream => {
                results = self.bulks(way, jobs).await
            }
            _ => {
                let typed = self.send_typed(way, jobs.iter().map(typed).collect()).await;
                results.extend(
                    typed
                        .iter()
                        .map(|result| serde_json::to_value(result).unwrap()),
                );
            }
        }
        assert_eq!(results.len(), jobs.len(), "{way:?}");
        results
    }

    /// Sends the jobs that differ only in their fields of bytes together.
    async fn bulks(&mut self, way: Way, jobs: &[Value]) -> Vec<Value> {
        let (mut results, mut requests) = (vec![Value::Null; jobs.len()], BTreeMap::new());
        for (place, job) in jobs.iter().enumerate() {
            let (name, fields) = job.as_object().unwrap().iter().next().unwrap();
            let infos = JobKind::from_name(name).unwrap().request_fields().iter();
            let infos =
                infos.filter(|info| info.shape == Shape::Bytes && fields[info.name].is_string());
            let (columns, mut shared) =
                (Vec::from_iter(infos.map(|info| info.name)), fields.clone());
            shared
                .as_object_mut()
                .unwrap()
                .retain(|field, _| !columns.contains(&field.as_str()));
            match columns.is_empty() {
                true => results[place] = self.http_single(job).await,
                false => requests
                    .entry((name, shared.to_string(), columns))
                    .or_insert(Vec::new())
                    .push(place),
            }
        }
        for ((name, shared, columns), places) in requests {
            let column = |field: &&str| {
                let values = places.iter().map(|place| &jobs[*place][name][field]);
                json!({"field": field, "values": Vec::from_iter(values)})
            };
            let job = json!({name: shared.parse::<Value>().unwrap()});
            let request =
                json!({"job": job, "columns": Vec::from_iter(columns.iter().map(column))});
            let rows = rows_of(name, &self.bulk(way, request).await, places.len());
            places
                .into_iter()
                .zip(rows)
                .for_each(|(place, row)| results[place] = row);
        }
        results
    }

    async fn bulk(&mut self, way: Way, request: Value) -> Value {
        if way == Way::HttpBulk {
            return self.http.post("/v1/bulk", request).await.json();
        }
        let request: v1::BulkRequest = serde_json::from_str(&request.to_string()).unwrap();
        let answer = async {
            if way == Way::GrpcBulk {
                return Ok(self.grpc.ecc().bulk(request).await?.into_inner());
            }
            let answers = self.grpc.ecc().bulk_stream(stream::iter([request])).await?;
            Ok::<_, tonic::Status>(answers.into_inner().message().await?.unwrap())
        };
        answer.await.map_or_else(
            |status| json!({"error": wire_error(status.into())}),
            |answer| json!(answer),
        )
    }

    async fn http_single(&mut self, job: &Value) -> Value {
        let (name, request) = job.as_object().unwrap().iter().next().unwrap();
        let reply = self
            .http
            .post(JobKind::from_name(name).unwrap().route(), request)
            .await;
        match reply.status {
            200 => json!({name: reply.json()}),
            _ => reply.json(),
        }
    }

    async fn send_typed(&self, way: Way, jobs: Vec<Job>) -> Vec<JobResult> {
        let result = |response| JobResult {
            response: Some(response),
        };
        let requests = jobs.clone().into_iter().map(|job| job.request.unwrap());
        match way {
            Way::GrpcBatch => self.grpc.batch(jobs).await.unwrap(),
            Way::GrpcStream => self.stream(jobs).await,
            Way::GrpcSingles => {
                let calls = requests.map(|request| self.unary(request));
                futures_util::future::join_all(calls)
                    .await
                    .into_iter()
                    .map(result)
                    .collect()
            }
            _ => {
                let outcomes = self
                    .service
                    .run_batch(&Caller::anonymous(), requests.map(Ok).collect())
                    .await;
                let respond = |outcome: eccd_engine::Outcome| {
                    outcome.unwrap_or_else(|error| Response::Error(error.into()))
                };
                outcomes
                    .unwrap()
                    .into_iter()
                    .map(respond)
                    .map(result)
                    .collect()
            }
        }
    }

    /// Cuts the jobs into messages of several lengths, empty ones among them.
    async fn stream(&self, mut jobs: Vec<Job>) -> Vec<JobResult> {
        let mut messages = Vec::new();
        for length in [1, 0, 0, 3, 1, 1, 20, 300].into_iter().cycle() {
            messages.push(BatchRequest {
                jobs: jobs.drain(..length.min(jobs.len())).collect(),
            });
            if jobs.is_empty() && length == 0 {
                break;
            }
        }
        let lengths: Vec<_> = messages.iter().map(|message| message.jobs.len()).collect();
        let answers = self
            .grpc
            .ecc()
            .stream(stream::iter(messages))
            .await
            .unwrap()
            .into_inner();
        let answers: Vec<_> = answers.try_collect().await.unwrap();
        assert_eq!(
            Vec::from_iter(answers.iter().map(|answer| answer.results.len())),
            lengths
        );
        answers
            .into_iter()
            .flat_map(|answer| answer.results)
            .collect()
    }

    async fn unary(&self, request: Request) -> Response {
        macro_rules! call {
            ($($kind:ident),+) => {
                match request {
                    $(Request::$kind(request) => self.grpc.call(request).await.map(Response::from),)+
                    #[allow(unreachable_patterns)]
                    other => panic!("add {:?} to this list", other.kind()),
                }
            };
        }
        let result = call!(
            Hash,
            HashToCurve,
            KeyPair,
            Exchange,
            Sign,
            Verify,
            HpkeEncap,
            HpkeDecap,
            HpkeSeal,
            HpkeOpen,
            Multiply,
            OprfEvaluate,
            OprfBlindEvaluate,
            OprfVerify,
            OprfBlind,
            OprfFinalize,
            PointEncode,
            PointDecode,
            JwtSign
        );
        result.unwrap_or_else(|error| Response::Error(wire_error(error)))
    }
}

fn wire_error(error: eccd_proto::client::Error) -> v1::Error {
    v1::Error {
        code: error.code_name().into(),
        reason: error.reason,
        message: error.message,
    }
}

/// What a batch would have answered, from the answer to a bulk request or its refusal.
pub fn rows_of(kind: &str, answer: &Value, rows: usize) -> Vec<Value> {
    if answer.get("error").is_some() {
        return vec![answer.clone(); rows];
    }
    let (mut blank, mut lists) = (
        JobKind::from_name(kind).unwrap().blank_response(),
        Vec::new(),
    );
    blank.visit(|field, value| {
        lists.extend(matches!(value, FieldMut::BytesList(_)).then_some(field.name))
    });
    let mut results = vec![
        json!(JobResult {
            response: Some(blank)
        });
        rows
    ];
    for (row, result) in results.iter_mut().enumerate() {
        let fields = &mut result[kind];
        for column in answer["columns"].as_array().unwrap() {
            let name = column["field"].as_str().unwrap();
            let cells = column
                .get("values")
                .unwrap_or(&column["texts"])
                .as_array()
                .unwrap();
            assert_eq!(cells.len(), rows);
            match lists.contains(&name) {
                true => fields[name]
                    .as_array_mut()
                    .unwrap()
                    .push(cells[row].clone()),
                false => fields[name] = cells[row].clone(),
            }
        }
        for (list, name) in [
            ("valid", "valid"),
            ("key_versions", "key_version"),
            ("sender_key_versions", "sender_key_version"),
        ] {
            if let Some(entry) = answer[list].get(row).filter(|entry| **entry != 0) {
                fields[name] = entry.clone();
            }
        }
    }
    for failure in answer["errors"].as_array().unwrap() {
        results[failure["row"].as_u64().unwrap() as usize] = json!({"error": failure["error"]});
    }
    results
}

//! Sends one call over any transport.

use anyhow::{Result, bail, ensure};
use eccd_proto::client::{self, Batcher, Batching, Client, bulk};
use eccd_proto::json;
use eccd_proto::v1::{self, BatchResponse, ErrorResponse, JobResult, job_result::Response};

use super::http::Connection;
use super::pipe::Pipe;
use super::script::{Call, Form, Script};
use super::{Shape, Transport, kms, transit};
use crate::target::Target;

pub enum Sender {
    Http(Connection),
    Grpc(Client),
    Batcher(Batcher),
    Pipe(Pipe),
}

pub enum Reply {
    /// The bytes were the expected ones, so they were not parsed.
    AsExpected,
    Results(Vec<JobResult>),
    /// The call failed as a whole.
    Error(v1::Error),
}

impl Reply {
    pub fn fault(reason: &str, message: impl ToString) -> Self {
        Self::Error(v1::Error {
            code: String::new(),
            reason: reason.into(),
            message: message.to_string(),
        })
    }
}

impl Sender {
    /// Those of one connection.
    pub fn connect(target: &Target, shape: Shape) -> Result<Vec<Self>> {
        let each = |sender: &dyn Fn() -> Self| Ok((0..shape.depth).map(|_| sender()).collect());
        if shape.transport.is_http() {
            ensure!(
                shape.depth == 1,
                "HTTP/1.1 has one request in flight a connection; raise --connections instead of --depth"
            );
            return Ok(vec![Self::Http(target.http()?.connection())]);
        }
        let client = target.grpc()?;
        let batcher = match (shape.transport, shape.batch) {
            (Transport::Grpc, _) => return each(&|| Self::Grpc(client.clone())),
            _ if shape.bulk => {
                let pipe = Pipe::new(client);
                return each(&|| Self::Pipe(pipe.clone()));
            }
            (_, None) => client.batcher(),
            (_, Some(jobs)) => client.batcher_with(Batching {
                max_batch_jobs: jobs.max(Batching::default().max_batch_jobs),
                min_bulk_jobs: usize::MAX,
                ..Batching::default()
            }),
        };
        each(&|| Self::Batcher(batcher.clone()))
    }

    /// With `parse`, the results are wanted even if the bytes look right.
    pub async fn send(&mut self, script: &Script, call: &Call, parse: bool) -> Reply {
        let first = || &script.cases[call.cases[0]].request;
        let results = match (self, script.form) {
            (Self::Http(connection), _) => {
                return match connection.exchange(&call.http.request).await {
                    Ok((200, body)) if !parse && call.http.matches(body) => Reply::AsExpected,
                    Ok((200, body)) => match parse_results(script, call, body) {
                        Ok(results) => {
                            script.learn(call, &results, body);
                            Reply::Results(results)
                        }
                        Err(error) => Reply::fault(client::Error::BAD_ANSWER, error),
                    },
                    Ok((status, body)) => parse_error(status, body),
                    Err(error) => Reply::fault(client::Error::CONNECTION_FAILED, error),
                };
            }
            (Self::Grpc(client), Form::Single) => client.call_any(first().clone()).await.map(one),
            (Self::Grpc(client), Form::Bulk) => client.bulk(call.bulk.clone()).await,
            (Self::Grpc(client), _) => client.batch(script.jobs(call)).await,
            (Self::Batcher(batcher), _) => batcher.batch(script.jobs(call)).await,
            (Self::Pipe(pipe), _) => (pipe.send(call.bulk.clone()).await)
                .and_then(|answer| bulk::results(first().kind(), call.cases.len(), answer)),
        };
        results.map_or_else(|error| Reply::Error(error.into()), Reply::Results)
    }
}

fn one(response: Response) -> Vec<JobResult> {
    vec![JobResult {
        response: Some(response),
    }]
}

fn parse_results(script: &Script, call: &Call, body: &[u8]) -> Result<Vec<JobResult>> {
    let kind = || script.cases[call.cases[0]].request.kind();
    Ok(match script.form {
        Form::Single => {
            let wrapped = [b"{\"", kind().name().as_bytes(), b"\":", body, b"}"].concat();
            vec![json::from_slice(&wrapped)?]
        }
        Form::Batch => json::from_slice::<BatchResponse>(body)?.results,
        Form::Bulk => bulk::results(kind(), call.cases.len(), json::from_slice(body)?)?,
        Form::Transit => transit::results(body)?,
        Form::Kms => vec![kms::result(&script.cases[call.cases[0]], body)?],
        Form::Probe => bail!("the answer is not that of /healthz"),
    })
}

fn parse_error(status: u16, body: &[u8]) -> Reply {
    match json::from_slice(body) {
        Ok(ErrorResponse { error: Some(error) }) => Reply::Error(error),
        // Transit's errors have no reason.
        _ if status == 429 => Reply::Error(v1::Error {
            code: eccd_engine::error::Code::ResourceExhausted.name().into(),
            ..v1::Error::default()
        }),
        _ => Reply::fault(&format!("HTTP_{status}"), "the answer has no reason"),
    }
}

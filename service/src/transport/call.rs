//! One request, from its headers to its response.

use std::sync::Arc;
use std::time::Instant;

use axum::response::Response;
use bytes::Bytes;
use http::header::{ALLOW, CONNECTION, CONTENT_ENCODING, EXPECT};
use http::request::Parts;
use http::{HeaderValue, Request, Version};
use hyper::body::Incoming;

use super::codec::{self, BatchWriter};
use super::deadline::{caller_timeout, within};
use super::inbound::Inbound;
use super::lifecycle::Stage;
use super::link::Link;
use super::route::{Protocol, Route};
use super::{ApiPort, grpc_meta, outbound, router, stream};
use crate::access::Caller;
use crate::budget::Share;
use crate::error::{Code, Error, Reason, Result};

#[derive(Clone)]
pub struct Call {
    pub port: Arc<ApiPort>,
    pub link: Arc<Link>,
    pub protocol: Protocol,
    pub route: Route,
    pub caller: Caller,
}

/// What an audit record says of a request's jobs.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub jobs: usize,
    /// Those that the caller had no right to.
    pub denied: usize,
}

pub async fn answer(port: Arc<ApiPort>, link: Arc<Link>, request: Request<Incoming>) -> Response {
    let (started, _busy) = (Instant::now(), link.busy());
    let (request, body) = request.into_parts();
    let protocol = Protocol::of(&request);
    let route = Route::of(protocol, request.uri.path());
    let mut body = Inbound::new(
        body,
        port.service.0.limits.max_body_bytes,
        port.timeouts.io_timeout,
    );
    let leaving = link.over_limit || port.lifecycle.stage() != Stage::Ready;
    let http1 = request.version < Version::HTTP_2;
    let waits_for_go_ahead = request.headers.contains_key(EXPECT);
    let mut call = Call {
        port,
        link,
        protocol,
        route,
        caller: Caller::anonymous(),
    };

    let mut tally = Tally::default();
    let result = call.serve(request, &mut body, &mut tally).await;
    // A stream records each group of messages itself.
    if route != Route::Stream || result.is_err() {
        let error = result
            .as_ref()
            .map_or_else(Some, |response| response.extensions().get());
        call.record(started, tally, error);
    }
    let mut response = match result {
        Ok(response) => response,
        Err(error) => {
            if !waits_for_go_ahead && error.reason != Reason::SlowSender {
                // On HTTP/2 an unread body would hold up the connection's other calls.
                let paced = http1 && error.code() == Code::ResourceExhausted;
                call.port.discards.add(body, paced);
            }
            // With no share: callers who are refused must not use up the budget.
            Box::pin(call.link.send_whole(call.failure(error), None))
                .await
                .unwrap_or_else(|error| call.failure(error))
        }
    };
    if leaving && http1 {
        response
            .headers_mut()
            .insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

impl Call {
    async fn serve(
        &mut self,
        request: Parts,
        body: &mut Inbound,
        tally: &mut Tally,
    ) -> Result<Response> {
        if self.link.over_limit {
            return Err(Error::new(
                Reason::TooManyConnections,
                "the server has too many connections; try again shortly",
            ));
        }
        self.caller = self.port.gate.admit(&request, self.route.is_public())?;
        self.route.check_method(self.protocol, &request.method)?;
        if request
            .headers
            .get(CONTENT_ENCODING)
            .is_some_and(|encoding| encoding != "identity")
        {
            return Err(Error::new(
                Reason::InvalidHeader,
                "Content-Encoding is not supported; send the body as it is",
            ));
        }
        let allowed = caller_timeout(&request.headers)?;
        let limit = self.port.timeouts.request_timeout;
        let limit = allowed.map_or(limit, |allowed| allowed.min(limit));
        let share = self.port.service.0.budget.share();
        match self.route {
            Route::Probe { readiness } => Ok(self.port.lifecycle.probe(readiness)),
            Route::Stream => stream::open(self.clone(), body, allowed),
            Route::GrpcMeta => Box::pin(grpc_meta::serve(self, request, body)).await,
            Route::Schema => Ok(Box::pin(router::forward_without_body(self, request)).await),
            Route::Transit | Route::Other => {
                // Admin calls have no limit of the server's: making a key may take long.
                let allowed = if self.route == Route::Transit {
                    Some(limit)
                } else {
                    allowed
                };
                Box::pin(within(allowed, router::forward(self, request, body, share))).await
            }
            Route::Job(_) | Route::Batch | Route::Info => {
                drop(request);
                let chunks = within(Some(limit), self.run(body, &share, tally)).await?;
                Ok(outbound::success(
                    self.protocol,
                    self.link.send(chunks, Some(share)),
                ))
            }
        }
    }

    async fn run(
        &self,
        body: &mut Inbound,
        share: &Arc<Share>,
        tally: &mut Tally,
    ) -> Result<Vec<Vec<u8>>> {
        share.add_request()?;
        let body = match self.protocol {
            Protocol::Http => body.all(share).await?,
            Protocol::Grpc => body.only_message(share).await?,
        };
        self.caller.confirm()?;
        let service = &self.port.service;
        match self.route {
            Route::Job(kind) => {
                tally.jobs = 1;
                Ok(vec![
                    codec::run_single(service, &self.caller, share, self.protocol, kind, body)
                        .await?,
                ])
            }
            // Boxed, so that a single job's future stays small.
            Route::Batch => Box::pin(self.run_batch(body, share, tally)).await,
            _ => Ok(vec![codec::write_message(self.protocol, &service.info())]),
        }
    }

    async fn run_batch(
        &self,
        body: Bytes,
        share: &Arc<Share>,
        tally: &mut Tally,
    ) -> Result<Vec<Vec<u8>>> {
        let (service, mut jobs) = (&self.port.service, codec::EncodedJobs::default());
        let count = codec::split_batch(service, self.protocol, &body, share, &mut jobs).await?;
        drop(body);
        let writer = BatchWriter::new(self.protocol, vec![count]);
        let answers = codec::run_batches(service, &self.caller, share, jobs, writer).await;
        *tally = answers.tally;
        Ok(answers.chunks)
    }

    fn failure(&self, error: Error) -> Response {
        if self.route == Route::Transit {
            return crate::transit::failure(&error);
        }
        let allow = self
            .route
            .methods(self.protocol)
            .filter(|_| error.reason == Reason::UnknownMethod);
        let mut response = outbound::failure(self.protocol, error);
        response
            .headers_mut()
            .extend(allow.map(|methods| (ALLOW, HeaderValue::from_static(methods))));
        response
    }

    /// Adds a finished request to the metrics, and to the audit log if that is due.
    pub fn record(&self, started: Instant, tally: Tally, error: Option<&Error>) {
        let (metrics, elapsed) = (self.port.service.metrics(), started.elapsed().as_secs_f64());
        let (method, index) = self.route.label();
        let transport = self.protocol.name();
        let duration = &self.port.durations[self.protocol as usize][index];
        duration
            .get_or_init(|| metrics.request_duration(transport, method))
            .observe(elapsed);
        if let Some(error) = error.filter(|error| is_refusal(error)) {
            metrics.count_rejection(error.reason);
        }
        let denied = tally.denied > 0 || error.is_some_and(Error::is_denial);
        if denied || (self.port.audit_requests && !self.route.is_public()) {
            tracing::info!(
                target: "audit",
                action = if denied { "refusal" } else { "request" },
                peer = %self.link.peer,
                caller = %self.caller,
                transport,
                method,
                jobs = tally.jobs,
                denied_jobs = tally.denied,
                code = error.map_or(Code::Ok, Error::code).name(),
                reason = error.map(|error| error.reason.name()),
                seconds = elapsed,
            );
        }
    }
}

/// Whether access or a limit turned the request away, rather than a fault in what it says.
fn is_refusal(error: &Error) -> bool {
    use Code::{DeadlineExceeded, OutOfRange, ResourceExhausted, Unavailable};
    error.is_denial()
        || error.reason == Reason::SlowSender
        || matches!(
            error.code(),
            OutOfRange | ResourceExhausted | Unavailable | DeadlineExceeded
        )
}

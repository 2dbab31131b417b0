//! One request, from its headers to its response.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use axum::response::Response;
use bytes::Bytes;
use eccd_engine::budget::{Account, Payer, Share};
use eccd_engine::error::{Code, Error, Reason, Result};
use eccd_engine::{Access, Tally};
use eccd_proto::v1::InfoResponse;
use http::header::{ALLOW, CONNECTION, CONTENT_ENCODING, EXPECT};
use http::request::Parts;
use http::{HeaderValue, Method, Request};
use hyper::body::Incoming;

use super::codec::{self, BatchWriter};
use super::deadline::{caller_timeout, within};
use super::inbound::Inbound;
use super::lifecycle::Stage;
use super::link::Link;
use super::record::Record;
use super::route::{Protocol, Route, key_set_name};
use super::{ApiPort, adapter, grpc_meta, outbound, router, stream};
use crate::access::{Applicant, Caller, bearer_token};

/// What a header takes in memory beyond its text.
const HEADER_BYTES: usize = 128;

/// More than a probe's headers take.
const PROBE_HEADER_BYTES: usize = 2 << 10;

/// More than the body of a refusal for want of room.
const REFUSAL_BYTES: usize = 512;

fn header_bytes(request: &Parts) -> usize {
    let headers = request.headers.iter();
    let headers = headers.map(|(name, value)| HEADER_BYTES + name.as_str().len() + value.len());
    let target = request.uri.path_and_query();
    headers.sum::<usize>() + target.map_or(0, |target| target.as_str().len())
}

fn no_seat() -> Error {
    let message = "the server has too many connections; try again shortly";
    Error::new(Reason::TooManyConnections, message)
}

#[derive(Clone)]
pub struct Call {
    pub port: Arc<ApiPort>,
    pub link: Arc<Link>,
    pub protocol: Protocol,
    pub method: Method,
    pub route: Route,
    pub caller: Caller,
    pub account: Arc<Account>,
}

/// Finds who pays for the request and charges it at once, before it has a task to wait in.
pub fn answer(
    port: Arc<ApiPort>,
    link: Arc<Link>,
    request: Request<Incoming>,
) -> impl Future<Output = Response> + Send {
    let (started, is_crowded, busy) = (Instant::now(), link.is_crowded(), link.busy());
    let (request, body) = request.into_parts();
    let (limits, io_timeout) = (port.service.limits(), port.timeouts.io_timeout);
    let mut body = Inbound::new(body, &link, limits.max_body_bytes, io_timeout);
    let waits_for_go_ahead = request.headers.contains_key(EXPECT);
    let names_encoding = request.headers.contains_key("grpc-encoding");
    let (call, admitted) = Call::new(port, link, &request, is_crowded);
    if is_crowded {
        call.link.pay_for_tables();
    }
    let admitted = admitted.and_then(|()| call.pay(&request, is_crowded));
    call.link.has_refused.store(admitted.is_err(), Relaxed);
    let admitted = match admitted {
        Ok(share) => Ok((request, share)),
        Err(error) => Err((error, call.pay_for_refusal(is_crowded))),
    };
    async move {
        let (_busy, mut record) = (busy, Record::new(call, started));
        let (call, tally) = (&mut record.call, &mut record.tally);
        let result = match admitted {
            Ok((request, share)) => (call.serve(request, &mut body, share, tally).await)
                .map_err(|error| (error, call.pay_for_refusal(is_crowded))),
            Err(refused) => Err(refused),
        };
        call.link.awaits_answer.store(false, Relaxed);
        match &result {
            // A stream records each group of messages itself.
            Ok(_) if call.route.is_stream() => record.skip(),
            Ok(response) => record.finish(response.extensions().get()),
            Err((error, _)) => record.finish(Some(error)),
        }
        let call = &record.call;
        let mut response = match result {
            Ok(response) => response,
            Err((error, share)) => {
                if !waits_for_go_ahead && error.reason != Reason::SlowSender {
                    // On HTTP/2 an unread body would hold up the connection's other calls.
                    let delayed = !call.link.is_http2() && error.code() == Code::ResourceExhausted;
                    call.port.discards.add(body, call, delayed);
                }
                Box::pin(call.refuse(error, share)).await
            }
        };
        if names_encoding {
            outbound::name_encodings(&mut response);
        }
        let stays = call.link.is_seated() && call.port.lifecycle.stage() == Stage::Ready;
        if !stays && !call.link.is_http2() {
            let close = HeaderValue::from_static("close");
            response.headers_mut().insert(CONNECTION, close);
        }
        response
    }
}

impl Call {
    /// Also says whether the request may go on.
    fn new(
        port: Arc<ApiPort>,
        link: Arc<Link>,
        request: &Parts,
        is_crowded: bool,
    ) -> (Self, Result<()>) {
        let protocol = Protocol::of(request);
        let route = Route::of(protocol, request, port.adapters);
        let (token, is_public) = match port.adapter(route) {
            Some(adapter) => (adapter.token(request), adapter.is_public(request)),
            // The token that is about to be replaced may have ended.
            None if route == Route::Login => (Ok(None), true),
            None => (bearer_token(&request.headers), route.is_public()),
        };
        let admit = |token: Option<&str>| match route {
            // What is published is for web pages too, under any host name.
            Route::KeySet => Ok(Caller::anonymous()),
            Route::Login | Route::Adapter(_) if is_public && token.is_none() => {
                port.gate.admit_unproven(request)
            }
            _ => port.gate.admit(request, token, is_public),
        };
        let (caller, admitted) = match token.and_then(admit) {
            Ok(caller) => (caller, Ok(())),
            Err(error) => (Caller::anonymous(), Err(error)),
        };
        let payer = caller.payer();
        let has_token = !matches!(payer, Payer::Anonymous);
        let is_published = || {
            let asked = port.gate.published().zip(key_set_name(request));
            asked.is_some_and(|(published, name)| matches!(published.key(name), Ok(Some(_))))
        };
        let payer = match (payer, route) {
            (_, Route::KeySet) if is_published() => Payer::Verifier,
            (Payer::Admin, Route::Other) => Payer::Management,
            (_, Route::Other)
                if let Some(manager) = caller.scoped().filter(|holder| holder.is_manager()) =>
            {
                Payer::Token(&manager.root().meters.management)
            }
            (Payer::Anonymous, _) if admitted.is_err() => Payer::Stranger,
            (_, Route::Login) => Payer::Login,
            (Payer::Anonymous, _)
                if route.is_probe()
                    && !is_crowded
                    && header_bytes(request) <= PROBE_HEADER_BYTES =>
            {
                Payer::Probe
            }
            (
                payer,
                Route::Job(_)
                | Route::Batch
                | Route::Stream
                | Route::Bulk
                | Route::BulkStream
                | Route::Info,
            ) => payer,
            (Payer::Anonymous, _) => Payer::Stranger,
            (payer, _) => payer,
        };
        let accounts = port.service.accounts();
        let claim = port
            .adapter(route)
            .and_then(|adapter| adapter.claim(request));
        let claim = claim.filter(|_| admitted.is_ok());
        let proven = claim.and_then(|claim| link.proven(claim));
        let is_known = has_token || proven.is_some();
        let account = proven.unwrap_or_else(|| accounts.of(payer));
        link.note_request(&account, is_known, || accounts.of(Payer::Proxy));
        let has_place = link.is_seated()
            || route.is_probe()
            // It asks for a seat when its body has been read.
            || claim.is_some()
            || (has_token && port.seats.claim(&link, matches!(payer, Payer::Management)));
        let admitted = match has_place {
            true => admitted,
            false => Err(no_seat()),
        };
        let call = Self {
            port,
            link,
            protocol,
            method: request.method.clone(),
            route,
            caller,
            account,
        };
        (call, admitted)
    }

    /// For a request whose sender is known only once its body has been read.
    pub fn hand_to(&mut self, sender: Caller, claim: Option<&[u8]>) -> Result<()> {
        let accounts = self.port.service.accounts();
        (self.account, self.caller) = (accounts.of(sender.payer()), sender);
        self.link
            .note_request(&self.account, true, || accounts.of(Payer::Proxy));
        self.link.note_proof(claim, &self.account);
        match self.link.is_seated() || self.port.seats.claim(&self.link, false) {
            true => Ok(()),
            false => Err(no_seat()),
        }
    }

    pub fn applicant(&self) -> Applicant {
        self.port
            .logins
            .applicant(self.link.certificate.get().cloned())
    }

    fn pay(&self, request: &Parts, is_crowded: bool) -> Result<Arc<Share>> {
        if let (Route::Job(_) | Route::Batch | Route::Bulk, Some(holder)) =
            (self.route, self.caller.scoped())
        {
            holder.check_rate()?;
        }
        let share = self.account.clone().share();
        // A lone probe is answered at once, with a few bytes.
        if is_crowded || !matches!(self.route, Route::Probe { .. }) {
            share.add_request(header_bytes(request))?;
        }
        Ok(share)
    }

    /// Refusals that nobody reads would pile up. So when neither the caller nor the connection's
    /// owner can pay for one, and it is not among the first few, the connection is closed.
    fn pay_for_refusal(&self, is_crowded: bool) -> Option<Arc<Share>> {
        let paid = |account: Arc<Account>| {
            Some(account.share()).filter(|share| share.fit_response(REFUSAL_BYTES).is_ok())
        };
        let excused = || {
            let share = self.account.clone().share();
            match self.link.excuse(&share) {
                true => share.keep_response(REFUSAL_BYTES),
                false => self.link.cut(),
            }
            share
        };
        let own = is_crowded.then(|| paid(self.account.clone()))?;
        Some(
            own.or_else(|| paid(self.link.payer()))
                .unwrap_or_else(excused),
        )
    }

    async fn refuse(&self, error: Error, share: Option<Arc<Share>>) -> Response {
        let sent = self
            .link
            .send_whole(self.failure(error), share.clone())
            .await;
        // A long error that finds no room becomes the short one that says so.
        match sent {
            Ok(response) => response,
            Err(error) => (self.link.send_whole(self.failure(error), share).await)
                .unwrap_or_else(|error| self.failure(error)),
        }
    }

    async fn serve(
        &mut self,
        request: Parts,
        body: &mut Inbound,
        share: Arc<Share>,
        tally: &mut Tally,
    ) -> Result<Response> {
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
        let usual = self.port.timeouts.request_timeout;
        let or_less = |limit: Option<_>| limit.into_iter().chain(allowed).min();
        match self.route {
            Route::Probe { readiness } => {
                let answer = self.port.lifecycle.probe(readiness);
                match self.link.is_http2() {
                    true => Box::pin(self.link.send_whole(answer, Some(share))).await,
                    false => Ok(answer),
                }
            }
            Route::Stream | Route::BulkStream => stream::open(self.clone(), body, share, allowed),
            Route::HealthCheck | Route::GrpcMeta => {
                Box::pin(grpc_meta::serve(self, request, body, share)).await
            }
            Route::Adapter(position) => {
                let adapter = self.port.adapters[position];
                let limit = or_less(adapter.time_limit(&request, usual));
                within(
                    limit,
                    pin!(adapter::serve(adapter, self, &request, body, share, tally)),
                )
                .await
            }
            // Admin calls have no limit of the server's: making a key may take long.
            Route::Schema | Route::KeySet | Route::Login | Route::Other => {
                Box::pin(within(allowed, router::forward(self, request, body, share))).await
            }
            Route::Job(_) | Route::Batch | Route::Bulk | Route::Info => {
                drop(request);
                let limit = or_less(Some(usual));
                // Pinned here, it is neither copied into the timer's future nor held twice.
                let chunks = within(limit, pin!(self.run(body, &share, tally))).await?;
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
        let body = match self.protocol {
            Protocol::Http => body.all(share).await?,
            Protocol::Grpc => body.only_message(share).await?,
        };
        self.link.awaits_answer.store(true, Relaxed);
        self.caller.confirm()?;
        let service = &self.port.service;
        match self.route {
            Route::Job(kind) => Ok(vec![
                codec::run_single(
                    service,
                    &self.caller,
                    share,
                    self.protocol,
                    kind,
                    body,
                    tally,
                )
                .await?,
            ]),
            // Boxed, so that a single job's future stays small.
            Route::Batch => Box::pin(self.run_batch(body, share, tally)).await,
            Route::Bulk => Box::pin(self.run_bulk(body, share, tally)).await,
            _ => Ok(vec![codec::write_message(self.protocol, &self.info())]),
        }
    }

    /// Clients cut their lists to `max_batch_jobs`, and a request above the rate could never pass.
    fn info(&self) -> InfoResponse {
        let mut info = self.port.service.info();
        let rate = self.caller.scoped().and_then(|holder| holder.rate());
        if let Some((limits, rate)) = info.limits.as_mut().zip(rate) {
            limits.max_batch_jobs = limits.max_batch_jobs.min(rate);
        }
        info
    }

    async fn run_bulk(
        &self,
        body: Bytes,
        share: &Arc<Share>,
        tally: &mut Tally,
    ) -> Result<Vec<Vec<u8>>> {
        let (service, caller) = (&self.port.service, &self.caller);
        let request = codec::read_bulk(service, caller, share, self.protocol, body, tally).await?;
        Ok(codec::run_bulk(service, caller, share, request, tally).await)
    }

    async fn run_batch(
        &self,
        body: Bytes,
        share: &Arc<Share>,
        tally: &mut Tally,
    ) -> Result<Vec<Vec<u8>>> {
        let (service, mut jobs) = (&self.port.service, codec::EncodedJobs::default());
        let count = codec::split_batch(
            service,
            &self.caller,
            self.protocol,
            &body,
            share,
            &mut jobs,
        )
        .await?;
        drop(body);
        let writer = BatchWriter::new(self.protocol, vec![count]);
        Ok(codec::run_batches(service, &self.caller, share, jobs, writer, tally).await)
    }

    fn failure(&self, error: Error) -> Response {
        if let Some(adapter) = self.port.adapter(self.route) {
            return adapter.failure(&self.method, &error);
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
}

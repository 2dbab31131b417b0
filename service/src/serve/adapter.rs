//! What the port needs of another server's protocol, and what it gives one.
//!
//! An adapter only translates. The port admits its requests, reads their bodies, pays for them,
//! limits their time and records them, as it does for its own.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::response::Response;
use bytes::Bytes;
use eccd_engine::budget::Share;
use eccd_engine::error::{Error, Result};
use eccd_engine::keys::StoredKey;
use eccd_engine::rows::Jobs;
use eccd_engine::{Access, Outcome, Service, Tally};
use futures_util::future::BoxFuture;
use http::Method;
use http::request::Parts;

use super::call::Call;
use super::codec::{self, Answers, Window};
use super::inbound::Inbound;
use super::outbound::Chunks;
use super::route::Protocol;
use super::router;
use crate::access::{Applicant, Caller, bearer_token};
use crate::custody::keys::Custody;

/// A response whose body is complete, in one or more parts.
pub type Answer = http::Response<Vec<Vec<u8>>>;

pub trait Adapter: Sync {
    /// The `method` of its requests in the metrics and the audit log.
    fn name(&self) -> &'static str;

    /// Asked of each HTTP request that is not for a job, a probe or the schema.
    fn serves(&self, request: &Parts) -> bool;

    /// The token in the request's headers.
    fn token<'a>(&self, request: &'a Parts) -> Result<Option<&'a str>> {
        bearer_token(&request.headers)
    }

    /// Whether the request may come without a token. Its body, which must be short, is then read at
    /// the strangers' cost.
    fn is_public(&self, _request: &Parts) -> bool {
        false
    }

    /// Whose credentials a public request says that it has. Once [`Self::sender`] has borne that
    /// out, the connection's later requests with the same claim are read at that caller's cost.
    fn claim<'a>(&self, _request: &'a Parts) -> Option<&'a [u8]> {
        None
    }

    /// Who has sent a public request, for credentials that cover the body, as a signature does.
    fn sender(&self, _request: &Parts, _body: &[u8], _: &Arc<Custody>) -> Result<Option<Caller>> {
        Ok(None)
    }

    /// `usual` is `--request-timeout`. A caller's own deadline holds too.
    fn time_limit(&self, _request: &Parts, usual: Duration) -> Option<Duration> {
        Some(usual)
    }

    /// The form of every error, the port's own refusals among them.
    fn failure(&self, method: &Method, error: &Error) -> Response;

    fn handle<'a>(
        &self,
        request: &'a Parts,
        exchange: Exchange<'a>,
    ) -> BoxFuture<'a, Result<Answer>>;
}

/// An admitted request's body and caller, and its way to the engine.
pub struct Exchange<'a> {
    pub service: &'a Service,
    pub caller: &'a Caller,
    pub body: Bytes,
    call: &'a Call,
    share: &'a Arc<Share>,
    tally: &'a mut Tally,
}

impl Exchange<'_> {
    /// Reads the body where that holds up no other request.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&[u8]) -> T + Send + 'static,
    ) -> T {
        let body = self.body.clone();
        codec::sized(self.share, body.len(), move || read(&body)).await
    }

    /// A key that the request's jobs will use. The audit record names one that is denied.
    pub fn key(&mut self, name: &str) -> Result<Arc<StoredKey>> {
        self.caller
            .key(name)
            .inspect_err(|error| self.tally.note_failure(name, error))
    }

    /// For logging in. Do that inside [`Self::manage`], whose records name the peer.
    pub fn applicant(&self) -> Applicant {
        self.call.applicant()
    }

    /// What `/readyz` would say.
    pub fn is_ready(&self) -> bool {
        self.call.port.lifecycle.check_ready().is_ok()
    }

    pub async fn run_one(&mut self, job: Jobs) -> Outcome {
        self.service
            .run_one(self.caller, self.share, job, self.tally)
            .await
    }

    /// Runs a job for each of `items`, which are places in the body. `decode` gets some neighbours
    /// at a time, in order, and `answers` then gets their outcomes together.
    pub async fn run_batch<A: Answers>(
        &mut self,
        items: Vec<Range<usize>>,
        decode: impl Fn(Vec<&[u8]>) -> Vec<Jobs> + Send + Sync + 'static,
        answers: A,
    ) -> Result<A> {
        let (body, count) = (&self.body, items.len());
        self.service.admit(self.caller, self.share, count)?;
        let (decode, mut items) = (Arc::new(decode), items.into_iter());
        let windows = std::iter::from_fn(|| {
            let (mut places, mut bytes) = (Vec::new(), 0);
            while codec::window_has_room(Protocol::Http, places.len(), bytes)
                && let Some(place) = items.next()
            {
                bytes += place.len();
                places.push(place);
            }
            let (jobs, body, decode) = (places.len(), body.clone(), decode.clone());
            let decode = move || decode(places.into_iter().map(|place| &body[place]).collect());
            (jobs > 0).then_some(Window {
                jobs,
                bytes,
                decode,
            })
        });
        let pipeline = self
            .service
            .pipeline(self.caller, self.share, count, self.tally);
        Ok(codec::run_windows(pipeline, self.share, body.len(), windows, answers).await)
    }

    /// For work on keys and tokens, which has audit records of its own.
    pub async fn manage<T>(&self, work: impl Future<Output = T>) -> T {
        router::audited(self.call.link.peer, self.caller, work).await
    }
}

/// Once the adapter has found the sender, `call` becomes that caller's.
pub async fn serve(
    adapter: &dyn Adapter,
    call: &mut Call,
    request: &Parts,
    body: &mut Inbound,
    mut share: Arc<Share>,
    tally: &mut Tally,
) -> Result<Response> {
    let body = match call.caller.grant().is_err() && adapter.is_public(request) {
        true => body.all_in_public(&share).await?,
        false => body.all(&share).await?,
    };
    if let Some(custody) = call.port.gate.custody()
        && let Some(sender) = (adapter.sender(request, &body, custody))
            .inspect_err(|_| call.link.note_proof(None, &call.account))?
    {
        call.hand_to(sender, adapter.claim(request))?;
        if !Arc::ptr_eq(&share.account, &call.account) {
            share = call.account.clone().share();
            share.add_request(0)?;
            share.add_body(body.len())?;
        }
    }
    call.link.awaits_answer.store(true, Relaxed);
    call.caller.confirm()?;
    let exchange = Exchange {
        service: &call.port.service,
        caller: &call.caller,
        body,
        call,
        share: &share,
        tally,
    };
    let answer = adapter.handle(request, exchange).await?;
    share.fit_response(answer.body().iter().map(Vec::len).sum())?;
    Ok(answer.map(|parts| Chunks::body(call.link.send(parts, Some(share)), None)))
}

//! Hands the routes that are not jobs to an axum router.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Request};
use axum::response::Response;
use bytes::Bytes;
use eccd_engine::budget::Share;
use eccd_engine::error::{Error, Reason, Result};
use http::request::Parts;
use tonic::Status;
use tower::ServiceExt;
use tracing::Instrument;

use super::call::Call;
use super::inbound::Inbound;
use super::outbound;
use super::route::{Protocol, Route};
use crate::access::Caller;
use crate::observe::{audit, log};

pub fn with_fallbacks(routes: Router) -> Router {
    let unknown = async |request: Request| match Protocol::of(&request.into_parts().0) {
        Protocol::Http => audit::failure(Error::new(
            Reason::UnknownRoute,
            "no such route; /openapi.json lists them",
        )),
        Protocol::Grpc => outbound::failure(
            Protocol::Grpc,
            Error::new(Reason::UnknownMethod, "no such RPC"),
        ),
    };
    let wrong_method = async || {
        audit::failure(Error::new(
            Reason::UnknownMethod,
            "this route does not take this method",
        ))
    };
    routes
        .fallback(unknown)
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::disable())
}

pub async fn dispatch(call: &Call, routes: &Router, mut request: Parts, body: Body) -> Response {
    request.extensions.insert(call.caller.clone());
    if let Some(published) = call.port.gate.published() {
        request.extensions.insert(published);
    }
    if call.route == Route::Login {
        request.extensions.insert(call.applicant());
    }
    let request = Request::from_parts(request, body);
    let answer = routes.clone().oneshot(request);
    let Ok(response) = audited(call.link.peer, &call.caller, answer).await;
    with_reason(response)
}

/// Runs work on keys and tokens.
pub async fn audited<T>(peer: SocketAddr, caller: &Caller, work: impl Future<Output = T>) -> T {
    // Its audit records take the peer from the span.
    let done = work.instrument(tracing::info_span!("request", %peer)).await;
    if caller.is_manager() {
        // A change is not acknowledged before its audit record is out, unless the log is stuck.
        log::written().await;
    }
    done
}

/// Our gRPC failures have their reason in the headers. tonic's own for a message that it cannot
/// decode has none, and blames the server.
fn with_reason(response: Response) -> Response {
    let name = response.headers().get(eccd_proto::REASON_METADATA);
    let reason = name.and_then(|name| Reason::ALL.iter().find(|known| *name == known.name()));
    if let Some(reason) = reason {
        return audit::noted(response, Error::new(*reason, ""));
    }
    match Status::from_header_map(response.headers()) {
        Some(status) if status.code() == tonic::Code::Internal => {
            let error = Error::new(Reason::InvalidProtobuf, status.message().to_owned());
            audit::noted(outbound::failure(Protocol::Grpc, error.clone()), error)
        }
        _ => response,
    }
}

/// Hands a request to the router, under the same limits as a job's.
pub async fn forward(
    call: &Call,
    request: Parts,
    body: &mut Inbound,
    share: Arc<Share>,
) -> Result<Response> {
    let body = match call.route {
        Route::Login => body.all_in_public(&share).await?,
        // A caller with no token gets no memory for a body that nothing reads.
        route if route.is_public() => Bytes::new(),
        _ => body.all(&share).await?,
    };
    let response = dispatch(call, &call.port.routes, request, body.into()).await;
    call.link.send_whole(response, Some(share)).await
}

//! gRPC's health checks and reflection, which need no token. Each message and each answer is paid
//! for like a job's, and the next message is read only when the last answer has left.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::response::Response;
use bytes::Bytes;
use eccd_engine::budget::{Resource, Share};
use eccd_engine::error::{Error, Reason, Result};
use futures_util::{Stream, StreamExt, stream};
use http::request::Parts;
use http::{HeaderMap, Request, Uri};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::Message;
use tonic::Status;
use tonic::service::Routes;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::call::Call;
use super::codec::grpc_frame;
use super::inbound::Inbound;
use super::lifecycle::{Lifecycle, Stage, shutting_down};
use super::route::{Protocol, Route};
use super::{outbound, router};

/// The names that gRPC health checks may ask about. The empty one is the whole server.
const GRPC_SERVICES: [&str; 3] = ["", "ecc.v1.Ecc", "ecc.v1.Admin"];

/// Health and reflection requests hold a name and no more.
const META_MESSAGE_BYTES: usize = 4096;

/// How often a health watch looks at the key store's age.
const WATCH_PERIOD: Duration = Duration::from_secs(1);

/// The next answer of a call, or its trailers.
type Next = Result<Bytes, HeaderMap>;

/// Reflection in both of its versions.
pub fn reflection() -> Router {
    let service = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(eccd_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let valid = "the descriptors come from a compiler";
    Routes::new(service().build_v1().expect(valid))
        .add_service(service().build_v1alpha().expect(valid))
        .into_axum_router()
        .reset_fallback()
}

pub async fn serve(
    call: &Call,
    request: Parts,
    body: &mut Inbound,
    share: Arc<Share>,
) -> Result<Response> {
    body.max_bytes = META_MESSAGE_BYTES;
    let uri = request.uri.clone();
    drop(request);
    if call.route == Route::HealthCheck {
        let status = || vec![health_frame(health(&call.port.lifecycle))];
        let answer = match is_known(body, &share).await? {
            true => outbound::success(Protocol::Grpc, status()),
            false => Status::not_found("no such service").into_http(),
        };
        return call.link.send_whole(answer, Some(share)).await;
    }
    match uri.path() {
        "/grpc.health.v1.Health/Watch" => {
            let place = open(&share)?;
            let answers = watch(call.port.lifecycle.clone(), is_known(body, &share).await?);
            Ok(respond(call.clone(), place, answers))
        }
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
        | "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo" => {
            let (place, path) = (
                open(&share)?,
                uri.path().parse().expect("it is one of those two"),
            );
            let reader = (call.clone(), path, body.take());
            let answers = stream::unfold(reader, async |(call, path, mut body)| {
                let next = reflect(&call, &path, &mut body).await;
                let next = next.unwrap_or_else(|error| Err(outbound::grpc_trailers(Some(error))));
                Some((next, (call, path, body)))
            });
            Ok(respond(call.clone(), place, answers))
        }
        _ => Err(Error::new(Reason::UnknownMethod, "no such RPC")),
    }
}

fn open(share: &Share) -> Result<Arc<Share>> {
    let place = share.account.clone().share();
    place.keep_open(Resource::Watches).map(|()| place)
}

/// Reads a health request, and says whether it names one of our services.
async fn is_known(body: &mut Inbound, share: &Share) -> Result<bool> {
    let request = HealthCheckRequest::decode(body.only_message(share).await?)?;
    Ok(GRPC_SERVICES.contains(&request.service.as_str()))
}

fn health(lifecycle: &Lifecycle) -> ServingStatus {
    match lifecycle.check_ready() {
        Ok(()) => ServingStatus::Serving,
        Err(_) => ServingStatus::NotServing,
    }
}

fn health_frame(status: ServingStatus) -> Bytes {
    let status = status.into();
    grpc_frame(&HealthCheckResponse { status }.encode_to_vec()).into()
}

/// The status, and then each change of it.
fn watch(lifecycle: Lifecycle, is_known: bool) -> impl Stream<Item = Next> {
    stream::unfold((lifecycle, None), move |(lifecycle, last)| async move {
        loop {
            let status = if is_known {
                health(&lifecycle)
            } else {
                ServingStatus::ServiceUnknown
            };
            if last != Some(status) {
                return Some((Ok(health_frame(status)), (lifecycle, Some(status))));
            }
            tokio::select! {
                () = lifecycle.reached(Stage::Draining), if lifecycle.stage() == Stage::Ready => {}
                () = tokio::time::sleep(WATCH_PERIOD) => {}
            }
        }
    })
}

/// Answers the next message, as a call of its own to tonic's service, which keeps no state.
async fn reflect(call: &Call, path: &Uri, body: &mut Inbound) -> Result<Next> {
    if !body.has_more().await? {
        return Ok(Err(outbound::grpc_trailers(None)));
    }
    let share = call.account.clone().share();
    let message = grpc_frame(&body.message(&share).await?);
    // The answer is made by another task, and waits there for this one's next turn.
    share.fit_response(2 * eccd_proto::DESCRIPTORS.len())?;
    let request = Request::post(path).header("content-type", "application/grpc");
    let (request, ()) = request.body(()).expect("its parts are valid").into_parts();
    let response = router::dispatch(call, &call.port.reflection, request, message.into()).await;
    let (head, answer) = response.into_parts();
    let answer = answer.collect().await.unwrap_or_default();
    let status = answer.trailers().cloned().unwrap_or(head.headers);
    Ok(Some(answer.to_bytes())
        .filter(|answer| !answer.is_empty())
        .ok_or(status))
}

/// Sends `answers` until they end, or their caller has had its share, or the server closes.
fn respond(
    call: Call,
    place: Arc<Share>,
    answers: impl Stream<Item = Next> + Send + 'static,
) -> Response {
    let open = (Box::pin(answers), call.link.busy(), place, call);
    let frames = stream::unfold(Some(open), async |open| {
        let mut open = open?;
        let (answers, _, _, call) = &mut open;
        let failed = |error| outbound::grpc_trailers(Some(error));
        let next = tokio::select! {
            biased;
            next = answers.next() => next?,
            () = call.port.lifecycle.reached(Stage::Closing) => Err(failed(shutting_down())),
        };
        let sent = next.and_then(|answer| {
            let share = call.account.clone().share();
            share.fit_response(answer.len()).map_err(failed)?;
            Ok(call.link.send(vec![answer], Some(share)).remove(0))
        });
        Some(match sent {
            Ok(answer) => (Frame::data(answer), Some(open)),
            Err(trailers) => (Frame::trailers(trailers), None),
        })
    });
    let frames = frames.map(Ok::<_, Infallible>);
    outbound::response(Protocol::Grpc, Body::new(StreamBody::new(frames)))
}

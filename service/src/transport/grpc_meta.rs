//! gRPC's health checks and reflection, which need no token.

use axum::Router;
use axum::body::Body;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use http::request::Parts;
use http_body::{Body as _, Frame};
use http_body_util::{BodyStream, StreamBody};
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use super::call::Call;
use super::deadline::within;
use super::inbound::Inbound;
use super::lifecycle::{Lifecycle, Stage, shutting_down};
use super::{outbound, router, stream::permit};
use crate::error::Result;

const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";

/// The names that gRPC health checks may ask about. The empty one is the whole server.
const GRPC_SERVICES: [&str; 3] = ["", "ecc.v1.Ecc", "ecc.v1.Admin"];

/// Health and reflection requests hold a name and no more.
const META_MESSAGE_BYTES: usize = 4096;

/// gRPC health, which follows `lifecycle`, and reflection in both of its versions.
pub async fn routes(lifecycle: &Lifecycle) -> Router {
    let reporter = HealthReporter::new();
    let health = HealthServer::new(HealthService::from_health_reporter(reporter.clone()));
    for name in GRPC_SERVICES {
        reporter
            .set_service_status(name, ServingStatus::Serving)
            .await;
    }
    let lifecycle = lifecycle.clone();
    tokio::spawn(async move {
        lifecycle.reached(Stage::Draining).await;
        for name in GRPC_SERVICES {
            reporter
                .set_service_status(name, ServingStatus::NotServing)
                .await;
        }
    });
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(eccd_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let valid = "the descriptors come from a compiler";
    Routes::new(health.max_decoding_message_size(META_MESSAGE_BYTES))
        .add_service(
            reflection()
                .build_v1()
                .expect(valid)
                .max_decoding_message_size(META_MESSAGE_BYTES),
        )
        .add_service(
            reflection()
                .build_v1alpha()
                .expect(valid)
                .max_decoding_message_size(META_MESSAGE_BYTES),
        )
        .into_axum_router()
        .reset_fallback()
}

/// Any call but a health check may stay open, until the server closes.
pub async fn serve(call: &Call, request: Parts, body: &mut Inbound) -> Result<Response> {
    let is_check = request.uri.path() == HEALTH_CHECK;
    let guards = match is_check {
        true => None,
        false => Some((permit(&call.port.meta_streams)?, call.link.busy())),
    };
    let body = body.take().into_body();
    let answer = async { Ok(router::dispatch(call, &call.port.meta_routes, request, body).await) };
    let response = within(Some(call.port.timeouts.io_timeout), answer).await?;
    if is_check || response.body().is_end_stream() {
        return Ok(response);
    }
    let lifecycle = call.port.lifecycle.clone();
    let closing = async move {
        let _held_to_the_end = guards;
        lifecycle.reached(Stage::Closing).await;
    };
    // A body ends at its first trailers, so these are sent only if the call was cut short.
    let cut_short = stream::once(async {
        Ok(Frame::trailers(outbound::grpc_trailers(Some(
            shutting_down(),
        ))))
    });
    Ok(response.map(|body| {
        Body::new(StreamBody::new(
            BodyStream::new(body).take_until(closing).chain(cut_short),
        ))
    }))
}

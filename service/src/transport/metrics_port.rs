//! The port of the metrics and the probes.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use http::request::Parts;
use hyper::body::Incoming;

use super::lifecycle::Lifecycle;
use super::link::Link;
use super::listener::Handler;
use crate::access::Gate;
use crate::error::{Error, Reason};
use crate::service::Service;

pub struct MetricsPort {
    pub service: Service,
    pub gate: Gate,
    pub lifecycle: Lifecycle,
}

impl Handler for MetricsPort {
    async fn handle(
        self: Arc<Self>,
        link: Arc<Link>,
        request: http::Request<Incoming>,
    ) -> Response {
        let (_busy, (request, _)) = (link.busy(), request.into_parts());
        let sent = link.send_whole(self.answer(&request), None).await;
        sent.unwrap_or_else(Error::into_response)
    }
}

impl MetricsPort {
    fn answer(&self, request: &Parts) -> Response {
        if let Err(error) = self.gate.refuse_browsers(request, false) {
            return error.into_response();
        }
        match request.uri.path() {
            "/metrics" => (
                [(CONTENT_TYPE, prometheus::TEXT_FORMAT)],
                self.service.metrics_text(),
            )
                .into_response(),
            "/healthz" => self.lifecycle.probe(false),
            "/readyz" => self.lifecycle.probe(true),
            _ => Error::new(
                Reason::UnknownRoute,
                "this port has /metrics, /healthz and /readyz",
            )
            .into_response(),
        }
    }
}

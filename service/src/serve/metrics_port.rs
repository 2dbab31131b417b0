//! The port of the metrics and the probes.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use eccd_engine::Service;
use eccd_engine::error::{Error, Reason};
use http::header::CONTENT_TYPE;
use http::request::Parts;
use hyper::body::Incoming;

use super::lifecycle::Lifecycle;
use super::link::Link;
use super::listener::Handler;
use crate::access::Gate;
use crate::custody::keys::Custody;
use crate::http_error;
use crate::observe::metrics::Metrics;

pub struct MetricsPort {
    pub service: Service,
    pub metrics: Arc<Metrics>,
    pub custody: Arc<Custody>,
    pub gate: Gate,
    pub lifecycle: Lifecycle,
}

impl Handler for MetricsPort {
    fn handle(
        self: Arc<Self>,
        link: Arc<Link>,
        request: http::Request<Incoming>,
    ) -> impl Future<Output = Response> + Send {
        // Scrapers and probes ask one thing at a time. Anything more is paid for.
        let share = link.is_crowded().then(|| link.caller().share());
        let (busy, (request, _)) = (link.busy(), request.into_parts());
        async move {
            let (_busy, answer) = (busy, self.answer(&request));
            link.send_whole(answer, share)
                .await
                .unwrap_or_else(|error| {
                    link.cut();
                    http_error::response(error)
                })
        }
    }
}

impl MetricsPort {
    fn answer(&self, request: &Parts) -> Response {
        if let Err(error) = self.gate.refuse_browsers(request, false) {
            return http_error::response(error);
        }
        match request.uri.path() {
            "/metrics" => {
                let age = self.custody.age().as_secs_f64();
                self.metrics.store_age.set(age);
                let text = self.metrics.render(&self.service);
                ([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response()
            }
            "/healthz" => self.lifecycle.probe(false),
            "/readyz" => self.lifecycle.probe(true),
            _ => http_error::response(Error::new(
                Reason::UnknownRoute,
                "this port has /metrics, /healthz and /readyz",
            )),
        }
    }
}

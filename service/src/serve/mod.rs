//! HTTP/1.1, HTTP/2 and gRPC on one port.
//!
//! Jobs are dispatched from the schema's table and framed here, so that a body is paid for from
//! the budget as it arrives and a batch is counted before it is decoded. Everything else goes
//! to an [`Adapter`], or to an axum router, with tonic's services in it.

mod adapter;
mod backlog;
mod call;
mod codec;
mod deadline;
mod gather;
mod grpc_meta;
mod half_close;
mod inbound;
mod lifecycle;
mod link;
mod listener;
mod metrics_port;
pub mod openapi;
mod outbound;
mod record;
mod route;
mod router;
mod seats;
mod stream;
mod tls;
mod watch;

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::response::Response;
use eccd_engine::Service;
use eccd_flags::{Config, Timeouts};
use hyper::body::Incoming;
use prometheus::Histogram;

pub use self::adapter::{Adapter, Answer, Exchange};
pub use self::codec::Answers;
use self::inbound::Discards;
pub use self::lifecycle::{Lifecycle, Stage};
use self::link::Link;
pub use self::listener::{Handler, Listener, bind};
pub use self::metrics_port::MetricsPort;
use self::route::Route;
pub use self::seats::Seats;
pub use self::tls::Tls;
use crate::access::{Gate, Logins};
use crate::observe::metrics::Metrics;

/// What answers the requests that are not jobs.
pub struct Routes {
    pub adapters: &'static [&'static dyn Adapter],
    /// Gets the rest, each with its body read and its [`Caller`](crate::Caller) among its extensions.
    pub others: Router,
    pub logins: Arc<Logins>,
}

/// Answers the requests of the API's port.
pub struct ApiPort {
    service: Service,
    metrics: Arc<Metrics>,
    gate: Gate,
    logins: Arc<Logins>,
    adapters: &'static [&'static dyn Adapter],
    routes: Router,
    lifecycle: Lifecycle,
    timeouts: Timeouts,
    audit_requests: bool,
    seats: Arc<Seats>,
    reflection: Router,
    discards: Discards,
    /// By protocol, then by route.
    durations: [Vec<OnceLock<Histogram>>; 2],
}

impl ApiPort {
    pub fn new(
        config: &Config,
        service: Service,
        metrics: Arc<Metrics>,
        gate: Gate,
        routes: Routes,
        lifecycle: Lifecycle,
        seats: Arc<Seats>,
    ) -> Self {
        Self {
            service,
            metrics,
            gate,
            logins: routes.logins,
            adapters: routes.adapters,
            routes: router::with_fallbacks(routes.others),
            reflection: router::with_fallbacks(grpc_meta::reflection()),
            seats,
            lifecycle,
            timeouts: config.timeouts,
            audit_requests: config.audit_requests,
            discards: Discards::new(config.limits.max_connections + config.limits.max_streams),
            durations: std::array::from_fn(|_| {
                vec![OnceLock::new(); Route::count(routes.adapters)]
            }),
        }
    }

    fn adapter(&self, route: Route) -> Option<&'static dyn Adapter> {
        match route {
            Route::Adapter(position) => Some(self.adapters[position]),
            _ => None,
        }
    }
}

impl Handler for ApiPort {
    fn handle(
        self: Arc<Self>,
        link: Arc<Link>,
        request: http::Request<Incoming>,
    ) -> impl Future<Output = Response> + Send {
        call::answer(self, link, request)
    }
}

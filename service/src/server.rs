//! Puts the service behind its two ports, and takes it down again.

use std::net::SocketAddr;
use std::sync::Arc;

use eccd_engine::Service;
use eccd_engine::budget::Payer;
use eccd_flags::{Config, Timeouts};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::access::{Gate, Logins};
use crate::custody::keys::Custody;
use crate::observe::metrics::Metrics;
use crate::serve::{
    self, Adapter, ApiPort, Lifecycle, Listener, MetricsPort, Routes, Seats, Stage, Tls,
};
use crate::start_error::StartError;
use crate::{adapters, admin};

/// Scrapers and probes are few.
const METRICS_CONNECTIONS: usize = 64;

/// For the database, the runtime, and files that are read now and then.
const OTHER_FILES: usize = 64;

/// A running server. Dropping it closes its connections at once; [`Server::shut_down`] lets them
/// finish.
pub struct Server {
    service: Service,
    metrics: Arc<Metrics>,
    custody: Arc<Custody>,
    address: SocketAddr,
    metrics_address: SocketAddr,
    tls: Option<Arc<Tls>>,
    lifecycle: Lifecycle,
    timeouts: Timeouts,
    api_port: JoinSet<()>,
    metrics_port: JoinSet<()>,
}

fn bind(flag: &'static str, address: SocketAddr) -> Result<(TcpListener, SocketAddr), StartError> {
    let bound = serve::bind(address)
        .and_then(|socket| socket.local_addr().map(|address| (socket, address)));
    bound.map_err(|cause| StartError::Listen {
        flag,
        address,
        cause,
    })
}

impl Server {
    /// Starts serving on the current tokio runtime.
    pub async fn start(config: &Config) -> Result<Self, StartError> {
        Self::start_with(config, adapters::ALL).await
    }

    /// As [`Self::start`], with these in place of eccd's own adapters.
    pub async fn start_with(
        config: &Config,
        adapters: &'static [&'static dyn Adapter],
    ) -> Result<Self, StartError> {
        let tls = Tls::load(&config.tls)?;
        let loopback = config.listen.ip().to_canonical().is_loopback();
        if !loopback && tls.is_none() && !config.tls.allow_plaintext {
            return Err(StartError::Plaintext(config.listen));
        }
        let service = Service::new(&config.compute, &config.limits)?;
        let custody = Custody::open(&config.store, service.engine()).await?;
        let (socket, address) = bind("--listen", config.listen)?;
        let (metrics_socket, metrics_address) = bind("--metrics-listen", config.metrics_listen)?;
        let lifecycle = Lifecycle::new(Some(custody.clone()));
        let metrics = Arc::new(Metrics::default());
        let seats = Seats::new(
            config.limits.max_connections,
            Some(metrics.connections.clone()),
        );

        let gate = Gate::new(Some(custody.clone()), address.ip(), config.require_token);
        let others = admin::routes().merge(crate::serve::openapi::routes());
        let logins = Logins::new(
            custody.clone(),
            metrics.clone(),
            service.accounts().of(Payer::Login),
        );
        let handler = ApiPort::new(
            config,
            service.clone(),
            metrics.clone(),
            gate,
            Routes {
                adapters,
                others,
                logins,
            },
            lifecycle.clone(),
            seats.clone(),
        );
        let api_port = Listener {
            handler: Arc::new(handler),
            tls: tls.clone(),
            lifecycle: lifecycle.clone(),
            timeouts: config.timeouts,
            seats,
            newcomer: service.accounts().of(Payer::Newcomer),
            metrics: metrics.clone(),
        };
        let gate = Gate::new(None, metrics_address.ip(), false);
        let metrics_port = Listener {
            handler: Arc::new(MetricsPort {
                service: service.clone(),
                metrics: metrics.clone(),
                custody: custody.clone(),
                gate,
                lifecycle: lifecycle.clone(),
            }),
            tls: None,
            // Its own, which never closes: the port reports on the shutdown to the end.
            lifecycle: Lifecycle::new(None),
            timeouts: config.timeouts,
            seats: Seats::new(METRICS_CONNECTIONS, None),
            newcomer: service.accounts().of(Payer::Monitor),
            metrics: metrics.clone(),
        };
        Ok(Self {
            api_port: JoinSet::from_iter([api_port.serve(socket)]),
            metrics_port: JoinSet::from_iter([metrics_port.serve(metrics_socket)]),
            service,
            metrics,
            custody,
            address,
            metrics_address,
            tls,
            lifecycle,
            timeouts: config.timeouts,
        })
    }

    /// The open files that a server needs with this `--max-connections`.
    pub(crate) fn files_for(connections: usize) -> usize {
        Seats::capacity_for(connections) + Seats::capacity_for(METRICS_CONNECTIONS) + OTHER_FILES
    }

    /// Ends if either port has stopped, as only a panic can make it.
    pub(crate) async fn failed(&mut self) {
        tokio::select! {
            _ = self.api_port.join_next() => {}
            _ = self.metrics_port.join_next() => {}
        }
    }

    pub fn service(&self) -> &Service {
        &self.service
    }

    /// The metrics in Prometheus's text format.
    pub fn metrics_text(&self) -> String {
        self.metrics.render(&self.service)
    }

    pub fn custody(&self) -> &Arc<Custody> {
        &self.custody
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn metrics_address(&self) -> SocketAddr {
        self.metrics_address
    }

    /// Such as `http://127.0.0.1:7748`.
    pub fn url(&self) -> String {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", self.address)
    }

    /// Reads the TLS files again, and says whether there are any. Open connections go on as
    /// they are, and after an error so does the old certificate.
    pub fn reload_tls(&self) -> Result<bool, StartError> {
        self.tls
            .as_ref()
            .map_or(Ok(false), |tls| tls.reload().map(|()| true))
    }

    /// Turns `/readyz` off, waits for balancers to notice, then finishes accepted work.
    /// False if some was still unfinished when the time ran out.
    pub async fn shut_down(mut self) -> bool {
        self.lifecycle.enter(Stage::Draining);
        tokio::time::sleep(self.timeouts.shutdown_delay).await;
        self.lifecycle.enter(Stage::Closing);
        let finished =
            tokio::time::timeout(self.timeouts.shutdown_timeout, self.api_port.join_next()).await;
        self.custody.close().await;
        finished.is_ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.lifecycle.enter(Stage::Closing);
    }
}

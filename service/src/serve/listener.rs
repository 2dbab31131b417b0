//! Accepts connections, and closes those that are idle, stalled or in the way of a shutdown.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::response::Response;
use eccd_engine::budget::{Account, paced};
use eccd_engine::error::Reason;
use eccd_flags::Timeouts;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use hyper::body::Incoming;
use hyper::rt::Executor;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::backlog;
use super::gather::Gather;
use super::half_close::HalfClose;
use super::lifecycle::{Lifecycle, Stage};
use super::link::Link;
use super::seats::Seats;
use super::tls::Tls;
use super::watch::{SHORT_PATIENCE, Verdict, Watch};
use crate::observe::audit;
use crate::observe::metrics::Metrics;

/// What hyper may hold of a connection's input before a handler has made room for it.
const HTTP1_BUFFER_BYTES: usize = 32 << 10;
const HTTP2_STREAMS: u32 = 256;

pub trait Handler: Send + Sync + 'static {
    /// The call itself runs in the connection's task, and names the request's caller to `link`.
    fn handle(
        self: Arc<Self>,
        link: Arc<Link>,
        request: http::Request<Incoming>,
    ) -> impl Future<Output = Response> + Send;
}

pub struct Listener<H> {
    pub handler: Arc<H>,
    pub tls: Option<Arc<Tls>>,
    pub lifecycle: Lifecycle,
    pub timeouts: Timeouts,
    pub seats: Arc<Seats>,
    /// Pays for a connection until its first request.
    pub newcomer: Arc<Account>,
    pub metrics: Arc<Metrics>,
}

/// Listens with a backlog deep enough for every client to reconnect at once.
pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

fn protocols(link: &Arc<Link>) -> Builder<Calls> {
    let mut builder = Builder::new(Calls(link.clone()));
    // The link's watch covers slow headers without a timer for each request.
    builder
        .http1()
        .half_close(true)
        .max_buf_size(HTTP1_BUFFER_BYTES)
        .header_read_timeout(None);
    builder
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(Duration::from_secs(60))
        .max_concurrent_streams(HTTP2_STREAMS)
        .max_pending_accept_reset_streams(HTTP2_STREAMS as usize)
        .initial_stream_window_size(backlog::CALL_WINDOW_BYTES)
        .initial_connection_window_size(backlog::WINDOW_BYTES);
    builder
}

/// Runs each HTTP/2 call at its own caller's pace. hyper hands a call over right after the
/// handler has seen it, so that caller is the link's latest.
#[derive(Clone)]
struct Calls(Arc<Link>);

impl<F: Future<Output = ()> + Send + 'static> Executor<F> for Calls {
    fn execute(&self, call: F) {
        // A refusal that waited for a turn would hold the memory that its caller is short of.
        let waits = !self.0.has_refused.load(Relaxed);
        self.0.spawn(waits.then(|| self.0.caller()), call);
    }
}

impl<H: Handler> Listener<H> {
    /// Serves until the lifecycle closes and the last connection has ended.
    /// Dropping the future closes every connection.
    pub async fn serve(self, socket: TcpListener) {
        let (this, mut connections) = (Arc::new(self), JoinSet::new());
        let mut closing = pin!(this.lifecycle.reached(Stage::Closing));
        loop {
            let is_full = connections.len() >= this.seats.capacity();
            let next_to_leave = this.seats.clear_lobby(is_full);
            tokio::select! {
                biased;
                Some(_) = connections.join_next() => {}
                () = &mut closing => break,
                () = this.seats.lobby_grew.notified() => {}
                Some(()) = OptionFuture::from(next_to_leave.map(sleep_until)) => {}
                accepted = socket.accept(), if !is_full => match accepted {
                    Ok(accepted) => this.admit(accepted, &mut connections),
                    Err(error) => {
                        // Most likely no file descriptor is free, which trying at once would not mend.
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                    }
                },
            }
        }
        // Closing the socket would reset those that the system has accepted for us.
        while connections.len() < this.seats.capacity()
            && let Some(Ok(accepted)) = socket.accept().now_or_never()
        {
            this.admit(accepted, &mut connections);
        }
        drop(socket);
        while connections.join_next().await.is_some() {}
    }

    fn admit(
        self: &Arc<Self>,
        (stream, peer): (TcpStream, SocketAddr),
        connections: &mut JoinSet<()>,
    ) {
        let link = Link::new(peer, self.newcomer.clone(), self.timeouts.io_timeout);
        let (this, place) = (self.clone(), self.seats.enter(&link));
        let task = connections.spawn(async move {
            let link = &place.link;
            paced(
                || link.payer(),
                Box::pin(this.connect(stream, link.clone())),
            )
            .await;
            drop(place);
        });
        link.task.get_or_init(|| task);
    }

    async fn connect(self: Arc<Self>, stream: TcpStream, link: Arc<Link>) {
        // This fails only on a socket that is already dead, as the first read will find.
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else {
            return Box::pin(self.converse(stream, link)).await;
        };
        match timeout(
            self.timeouts.io_timeout,
            Box::pin(tls.acceptor().accept(stream)),
        )
        .await
        {
            Ok(Ok(stream)) => {
                if let Some(chain) = stream.get_ref().1.peer_certificates() {
                    link.certificate.get_or_init(|| tls.shown(chain));
                }
                Box::pin(self.converse(stream, link)).await;
            }
            Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                audit::handshake(link.peer, &error);
            }
            // A port check, or a peer that said nothing.
            Ok(Err(_)) | Err(_) => {}
        }
    }

    async fn converse(
        &self,
        io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        link: Arc<Link>,
    ) {
        let (handler, request_link) = (self.handler.clone(), link.clone());
        let service = service_fn(move |request| {
            handler
                .clone()
                .handle(request_link.clone(), request)
                .map(Ok::<_, Infallible>)
        });
        let (protocols, io) = (protocols(&link), Gather::new(io, link.clone()));
        let stream = TokioIo::new(HalfClose::new(io.clone(), link.clone()));
        let mut connection = pin!(protocols.serve_connection(stream, service));
        let mut watch = Watch::new(self.timeouts, Instant::now());
        let mut closing = pin!(self.lifecycle.reached(Stage::Closing));
        loop {
            tokio::select! {
                biased;
                () = io.drive(connection.as_mut()) => break,
                () = &mut closing, if !watch.server_closing => watch.server_closing = true,
                () = sleep(watch.period()) => {}
            }
            match watch.look(&link, Instant::now()) {
                Verdict::Keep => {}
                Verdict::Close => connection.as_mut().graceful_shutdown(),
                Verdict::Cut => return,
                Verdict::Stalled => return self.metrics.count_rejection(Reason::SlowReader),
            }
        }
        // A peer that is still reading its last answer acknowledges it, and a closed socket would
        // meet that with a reset, which throws the rest of the answer away.
        if link.is_http2() {
            let _ = timeout(self.timeouts.io_timeout, io.discard_input(SHORT_PATIENCE)).await;
        }
    }
}

//! The server's flags. Each is also an `ECCD_*` variable.

use std::ffi::OsString;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, ValueEnum};
use eccd_ffi::{Backend, Engine, EngineError};

use crate::maintenance::Maintenance;
use crate::store::StoreConfig;

/// A service for hashing, key exchange and signing on elliptic curves
#[derive(Clone, Debug, Parser)]
#[command(name = "eccd", version)]
pub struct Config {
    /// The address for HTTP/1.1, HTTP/2 and gRPC
    #[arg(long, env = "ECCD_LISTEN", default_value = "127.0.0.1:7748", value_name = "ADDRESS", value_parser = address)]
    pub listen: SocketAddr,

    /// The address for /metrics, /healthz and /readyz, always in plain text
    #[arg(long, env = "ECCD_METRICS_LISTEN", default_value = "127.0.0.1:7749", value_name = "ADDRESS", value_parser = address)]
    pub metrics_listen: SocketAddr,

    /// Ask every job for a token, even on loopback
    #[arg(long, env = "ECCD_REQUIRE_TOKEN", value_parser = BoolishValueParser::new())]
    pub require_token: bool,

    /// Write an audit record for every request, not only for refusals and admin actions
    #[arg(long, env = "ECCD_AUDIT_REQUESTS", value_parser = BoolishValueParser::new())]
    pub audit_requests: bool,

    /// The form of the log on standard error
    #[arg(
        long,
        env = "ECCD_LOG_FORMAT",
        default_value = "auto",
        value_name = "FORMAT",
        ignore_case = true
    )]
    pub log_format: LogFormat,

    #[command(subcommand)]
    pub maintenance: Option<Maintenance>,

    #[command(flatten)]
    pub store: StoreConfig,

    #[command(flatten)]
    pub compute: Compute,

    #[command(flatten)]
    pub tls: TlsConfig,

    #[command(flatten)]
    pub limits: Limits,

    #[command(flatten)]
    pub timeouts: Timeouts,
}

impl Config {
    /// Reads `flags`, which do not start with the program's name, and ignores the environment.
    pub fn from_flags(flags: impl IntoIterator<Item: Into<OsString>>) -> Result<Self, clap::Error> {
        let command = Self::command()
            .no_binary_name(true)
            .mut_args(|flag| flag.env(None));
        Self::from_arg_matches(&command.try_get_matches_from(flags.into_iter().map(Into::into))?)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::from_flags([""; 0]).expect("every flag has a default")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    /// Text on a terminal, JSON elsewhere
    Auto,
    Text,
    Json,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Compute")]
pub struct Compute {
    /// auto, portable, avx2, avx512ifma or neon, which auto never picks
    #[arg(long, env = "ECCD_BACKEND", default_value = "auto", value_parser = backend)]
    pub backend: Backend,

    /// The most jobs that run side by side: 1, 2, 4 or 8
    #[arg(long, env = "ECCD_MAX_LANES", default_value = "8", value_name = "N")]
    pub max_lanes: u32,

    /// How long a part-filled call may wait for company, such as 2ms
    #[arg(long, env = "ECCD_MAX_WAIT", default_value = "0", value_name = "TIME", value_parser = duration)]
    pub max_wait: Duration,

    /// Threads that serve requests and run jobs [default: the usable cores]
    #[arg(long, env = "ECCD_WORKERS", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=4096))]
    pub workers: Option<usize>,
}

impl Compute {
    pub fn engine(&self) -> Result<Engine, EngineError> {
        Engine::new(self.backend, self.max_lanes)
    }

    /// The standard library's count heeds both the cgroup's quota and the affinity mask.
    pub fn workers(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.workers.unwrap_or_else(cores)
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "TLS (SIGHUP reloads the files)")]
pub struct TlsConfig {
    /// The certificate chain, in PEM
    #[arg(long, env = "ECCD_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, env = "ECCD_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,

    /// Accept only clients with a certificate from one of these authorities, in PEM
    #[arg(
        long,
        env = "ECCD_TLS_CLIENT_CA",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    pub tls_client_ca: Option<PathBuf>,

    /// Listen off loopback without TLS, as behind a proxy that ends it
    #[arg(long, env = "ECCD_ALLOW_PLAINTEXT", value_parser = BoolishValueParser::new())]
    pub allow_plaintext: bool,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// One request body or gRPC message
    #[arg(long, env = "ECCD_MAX_BODY_BYTES", default_value = "32MiB", value_name = "SIZE", value_parser = size)]
    pub max_body_bytes: usize,

    /// Jobs in one batch
    #[arg(long, env = "ECCD_MAX_BATCH_JOBS", default_value = "65536", value_name = "N", value_parser = count())]
    pub max_batch_jobs: usize,

    /// One message, plaintext or other field of free length
    #[arg(long, env = "ECCD_MAX_MESSAGE_BYTES", default_value = "16MiB", value_name = "SIZE", value_parser = size)]
    pub max_message_bytes: usize,

    /// Items in a list inside one job
    #[arg(long, env = "ECCD_MAX_ELEMENTS", default_value = "1024", value_name = "N", value_parser = count())]
    pub max_elements: usize,

    /// The sum of one HPKE job's export lengths
    #[arg(long, env = "ECCD_MAX_EXPORT_BYTES", default_value = "64KiB", value_name = "SIZE", value_parser = size)]
    pub max_export_bytes: usize,

    /// Jobs accepted and not yet answered, over all connections
    #[arg(long, env = "ECCD_MAX_QUEUED_JOBS", default_value = "524288", value_name = "N", value_parser = count())]
    pub max_queued_jobs: usize,

    /// Memory for requests and unsent responses, over all connections
    #[arg(long, env = "ECCD_MAX_QUEUED_BYTES", default_value = "256MiB", value_name = "SIZE", value_parser = size)]
    pub max_queued_bytes: usize,

    /// Open connections
    #[arg(long, env = "ECCD_MAX_CONNECTIONS", default_value = "2048", value_name = "N", value_parser = count())]
    pub max_connections: usize,

    /// Open gRPC streams, over all connections
    #[arg(long, env = "ECCD_MAX_STREAMS", default_value = "4096", value_name = "N", value_parser = count())]
    pub max_streams: usize,
}

#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Timeouts")]
pub struct Timeouts {
    /// How long a peer may take to send or read a body, plus 4 seconds for each MiB
    #[arg(long, env = "ECCD_IO_TIMEOUT", default_value = "10s", value_name = "TIME", value_parser = timeout)]
    pub io_timeout: Duration,

    /// How long a connection may stay open with no request
    #[arg(long, env = "ECCD_IDLE_TIMEOUT", default_value = "5m", value_name = "TIME", value_parser = timeout)]
    pub idle_timeout: Duration,

    /// How long until an HTTP/2 client is asked to connect anew, and so finds new replicas; 0 for never
    #[arg(long, env = "ECCD_MAX_CONNECTION_AGE", default_value = "5m", value_name = "TIME", value_parser = duration)]
    pub max_connection_age: Duration,

    /// How long a job or a batch may take, unless its caller allows less
    #[arg(long, env = "ECCD_REQUEST_TIMEOUT", default_value = "5m", value_name = "TIME", value_parser = timeout)]
    pub request_timeout: Duration,

    /// How long to keep serving after SIGTERM has turned /readyz off
    #[arg(long, env = "ECCD_SHUTDOWN_DELAY", default_value = "0", value_name = "TIME", value_parser = duration)]
    pub shutdown_delay: Duration,

    /// How long accepted work may then take to finish
    #[arg(long, env = "ECCD_SHUTDOWN_TIMEOUT", default_value = "20s", value_name = "TIME", value_parser = duration)]
    pub shutdown_timeout: Duration,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let advice = |cause| format!("{cause}; give a host and a port, such as 127.0.0.1:7748");
    let addresses = text
        .to_socket_addrs()
        .map_err(|error| advice(error.to_string()))?;
    addresses
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| advice("the host has no address".into()))
}

fn backend(name: &str) -> Result<Backend, String> {
    match name.eq_ignore_ascii_case("auto") {
        true => Ok(Backend::best()),
        false => name.parse().map_err(|error| format!("{error}, auto")),
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 28)
}

/// gRPC's length prefix and the fields of `/v1/info` are 32 bits wide.
fn size(text: &str) -> Result<usize, String> {
    match parse_size::parse_size(text).map(u32::try_from) {
        Ok(Ok(bytes @ 1..)) => Ok(bytes as usize),
        _ => Err("give a size above 0 and below 4GiB, such as 65536 or 32MiB".into()),
    }
}

/// Bounded, so that adding one to a clock's reading cannot overflow.
fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    match humantime::parse_duration(text) {
        Ok(time) if time <= YEAR => Ok(time),
        _ => Err("give a time of at most a year with its unit, such as 500us, 2ms or 30s".into()),
    }
}

fn timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("it must be above 0".into())
}

//! The flags of the ports.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use eccd_engine::settings::duration;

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

    /// With --tls-client-ca, also accept clients that show no certificate
    #[arg(long, env = "ECCD_TLS_CLIENT_OPTIONAL", requires = "tls_client_ca", value_parser = BoolishValueParser::new())]
    pub tls_client_optional: bool,

    /// Listen off loopback without TLS, as behind a proxy that ends it
    #[arg(long, env = "ECCD_ALLOW_PLAINTEXT", value_parser = BoolishValueParser::new())]
    pub allow_plaintext: bool,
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

fn timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("it must be above 0".into())
}

//! The command line of `eccd`. Each flag is also an `ECCD_*` variable.
//!
//! It stands apart from the server so that `eccctl` can write the man pages and completions of both.

mod maintenance;
mod ports;
mod store;

use std::ffi::OsString;
use std::net::{SocketAddr, ToSocketAddrs};

use clap::builder::BoolishValueParser;
use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};
use eccd_engine::settings::{Compute, Limits};

pub use self::maintenance::{Destination, Maintenance};
pub use self::ports::{Timeouts, TlsConfig};
pub use self::store::{DatabaseUrl, ShellCommand, StoreConfig};

/// A key service: it keeps your private keys, and signs and decrypts with them for your programs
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

fn address(text: &str) -> Result<SocketAddr, String> {
    let advice = |cause| format!("{cause}; give a host and a port, such as 127.0.0.1:7748");
    let addresses = text
        .to_socket_addrs()
        .map_err(|error| advice(error.to_string()))?;
    addresses
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| advice("the host has no address".into()))
}

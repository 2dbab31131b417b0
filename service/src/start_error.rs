//! Why the server cannot start, or cannot take up new settings.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Engine(#[from] eccd_engine::StartError),
    #[error(transparent)]
    Store(#[from] crate::custody::store::StoreError),
    #[error("cannot listen on {address}: {cause}; choose another address with {flag}")]
    Listen {
        flag: &'static str,
        address: SocketAddr,
        cause: io::Error,
    },
    #[error(
        "{0} is not a loopback address: give --tls-cert and --tls-key, or --allow-plaintext if something else protects the traffic"
    )]
    Plaintext(SocketAddr),
    #[error("{flag} {}: {cause}", path.display())]
    TlsFile {
        flag: &'static str,
        path: PathBuf,
        cause: String,
    },
    #[error("cannot {action}: {cause}")]
    System {
        action: &'static str,
        cause: io::Error,
    },
}

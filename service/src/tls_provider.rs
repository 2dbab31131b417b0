//! The cryptography of every TLS connection that the server accepts or makes.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

// Deprecated for lack of post-quantum key exchange, which docs/security.md says.
#[allow(deprecated)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

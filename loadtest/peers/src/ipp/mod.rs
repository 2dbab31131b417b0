//! Intel's Cryptography Primitives, with bindings written after the headers of 2026.2.0.

pub mod crypto_mb;
pub mod xmss;

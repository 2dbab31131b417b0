//! AWS KMS's protocol.

mod clients;
mod credentials;
mod sharing;
pub mod support;
mod teams;

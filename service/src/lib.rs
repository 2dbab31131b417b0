//! A key service: it keeps private keys, and signs and decrypts with them.
//!
//! [`Server`] is the whole of `eccd`: the [`Service`] of `eccd_engine`, with ports and a key store.
//!
//! The modules stand in layers, lowest first, and each imports only those above it in this list.

mod clock;

mod primitives;

mod token_text;

mod tls_provider;

mod http_error;

mod observe;

pub mod custody;

mod start_error;

mod access;

mod admin;

mod serve;

mod adapters;

mod server;

pub mod process;

pub use eccd_engine::{Service, VERSION};
pub use eccd_flags::Config;

pub use access::{Applicant, Caller, Grant, Login};
pub use serve::{Adapter, Answer, Answers, Exchange};
pub use server::Server;
pub use start_error::StartError;

//! A service for hashing, key exchange and signing on elliptic curves.
//!
//! [`Server`] is the whole of `eccd`, and [`Service`] the same engine without sockets. A request
//! passes down through the layers: `transport`, [`access`], `job`, [`scheduler`] and `eccd_ffi`.

pub mod access;
mod admin;
pub mod algorithm;
mod audit;
mod batch;
mod budget;
pub mod config;
pub mod encoding;
pub mod error;
mod job;
pub mod kernel;
pub mod keyfile;
pub mod keys;
mod log;
pub mod maintenance;
pub mod metrics;
mod openapi;
pub mod process;
pub mod scheduler;
mod self_test;
mod server;
mod service;
pub mod store;
mod supervise;
pub mod testing;
pub mod tokens;
mod transit;
mod transport;

pub use access::Caller;
pub use config::Config;
pub use error::{Error, StartError};
pub use scheduler::Outcome;
pub use server::Server;
pub use service::Service;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

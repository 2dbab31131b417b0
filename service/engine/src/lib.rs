//! The part of eccd that needs no network and no database: algorithms, key files, jobs and the
//! scheduler. [`Service`] runs jobs in this process; `eccctl --local` needs nothing more.
//!
//! The modules stand in layers, lowest first, and each imports only those above it in this list.

pub mod process;

pub mod supervise;

pub mod settings;

pub mod error;

pub mod algorithm;

pub mod encoding;

pub mod kernel;

pub mod keyfile;

pub mod keys;

pub mod budget;

pub mod metrics;

pub mod scheduler;

pub mod access;

pub mod faults;

pub mod rows;

mod tally;

mod job;

pub mod self_test;

pub mod batch;

pub mod bulk;

mod service;

pub use access::{Access, Anonymous};
pub use error::Error;
pub use job::{Answered, Outcome};
pub use service::{Service, StartError};
pub use tally::Tally;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

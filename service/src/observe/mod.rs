//! What an operator sees of the server.

pub mod audit;
pub mod log;
pub mod metrics;

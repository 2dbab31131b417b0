//! The load generator for eccd: see docs/internals/load-testing.md.
//!
//! [`jobs`] makes requests with known answers, [`load`] sends them and counts what comes back, and
//! the commands [`run`], [`figures`] and [`soak`] put the two together.

mod command;
pub mod cores;
pub mod figures;
pub mod jobs;
pub mod load;
pub mod plot;
pub mod run;
pub mod server;
pub mod soak;
pub mod target;
mod units;
mod vault;

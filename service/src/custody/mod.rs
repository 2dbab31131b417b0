//! Stored keys and tokens: in the database, and in memory for jobs.
//!
//! The modules stand in layers, lowest first.

pub mod store;

mod turns;

pub mod tokens;

pub mod keys;

pub mod maintenance;

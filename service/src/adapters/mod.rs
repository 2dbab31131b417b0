//! Other servers' protocols, on our keys, tokens and scheduler.

pub mod transit;

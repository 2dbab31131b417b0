//! What several commands use.

pub mod generation;
pub mod input;
pub mod message;
pub mod pages;
pub mod scope;
pub mod signals;
pub mod symmetric;

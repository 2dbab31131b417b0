//! Other servers' protocols, on our keys, tokens and scheduler.

mod transit;

use crate::serve::Adapter;

/// The first that [serves](Adapter::serves) a request gets it.
pub const ALL: &[&dyn Adapter] = &[&transit::Transit];

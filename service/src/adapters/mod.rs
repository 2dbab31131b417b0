//! Other servers' protocols, on our keys, tokens and scheduler.

mod aws_kms;
mod transit;
mod uuid;

use crate::serve::Adapter;

/// The first that [serves](Adapter::serves) a request gets it.
pub const ALL: &[&dyn Adapter] = &[&aws_kms::AwsKms, &transit::Transit];

//! The jobs of RFC 9497.

mod client;
mod server;

use eccd_ffi::Oprf;

pub use self::client::{prepare_blind, prepare_finalize};
pub use self::server::{prepare_blind_evaluate, prepare_evaluate, prepare_verify};
use super::Context;
use super::input::List;
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Reason, Result};

fn oprf_of(algorithm: Algorithm) -> Result<Oprf> {
    match algorithm {
        Algorithm::Oprf(oprf) => Ok(oprf),
        _ => Err(algorithm.wrong_purpose(Purpose::Oprf)),
    }
}

/// A list that is required. In protobuf an empty one cannot be told from none.
fn check_list(field: &str, list: &List, cx: &Context<'_>) -> Result<()> {
    if list.0.is_empty() {
        let message = format!("missing field `{field}`, which must not be empty");
        return Err(Error::new(Reason::MissingField, message));
    }
    cx.check_elements(field, list.0.len())
}

//! The jobs of RFC 9497.

mod client;
mod server;

use eccd_ffi::Oprf;

pub use self::client::{prepare_blind, prepare_finalize};
pub use self::server::{prepare_blind_evaluate, prepare_evaluate, prepare_verify};
use super::Context;
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Reason, Result};

fn oprf_of(algorithm: Algorithm) -> Result<Oprf> {
    match algorithm {
        Algorithm::Oprf(oprf) => Ok(oprf),
        _ => Err(algorithm.wrong_purpose(Purpose::Oprf)),
    }
}

/// A list that is required. In protobuf an empty one cannot be told from none.
fn check_list(field: &str, list: &[Vec<u8>], cx: &Context<'_>) -> Result<()> {
    if list.is_empty() {
        let message = format!("missing field `{field}`, which must not be empty");
        return Err(Error::new(Reason::MissingField, message));
    }
    cx.check_elements(field, list.len())
}

fn borrowed(list: &[Vec<u8>]) -> Vec<&[u8]> {
    list.iter().map(Vec::as_slice).collect()
}

fn info_len(info: Option<&[u8]>) -> usize {
    info.map_or(0, <[u8]>::len)
}

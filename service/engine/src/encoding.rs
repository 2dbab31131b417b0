//! Which uniform encodings a curve or an algorithm has.

use eccd_ffi::{Codec, Encoding};
use eccd_proto::v1::CurveEncoding;

use crate::algorithm::Algorithm;
use crate::error::{Error, Reason, Result};

/// What `GET /v1/info` lists.
pub fn all() -> Vec<CurveEncoding> {
    let describe = |codec: &Codec| CurveEncoding {
        curve: codec.curve_name().into(),
        algorithm: codec.curve().name().into(),
        encoding: codec.encoding().name().into(),
        representative_bytes: codec.representative_len() as u32,
    };
    Codec::ALL.iter().map(describe).collect()
}

/// The codec for the public keys of `algorithm`.
pub fn key_codec(algorithm: Algorithm, encoding: Encoding) -> Result<Codec> {
    let curve = match algorithm {
        Algorithm::Exchange(curve) => Some(curve),
        _ => None,
    };
    let found = curve.and_then(|curve| Codec::of(curve, encoding));
    found.ok_or_else(|| lacks(algorithm.name(), encoding, |codec| codec.curve().name()))
}

/// The codec for the points of `curve`, which is read in any letter case.
pub fn curve_codec(curve: &str, encoding: Encoding) -> Result<Codec> {
    let on_curve = |codec: &&Codec| codec.curve_name().eq_ignore_ascii_case(curve);
    match Codec::ALL.iter().find(on_curve) {
        Some(any) => Codec::of(any.curve(), encoding)
            .ok_or_else(|| lacks(any.curve_name(), encoding, Codec::curve_name)),
        None if curve.is_empty() => Err(Error::missing("curve")),
        None => Err(Error::unknown_name("curve", Codec::curve_names())),
    }
}

/// Refuses an encoding that only some keys have, for a key that was not drawn to have it.
pub fn check_fits_any_key(encoding: Encoding) -> Result<()> {
    if encoding.is_total() {
        return Ok(());
    }
    let message = format!(
        "the `encoding` {encoding} cannot be used with a supplied key, as half of all keys have no such form"
    );
    Err(Error::new(Reason::UnusedField, message))
}

fn lacks(asked: &str, encoding: Encoding, name: fn(Codec) -> &'static str) -> Error {
    let codecs = Codec::ALL.iter().copied();
    let having = codecs.filter(|codec| codec.encoding() == encoding);
    let valid = having.map(name).collect::<Vec<_>>().join(", ");
    let message =
        format!("the `encoding` {encoding} cannot be used with {asked}, only with {valid}");
    Error::new(Reason::UnusedField, message)
}

//! Checks that the jobs' fields share.

use std::fmt::Display;
use std::str::FromStr;

use eccd_ffi::{Codec, UnknownName};

use crate::algorithm::Algorithm;
use crate::encoding::key_codec;
use crate::error::{Error, Result};

#[inline]
pub fn required<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::missing(field))
}

/// Refuses a field that was `given` and has no use with `context`.
#[inline]
pub fn unused(field: &str, given: bool, context: impl Display) -> Result<()> {
    match given {
        true => Err(Error::unused(field, context)),
        false => Ok(()),
    }
}

/// A name in any letter case, or `None` for an empty string.
pub fn optional_name<T: FromStr<Err = UnknownName>>(field: &str, text: &str) -> Result<Option<T>> {
    if text.is_empty() {
        return Ok(None);
    }
    let unknown = |error: UnknownName| Error::unknown_name(field, error.valid.iter().copied());
    text.parse().map(Some).map_err(unknown)
}

pub fn name<T: FromStr<Err = UnknownName>>(field: &str, text: &str) -> Result<T> {
    required(field, optional_name(field, text)?)
}

/// The codec that the field `encoding` asks for, if it is given.
pub fn optional_codec(algorithm: Algorithm, encoding: &str) -> Result<Option<Codec>> {
    let asked = optional_name("encoding", encoding)?;
    asked.map(|asked| key_codec(algorithm, asked)).transpose()
}

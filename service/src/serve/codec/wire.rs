//! The fields of a protobuf message, found without decoding it.

use std::ops::Range;

use eccd_engine::error::{Error, Reason, Result};
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

pub struct WireField {
    pub number: u32,
    /// Where its key ends.
    pub after_key: usize,
    /// Its place, if it has a length.
    pub value: Option<Range<usize>>,
}

pub struct Fields<'a> {
    rest: &'a [u8],
    end: usize,
}

impl<'a> Fields<'a> {
    pub fn new(message: &'a [u8]) -> Self {
        Self::within(message, 0..message.len())
    }

    /// Of the message at `place`. Their places too are within `body`.
    pub fn within(body: &'a [u8], place: Range<usize>) -> Self {
        Self {
            end: place.end,
            rest: &body[place],
        }
    }

    #[inline]
    fn field(&mut self) -> Result<WireField> {
        let (number, wire_type) = decode_key(&mut self.rest)?;
        let after_key = self.end - self.rest.len();
        let value = if wire_type == WireType::LengthDelimited {
            let cut_short =
                || Error::new(Reason::InvalidProtobuf, "the protobuf message is cut short");
            let length = delimited(&mut self.rest).ok_or_else(cut_short)?.len();
            let end = self.end - self.rest.len();
            Some(end - length..end)
        } else {
            skip_field(wire_type, number, &mut self.rest, DecodeContext::default())?;
            None
        };
        Ok(WireField {
            number,
            after_key,
            value,
        })
    }
}

/// Takes a length, and that many bytes, off the front.
#[inline]
pub fn delimited<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(decode_varint(rest).ok()?).ok()?;
    rest.split_off(..length)
}

impl Iterator for Fields<'_> {
    type Item = Result<WireField>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.field().inspect_err(|_| self.rest = &[]))
    }
}

impl WireField {
    /// For the field `name`, which holds bytes, text or a message.
    #[inline]
    pub fn delimited(self, name: &str) -> Result<Range<usize>> {
        let wrong_type = || {
            Error::new(
                Reason::InvalidProtobuf,
                format!("`{name}` has the wrong wire type"),
            )
        };
        self.value.ok_or_else(wrong_type)
    }
}

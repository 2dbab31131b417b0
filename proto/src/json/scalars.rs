//! The JSON forms of strings, bytes, numbers and times.

use std::fmt;

use prost_types::{Duration, Timestamp};
use serde::de;

use super::value::{Field, Readable, Value};
use super::{Fault, base64};

/// Appends a string of base64.
#[inline]
pub fn write_bytes(bytes: &[u8], secret: bool, out: &mut Vec<u8>) {
    out.push(b'"');
    base64::append(bytes, secret, out);
    out.push(b'"');
}

/// Appends a string.
pub fn write_text(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("a Vec grows as needed");
}

impl Readable for String {
    const EXPECTED: &'static str = "a string";

    fn read_text<E: de::Error>(text: &str, _: Field) -> Result<Self, E> {
        Ok(text.to_owned())
    }
}

impl Value for String {
    fn write(&self, _: Field, out: &mut Vec<u8>) {
        write_text(self, out);
    }

    fn show(&self, field: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match field.secret {
            true => f.write_str("<secret>"),
            false => write!(f, "{self:?}"),
        }
    }
}

impl Readable for Vec<u8> {
    const EXPECTED: &'static str = "a base64 string";

    fn read_text<E: de::Error>(text: &str, field: Field) -> Result<Self, E> {
        base64::decode(text, field.secret)
            .ok_or_else(|| Fault::Base64.error(format_args!("in `{}`", field.name)))
    }
}

impl Value for Vec<u8> {
    #[inline]
    fn write(&self, field: Field, out: &mut Vec<u8>) {
        write_bytes(self, field.secret, out);
    }

    fn show(&self, _: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} bytes>", self.len())
    }
}

impl Readable for bool {
    const EXPECTED: &'static str = "true or false";

    fn read_bool<E: de::Error>(flag: bool, _: Field) -> Result<Self, E> {
        Ok(flag)
    }
}

impl Value for bool {
    fn write(&self, _: Field, out: &mut Vec<u8>) {
        out.extend_from_slice(if *self { b"true" } else { b"false" });
    }

    fn show(&self, _: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

macro_rules! integer {
    ($type:ty, $expected:literal, quote = $quote:literal) => {
        impl Readable for $type {
            const EXPECTED: &'static str = $expected;

            fn read_text<E: de::Error>(text: &str, field: Field) -> Result<Self, E> {
                text.parse().map_err(|_| field.expected(Self::EXPECTED))
            }

            fn read_number<E: de::Error>(number: u64, field: Field) -> Result<Self, E> {
                Self::try_from(number).map_err(|_| field.expected(Self::EXPECTED))
            }
        }

        impl Value for $type {
            fn write(&self, _: Field, out: &mut Vec<u8>) {
                out.extend_from_slice($quote);
                out.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
                out.extend_from_slice($quote);
            }

            fn show(&self, _: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }
        }
    };
}

integer!(u32, "a whole number from 0 to 4294967295", quote = b"");
// Written as a string, as protobuf's JSON mapping does: JavaScript would round it.
integer!(u64, "a whole number that is not negative", quote = b"\"");

macro_rules! time {
    ($type:ty, $expected:literal, $parse:expr) => {
        impl Readable for $type {
            const EXPECTED: &'static str = $expected;

            fn read_text<E: de::Error>(text: &str, field: Field) -> Result<Self, E> {
                $parse(text).ok_or_else(|| field.expected(Self::EXPECTED))
            }
        }

        impl Value for $type {
            fn write(&self, _: Field, out: &mut Vec<u8>) {
                write_text(&self.to_string(), out);
            }

            fn show(&self, _: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }
        }
    };
}

time!(Duration, "a duration such as \"60s\"", parse_duration);
time!(Timestamp, "an RFC 3339 time", parse_timestamp);

fn parse_duration(text: &str) -> Option<Duration> {
    // humantime can panic at 2^64 seconds, which so few and such short numbers cannot add up to.
    let mut numbers = text.split(|c: char| c.is_alphabetic() || c == '.');
    if text.len() > 32 || numbers.any(|number| number.len() > 11) {
        return None;
    }
    humantime::parse_duration(text).ok()?.try_into().ok()
}

fn parse_timestamp(text: &str) -> Option<Timestamp> {
    text.parse().ok()
}

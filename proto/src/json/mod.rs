//! The JSON form of every message.
//!
//! Fields are written in snake_case and also read in lowerCamelCase; `null` counts as absent. Bytes
//! are written as padded standard base64 and read in either alphabet, padded or not, wrapped or not.
//! Responses carry every field that has no presence.
//! An error names the field at fault and never repeats a value.
//!
//! The messages also implement serde's traits, for use with `serde_json`.

pub mod base64;
mod batch;
pub mod bulk;
mod error;
mod messages;
mod scalars;
mod value;

use encoding_rs::{Encoding, UTF_8};

pub use batch::BatchSplitter;
pub use error::{Error, Fault};
pub use scalars::{write_bytes, write_text};
pub use value::is_name_of;

/// A message of the schema.
pub trait Message: Default + serde::Serialize + serde::de::DeserializeOwned {
    #[doc(hidden)]
    fn write_json(&self, out: &mut Vec<u8>);
}

/// Reads one message. A leading byte order mark is skipped.
pub fn from_slice<M: Message>(text: &[u8]) -> Result<M, Error> {
    Ok(serde_json::from_slice(&text[bom_length(text)?..])?)
}

/// Appends `message` to `out`.
pub fn write(message: &impl Message, out: &mut Vec<u8>) {
    message.write_json(out);
}

pub fn to_vec(message: &impl Message) -> Vec<u8> {
    let mut out = Vec::with_capacity(128);
    write(message, &mut out);
    out
}

pub fn to_string(message: &impl Message) -> String {
    String::from_utf8(to_vec(message)).expect("JSON is UTF-8")
}

/// The length of a leading byte order mark. JSON is UTF-8 (RFC 8259), so any other mark is an error.
pub fn bom_length(text: &[u8]) -> Result<usize, Error> {
    match Encoding::for_bom(text) {
        None => Ok(0),
        Some((encoding, length)) if encoding == UTF_8 => Ok(length),
        Some(_) => Err(Error::syntax("the text is UTF-16; save it as UTF-8")),
    }
}

//! Bytes that come as hex, as base64 or raw.

use std::str::FromStr;

use eccd_engine::keyfile::{Secret, text};
use zeroize::Zeroizing;

/// A public value on the command line, in hex or base64.
#[derive(Clone)]
pub struct Encoded(pub Vec<u8>);

impl FromStr for Encoded {
    type Err = &'static str;

    fn from_str(value: &str) -> Result<Self, Self::Err> {
        if value.len() % 2 == 1 && value.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err("it has an odd number of hex digits");
        }
        let bytes = decode(value.as_bytes());
        bytes.map(Self).ok_or("it is neither hex nor base64")
    }
}

impl Encoded {
    /// The bytes that `file` spells in hex or base64, or else holds raw. Other text is given back.
    pub fn of_file(file: Vec<u8>) -> Result<Self, Vec<u8>> {
        match as_text(&file) {
            Some(_) => decode(&file).map(Self).ok_or(file),
            None => Ok(Self(file)),
        }
    }
}

/// The file as text, if it is text. Sixteen random bytes pass for it about once in a million, and
/// for hex or base64 once in a billion; a signature never does.
pub(super) fn as_text(file: &[u8]) -> Option<Zeroizing<String>> {
    // Most binary files end here, uncopied.
    if file.iter().any(|byte| matches!(byte, 1..=8)) {
        return None;
    }
    // Text pasted from a web page has no-break spaces.
    let text = Zeroizing::new(text::decode(file).replace('\u{a0}', " "));
    let printable = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    text.bytes().all(printable).then_some(text)
}

/// The bytes that `file` spells in hex or base64, or `None` if it must be raw.
pub fn decode(file: &[u8]) -> Option<Vec<u8>> {
    let text = as_text(file)?;
    // Dashes and letters are digits of base64url, so a PEM block could pass for it.
    let text = Some(text.trim_ascii().trim_matches('"'))
        .filter(|text| !text.starts_with("-----BEGIN "))?;
    let mut bytes = text::decode_hex(text).or_else(|| text::decode_base64(text))?;
    Some(std::mem::take(&mut bytes))
}

/// The first line as text, without its ending or any NUL.
pub fn first_line(file: &[u8]) -> Secret {
    let text = text::decode(file);
    let mut line = Zeroizing::new(Vec::with_capacity(text.len()));
    let bytes = text
        .bytes()
        .take_while(|byte| !matches!(byte, b'\r' | b'\n'));
    line.extend(bytes.filter(|&byte| byte != 0));
    line
}

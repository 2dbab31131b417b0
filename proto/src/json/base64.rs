//! Base64: vectorised for ordinary fields, free of table look-ups for secret ones.

use base64_simd::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use base64ct::{Base64, Base64Unpadded, Base64UrlUnpadded, Encoding};
use zeroize::Zeroizing;

/// Reads either alphabet, padded or not, wrapped or not. A `secret` is decoded in constant time.
pub fn decode(text: &str, secret: bool) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len() * 3 / 4);
    decode_into(text.as_bytes(), secret, &mut bytes).map(|()| bytes)
}

/// As [`decode`], appending to `out`. Line breaks, as `base64` and MIME write them, are looked for
/// only on failure.
#[inline]
pub fn decode_into(text: &[u8], secret: bool, out: &mut Vec<u8>) -> Option<()> {
    decode_line(text, secret, out).or_else(|| {
        let mut joined = Zeroizing::new(Vec::with_capacity(text.len()));
        joined.extend(text.iter().filter(|byte| !b"\r\n".contains(byte)));
        decode_line(&joined, secret, out)
    })
}

/// As [`decode_into`], for text with nothing but digits and padding.
#[inline]
pub fn decode_line(text: &[u8], secret: bool, out: &mut Vec<u8>) -> Option<()> {
    let padding = text.iter().rev().take_while(|byte| **byte == b'=').count();
    if padding > 2 || (padding > 0 && !text.len().is_multiple_of(4)) {
        return None;
    }
    let (bare, start) = (&text[..text.len() - padding], out.len());
    // base64-simd would reserve just enough, and so copy all of `out` at each call.
    out.reserve(bare.len() * 3 / 4);
    let valid = if secret {
        out.resize(start + bare.len() * 3 / 4, 0);
        // The branch tells only which alphabet the caller used.
        Base64Unpadded::decode(bare, &mut out[start..]).is_ok()
            || Base64UrlUnpadded::decode(bare, &mut out[start..]).is_ok()
    } else {
        STANDARD_NO_PAD.decode_append(bare, out).is_ok()
            || URL_SAFE_NO_PAD.decode_append(bare, out).is_ok()
    };
    if !valid {
        out.truncate(start);
    }
    valid.then_some(())
}

pub(crate) fn append(bytes: &[u8], secret: bool, out: &mut Vec<u8>) {
    out.reserve(Base64::encoded_len(bytes));
    if !secret {
        return STANDARD.encode_append(bytes, out);
    }
    let start = out.len();
    out.resize(start + Base64::encoded_len(bytes), 0);
    Base64::encode(bytes, &mut out[start..]).expect("the room was just made");
}

//! Base64: vectorised for ordinary fields, free of table look-ups for secret ones.

use base64_simd::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use base64ct::{Base64, Base64Unpadded, Base64UrlUnpadded, Encoding};
use zeroize::Zeroizing;

/// Reads either alphabet, padded or not. A `secret` is decoded in constant time.
///
/// Line breaks are skipped, as `base64` and MIME write them. They are looked for only on failure.
pub fn decode(text: &str, secret: bool) -> Option<Vec<u8>> {
    decode_line(text, secret).or_else(|| {
        let mut joined = Zeroizing::new(String::with_capacity(text.len()));
        joined.extend(text.split(['\r', '\n']));
        decode_line(&joined, secret)
    })
}

fn decode_line(text: &str, secret: bool) -> Option<Vec<u8>> {
    let bare = text.trim_end_matches('=');
    let padding = text.len() - bare.len();
    if padding > 2 || (padding > 0 && !text.len().is_multiple_of(4)) {
        return None;
    }
    if !secret {
        let standard = STANDARD_NO_PAD.decode_to_vec(bare);
        return standard
            .or_else(|_| URL_SAFE_NO_PAD.decode_to_vec(bare))
            .ok();
    }
    // The branch tells only which alphabet the caller used.
    let mut bytes = vec![0; bare.len() * 3 / 4];
    let valid = Base64Unpadded::decode(bare, &mut bytes).is_ok()
        || Base64UrlUnpadded::decode(bare, &mut bytes).is_ok();
    valid.then_some(bytes)
}

pub(crate) fn append(bytes: &[u8], secret: bool, out: &mut Vec<u8>) {
    if !secret {
        return STANDARD.encode_append(bytes, out);
    }
    let start = out.len();
    out.resize(start + Base64::encoded_len(bytes), 0);
    Base64::encode(bytes, &mut out[start..]).expect("the room was just made");
}

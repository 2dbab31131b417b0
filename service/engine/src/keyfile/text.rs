//! Text as editors save it, and secrets written in hex or base64.
//!
//! Digits are decoded in constant time. The tests for separators give the same answer for every
//! digit, so they show the layout of a file and nothing of its secret.

use eccd_proto::json::base64;
use encoding_rs::{CoderResult, UTF_8};
use zeroize::Zeroizing;

use super::Secret;

/// UTF-8, or the UTF-16 that a byte order mark announces, in a buffer that never moves. The mark is
/// dropped, and bytes that are not text become U+FFFD.
pub fn decode(file: &[u8]) -> Zeroizing<String> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length(file.len());
    let mut text = Zeroizing::new(String::with_capacity(room.expect("the file is in memory")));
    let (outcome, ..) = decoder.decode_to_string(file, &mut text, true);
    assert_eq!(
        outcome,
        CoderResult::InputEmpty,
        "there is room for any text"
    );
    text
}

/// The text of a file whose contents are ASCII. NUL is padding, and is dropped. Any other character
/// becomes a space: it can stand only in a comment, or be an editor's white space.
pub fn to_ascii(file: &[u8]) -> Zeroizing<String> {
    let mut text = Zeroizing::new(String::with_capacity(file.len()));
    let ascii = |character: char| if character.is_ascii() { character } else { ' ' };
    text.extend(
        decode(file)
            .chars()
            .filter(|&character| character != '\0')
            .map(ascii),
    );
    text
}

/// The lines of a file, trimmed.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim_ascii)
}

/// The lines that are neither blank nor `#` comments, trimmed.
pub fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    lines(text).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The [`content_lines`] as one text, in a buffer that never moves.
pub fn without_comments(text: &str) -> Zeroizing<String> {
    let mut kept = Zeroizing::new(String::with_capacity(text.len() + 1));
    kept.extend(content_lines(text).flat_map(|line| [line, "\n"]));
    kept
}

/// The one word of a client's token file, which may stand in quotes or after `Bearer`.
pub fn token(file: &[u8]) -> Option<Zeroizing<String>> {
    let text = to_ascii(file);
    let words = content_lines(&text).flat_map(str::split_ascii_whitespace);
    let mut words = words.peekable();
    words.next_if(|word| word.eq_ignore_ascii_case("bearer"));
    let word = words.next()?.trim_matches(['"', '\'']);
    let is_token = words.next().is_none() && word.bytes().all(|byte| byte.is_ascii_graphic());
    is_token.then(|| Zeroizing::new(word.into()))
}

/// Joins the pieces without their white space, in a buffer that never moves.
fn squeeze<'a>(pieces: impl Iterator<Item = &'a str>, capacity: usize) -> Zeroizing<String> {
    let mut joined = Zeroizing::new(String::with_capacity(capacity));
    joined.extend(pieces.flat_map(str::split_ascii_whitespace));
    joined
}

/// Hex in either case, perhaps wrapped, with colons between bytes or `0x` in front.
pub fn decode_hex(text: &str) -> Option<Secret> {
    let digits = squeeze(
        content_lines(text).flat_map(|line| line.split(':')),
        text.len(),
    );
    let prefixed = matches!(digits.as_bytes().get(1), Some(b'x' | b'X')) && digits.starts_with('0');
    let digits = &digits[if prefixed { 2 } else { 0 }..];
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    base16ct::mixed::decode(digits, &mut bytes).ok()?;
    (!bytes.is_empty()).then_some(bytes)
}

/// Base64 in either alphabet, padded or not, wrapped at any width. A written-out `\n`, as in an
/// environment variable or a JSON string, counts as a line break.
pub fn decode_base64(text: &str) -> Option<Secret> {
    let text = without_comments(text);
    let pieces = text
        .split('\\')
        .enumerate()
        .map(|(index, piece)| match index {
            0 => piece,
            _ => piece.strip_prefix(['n', 'r']).unwrap_or(piece),
        });
    let digits = squeeze(pieces, text.len());
    base64::decode(digits.trim_end_matches('='), true).map(Zeroizing::new)
}

/// Lower-case hex and a newline.
pub fn hex_line(bytes: &[u8]) -> Zeroizing<String> {
    let mut line = Zeroizing::new(String::with_capacity(2 * bytes.len() + 1));
    line.push_str(&Zeroizing::new(base16ct::lower::encode_string(bytes)));
    line.push('\n');
    line
}

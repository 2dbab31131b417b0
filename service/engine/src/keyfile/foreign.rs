//! Names the files that people hand in for a key or a signature, and that are neither.

use super::{KeyFileError, pem, text};

/// How a text starts, what it then is, and the command that converts it.
#[rustfmt::skip]
const OPENINGS: [(&str, &str, Option<&str>); 6] = [
    ("PuTTY-", "a PuTTY key", Some("puttygen FILE -O private-openssh-new -o NEW")),
    ("---- BEGIN SSH2", "an RFC 4716 key", Some("ssh-keygen -i -f FILE")),
    ("AGE-SECRET-KEY-", "an age key", None),
    ("untrusted comment:", "a minisign or signify file", None),
    ("version https://git-lfs", "a Git LFS pointer", Some("git lfs pull")),
    ("<", "HTML or XML", None),
];

pub(super) fn by_opening(text: &str) -> Option<(&'static str, Option<&'static str>)> {
    let found = OPENINGS.iter().find(|(start, ..)| text.starts_with(start));
    found.map(|&(_, what, command)| (what, command))
}

/// What a file is, in a few words that quote no secret.
pub fn describe(file: &[u8]) -> String {
    let contents = text::without_comments(&text::to_ascii(file));
    let is_odd = |character: char| {
        character == char::REPLACEMENT_CHARACTER
            || character.is_control() && !character.is_whitespace()
    };
    if let Some((what, _)) = by_opening(&contents) {
        return what.into();
    }
    if let Some(label) = pem::first_label(&contents) {
        return format!("a PEM block labelled {label}");
    }
    match file {
        [0x1f, 0x8b, ..] => "a gzip file",
        [b'P', b'K', 3, 4, ..] => "a zip file",
        _ if !text::decode(file).contains(is_odd) => match contents.as_bytes() {
            [] => "empty",
            [b'{' | b'[', ..] => "JSON",
            _ => "text that is neither hex nor base64",
        },
        [0xff, 0xfe, ..] => {
            "binary data that was saved as UTF-16 text, as PowerShell's `>` does, which destroys it"
        }
        _ => "binary data",
    }
    .into()
}

/// The error for a file in which no key was found.
pub(super) fn name(file: &[u8], contents: &str) -> KeyFileError {
    match by_opening(contents) {
        Some((what, Some(command))) => KeyFileError::NeedsConversion { what, command },
        _ => KeyFileError::NoKey(describe(file)),
    }
}

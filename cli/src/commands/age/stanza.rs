//! The stanza, in which age and a plugin speak: a line of words, and a body in base64.

use std::io::{BufRead, Read};

use base64ct::{Base64Unpadded, Encoding};
use eccd_engine::keyfile::Secret;
use zeroize::Zeroizing;

use crate::failure::{Failure, Result};
use crate::output::print;

/// A body ends with its first line that is shorter.
const COLUMNS: usize = 64;
/// Of all that age sends. The longest stanzas, the post-quantum ones, take under 2 KiB each.
const MAX_INPUT_MIB: u64 = 16;

pub struct Stanza {
    /// The command or the type, then its arguments; never empty.
    pub words: Vec<String>,
    pub body: Secret,
}

/// age, at the other end of the standard streams.
pub struct Client<R>(std::io::Take<R>);

pub fn malformed(what: &str) -> Failure {
    Failure::usage(format!("age sent {what}"))
}

impl<R: BufRead> Client<R> {
    pub fn new(input: R) -> Self {
        Self(Read::take(input, MAX_INPUT_MIB << 20))
    }

    fn line(&mut self) -> Result<Zeroizing<String>> {
        let mut line = Zeroizing::new(String::new());
        (self.0.read_line(&mut line)).map_err(|error| Failure::cannot_read("from age", &error))?;
        match (line.pop(), self.0.limit()) {
            (Some('\n'), _) => Ok(line),
            (_, 0) => Err(malformed(&format!("more than {MAX_INPUT_MIB} MiB"))),
            _ => Err(malformed("less than a whole stanza")),
        }
    }

    pub fn read(&mut self) -> Result<Stanza> {
        let line = self.line()?;
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_graphic());
        let words = line.strip_prefix("-> ").map(|words| words.split(' '));
        let words = words.filter(|words| words.clone().all(is_word));
        let words = words.ok_or_else(|| malformed("a line that starts no stanza"))?;
        let mut text = Zeroizing::new(String::new());
        let last_length = loop {
            let line = self.line()?;
            text.push_str(&line);
            if line.len() != COLUMNS {
                break line.len();
            }
        };
        let body = Base64Unpadded::decode_vec(&text).ok().map(Secret::new);
        let body = body.filter(|_| last_length < COLUMNS);
        Ok(Stanza {
            words: words.map(String::from).collect(),
            body: body.ok_or_else(|| malformed("a body that is not canonical base64"))?,
        })
    }

    /// Sends a command, and waits for its answer. None of ours depends on what that says.
    pub fn tell(&mut self, words: &str, body: &[u8]) -> Result<()> {
        write(words, body)?;
        self.read().map(drop)
    }
}

pub fn write(words: &str, body: &[u8]) -> Result<()> {
    let body = Zeroizing::new(Base64Unpadded::encode_string(body));
    let mut text = Zeroizing::new(format!("-> {words}\n"));
    for start in (0..=body.len()).step_by(COLUMNS) {
        text.push_str(&body[start..body.len().min(start + COLUMNS)]);
        text.push('\n');
    }
    print(text.as_bytes())
}

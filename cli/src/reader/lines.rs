//! Cutting text into lines.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::Input;

/// The server's default limit on a request.
pub const MAX_LINE_BYTES: usize = 32 << 20;
pub const TOO_LONG: &str = "the line is longer than 32 MiB";
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// The end-of-file mark of DOS, which `copy a+b` appends.
const CTRL_Z: u8 = 0x1a;

/// How far a list of any bytes is searched for an LF.
const FIRST_BYTES: u64 = 64 << 10;

pub enum Line {
    /// Where it stands in the buffer, without its ending.
    Text(Range<usize>),
    TooLong,
}

/// A line ends in LF, in CR, or in any number of CRs and an LF, as converting twice leaves it.
pub struct Lines<R> {
    input: BufReader<R>,
    /// Of the line that was read last, from 1.
    pub number: u64,
    /// A CR before this byte ends no line.
    pub joiner: Option<u8>,
    pub keeps_ctrl_z: bool,
    /// A CR within a line is part of it.
    keeps_returns: bool,
    /// CRs that were read in search of an LF. Each is an empty line.
    held: usize,
    /// The rest of a line that is too long is still to be passed over.
    unfinished: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: BufReader::with_capacity(64 << 10, input),
            number: 0,
            joiner: None,
            keeps_ctrl_z: false,
            keeps_returns: false,
            held: 0,
            unfinished: false,
        }
    }

    /// Appends the next line, with its ending, to `raw`.
    pub fn next(&mut self, raw: &mut Vec<u8>) -> io::Result<Option<Line>> {
        while self.unfinished {
            self.read(&mut Vec::new())?;
        }
        let start = raw.len();
        let end = self.read(raw)?;
        if raw.len() == start {
            return Ok(None);
        }
        self.number += 1;
        if end - start > MAX_LINE_BYTES {
            raw.truncate(start);
            return Ok(Some(Line::TooLong));
        }
        // Files that were joined keep their marks.
        let mark = if raw[start..end].starts_with(BOM) {
            BOM.len()
        } else {
            0
        };
        Ok(Some(Line::Text(start + mark..end)))
    }

    /// Gives the place in `raw` where the line's ending starts.
    fn read(&mut self, raw: &mut Vec<u8>) -> io::Result<usize> {
        let start = raw.len();
        self.unfinished = false;
        if self.held > 0 {
            self.held -= 1;
            raw.push(b'\r');
            return Ok(start);
        }
        while raw.len() - start <= MAX_LINE_BYTES {
            let block = self.input.fill_buf()?;
            if block.is_empty() {
                if !self.keeps_ctrl_z {
                    raw.truncate(start + length_without(CTRL_Z, &raw[start..]));
                }
                return Ok(start + length_without(b'\r', &raw[start..]));
            }
            let found = find_ending(block, self.keeps_returns);
            let taken = found.map_or(block.len(), |at| at + 1);
            raw.extend_from_slice(&block[..taken]);
            self.input.consume(taken);
            let end = raw.len() - 1;
            if found.is_some() && (raw[end] == b'\n' || self.finish_ending(raw)?) {
                return Ok(start + length_without(b'\r', &raw[start..end]));
            }
        }
        self.unfinished = true;
        Ok(raw.len())
    }

    /// After a CR: takes what belongs to it, and says whether it ends the line.
    fn finish_ending(&mut self, raw: &mut Vec<u8>) -> io::Result<bool> {
        let mut more = 0;
        let next = loop {
            match self.input.fill_buf()?.first().copied() {
                Some(b'\r') if more < MAX_LINE_BYTES => more += 1,
                next => break next,
            }
            self.input.consume(1);
        };
        let joins = next.is_some() && next == self.joiner;
        if next == Some(b'\n') || joins {
            raw.resize(raw.len() + more, b'\r');
        } else {
            self.held = more;
        }
        if next == Some(b'\n') {
            raw.push(b'\n');
            self.input.consume(1);
        }
        Ok(!joins)
    }

    /// False if `next` may have to wait.
    pub fn has_ready(&self) -> bool {
        find_ending(self.input.buffer(), self.keeps_returns).is_some()
    }
}

impl Lines<Input> {
    /// Lines that may hold any byte but LF. CR ends them only in a file that starts with no LF.
    pub fn of_any_bytes(text: Input) -> io::Result<Self> {
        let (mut text, mut first) = (BufReader::new(text), Vec::new());
        text.by_ref()
            .take(FIRST_BYTES)
            .read_until(b'\n', &mut first)?;
        let has_return = first[..length_without(b'\r', &first)].contains(&b'\r');
        Ok(Self {
            keeps_ctrl_z: true,
            keeps_returns: first.ends_with(b"\n") || !has_return,
            ..Self::new(Box::new(Cursor::new(first).chain(text)))
        })
    }

    /// `read` is all that `next` has given.
    pub fn start_again(self, read: Vec<u8>) -> Self {
        let rest = io::repeat(b'\r').take(self.held as u64).chain(self.input);
        Self {
            keeps_ctrl_z: self.keeps_ctrl_z,
            keeps_returns: self.keeps_returns,
            ..Self::new(Box::new(Cursor::new(read).chain(rest)))
        }
    }
}

fn find_ending(block: &[u8], keeps_returns: bool) -> Option<usize> {
    match keeps_returns {
        true => memchr(b'\n', block),
        false => memchr2(b'\n', b'\r', block),
    }
}

/// The length of `text` without any `last` at its end.
fn length_without(last: u8, text: &[u8]) -> usize {
    text.iter()
        .rposition(|&byte| byte != last)
        .map_or(0, |at| at + 1)
}

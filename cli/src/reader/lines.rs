//! Cutting text into lines.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use memchr::memchr2;

/// The server's default limit on a request.
pub const MAX_LINE_BYTES: usize = 32 << 20;
pub const TOO_LONG: &str = "the line is longer than 32 MiB";
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// The end-of-file mark of DOS, which `copy a+b` appends.
const CTRL_Z: u8 = 0x1a;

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
                let marks = raw[start..]
                    .iter()
                    .rev()
                    .take_while(|&&byte| byte == CTRL_Z);
                raw.truncate(raw.len() - marks.count());
                return Ok(raw.len());
            }
            let found = memchr2(b'\n', b'\r', block);
            let taken = found.map_or(block.len(), |at| at + 1);
            raw.extend_from_slice(&block[..taken]);
            self.input.consume(taken);
            let end = raw.len() - 1;
            if found.is_some() && (raw[end] == b'\n' || self.finish_ending(raw)?) {
                return Ok(end);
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
        memchr2(b'\n', b'\r', self.input.buffer()).is_some()
    }

    /// What has not been read as lines.
    pub fn into_rest(self) -> impl Read {
        io::repeat(b'\r').take(self.held as u64).chain(self.input)
    }
}

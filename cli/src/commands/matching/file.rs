//! The frame of the three files: a line that names the kind, a line of JSON, the body, and the
//! SHA-256 of all that.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::group::{KEY_BYTES, POINT_BYTES};
use super::tags::Width;
use crate::failure::{Failure, Result};
use crate::files::Source;
use crate::output::{OutArgs, Sink, hex};

const START: &str = "eccd match ";
const VERSION: &str = "1";
const MAX_HEAD_BYTES: u64 = 1 << 20;
const DIGEST_BYTES: usize = 32;

pub trait Head: Serialize + DeserializeOwned {
    const KIND: &str;

    fn body_bytes(&self) -> u64;
}

/// Its body is the points, in ascending order.
#[derive(Serialize, Deserialize)]
pub struct OfferHead {
    pub group: String,
    pub dst: String,
    pub spelling: String,
    pub points: u32,
}

/// Its body is the offer's points, multiplied and in the same order, and then the sorted tags.
#[derive(Serialize, Deserialize)]
pub struct AnswerHead {
    /// The offer's digest.
    pub offer: String,
    pub points: u32,
    pub tags: u32,
}

/// Its body is the inverse of the key, and then the place of each row's point in the offer.
#[derive(Serialize, Deserialize)]
pub struct StateHead {
    pub offer: String,
    pub points: u32,
    /// The list's digest, and how it was read.
    pub list: String,
    pub rows: u32,
    pub csv_column: Option<String>,
    pub input_encoding: Option<String>,
    pub header_line: Option<u64>,
}

/// A place in a state, little-endian.
pub type Place = [u8; 4];

/// Of a row that is blank or has failed. No offer is long enough to have this place.
pub const NO_PLACE: Place = [0xff; 4];

impl Head for OfferHead {
    const KIND: &str = "offer";

    fn body_bytes(&self) -> u64 {
        u64::from(self.points) * POINT_BYTES as u64
    }
}

impl Head for AnswerHead {
    const KIND: &str = "answer";

    fn body_bytes(&self) -> u64 {
        let tags = Width::of(self.points, self.tags).packed_bytes(self.tags);
        u64::from(self.points) * POINT_BYTES as u64 + tags
    }
}

impl Head for StateHead {
    const KIND: &str = "state";

    fn body_bytes(&self) -> u64 {
        KEY_BYTES as u64 + u64::from(self.rows) * size_of::<Place>() as u64
    }
}

fn first_line<H: Head>() -> String {
    format!("{START}{} {VERSION}\n", H::KIND)
}

/// For an offer or an answer.
pub fn create(out: &OutArgs) -> Result<Sink> {
    let sink = out.draft()?;
    match sink.is_terminal() {
        true => Err(
            Failure::usage("the result is binary, and would garble the terminal")
                .hint("name a file"),
        ),
        false => Ok(sink),
    }
}

/// Gives the digest, which is also the file's name in other files.
pub fn write<H: Head>(sink: &mut Sink, head: &H, body: &[&[u8]]) -> Result<String> {
    let json = serde_json::to_string(head).expect("a head is plain data");
    let (head, mut digest) = (format!("{}{json}\n", first_line::<H>()), Sha256::new());
    for part in [head.as_bytes()].iter().chain(body) {
        digest.update(part);
        sink.write(part)?;
    }
    let digest = digest.finalize();
    sink.write(digest)?;
    Ok(hex(&digest))
}

pub fn is_state(path: &Path) -> bool {
    let mut start = first_line::<StateHead>().into_bytes();
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == first_line::<StateHead>().as_bytes()
}

/// A file whose body is still to be read. Until then its head may be damaged.
pub struct Opened<H> {
    pub head: H,
    pub name: String,
    input: BufReader<Source>,
    digest: Sha256,
}

fn damaged(name: &str, how: &str) -> Failure {
    Failure::usage(format!("{name} is damaged: {how}"))
        .hint("get it again; it is binary, so nothing may change its line ends or its encoding")
}

pub fn open<H: Head>(path: &Path) -> Result<Opened<H>> {
    let source = Source::open(path)?;
    let (name, mut input) = (source.to_string(), BufReader::new(source));
    let mut line = || {
        let mut line = Vec::new();
        let read = input
            .by_ref()
            .take(MAX_HEAD_BYTES)
            .read_until(b'\n', &mut line);
        read.map(|_| line)
            .map_err(|error| Failure::cannot_read(&name, &error))
    };
    let (first, kind) = (line()?, H::KIND);
    let words = str::from_utf8(&first)
        .ok()
        .and_then(|first| first.strip_prefix(START)?.trim_end().split_once(' '));
    match words {
        _ if first == first_line::<H>().as_bytes() => {}
        Some((found @ ("offer" | "answer" | "state"), _)) if found != kind => {
            return Err(Failure::usage(format!(
                "{name} is the {found} of a match, not its {kind}"
            ))
            .hint("check the order of the arguments"));
        }
        Some((found, version))
            if found == kind && version != VERSION && version.parse::<u8>().is_ok() =>
        {
            return Err(Failure::usage(format!(
                "{name} has format {version}, and this eccctl reads {VERSION}"
            ))
            .hint("install the version that wrote it"));
        }
        Some(_) => return Err(damaged(&name, "its first line has changed")),
        None => {
            return Err(Failure::usage(format!(
                "{name} is not the {kind} of a match, or is damaged"
            ))
            .hint("check the order of the arguments"));
        }
    }
    let second = line()?;
    let head = serde_json::from_slice(&second)
        .map_err(|_| damaged(&name, "its second line is cut short or changed"))?;
    let digest = Sha256::new_with_prefix(first).chain_update(second);
    Ok(Opened {
        head,
        name,
        input,
        digest,
    })
}

impl<H: Head> Opened<H> {
    /// The body and the file's digest. Memory grows with what arrives, not with what the head claims.
    pub fn read(&mut self) -> Result<(Vec<u8>, String)> {
        let expected = self.head.body_bytes() + DIGEST_BYTES as u64;
        let size = self.input.get_ref().size().unwrap_or(0);
        let mut body = Vec::with_capacity(size.min(expected + 1) as usize);
        let read = self
            .input
            .by_ref()
            .take(expected + 1)
            .read_to_end(&mut body);
        let read = read.map_err(|error| Failure::cannot_read(&self.name, &error))? as u64;
        if read != expected {
            let how = if read < expected {
                "it is cut short"
            } else {
                "it goes on after its end"
            };
            return Err(damaged(&self.name, how));
        }
        let digest = body.split_off(body.len() - DIGEST_BYTES);
        match self.digest.clone().chain_update(&body).finalize()[..] == digest {
            true => Ok((body, hex(&digest))),
            false => Err(damaged(&self.name, "its checksum is wrong")),
        }
    }
}

//! Lists of digests and file names, as sha256sum writes and reads them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base64ct::{Base64, Encoding};
use eccd_ffi::Hash;
use serde_json::json;

use crate::args::Globals;
use crate::digest::Hasher;
use crate::failure::{Exit, Failure, Result, note};
use crate::files::Source;
use crate::output::{OutArgs, Privacy, hex, print, print_line};
use crate::reader::{ReadArgs, Shape};

/// A byte of a name, and the letter that stands for it after a backslash.
const ESCAPES: [(u8, u8); 3] = [(b'\\', b'\\'), (b'\n', b'n'), (b'\r', b'r')];

/// Says on standard error why a file cannot be read, so that the others still are.
fn digest_of(path: &Path, algorithm: Hash) -> Option<Vec<u8>> {
    let digest = Source::open(path)
        .and_then(|mut source| Hasher::Fixed(algorithm).digest(&[], Some(&mut source)));
    digest.inspect_err(|failure| note(&failure.message)).ok()
}

/// A line whose name holds an escape starts with a backslash.
fn line(before: &str, name: &Path, after: &str) -> Vec<u8> {
    let (name, mut escaped) = (name.as_os_str().as_bytes(), Vec::new());
    for byte in name {
        match ESCAPES.iter().find(|(plain, _)| plain == byte) {
            Some(&(_, letter)) => escaped.extend([b'\\', letter]),
            None => escaped.push(*byte),
        }
    }
    let flag = if escaped == name { "" } else { "\\" };
    [
        flag.as_bytes(),
        before.as_bytes(),
        &escaped,
        after.as_bytes(),
        b"\n",
    ]
    .concat()
}

fn unescape(name: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut plain) = (name.iter(), Vec::new());
    while let Some(&byte) = bytes.next() {
        let letter = (byte == b'\\').then(|| bytes.next());
        plain.push(match letter {
            Some(letter) => ESCAPES.iter().find(|(_, known)| Some(known) == letter)?.0,
            None => byte,
        });
    }
    Some(plain)
}

pub fn write(globals: &Globals, files: &[PathBuf], algorithm: Hash, out: &OutArgs) -> Result<()> {
    let (mut sink, mut unread) = (out.open(Privacy::Public)?, 0);
    for path in files {
        match digest_of(path, algorithm) {
            None => unread += 1,
            Some(digest) if globals.json => {
                let entry = json!({"file": path.to_string_lossy(), "digest": Base64::encode_string(&digest)});
                sink.write(format!("{entry}\n"))?;
            }
            Some(digest) => sink.write(line(&format!("{}  ", hex(&digest)), path, ""))?,
        }
    }
    match unread {
        0 => Ok(()),
        _ => Err(Failure::usage(format!(
            "{unread} of {} files could not be read",
            files.len()
        ))),
    }
}

struct Entry {
    algorithm: Hash,
    digest: Vec<u8>,
    path: PathBuf,
}

impl Entry {
    /// `DIGEST  NAME`, `DIGEST *NAME`, or `SHA256 (NAME) = DIGEST`.
    fn parse(line: &[u8], named: Option<Hash>) -> Option<Self> {
        let line = line.trim_ascii_start();
        let (is_escaped, line) = line
            .strip_prefix(b"\\")
            .map_or((false, line), |rest| (true, rest));
        let (first, rest) = line.split_at(line.iter().position(|byte| b" \t(".contains(byte))?);
        let tag = str::from_utf8(first).ok()?.parse::<Hash>().ok();
        let (digits, name) = match (tag, rest) {
            (Some(_), _) => {
                let inner = rest.trim_ascii().strip_prefix(b"(")?;
                let (name, end) = inner.split_at(inner.iter().rposition(|&byte| byte == b')')?);
                (end[1..].trim_ascii().strip_prefix(b"=")?.trim_ascii(), name)
            }
            (None, [b' ' | b'\t', b' ' | b'*', name @ ..] | [b' ' | b'\t', name @ ..]) => {
                (first, name)
            }
            _ => return None,
        };
        let digest = base16ct::mixed::decode_vec(digits).ok()?;
        let fits = |hash: &Hash| {
            hash.digest_len() == digest.len()
                && [named, tag].iter().flatten().all(|said| said == hash)
        };
        let algorithm = Hash::ALL.iter().copied().find(fits)?;
        let name = if is_escaped {
            unescape(name)?
        } else {
            name.into()
        };
        let path = OsStr::from_bytes(&name).into();
        (!name.is_empty()).then_some(Self {
            algorithm,
            digest,
            path,
        })
    }
}

pub fn check(globals: &Globals, sums: &Path, algorithm: Option<Hash>) -> Result<()> {
    let mut reader = ReadArgs::default().open(sums, Shape::List)?;
    reader
        .bar
        .set_draw_target(indicatif::ProgressDrawTarget::hidden());
    let (name, mut checked, mut failed, mut malformed) = (reader.name.clone(), 0, 0, 0);
    while let Some(row) = reader.next()? {
        if row.problem.is_none() && matches!(row.text().trim_ascii(), [] | [b'#', ..]) {
            continue;
        }
        let Some(entry) = Entry::parse(row.text(), algorithm) else {
            let kind = algorithm.map_or("SHA-2", Hash::name);
            note(format_args!(
                "{name}, line {}: it is not a {kind} digest and a file name",
                row.line
            ));
            malformed += 1;
            continue;
        };
        let valid = digest_of(&entry.path, entry.algorithm).map(|digest| digest == entry.digest);
        checked += 1;
        failed += u64::from(valid != Some(true));
        let verdict = valid.map_or(": FAILED open or read", |valid| {
            if valid { ": OK" } else { ": FAILED" }
        });
        match globals.json {
            true => print_line(
                json!({"file": entry.path.to_string_lossy(), "valid": valid == Some(true)}),
            )?,
            false => print(line("", &entry.path, verdict))?,
        }
    }
    match (checked, failed + malformed) {
        (0, _) => Err(Failure::usage(format!("{name} lists no file"))
            .hint("`eccctl hash --sums FILE…` writes such a list")),
        (_, 0) => Ok(()),
        (_, bad) => Err(Failure::new(
            Exit::Failed,
            format!("{bad} of {} lines failed", checked + malformed),
        )),
    }
}

//! The files that users hand in. `-` is standard input.

mod encoded;
mod source;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use eccd_engine::keyfile::{MAX_FILE_BYTES, Secret, text};
use zeroize::Zeroizing;

use crate::failure::{Failure, Result};
pub use encoded::{Encoded, first_line};
pub use source::Source;

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// In any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions.iter().any(|end| found.eq_ignore_ascii_case(end))
}

pub fn two_dashes() -> Failure {
    Failure::usage("two inputs would come from standard input").hint("name a file for one of them")
}

pub fn name_of(path: &Path) -> String {
    match is_dash(path) {
        true => "standard input".into(),
        false => path.display().to_string(),
    }
}

/// Whether both paths lead to one regular file.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let identity = |path| {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some((metadata.dev(), metadata.ino()))
    };
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

pub fn directory_of(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Whether two outputs, which need not exist yet, have one name in one directory, or are both `-`.
pub fn is_same_destination(a: &Path, b: &Path) -> bool {
    if is_dash(a) || is_dash(b) {
        return a == b;
    }
    let place = |path: &Path| {
        Some(
            directory_of(path)
                .canonicalize()
                .ok()?
                .join(path.file_name()?),
        )
    };
    place(a).is_some_and(|a| Some(a) == place(b))
}

/// Reads a key or another secret into memory that is wiped.
pub fn read_small(path: &Path) -> Result<Secret> {
    read_small_as(path, name_of(path))
}

/// As [`read_small`], with `name` in place of the path in every message.
pub fn read_small_as(path: &Path, name: String) -> Result<Secret> {
    let mut source = Source::open_as(path, name)?;
    // Never regrown, so no copy is left behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_FILE_BYTES + 64));
    if !source.read_within(MAX_FILE_BYTES, &mut bytes)? {
        let problem = format!("{source} is too large to be a key or another secret");
        return Err(Failure::usage(problem).hint("check the order of the arguments"));
    }
    Ok(bytes)
}

/// Reads a value of up to about `limit` bytes in hex, in base64 or raw.
pub fn read_encoded(path: &Path, limit: usize) -> Result<Vec<u8>> {
    // Hex doubles it, and line ends add to that.
    let file = Source::open(path)?.read_all(limit.saturating_mul(3))?;
    Ok(encoded::decode(&file).unwrap_or(file))
}

/// Hex, base64 or raw bytes; `None` for other text.
pub fn text_or_raw(file: &[u8]) -> Option<Vec<u8>> {
    match encoded::as_text(file) {
        Some(_) => encoded::decode(file),
        None => Some(file.to_vec()),
    }
}

/// Reads a PEM file for TLS, which must have a block whose label ends in `label`.
pub fn read_pem(path: &Path, label: &str) -> Result<Zeroizing<String>> {
    let file = Zeroizing::new(Source::open(path)?.read_all(16 << 20)?);
    let file = text::to_ascii(&file);
    if !file.contains(&format!("{label}-----")) {
        return Err(Failure::usage(format!(
            "{} holds no {label} in PEM",
            name_of(path)
        )));
    }
    Ok(text::without_comments(&file))
}

/// Reads a secret in hex. Other forms are not guessed at, since any text is also a valid secret.
pub fn read_hex(path: &Path) -> Result<Secret> {
    let file = read_small(path)?;
    let bytes = text::decode_hex(&text::to_ascii(&file));
    bytes.ok_or_else(|| {
        Failure::usage(format!("{} is not in hex", name_of(path)))
            .hint("`openssl rand -hex 32` makes such a file, and `xxd -p` converts raw bytes")
    })
}

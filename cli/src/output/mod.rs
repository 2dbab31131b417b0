//! Results: hex or JSON on standard output, or raw bytes in a file.

mod draft;
mod secret_file;

use std::fmt::Display;
use std::fs::{File, Permissions};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use clap::Args;
use eccd_engine::keyfile::{self, KeyFileError, hex_line};
use eccd_proto::json;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use zeroize::Zeroizing;

use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::files;
pub use secret_file::SecretFile;

const OWNER_ONLY: u32 = 0o600;

/// An open output that names itself in errors.
pub struct Sink {
    file: File,
    name: String,
    destination: Option<draft::Destination>,
}

impl Sink {
    /// Unbuffered, so that no copy of a secret stays behind.
    fn stdout() -> Result<Self> {
        let name = "standard output".into();
        match io::stdout().as_fd().try_clone_to_owned() {
            Ok(handle) => Ok(Self {
                file: handle.into(),
                name,
                destination: None,
            }),
            Err(error) => Err(Failure::cannot_write(name, &error)),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.file.is_terminal()
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        (self.file.write_all(bytes.as_ref()))
            .map_err(|error| Failure::cannot_write(&self.name, &error))
    }
}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    Sink::stdout()?.write(text)
}

pub fn print_line(text: impl Display) -> Result<()> {
    print(format!("{text}\n"))
}

pub fn print_json(message: &impl json::Message) -> Result<()> {
    let mut line = Zeroizing::new(json::to_vec(message));
    line.push(b'\n');
    print(line)
}

pub fn hex(bytes: &[u8]) -> String {
    base16ct::lower::encode_string(bytes)
}

pub fn print_verdict(globals: &Globals, response: &impl json::Message, valid: bool) -> Result<()> {
    match globals.json {
        true => print_json(response),
        false => print_line(if valid { "valid" } else { "invalid" }),
    }
}

/// Counts bytes, on standard error if that is a terminal.
pub fn progress_bar(total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{wide_bar} {percent:>3}%  {msg}{bytes_per_sec}, {eta} left",
        None => "{spinner} {msg}{bytes}, {bytes_per_sec}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privacy {
    Public,
    /// Its file is for the owner only.
    Secret,
}

/// One byte string of a job's answer, under its name in the API.
pub type Part<'a> = (&'static str, &'a [u8]);

#[derive(Args, Default)]
pub struct OutArgs {
    /// Write the result to this file, or to standard output for `-`, as raw bytes
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Let --out replace a key file
    #[arg(long, requires = "out")]
    force: bool,
}

impl OutArgs {
    pub fn is_given(&self) -> bool {
        self.out.is_some()
    }

    pub fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !files::is_dash(path))
    }

    fn spare_keys(&self, path: &Path) -> Result<()> {
        match !self.force && holds_private_key(path) {
            true => Err(would_replace(path, "holds a private key")),
            false => Ok(()),
        }
    }

    /// The file, emptied, or else standard output.
    pub fn open(&self, privacy: Privacy) -> Result<Sink> {
        let Some(path) = self.file() else {
            return Sink::stdout();
        };
        self.spare_keys(path)?;
        let mode = if privacy == Privacy::Secret {
            OWNER_ONLY
        } else {
            0o666
        };
        let open = || {
            let mut options = File::options();
            let file = options
                .write(true)
                .create(true)
                .truncate(true)
                .mode(mode)
                .open(path)?;
            if privacy == Privacy::Secret && file.metadata()?.is_file() {
                file.set_permissions(Permissions::from_mode(mode))?;
            }
            Ok(file)
        };
        let name = path.display().to_string();
        let file = open().map_err(|error| Failure::cannot_write(&name, &error))?;
        Ok(Sink {
            file,
            name,
            destination: None,
        })
    }

    /// Shows a job's answer. A lone part is a line of hex, and several are a named line each.
    /// `--out` takes the first part as raw bytes.
    pub fn show(
        &self,
        globals: &Globals,
        response: &impl json::Message,
        privacy: Privacy,
        mut parts: &[Part<'_>],
    ) -> Result<()> {
        let named = parts.len() > 1;
        if let (Some(_), [(_, first), rest @ ..]) = (&self.out, parts) {
            if self.file().is_none() && (named || globals.json) {
                return Err(
                    Failure::usage("raw bytes and text cannot share standard output")
                        .hint("give --out the name of a file"),
                );
            }
            write_raw(self.open(privacy)?, first)?;
            parts = rest;
        }
        if globals.json {
            return print_json(response);
        }
        for (name, bytes) in parts {
            if named {
                print(format!("{name} "))?;
            }
            print(hex_line(bytes))?;
        }
        Ok(())
    }
}

fn write_raw(mut sink: Sink, bytes: &[u8]) -> Result<()> {
    let printable = |text: &str| {
        text.chars()
            .all(|c| !c.is_control() || "\t\r\n".contains(c))
    };
    if sink.is_terminal() && !str::from_utf8(bytes).is_ok_and(printable) {
        return Err(
            Failure::usage("the result is binary, and would garble the terminal")
                .hint("leave out --out to get hex, or name a file"),
        );
    }
    sink.write(bytes)
}

pub fn is_owner_only(path: &Path) -> bool {
    let metadata = path.metadata();
    metadata.is_ok_and(|metadata| metadata.permissions().mode() & 0o077 == 0)
}

pub fn holds_private_key(path: &Path) -> bool {
    let file = path.is_file().then(|| files::read_small(path).ok());
    file.flatten()
        .is_some_and(|file| match keyfile::read_private(&file, None) {
            // Hex has no type, and is what public results look like too, but for their mode.
            Ok(key) => key.key_type().is_some() || is_owner_only(path),
            Err(KeyFileError::PassphraseNeeded) => true,
            // So is any file with two objects of JSON called, such as an offer.
            Err(KeyFileError::SeveralKeys) => {
                let text = keyfile::text::to_ascii(&file);
                ["PRIVATE KEY", "\"kty\"", "\"private_key\""]
                    .iter()
                    .any(|word| text.contains(word))
            }
            Err(_) => false,
        })
}

fn would_replace(path: &Path, state: &str) -> Failure {
    Failure::usage(format!("{} {state}", path.display()))
        .hint("choose another name, or pass --force to replace it")
}

//! Opening a private key file, with its passphrase if it has one.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;
use eccd_engine::algorithm::{Algorithm, PrivateKey, Purpose};
use eccd_engine::keyfile::{self, KeyFileError, PrivateKeyFile, Secret, choose_algorithm};
use zeroize::Zeroizing;

use super::key_failure;
use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::files;

#[derive(Args)]
pub struct PassphraseArgs {
    /// A file whose first line opens an encrypted key [default: ask on the terminal]
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

impl PassphraseArgs {
    /// The passphrase as it was typed, or else its whole file.
    fn read(&self, name: &str) -> Result<Secret> {
        if let Some(path) = &self.passphrase_file {
            return files::read_small(path);
        }
        let prompt = || rpassword::prompt_password(format!("Passphrase for {name}: ")).ok();
        let typed = io::stderr().is_terminal().then(prompt).flatten();
        typed
            .map(|typed| Zeroizing::new(typed.into_bytes()))
            .ok_or_else(|| {
                Failure::from(KeyFileError::PassphraseNeeded)
                    .about(name)
                    .hint("pass --passphrase-file FILE")
            })
    }

    /// Parses the private key in `file`, which came from `path`.
    pub fn unlock(&self, path: &Path, file: &[u8]) -> Result<PrivateKeyFile> {
        let name = files::name_of(path);
        let key = match keyfile::read_private(file, None) {
            Err(KeyFileError::PassphraseNeeded) => decrypt(file, &self.read(&name)?),
            key => key.map_err(Failure::from),
        };
        let key = key.map_err(|failure| failure.about(&name))?;
        if key.is_bare() && others_can_read(path) {
            let problem = "others can read this file, and a bare key does not say whether it is private or public";
            return Err(Failure::usage(problem).about(&name).hint(
                "a public key must not be used as a private one; if this is the private key, `chmod 600` its file",
            ));
        }
        Ok(key)
    }

    /// Reads a private key and derives its public key.
    pub fn load(
        &self,
        globals: &Globals,
        path: &Path,
        asked: Option<Algorithm>,
        purpose: Option<Purpose>,
    ) -> Result<PrivateKey> {
        self.load_read(globals, path, &files::read_small(path)?, asked, purpose)
    }

    /// As [`Self::load`], for a `file` that has been read: standard input can be only once.
    pub fn load_read(
        &self,
        globals: &Globals,
        path: &Path,
        file: &[u8],
        asked: Option<Algorithm>,
        purpose: Option<Purpose>,
    ) -> Result<PrivateKey> {
        let file = self.unlock(path, file)?;
        let engine = globals.engine()?;
        choose_algorithm(file.key_type(), asked, purpose)
            .and_then(|algorithm| file.load(&engine, algorithm))
            .map_err(|error| key_failure(error, &files::name_of(path)))
    }
}

/// Standard input may be a file too. A pipe or a terminal has no mode that tells.
fn others_can_read(path: &Path) -> bool {
    let metadata = match files::is_dash(path) {
        true => (io::stdin().as_fd().try_clone_to_owned())
            .and_then(|stdin| File::from(stdin).metadata()),
        false => path.metadata(),
    };
    metadata.is_ok_and(|metadata| metadata.is_file() && metadata.mode() & 0o044 != 0)
}

/// Only the key can tell which bytes of `given` it was encrypted under: the first line as text, that
/// without white space at its ends, or the line's bytes, with the CR that OpenSSL keeps or without.
fn decrypt(file: &[u8], given: &[u8]) -> Result<PrivateKeyFile> {
    let line = files::first_line(given);
    let up_to = |ends: &[u8]| {
        given
            .split(|byte| ends.contains(byte))
            .next()
            .unwrap_or_default()
    };
    let (bytes, as_openssl) = (up_to(b"\r\n"), up_to(b"\n\0"));
    let readings = [
        &line,
        line.trim_ascii(),
        bytes,
        bytes.trim_ascii(),
        as_openssl,
    ];
    for (i, passphrase) in readings.iter().enumerate() {
        if readings[..i].contains(passphrase) {
            continue;
        }
        match keyfile::read_private(file, Some(passphrase)) {
            Err(KeyFileError::WrongPassphrase) => {}
            key => return Ok(key?),
        }
    }
    Err(
        match String::from_utf8_lossy(&line).contains(char::REPLACEMENT_CHARACTER) {
            true => Failure::usage(
                "the passphrase's file is not UTF-8, and its bytes do not open the key",
            )
            .hint("save that file as UTF-8, or type the passphrase"),
            false => KeyFileError::WrongPassphrase.into(),
        },
    )
}

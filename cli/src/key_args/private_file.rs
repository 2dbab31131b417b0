//! Opening a private key file, with its passphrase if it has one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use eccd::algorithm::{Algorithm, PrivateKey, Purpose};
use eccd::keyfile::{self, KeyFileError, PrivateKeyFile, Secret, choose_algorithm};
use zeroize::Zeroizing;

use super::key_failure;
use crate::args::Globals;
use crate::failure::{Failure, Result, note};
use crate::files;
use crate::output::is_owner_only;

#[derive(Args)]
pub struct PassphraseArgs {
    /// A file whose first line opens an encrypted key [default: ask on the terminal]
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

impl PassphraseArgs {
    fn read(&self, name: &str) -> Result<Secret> {
        if let Some(path) = &self.passphrase_file {
            return Ok(files::first_line(&files::read_small(path)?));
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
            key => key,
        };
        let key = key.map_err(|error| Failure::from(error).about(&name))?;
        // Only its mode tells a private key in hex from a public one.
        if key.key_type().is_none() && path.is_file() && !is_owner_only(path) {
            note(format_args!(
                "warning: {name} is taken for a private key, though others can read it"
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
        let file = self.unlock(path, &files::read_small(path)?)?;
        let engine = globals.engine()?;
        choose_algorithm(file.key_type(), asked, purpose)
            .and_then(|algorithm| file.load(&engine, algorithm))
            .map_err(|error| key_failure(error, &files::name_of(path)))
    }
}

/// White space around a passphrase may be part of it or an editor's, and only the key can tell.
fn decrypt(file: &[u8], passphrase: &[u8]) -> Result<PrivateKeyFile, KeyFileError> {
    match keyfile::read_private(file, Some(passphrase)) {
        Err(KeyFileError::WrongPassphrase) if passphrase.trim_ascii().len() < passphrase.len() => {
            keyfile::read_private(file, Some(passphrase.trim_ascii()))
        }
        key => key,
    }
}

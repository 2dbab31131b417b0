//! The admin token lives in its file alone, so restoring a backup never revives an old one.

use std::io::ErrorKind;
use std::path::PathBuf;

use eccd_engine::keyfile::text;
use zeroize::Zeroizing;

use super::Paths;
use crate::custody::store::{StoreConfig, StoreError, files};
use crate::primitives::digest;
use crate::token_text::{Digest, is_secret, new_secret};

const MIN_CHARACTERS: usize = 16;

#[derive(Clone)]
pub(crate) struct AdminTokenFile(pub PathBuf);

fn new_line() -> Zeroizing<String> {
    Zeroizing::new([&new_secret(), "\n"].concat())
}

impl AdminTokenFile {
    pub fn read_or_create(&self) -> Result<Digest, StoreError> {
        files::create_if_missing(&self.0, new_line().as_bytes())?;
        self.read()
    }

    /// Whether it has the form of the tokens that eccd makes, which it does only for a store.
    pub fn was_made_by_eccd(&self) -> bool {
        let file = files::read_secret(&self.0).ok().flatten();
        file.is_some_and(|file| str::from_utf8(file.trim_ascii()).is_ok_and(is_secret))
    }

    pub fn read(&self) -> Result<Digest, StoreError> {
        let missing = || StoreError::file("read", &self.0)(ErrorKind::NotFound.into());
        let file = text::to_ascii(&files::read_secret(&self.0)?.ok_or_else(missing)?);
        let token = file.trim_ascii().as_bytes();
        if token.len() < MIN_CHARACTERS || !token.iter().all(u8::is_ascii_graphic) {
            return Err(StoreError::MalformedAdminToken(self.0.clone()));
        }
        Ok(digest(token))
    }
}

/// Writes a new admin token over the old one, and returns its file. Running servers follow.
pub fn replace_admin_token(config: &StoreConfig) -> Result<PathBuf, StoreError> {
    let path = Paths::of(config)?.admin_token;
    // With a mistyped path, the old token would stay valid while the command seemed to succeed.
    let path = path
        .canonicalize()
        .map_err(StoreError::file("replace", &path))?;
    files::replace(&path, new_line().as_bytes())?;
    Ok(path)
}

//! A public key given on the command line or in a file.

use std::path::Path;

use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_engine::keyfile::{self, KeyFileError, PublicKeyFile};

use super::key_failure;
use crate::failure::{Failure, Result};
use crate::files::{self, Encoded};

pub struct GivenPublic {
    /// What is known of the key. Its bytes have been taken out.
    file: PublicKeyFile,
    pub bytes: Vec<u8>,
    pub name: String,
}

impl GivenPublic {
    fn new(mut file: PublicKeyFile, name: &str) -> Self {
        Self {
            bytes: std::mem::take(&mut file.bytes),
            file,
            name: name.into(),
        }
    }

    /// The raw key, or its SPKI.
    fn inline(value: &Encoded) -> Self {
        let typed = keyfile::read_public(&value.0)
            .ok()
            .filter(|key| key.key_type.is_some());
        Self::new(
            typed.unwrap_or_else(|| PublicKeyFile::bare(&value.0)),
            "the public key",
        )
    }

    pub fn read(value: Option<&Encoded>, path: Option<&Path>) -> Result<Option<Self>> {
        let one = |file: &[u8]| keyfile::read_public(file).map(|key| vec![key]);
        Ok(Self::read_with(value, path, one)?.pop())
    }

    /// As [`Self::read`], but the file may hold a set of keys.
    pub fn read_set(value: Option<&Encoded>, path: Option<&Path>) -> Result<Vec<Self>> {
        Self::read_with(value, path, keyfile::read_verifying_keys)
    }

    fn read_with(
        value: Option<&Encoded>,
        path: Option<&Path>,
        read: impl Fn(&[u8]) -> Result<Vec<PublicKeyFile>, KeyFileError>,
    ) -> Result<Vec<Self>> {
        let Some(path) = path else {
            return Ok(value.map(Self::inline).into_iter().collect());
        };
        let name = files::name_of(path);
        let keys = read(&files::read_small(path)?);
        let keys = keys.map_err(|error| Failure::from(error).about(&name))?;
        keys.into_iter()
            .map(|key| Self::new(key, &name).plain())
            .collect()
    }

    /// As [`Self::read`], but the file may also hold any bytes in base64 or raw.
    pub fn read_any(value: Option<&Encoded>, path: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Self::read(value, None);
        };
        let (file, name) = (files::read_small(path)?, files::name_of(path));
        // Only a typed key is believed: what passes for hex among comments may be raw bytes.
        let key = match (keyfile::read_public(&file), files::text_or_raw(&file)) {
            (Ok(key), _) if key.key_type.is_some() => key,
            (Err(error @ KeyFileError::NotPublic), _) | (Err(error), None) => {
                return Err(Failure::from(error).about(name));
            }
            (_, Some(bytes)) => PublicKeyFile::bare(&bytes),
            (Ok(key), None) => key,
        };
        Ok(Some(Self::new(key, &name)))
    }

    /// Refuses a key that is known to be encoded, which would pass for some other point.
    fn plain(self) -> Result<Self> {
        match self.file.is_encoded {
            true => Err(Failure::usage("it holds an encoded key, not a plain one")
                .about(self.name)
                .hint("pass its --encoding, or use `eccctl point decode`")),
            false => Ok(self),
        }
    }

    /// Refuses a standard key file, which would be decoded to some other point.
    pub fn encoded(self) -> Result<Self> {
        let Some(key_type) = self.file.key_type else {
            return Ok(self);
        };
        let problem = format!("it holds a plain {key_type} key, not an encoded one");
        Err(Failure::usage(problem)
            .about(self.name)
            .hint("keygen, pubkey and `point encode` print one when given --encoding"))
    }

    /// The algorithm `asked` for if the key fits it, or else the only one that it fits.
    pub fn algorithm(&self, asked: Option<Algorithm>, purpose: Purpose) -> Result<Algorithm> {
        (self.file.choose_algorithm(asked, Some(purpose)))
            .map_err(|error| key_failure(error, &self.name))
    }
}

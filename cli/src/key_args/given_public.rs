//! A public key given on the command line or in a file.

use std::path::Path;

use eccd::algorithm::{Algorithm, Purpose};
use eccd::keyfile::{self, KeyFileError, KeyType, choose_algorithm};

use super::key_failure;
use crate::failure::{Failure, Result};
use crate::files::{self, Encoded};

pub struct GivenPublic {
    key_type: Option<KeyType>,
    pub bytes: Vec<u8>,
    pub name: String,
}

impl GivenPublic {
    pub fn read(value: Option<&Encoded>, path: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Ok(value.map(|value| Self {
                key_type: None,
                bytes: value.0.clone(),
                name: "the public key".into(),
            }));
        };
        let name = files::name_of(path);
        let file = keyfile::read_public(&files::read_small(path)?);
        let file = file.map_err(|error| Failure::from(error).about(&name))?;
        Ok(Some(Self {
            key_type: file.key_type,
            bytes: file.bytes,
            name,
        }))
    }

    /// As [`Self::read`], but the file may also hold any bytes in base64 or raw.
    pub fn read_any(value: Option<&Encoded>, path: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Self::read(value, None);
        };
        let (file, name) = (files::read_small(path)?, files::name_of(path));
        // Only a typed key is believed: what passes for hex among comments may be raw bytes.
        let (key_type, bytes) = match (keyfile::read_public(&file), files::text_or_raw(&file)) {
            (Ok(key), _) if key.key_type.is_some() => (key.key_type, key.bytes),
            (Err(error @ KeyFileError::NotPublic), _) | (Err(error), None) => {
                return Err(Failure::from(error).about(name));
            }
            (_, Some(bytes)) => (None, bytes),
            (Ok(key), None) => (None, key.bytes),
        };
        Ok(Some(Self {
            key_type,
            bytes,
            name,
        }))
    }

    /// Refuses a standard key file, which would be decoded to some other point.
    pub fn encoded(self) -> Result<Self> {
        let Some(key_type) = self.key_type else {
            return Ok(self);
        };
        let problem = format!("it holds a plain {key_type} key, not an encoded one");
        Err(Failure::usage(problem)
            .about(self.name)
            .hint("keygen, pubkey and `point encode` print one when given --encoding"))
    }

    /// The algorithm `asked` for if the key fits it, or else the only one that it fits.
    pub fn algorithm(&self, asked: Option<Algorithm>, purpose: Purpose) -> Result<Algorithm> {
        choose_algorithm(self.key_type, asked, Some(purpose))
            .map_err(|error| key_failure(error, &self.name))
    }
}

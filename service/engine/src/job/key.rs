//! A job's key: a stored one by name, or one that the request carries.

use std::sync::Arc;

use eccd_ffi::Key;

use super::Context;
use super::candidates::Candidates;
use super::fields::unused;
use super::input::{Input, Wiped};
use crate::algorithm::{Algorithm, PrivateKey};
use crate::error::{Error, Reason, Result};
use crate::keys::{KeySlot, StoredKey, Version};

/// The fields of a request that choose its key.
pub struct KeyFields {
    pub key: String,
    pub key_version: Option<u32>,
    pub algorithm: String,
    pub inline: Option<Input>,
    /// `private_key` or `public_key`.
    pub inline_name: &'static str,
}

/// Moves the [`KeyFields`] out of a request whose inline key is the field `$inline`.
macro_rules! key_fields {
    ($request:ident.$inline:ident, $cx:ident) => {
        $crate::job::key::KeyFields {
            key: $request.key,
            key_version: $request.key_version,
            algorithm: $request.algorithm,
            inline: $cx.input(stringify!($inline), $request.$inline),
            inline_name: stringify!($inline),
        }
    };
}

pub(super) use key_fields;

pub enum JobKey {
    Stored(Version),
    /// The private or the public key, whichever the job takes.
    Inline(Input),
    Shared(Box<SharedKey>),
}

/// The one inline key of all the rows of a bulk request.
pub struct SharedKey {
    pub algorithm: Algorithm,
    pub rows: usize,
    pub slot: Arc<KeySlot>,
    bytes: Wiped,
}

impl JobKey {
    #[inline]
    pub fn at(&self, row: usize) -> KeyRef<'_> {
        match self {
            Self::Stored(version) => KeyRef::Stored(version),
            Self::Inline(input) => KeyRef::Inline(input.at(row)),
            Self::Shared(key) => KeyRef::Shared(key),
        }
    }

    pub fn version(&self) -> Option<u32> {
        match self {
            Self::Stored(version) => Some(version.number),
            Self::Inline(_) | Self::Shared(_) => None,
        }
    }
}

/// The key of one row.
#[derive(Clone, Copy)]
pub enum KeyRef<'a> {
    Stored(&'a Version),
    Inline(&'a [u8]),
    Shared(&'a SharedKey),
}

impl<'a> KeyRef<'a> {
    pub fn version(self) -> Option<u32> {
        match self {
            Self::Stored(version) => Some(version.number),
            Self::Inline(_) | Self::Shared(_) => None,
        }
    }

    /// For a job that takes a public key.
    pub fn public(self) -> &'a [u8] {
        match self {
            Self::Stored(version) => version.key.public_key(),
            Self::Shared(key) => &key.bytes.0,
            Self::Inline(bytes) => bytes,
        }
    }

    /// For a job that takes a raw private key.
    pub fn secret(self) -> &'a [u8] {
        match self {
            Self::Stored(version) => version.key.secret(),
            Self::Shared(key) => &key.bytes.0,
            Self::Inline(bytes) => bytes,
        }
    }

    /// For a job that takes a loaded private key, which `pick` finds in a key of its family.
    pub fn loaded<K>(self, pick: impl FnOnce(&PrivateKey) -> Option<&K>) -> Key<'a, K> {
        match self {
            Self::Stored(version) => {
                Key::Loaded(pick(&version.key).expect("the key's algorithm chose the task"))
            }
            _ => Key::Raw(self.secret()),
        }
    }
}

enum Source {
    Stored(String, Option<u32>),
    Inline(Algorithm, JobKey),
}

fn stored(version: Version) -> (Algorithm, JobKey) {
    (version.key.algorithm(), JobKey::Stored(version))
}

impl Source {
    #[inline]
    fn choose(
        self,
        cx: &mut Context<'_>,
        choose: fn(&StoredKey, Option<u32>) -> Result<&Version>,
    ) -> Result<(Algorithm, JobKey)> {
        match self {
            Self::Stored(name, number) => cx
                .stored_version(&name, |key| choose(key, number))
                .map(stored),
            Self::Inline(algorithm, key) => Ok((algorithm, key)),
        }
    }
}

impl KeyFields {
    /// Whether the request gives an algorithm and no key at all.
    pub fn is_algorithm_alone(&self) -> bool {
        self.key.is_empty()
            && self.key_version.is_none()
            && self.inline.is_none()
            && !self.algorithm.is_empty()
    }

    #[inline]
    fn source(self, cx: &Context<'_>) -> Result<Source> {
        let (inline, inline_name) = (self.inline, self.inline_name);
        if !self.key.is_empty() {
            unused(inline_name, inline.is_some(), "`key`")?;
            unused(
                "algorithm",
                !self.algorithm.is_empty(),
                "`key`, which has its own",
            )?;
            return Ok(Source::Stored(self.key, self.key_version));
        }
        if self.algorithm.is_empty() && inline.is_none() {
            let message = format!("missing field `key`, or `algorithm` with `{inline_name}`");
            return Err(Error::new(Reason::MissingField, message));
        }
        unused(
            "key_version",
            self.key_version.is_some(),
            "a key that is not stored",
        )?;
        let algorithm = self.algorithm.parse()?;
        let key = match inline.ok_or_else(|| Error::missing(inline_name))? {
            Input::Shared(bytes) if cx.rows > 1 => JobKey::Shared(Box::new(SharedKey {
                algorithm,
                rows: cx.rows,
                slot: Arc::default(),
                bytes,
            })),
            input => JobKey::Inline(input),
        };
        Ok(Source::Inline(algorithm, key))
    }

    /// The inline key, the version named, or the current one.
    #[inline]
    pub fn one(self, cx: &mut Context<'_>) -> Result<(Algorithm, JobKey)> {
        self.source(cx)?.choose(cx, StoredKey::version)
    }

    /// As [`Self::one`], for a job that could not notice a wrong version.
    pub fn unambiguous(self, cx: &mut Context<'_>) -> Result<(Algorithm, JobKey)> {
        self.source(cx)?.choose(cx, StoredKey::unambiguous_version)
    }

    /// As [`Self::one`], but with no version named, all that are not retired.
    pub fn candidates(self, cx: &mut Context<'_>) -> Result<(Algorithm, Candidates)> {
        let ((algorithm, first), fallback) = match self.source(cx)? {
            Source::Stored(name, None) => {
                let (current, fallback) = cx.stored_versions(&name)?;
                (stored(current), fallback)
            }
            source => (source.choose(cx, StoredKey::version)?, None),
        };
        Ok((algorithm, Candidates::new(first, fallback)))
    }
}

//! A job's key: a stored one by name, or one that the request carries.

use std::sync::Arc;

use eccd_ffi::Key;
use zeroize::Zeroizing;

use super::Context;
use super::fields::unused;
use crate::algorithm::{Algorithm, PrivateKey};
use crate::error::{Error, Reason, Result};
use crate::keys::{State, StoredKey, Version};
use crate::scheduler::OPERATION_WEIGHT;

/// The fields of a request that choose its key.
pub struct KeyFields {
    pub key: String,
    pub key_version: Option<u32>,
    pub algorithm: String,
    pub inline: Option<Vec<u8>>,
    /// `private_key` or `public_key`.
    pub inline_name: &'static str,
}

/// Moves the [`KeyFields`] out of a request whose inline key is the field `$inline`.
macro_rules! key_fields {
    ($request:ident.$inline:ident) => {
        $crate::job::key::KeyFields {
            key: $request.key,
            key_version: $request.key_version,
            algorithm: $request.algorithm,
            inline: $request.$inline,
            inline_name: stringify!($inline),
        }
    };
}

pub(super) use key_fields;

pub enum JobKey {
    Stored(Version),
    /// The private or the public key, whichever the job takes.
    Inline(Zeroizing<Vec<u8>>),
}

impl JobKey {
    pub fn version(&self) -> Option<u32> {
        match self {
            Self::Stored(version) => Some(version.number),
            Self::Inline(_) => None,
        }
    }

    /// For a job that takes a public key.
    pub fn public(&self) -> &[u8] {
        match self {
            Self::Stored(version) => version.key.public_key(),
            Self::Inline(bytes) => bytes,
        }
    }

    /// For a job that takes a raw private key.
    pub fn secret(&self) -> &[u8] {
        match self {
            Self::Stored(version) => version.key.secret(),
            Self::Inline(bytes) => bytes,
        }
    }

    /// For a job that takes a loaded private key, which `pick` finds in a key of its family.
    pub fn loaded<K>(&self, pick: impl FnOnce(&PrivateKey) -> Option<&K>) -> Key<'_, K> {
        match self {
            Self::Stored(version) => {
                Key::Loaded(pick(&version.key).expect("the key's algorithm chose the task"))
            }
            Self::Inline(bytes) => Key::Raw(bytes),
        }
    }
}

/// Keys to try in turn.
pub struct Candidates {
    pub key: JobKey,
    /// Whose versions are left to try. Copying them would cost each job memory for each version.
    stored: Option<Arc<StoredKey>>,
    /// The versions from this position on have had their turn.
    tried_from: usize,
    untried: usize,
}

impl Candidates {
    /// Moves to the next key, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(stored) = &self.stored else {
            return false;
        };
        let earlier = &stored.versions[..self.tried_from];
        let Some(at) = earlier.iter().rposition(is_fallback) else {
            return false;
        };
        self.key = JobKey::Stored(earlier[at].clone());
        (self.tried_from, self.untried) = (at, self.untried - 1);
        true
    }

    /// The weight of trying every key, where one try has this weight.
    pub fn weight(&self, one_try: usize) -> usize {
        one_try + self.untried * (one_try + OPERATION_WEIGHT)
    }
}

/// Whether to try it after the current version.
fn is_fallback(version: &Version) -> bool {
    matches!(version.state, State::Previous | State::Staged) && version.is_generated()
}

impl From<JobKey> for Candidates {
    fn from(key: JobKey) -> Self {
        Self {
            key,
            stored: None,
            tried_from: 0,
            untried: 0,
        }
    }
}

enum Source<'a> {
    Stored(&'a Arc<StoredKey>, Option<u32>),
    Inline(Algorithm, Zeroizing<Vec<u8>>),
}

impl Source<'_> {
    #[inline]
    fn one(self) -> Result<(Algorithm, JobKey)> {
        match self {
            Self::Stored(key, number) => {
                Ok((key.algorithm, JobKey::Stored(key.version(number)?.clone())))
            }
            Self::Inline(algorithm, bytes) => Ok((algorithm, JobKey::Inline(bytes))),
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
    fn source<'a>(self, cx: &'a mut Context<'_>) -> Result<Source<'a>> {
        let (inline, inline_name) = (self.inline.map(Zeroizing::new), self.inline_name);
        if !self.key.is_empty() {
            unused(inline_name, inline.is_some(), "`key`")?;
            unused(
                "algorithm",
                !self.algorithm.is_empty(),
                "`key`, which has its own",
            )?;
            return Ok(Source::Stored(cx.stored_key(&self.key)?, self.key_version));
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
        Ok(Source::Inline(
            algorithm,
            inline.ok_or_else(|| Error::missing(inline_name))?,
        ))
    }

    /// The inline key, the version named, or the current one.
    #[inline]
    pub fn one(self, cx: &mut Context<'_>) -> Result<(Algorithm, JobKey)> {
        self.source(cx)?.one()
    }

    /// As [`Self::one`], for a job that could not notice a wrong version.
    pub fn unambiguous(self, cx: &mut Context<'_>) -> Result<(Algorithm, JobKey)> {
        match self.source(cx)? {
            Source::Stored(key, number) => Ok((
                key.algorithm,
                JobKey::Stored(key.unambiguous_version(number)?.clone()),
            )),
            source => source.one(),
        }
    }

    /// As [`Self::one`], but with no version named, all that are not retired.
    pub fn candidates(self, cx: &mut Context<'_>) -> Result<(Algorithm, Candidates)> {
        let source = self.source(cx)?;
        let stored = match source {
            Source::Stored(key, None) if key.versions.len() > 1 => Some(key.clone()),
            _ => None,
        };
        let versions = stored.as_ref().map_or(&[][..], |key| &key.versions);
        let (algorithm, key) = source.one()?;
        let candidates = Candidates {
            key,
            tried_from: versions.len(),
            untried: versions
                .iter()
                .filter(|version| is_fallback(version))
                .count(),
            stored,
        };
        Ok((algorithm, candidates))
    }
}

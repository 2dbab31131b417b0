//! A job's key, ready to be put into its request.

use eccd_engine::algorithm::{Algorithm, PrivateKey};
use eccd_engine::error::{Error, Reason};
use eccd_proto::v1::{Key, KeyVersion};

use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::runner::Runner;
use crate::server::Need;

pub enum JobKey {
    Stored { key: Key, version: Option<u32> },
    Private(Box<PrivateKey>),
    Public(Algorithm, Vec<u8>),
}

/// Fills the key fields of a request whose inline key is the field `$inline`.
macro_rules! with_key {
    ($key:expr, $request:ident.$inline:ident { $($fields:tt)* }) => {{
        let key: &$crate::key_args::JobKey = &$key;
        let (name, key_version, algorithm, $inline) = key.fields();
        $request { key: name, key_version, algorithm, $inline, $($fields)* }
    }};
}

pub(crate) use with_key;

/// The versions that are not retired: the current one, and then the newest first.
pub fn usable_versions(key: &Key) -> Vec<&KeyVersion> {
    let newest_first = key.versions.iter().rev();
    let mut versions = Vec::from_iter(newest_first.filter(|version| version.state != "retired"));
    versions.sort_by_key(|version| version.version != key.current_version);
    versions
}

impl JobKey {
    pub async fn stored(
        globals: &Globals,
        name: &str,
        version: Option<u32>,
    ) -> Result<(Runner, Self)> {
        let runner = Runner::remote(globals, Need::Certain).await?;
        let key = runner.stored_key(name).await?;
        Ok((runner, Self::Stored { key, version }))
    }

    /// Holds a stored key to the version that is current now, whatever rotation follows.
    pub fn pin_version(&mut self) {
        if let Self::Stored { key, version } = self {
            version.get_or_insert(key.current_version);
        }
    }

    /// A stored key with no version named, as each version that is not retired, the current one first.
    pub fn into_versions(self) -> Result<Vec<Self>> {
        self.public_key()?;
        let Self::Stored { key, version: None } = self else {
            return Ok(vec![self]);
        };
        let alone = |version: &KeyVersion| Self::Stored {
            version: Some(version.version),
            key: Key {
                name: key.name.clone(),
                algorithm: key.algorithm.clone(),
                versions: vec![version.clone()],
                ..Key::default()
            },
        };
        Ok(usable_versions(&key).into_iter().map(alone).collect())
    }

    pub fn algorithm(&self) -> Result<Algorithm> {
        match self {
            Self::Stored { key, .. } => key.algorithm.parse().map_err(|_| {
                Failure::usage(format!("this eccctl does not know {}", key.algorithm))
                    .hint("install the version that the server runs")
            }),
            Self::Private(key) => Ok(key.algorithm()),
            Self::Public(algorithm, _) => Ok(*algorithm),
        }
    }

    /// Of a stored key, that of the version named or else the current one.
    pub fn public_key(&self) -> Result<&[u8]> {
        let (key, number) = match self {
            Self::Stored { key, version } => (key, version.unwrap_or(key.current_version)),
            Self::Private(key) => return Ok(key.public_key()),
            Self::Public(_, bytes) => return Ok(bytes),
        };
        let found = key
            .versions
            .iter()
            .find(|version| version.version == number);
        let (reason, state) = match found {
            Some(version) if version.public_key.is_empty() => {
                (Reason::KeyNotReady, "is still being generated")
            }
            Some(version) if version.state != "retired" => return Ok(&version.public_key),
            Some(_) => (Reason::VersionRetired, "is retired"),
            None => (Reason::VersionNotFound, "does not exist"),
        };
        Err(Error::new(
            reason,
            format!("version {number} of `{}` {state}", key.name),
        )
        .into())
    }

    /// `key`, `key_version`, `algorithm` and the inline key.
    pub fn fields(&self) -> (String, Option<u32>, String, Option<Vec<u8>>) {
        let (algorithm, inline) = match self {
            Self::Stored { key, version } => {
                return (key.name.clone(), *version, String::new(), None);
            }
            Self::Private(key) => (key.algorithm(), key.secret()),
            Self::Public(algorithm, bytes) => (*algorithm, &bytes[..]),
        };
        (
            String::new(),
            None,
            algorithm.name().into(),
            Some(inline.to_vec()),
        )
    }
}

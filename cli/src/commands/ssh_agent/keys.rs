//! The keys on offer. They are read from the server for each request, so a rotation shows at once.

use eccd_engine::algorithm::{Algorithm, KeyType, Purpose};
use eccd_engine::keyfile::public_key_ssh_wire;
use eccd_proto::v1::SignRequest;

use super::wire::{Identity, Signature};
use crate::args::Globals;
use crate::failure::{Failure, Result, note};
use crate::key_args::usable_versions;
use crate::runner::Runner;
use crate::server::Need;

pub struct Keys {
    runner: Runner,
    names: Vec<String>,
}

struct Version<'a> {
    name: &'a str,
    number: u32,
    is_current: bool,
    is_ecdsa: bool,
    /// The key's type, as SSH names it.
    format: String,
    /// The public key, in SSH's form.
    key: Vec<u8>,
}

fn ssh_type(algorithm: Algorithm) -> Option<KeyType> {
    use KeyType::{Ed25519, P256, P384, P521};
    let key_type = algorithm.key_type()?;
    let signs = algorithm.purpose() == Purpose::Sign;
    (signs && matches!(key_type, Ed25519 | P256 | P384 | P521)).then_some(key_type)
}

impl Keys {
    /// Fails unless each key is there, and of use to SSH.
    pub async fn connect(globals: &Globals, names: Vec<String>) -> Result<Self> {
        let mut keys = Self {
            runner: Runner::remote(globals, Need::Certain).await?,
            names: Vec::new(),
        };
        for name in names {
            if !keys.names.contains(&name) {
                keys.versions_of(&name).await?;
                keys.names.push(name);
            }
        }
        Ok(keys)
    }

    async fn versions_of<'a>(&self, name: &'a str) -> Result<Vec<Version<'a>>> {
        let key = self.runner.stored_key(name).await?;
        let key_type = key.algorithm.parse().ok().and_then(ssh_type);
        let key_type = key_type.ok_or_else(|| {
            let problem = format!(
                "`{name}` is for {}, which SSH does not sign with",
                key.algorithm
            );
            Failure::usage(problem).hint("use ed25519, ecdsa-p256, ecdsa-p384 or ecdsa-p521")
        })?;
        let versions = usable_versions(&key).into_iter().map(|version| {
            let (format, wire) = public_key_ssh_wire(key_type, &version.public_key)?;
            Ok(Version {
                name,
                number: version.version,
                is_current: version.version == key.current_version,
                is_ecdsa: key_type != KeyType::Ed25519,
                format,
                key: wire,
            })
        });
        versions.collect()
    }

    /// A key that cannot be read hides no other. Fails if that leaves none.
    async fn versions(&self) -> Result<Vec<Version<'_>>> {
        let (mut versions, mut failures) = (Vec::new(), Vec::new());
        for name in &self.names {
            match self.versions_of(name).await {
                Ok(more) => versions.extend(more),
                Err(failure) => failures.push(failure),
            }
        }
        if failures.len() == self.names.len() {
            return Err(failures.swap_remove(0));
        }
        for failure in failures {
            note(format_args!("not offered: {}", failure.in_one_line()));
        }
        Ok(versions)
    }

    /// The current versions come first, since an SSH server allows only a few tries.
    pub async fn identities(&self) -> Result<Vec<Identity>> {
        let mut versions = self.versions().await?;
        versions.sort_by_key(|version| !version.is_current);
        let identities = versions.into_iter().map(|version| Identity {
            comment: format!("eccd:{}:v{}", version.name, version.number),
            key: version.key,
        });
        Ok(identities.collect())
    }

    /// Signs with the version that has this public key. A name never uses a number twice, so no
    /// change between the two calls can put another key in its place.
    pub async fn sign(&self, key: &[u8], data: Vec<u8>) -> Result<Signature> {
        let mut versions = self.versions().await?.into_iter();
        let version = versions.find(|version| version.key == key);
        let version = version.ok_or_else(|| {
            Failure::usage("a signature by a key that is retired, or not on offer")
        })?;
        // Each curve's default hash is the one that SSH takes (RFC 5656, 6.2.1).
        let request = SignRequest {
            key: version.name.into(),
            key_version: Some(version.number),
            message: Some(data),
            format: if version.is_ecdsa { "raw" } else { "" }.into(),
            ..Default::default()
        };
        Ok(Signature {
            format: version.format,
            raw: self.runner.run(request).await?.signature,
        })
    }
}

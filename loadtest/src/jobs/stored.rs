//! The keys and the token that a test keeps on the server while it runs.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use eccd_proto::client::{Client, Error};
use eccd_proto::v1::*;

use super::Reference;
use crate::target::Target;

/// A week of load and a day to spare, in case the test is killed before it cleans up.
const TOKEN_SECONDS: i64 = 8 * 24 * 60 * 60;

#[derive(Clone)]
pub struct StoredKey {
    pub name: String,
    pub version: u32,
    /// Made here and imported, so that the reference can work out the answers.
    pub pair: KeyPairResponse,
}

/// One key for each algorithm, named `loadtest-RANDOM-ALGORITHM`, and a token for those alone.
pub struct StoredKeys {
    admin: Client,
    prefix: String,
    caller: Target,
    keys: BTreeMap<String, StoredKey>,
}

impl StoredKeys {
    pub async fn new(target: &Target) -> Result<Self> {
        let (admin, prefix) = (
            target.control()?,
            format!("loadtest-{:08x}", fastrand::u32(..)),
        );
        let request = CreateTokenRequest {
            name: prefix.clone(),
            keys: vec![format!("{prefix}-*")],
            jobs: vec!["*".into()],
            aws: true,
            ttl: Some(eccd_proto::Duration {
                seconds: TOKEN_SECONDS,
                nanos: 0,
            }),
            ..Default::default()
        };
        let made = admin
            .admin()
            .create_token(request)
            .await
            .map_err(Error::from);
        let made =
            made.context("cannot make a token; stored keys need the admin's --token-file")?;
        let made = made.into_inner();
        let mut caller =
            target.with_token(Some(made.token.context("the new token has no secret")?));
        caller.aws = made.aws_access_key_id.zip(made.aws_secret_access_key);
        Ok(Self {
            admin,
            prefix,
            caller,
            keys: BTreeMap::new(),
        })
    }

    /// The server, with the token for these keys.
    pub fn caller(&self) -> Target {
        self.caller.clone()
    }

    /// Imports a new key at the first call with each algorithm.
    pub async fn key(&mut self, reference: &Reference, algorithm: &str) -> Result<StoredKey> {
        let name = format!("{}-{}", self.prefix, algorithm.to_ascii_lowercase());
        if let Some(key) = self.keys.get(&name) {
            return Ok(key.clone());
        }
        let pair = reference.key_pair(algorithm).await?;
        let request = CreateKeyRequest {
            name: name.clone(),
            algorithm: algorithm.into(),
            private_key: Some(pair.private_key.clone()),
            ..Default::default()
        };
        let made = self
            .admin
            .admin()
            .create_key(request)
            .await
            .map_err(Error::from)?;
        let version = made.into_inner().current_version;
        let key = StoredKey {
            name: name.clone(),
            version,
            pair,
        };
        self.keys.insert(name, key.clone());
        Ok(key)
    }

    pub async fn remove(self) -> Result<()> {
        let mut admin = self.admin.admin();
        let left = || {
            format!(
                "cannot remove the keys and the token named {}*",
                self.prefix
            )
        };
        for name in self.keys.into_keys() {
            let deleted = admin
                .delete_key(KeyVersionRequest {
                    name,
                    version: None,
                })
                .await;
            deleted.map_err(Error::from).with_context(left)?;
        }
        let revoked = admin
            .delete_token(DeleteTokenRequest {
                name: self.prefix.clone(),
            })
            .await;
        revoked.map(drop).map_err(Error::from).with_context(left)
    }
}

//! The four ways to name a key: its id, an alias, or the ARN of either.

use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{State, StoredKey, Version, no_such_version, unreadable};

use super::Call;
use super::answers::Exception;
use super::specs::Spec;
use super::unserved::unsupported;
use crate::adapters::uuid::Uuid;
use crate::custody::keys::{Place, deletion_pending};

pub(super) const ALIAS: &str = "alias/";

/// A partition, a region or an account. None needs an escape in JSON.
pub(super) fn is_arn_part(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    (1..=64).contains(&text.len()) && text.bytes().all(is_allowed)
}

/// Where an ARN says that a key is. eccd has no regions or accounts, and answers with those that
/// it was asked for.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    partition: &'a str,
    region: &'a str,
    pub account: &'a str,
}

impl<'a> Home<'a> {
    pub fn of(call: Call<'a>) -> Self {
        Self {
            partition: "aws",
            region: call.region,
            account: "000000000000",
        }
    }

    /// In parts. `kind` is `key/` or `alias/`.
    pub fn arn(self, kind: &'a str, name: &'a str) -> [&'a str; 9] {
        [
            "arn:",
            self.partition,
            ":kms:",
            self.region,
            ":",
            self.account,
            ":",
            kind,
            name,
        ]
    }

    pub fn key_arn(self, id: &Uuid) -> String {
        self.arn("key/", id.as_str()).concat()
    }
}

/// A `KeyId`, taken apart.
pub(super) struct Reference<'a> {
    pub home: Home<'a>,
    name: &'a str,
    is_alias: bool,
}

impl<'a> Reference<'a> {
    pub fn read(call: Call<'a>, text: &'a str) -> Result<Self> {
        let of = |home, name, is_alias| Self {
            home,
            name,
            is_alias,
        };
        let Some(rest) = text.strip_prefix("arn:") else {
            let alias = text.strip_prefix(ALIAS);
            return Ok(of(Home::of(call), alias.unwrap_or(text), alias.is_some()));
        };
        let mut parts = rest.splitn(5, ':');
        let [partition, service, region, account, resource] =
            [(); 5].map(|()| parts.next().unwrap_or_default());
        let home = Home {
            partition,
            region,
            account,
        };
        let is_sound =
            service == "kms" && [partition, region, account].into_iter().all(is_arn_part);
        match resource.split_once('/') {
            Some((kind @ ("key" | "alias"), name)) if is_sound => {
                Ok(of(home, name, kind == "alias"))
            }
            _ => Err(Exception::InvalidArn
                .with("an ARN must read arn:aws:kms:REGION:ACCOUNT:key/ID, or end in alias/NAME")),
        }
    }

    /// As in KMS, no change is made through an alias, which may have moved.
    pub fn read_id(call: Call<'a>, text: &'a str) -> Result<Self> {
        let reference = Self::read(call, text)?;
        match reference.is_alias {
            true => {
                Err(Exception::InvalidArn
                    .with("this operation takes a key's id or ARN, not an alias"))
            }
            false => Ok(reference),
        }
    }

    /// Checks no scope of the key's, so the name is not for showing to the caller.
    fn place(&self, call: Call<'_>) -> Result<Place> {
        let grant = call.caller.grant()?;
        match (self.is_alias, Uuid::read(self.name)) {
            (true, _) => grant.place_of_alias(self.name),
            (false, Some(id)) => grant.place_of(&id),
            (false, None) => {
                let message = "a key's id is a UUID; to use a key by its name, write alias/NAME";
                Err(Error::new(Reason::KeyNotFound, message))
            }
        }
    }

    /// `key` gives the key of a name, if it is in the caller's scope.
    pub fn find(
        &self,
        call: Call<'_>,
        key: impl FnOnce(&str) -> Result<Arc<StoredKey>>,
    ) -> Result<Found> {
        let (name, number) = self.place(call)?;
        Found::new(key(&name)?, number)
    }

    /// For a change. `record` is told of a failure, and of the version that was meant.
    pub async fn find_to_change(
        &self,
        call: Call<'_>,
        record: impl FnOnce(Option<Place>, &Error),
    ) -> Result<Found> {
        let find = async {
            call.caller.grant()?.manager()?;
            self.find_visible(call).await
        };
        (find.await).inspect_err(|error| record(self.place(call).ok(), error))
    }

    /// For all but jobs. A manager also finds what it has only just made on another replica.
    pub async fn find_visible(&self, call: Call<'_>) -> Result<Found> {
        let grant = call.caller.grant()?;
        let find = || self.find(call, |name| grant.visible_key(name));
        match find() {
            Err(error) if error.reason == Reason::KeyNotFound && call.caller.is_manager() => {
                grant.manager()?.look_again().await?;
                find()
            }
            found => found,
        }
    }
}

/// A KMS key.
pub(super) struct Found {
    pub key: Arc<StoredKey>,
    pub spec: &'static Spec,
    number: u32,
}

impl Found {
    pub fn new(key: Arc<StoredKey>, number: u32) -> Result<Self> {
        let lacking = || {
            unsupported(
                "this key",
                &format!("{} through KMS, which lacks it", key.algorithm),
            )
        };
        let spec = Spec::of(key.algorithm).ok_or_else(lacking)?;
        match key.find(number) {
            Some(_) => Ok(Self { key, spec, number }),
            None if key.unreadable.contains(&number) => Err(unreadable(&key.name, number)),
            None => Err(no_such_version(&key.name, number)),
        }
    }

    pub fn version(&self) -> &Version {
        self.key.find(self.number).expect("it has been found")
    }

    pub fn place(&self) -> Place {
        (self.key.name.clone(), self.number)
    }

    pub fn id(&self) -> Uuid {
        Uuid::of(&self.version().id)
    }

    pub fn check_enabled(&self) -> Result<()> {
        let version = self.version();
        match (version.state, version.notes().deletes_at) {
            (_, Some(_)) => Err(deletion_pending()),
            (State::Retired, _) => Err(Error::new(Reason::KeyDisabled, "the key is disabled")),
            _ => Ok(()),
        }
    }
}

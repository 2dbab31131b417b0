//! What jobs need to know of their caller.

use std::sync::Arc;

use eccd_proto::JobKind;

use crate::budget::Payer;
use crate::error::{Error, Reason, Result};
use crate::keys::xmss::Leaves;
use crate::keys::{StoredKey, Version};

/// The only way from a job to a stored key.
pub trait Access: Sync {
    fn payer(&self) -> Payer<'_>;

    /// Fails if the token has ended since it was presented: a body may come minutes after it.
    fn confirm(&self) -> Result<()>;

    fn check_job(&self, kind: JobKind) -> Result<()>;

    /// Takes a request's jobs from the caller's allowance: all of them, or none.
    fn spend(&self, _jobs: usize) -> Result<()> {
        Ok(())
    }

    fn key(&self, name: &str) -> Result<Arc<StoredKey>>;

    /// For a version of an XMSS key that [`Access::key`] gave.
    fn leaves(&self, key: &StoredKey, version: &Version) -> Result<Leaves>;
}

pub fn token_required() -> Error {
    let message = "this needs a token; send it as `Authorization: Bearer TOKEN`";
    Error::new(Reason::TokenRequired, message)
}

/// A caller who may run any job that touches no stored key.
pub struct Anonymous;

impl Access for Anonymous {
    fn payer(&self) -> Payer<'_> {
        Payer::Anonymous
    }

    fn confirm(&self) -> Result<()> {
        Ok(())
    }

    fn check_job(&self, _: JobKind) -> Result<()> {
        Ok(())
    }

    fn key(&self, _: &str) -> Result<Arc<StoredKey>> {
        Err(token_required())
    }

    fn leaves(&self, _: &StoredKey, _: &Version) -> Result<Leaves> {
        Err(token_required())
    }
}

//! The sender of a request, as the engine and the audit log see it.

use std::fmt;
use std::sync::Arc;

use eccd_engine::access::{Access, token_required};
use eccd_engine::budget::Payer;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::xmss::Leaves;
use eccd_engine::keys::{StoredKey, Version};
use eccd_proto::JobKind;

use super::Grant;
use crate::custody::keys::{Bearer, Custody};
use crate::custody::tokens::Holder;
use crate::observe::audit::Actor;

#[derive(Clone)]
pub struct Caller(Option<Grant>);

impl Caller {
    /// A caller with no token, who may run any job that touches no stored key.
    pub const fn anonymous() -> Self {
        Self(None)
    }

    pub fn authenticate(custody: &Arc<Custody>, token: &str) -> Result<Self> {
        Ok(Self::of(custody, custody.bearer(token)?))
    }

    pub fn of(custody: &Arc<Custody>, bearer: Bearer) -> Self {
        let custody = custody.clone();
        Self(Some(Grant { custody, bearer }))
    }

    /// For anything that needs a token.
    pub fn grant(&self) -> Result<&Grant> {
        self.0.as_ref().ok_or_else(token_required)
    }

    /// `None` for the admin token, and without a token.
    pub fn scoped(&self) -> Option<&Holder> {
        self.0.as_ref().and_then(Grant::scoped)
    }

    /// Whether it may change anything in the store.
    pub fn is_manager(&self) -> bool {
        self.0.is_some() && self.scoped().is_none_or(Holder::is_manager)
    }
}

impl Access for Caller {
    fn payer(&self) -> Payer<'_> {
        match self.0.as_ref().map(Grant::scoped) {
            Some(Some(holder)) => Payer::Token(&holder.root().name),
            Some(None) => Payer::Admin,
            None => Payer::Anonymous,
        }
    }

    fn confirm(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), Grant::confirm)
    }

    fn spend(&self, jobs: usize) -> Result<()> {
        self.scoped().map_or(Ok(()), |holder| holder.spend(jobs))
    }

    fn key(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.grant()?.key(name)
    }

    fn leaves(&self, key: &StoredKey, version: &Version) -> Result<Leaves> {
        let signer = self.grant()?.custody.xmss_signer(&key.name, version)?;
        Ok(Box::new(move || Box::pin(signer.clone().next_leaf())))
    }

    fn check_job(&self, kind: JobKind) -> Result<()> {
        match self.scoped() {
            Some(holder) if !holder.may(|rights| rights.jobs.contains(kind.name())) => {
                let message = format!("this token may not run the job `{}`", kind.name());
                Err(Error::new(Reason::JobForbidden, message))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            None => f.write_str("anonymous"),
            Some(grant) => grant.bearer.fmt(f),
        }
    }
}

impl Actor for Caller {
    fn team(&self) -> String {
        self.scoped()
            .map_or_else(|| self.to_string(), |holder| holder.root().to_string())
    }

    fn subject(&self) -> Option<&str> {
        Some(&self.scoped()?.session.as_ref()?.subject)
    }
}

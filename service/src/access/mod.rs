//! Who is calling, and what they may use.

mod gate;

use std::fmt;
use std::sync::Arc;

use eccd_engine::access::{Access, token_required};
use eccd_engine::budget::Payer;
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::xmss::Leaves;
use eccd_engine::keys::{StoredKey, Version};
use eccd_proto::JobKind;

pub(crate) use self::gate::{Gate, bearer_token};
use crate::custody::keys::{Bearer, Custody};
use crate::custody::tokens::Token;
use crate::token_text::Digest;

#[derive(Clone)]
pub struct Caller(Option<Grant>);

/// What a valid token allows. The only way from a request to stored keys and tokens.
#[derive(Clone)]
pub struct Grant {
    custody: Arc<Custody>,
    bearer: Bearer,
    digest: Digest,
}

/// The way from any request to the keys that are published.
#[derive(Clone)]
pub struct Published(Arc<Custody>);

impl Published {
    /// `None` both for a key that is not published and for a missing one.
    pub fn key(&self, name: &str) -> Result<Option<Arc<StoredKey>>> {
        self.0.published_key(name)
    }
}

impl Caller {
    /// A caller with no token, who may run any job that touches no stored key.
    pub const fn anonymous() -> Self {
        Self(None)
    }

    pub fn authenticate(custody: &Arc<Custody>, token: &str) -> Result<Self> {
        let digest = crate::token_text::digest(token.as_bytes());
        Ok(Self(Some(Grant {
            custody: custody.clone(),
            bearer: custody.bearer(&digest)?,
            digest,
        })))
    }

    /// For anything that needs a token.
    pub fn grant(&self) -> Result<&Grant> {
        self.0.as_ref().ok_or_else(token_required)
    }
}

impl Access for Caller {
    fn payer(&self) -> Payer<'_> {
        match self.0.as_ref().map(Grant::scoped) {
            Some(Some(token)) => Payer::Token(&token.name),
            Some(None) => Payer::Admin,
            None => Payer::Anonymous,
        }
    }

    fn confirm(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), Grant::confirm)
    }

    fn key(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.grant()?.key(name)
    }

    fn leaves(&self, key: &StoredKey, version: &Version) -> Result<Leaves> {
        let signer = self.grant()?.custody.xmss_signer(&key.name, version)?;
        Ok(Box::new(move || Box::pin(signer.clone().next_leaf())))
    }

    fn check_job(&self, kind: JobKind) -> Result<()> {
        match self.0.as_ref().and_then(Grant::scoped) {
            Some(token) if !token.jobs.contains(kind.name()) => {
                let message = format!("this token may not run the job `{}`", kind.name());
                Err(Error::new(Reason::JobForbidden, message))
            }
            _ => Ok(()),
        }
    }
}

/// As audit records name a caller.
impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.as_ref().map(Grant::scoped) {
            None => f.write_str("anonymous"),
            Some(None) => f.write_str("admin"),
            Some(Some(token)) => write!(f, "token:{}", token.name),
        }
    }
}

impl Grant {
    /// `None` for the admin token, which has no scope.
    pub fn scoped(&self) -> Option<&Token> {
        self.bearer.scoped()
    }

    fn confirm(&self) -> Result<()> {
        self.custody.bearer(&self.digest).map(drop)
    }

    fn covers(&self, name: &str) -> bool {
        self.scoped().is_none_or(|token| token.keys.contains(name))
    }

    /// The scope is checked first, so a key outside it gives one answer whether or not it exists.
    pub fn key(&self, name: &str) -> Result<Arc<StoredKey>> {
        if !self.covers(name) {
            return Err(Error::new(
                Reason::KeyForbidden,
                "the key is outside this token's scope",
            ));
        }
        self.custody.key(name)
    }

    /// Gives `view` the first `limit` keys in scope whose names sort after `after`.
    pub async fn keys<T: Send + 'static>(
        &self,
        after: String,
        limit: usize,
        view: impl FnOnce(Vec<Arc<StoredKey>>) -> T + Send + 'static,
    ) -> T {
        let listing = self.custody.list_keys(&self.bearer, after, limit, view);
        listing.await
    }

    /// Fails if the store is too long unread for a listing to be trusted.
    pub fn fresh(&self) -> Result<&Self> {
        self.custody.check_fresh().map(|()| self)
    }

    /// For everything but jobs and reading public keys.
    pub fn admin(&self) -> Result<&Arc<Custody>> {
        match self.scoped() {
            None => self.confirm().map(|()| &self.custody),
            Some(_) => Err(Error::new(
                Reason::AdminRequired,
                "this needs the admin token",
            )),
        }
    }
}

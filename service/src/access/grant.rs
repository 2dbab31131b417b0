//! What a valid token allows. The only way from a request to stored keys and tokens.
//!
//! The scope is checked first, so a key outside it gives one answer whether or not it exists.

use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{StoredKey, VersionId};

use crate::custody::keys::{Alias, Bearer, Custody, Place};
use crate::custody::tokens::Holder;

#[derive(Clone)]
pub struct Grant {
    pub(super) custody: Arc<Custody>,
    pub(super) bearer: Bearer,
}

impl Grant {
    pub fn bearer(&self) -> &Bearer {
        &self.bearer
    }

    /// `None` for the admin token, which has no scope.
    pub fn scoped(&self) -> Option<&Holder> {
        self.bearer.scoped()
    }

    pub(super) fn confirm(&self) -> Result<()> {
        self.custody.confirm(&self.bearer)
    }

    fn check_scope(&self, covers: impl FnOnce(&Holder) -> bool) -> Result<()> {
        match self.scoped().is_none_or(covers) {
            true => Ok(()),
            false => Err(Error::new(
                Reason::KeyForbidden,
                "the key is outside this token's scope",
            )),
        }
    }

    /// For a job.
    pub fn key(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.check_scope(|holder| holder.may(|rights| rights.keys.contains(name)))?;
        self.custody.key(name)
    }

    /// For showing its public side, which its manager may see too.
    pub fn visible_key(&self, name: &str) -> Result<Arc<StoredKey>> {
        self.check_scope(|holder| holder.sees(name))?;
        self.custody.key(name)
    }

    /// Checks no scope, so the name is not for showing: ask for the key by it.
    pub fn place_of(&self, id: &VersionId) -> Result<Place> {
        self.custody.place_of(id)
    }

    /// As [`Self::place_of`]. The alias must be in the scope as well as its key.
    pub fn place_of_alias(&self, alias: &str) -> Result<Place> {
        self.check_scope(|holder| holder.sees(alias))?;
        self.custody.place_of_alias(alias)
    }

    /// The first `limit` visible aliases whose names sort after `after`, of all versions or one.
    pub async fn aliases(&self, only: Option<Place>, after: String, limit: usize) -> Vec<Alias> {
        let listing = self.custody.list_aliases(&self.bearer, only, after, limit);
        listing.await
    }

    /// Gives `view` the first `limit` visible keys whose names sort after `after`.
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

    /// For what no scoped token may do.
    pub fn admin(&self) -> Result<&Arc<Custody>> {
        match self.scoped() {
            None => self.manager(),
            Some(_) => Err(Error::new(
                Reason::AdminRequired,
                "this needs the admin token",
            )),
        }
    }

    /// For work on tokens and roles, which [`Custody`] holds to [`Self::bearer`]'s own.
    pub fn manager(&self) -> Result<&Arc<Custody>> {
        if self.scoped().is_some_and(|holder| !holder.is_manager()) {
            let message = "this needs the admin token, or a token with `manage`";
            return Err(Error::new(Reason::AdminRequired, message));
        }
        self.confirm().map(|()| &self.custody)
    }

    /// For making, changing or deleting the key `name`.
    pub fn managing(&self, name: &str) -> Result<&Arc<Custody>> {
        let custody = self.manager()?;
        self.check_scope(|holder| holder.may(|rights| rights.manage.contains(name)))?;
        Ok(custody)
    }
}

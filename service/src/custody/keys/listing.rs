//! Listings of keys and tokens, at a cost that follows what they give.
//!
//! Short and long listings take turns apart. In each class a caller runs one at a time and all
//! callers together two, which bounds their memory and leaves a place to the next caller.

use std::ops::Bound;
use std::sync::Arc;

use eccd_engine::keys::StoredKey;
use eccd_engine::supervise::blocking;

use super::snapshot::Snapshot;
use super::{Bearer, Custody, Kind};
use crate::custody::tokens::{Holder, Span, Token};
use crate::custody::turns::Length;

/// The names and versions that a short listing looks at: a full page of keys with three versions.
const SHORT_STEPS: usize = 4096;

impl Snapshot {
    /// The first `limit` keys that `holder` sees after the name `after`; `None` if that takes over `steps`.
    pub(super) fn list_keys(
        &self,
        holder: Option<&Holder>,
        after: &str,
        limit: usize,
        mut steps: usize,
    ) -> Option<Vec<Arc<StoredKey>>> {
        let mut keys = Vec::new();
        let rights = holder.map(|holder| &holder.token.rights);
        let scope = rights.map(|rights| rights.keys.union(&rights.manage));
        for span in scope
            .as_ref()
            .map_or_else(|| vec![Span::ALL], |scope| scope.spans())
        {
            let start = match span.first > after {
                true => Bound::Included(span.first),
                false => Bound::Excluded(after),
            };
            let from_start = self.keys_by_name.range::<str, _>((start, Bound::Unbounded));
            for (name, key) in from_start.take_while(|(name, _)| span.contains(name)) {
                if keys.len() == limit {
                    return Some(keys);
                }
                steps = steps.checked_sub(1)?;
                if holder.is_none_or(|holder| holder.sees(name)) {
                    steps = steps.checked_sub(key.versions.len())?;
                    keys.push(key.clone());
                }
            }
        }
        Some(keys)
    }

    /// The tokens or the roles whose names sort after `after`, but for those whose maker has gone.
    pub(super) fn credentials(&self, kind: Kind, after: &str) -> impl Iterator<Item = Holder> {
        let later = (
            Bound::Excluded(Arc::from([kind.prefix(), after].concat())),
            Bound::Unbounded,
        );
        let later = self
            .tokens
            .range::<Arc<str>, _>(later)
            .map(|(_, token)| token);
        later
            .take_while(move |token| token.name.starts_with(kind.prefix()))
            .filter(move |token| token.role.is_some() == (kind == Kind::Role))
            .filter_map(|token| self.with_makers(token))
    }
}

impl Custody {
    /// Runs `work` off the runtime's threads. It keeps its turn even if the caller hangs up.
    pub(super) async fn in_turn<T: Send + 'static>(
        &self,
        bearer: &Bearer,
        length: Length,
        work: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> T {
        let own = bearer.scoped().map_or(&self.admin_listings, |holder| {
            &holder.root().meters.listings
        });
        let turns = (own.take(length).await, self.listings.take(length).await);
        let snapshot = self.snapshot.load_full();
        blocking(move || {
            let _turns = turns;
            work(&snapshot)
        })
        .await
    }

    /// Gives `view` the first `limit` of the bearer's keys whose names sort after `after`.
    pub(crate) async fn list_keys<T: Send + 'static>(
        &self,
        bearer: &Bearer,
        after: String,
        limit: usize,
        view: impl FnOnce(Vec<Arc<StoredKey>>) -> T + Send + 'static,
    ) -> T {
        let lister = bearer.clone();
        let find = move |snapshot: &Snapshot, steps| {
            snapshot.list_keys(lister.scoped(), &after, limit, steps)
        };
        let short = self.in_turn(bearer, Length::Short, |snapshot| {
            match find(snapshot, SHORT_STEPS) {
                Some(keys) => Ok(view(keys)),
                None => Err((find, view)),
            }
        });
        let (find, view) = match short.await {
            Ok(listing) => return listing,
            Err(unfinished) => unfinished,
        };
        self.in_turn(bearer, Length::Long, move |snapshot| {
            view(find(snapshot, usize::MAX).expect("no store has that many keys"))
        })
        .await
    }

    /// As [`Custody::list_keys`], for what the bearer controls. Expired ones are among them.
    pub(crate) async fn list_credentials<T: Send + 'static>(
        &self,
        bearer: &Bearer,
        kind: Kind,
        after: String,
        limit: usize,
        view: impl FnOnce(Vec<Holder>) -> T + Send + 'static,
    ) -> T {
        let lister = bearer.clone();
        let work = move |snapshot: &Snapshot| {
            let own = snapshot
                .credentials(kind, &after)
                .filter(|found| lister.controls(&found.token));
            view(own.take(limit).collect())
        };
        // A manager's page passes over everyone else's.
        let length = bearer.scoped().map_or(Length::Short, |_| Length::Long);
        self.in_turn(bearer, length, work).await
    }

    /// The roles that the admin made and that admit by a certificate; `None` if there are over `limit`.
    pub(crate) fn certificate_roles(&self, limit: usize) -> Option<Vec<Arc<Token>>> {
        let roles = &self.snapshot.load().certificate_roles;
        (roles.size() <= limit).then(|| roles.values().cloned().collect())
    }
}

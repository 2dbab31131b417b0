//! Listings of keys and tokens, at a cost that follows what they give.
//!
//! Short and long listings take turns apart. In each class a caller runs one at a time and all
//! callers together two, which bounds their memory and leaves a place to the next caller.

use std::ops::Bound;
use std::sync::Arc;

use eccd_engine::keys::StoredKey;
use eccd_engine::supervise::blocking;

use super::snapshot::Snapshot;
use super::{Bearer, Custody};
use crate::custody::tokens::{Scope, Span, Token};
use crate::custody::turns::Length;

/// The names and versions that a short listing looks at: a full page of keys with three versions.
const SHORT_STEPS: usize = 4096;

impl Snapshot {
    /// The first `limit` keys in `scope` after the name `after`; `None` if that takes over `steps`.
    pub(super) fn list_keys(
        &self,
        scope: Option<&Scope>,
        after: &str,
        limit: usize,
        mut steps: usize,
    ) -> Option<Vec<Arc<StoredKey>>> {
        let mut keys = Vec::new();
        for span in scope.map_or_else(|| vec![Span::ALL], Scope::spans) {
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
                if scope.is_none_or(|scope| scope.contains(name)) {
                    steps = steps.checked_sub(key.versions.len())?;
                    keys.push(key.clone());
                }
            }
        }
        Some(keys)
    }

    pub(super) fn list_tokens(&self, after: &str, limit: usize) -> Vec<Arc<Token>> {
        let later = (Bound::Excluded(after), Bound::Unbounded);
        let tokens = self.tokens.range::<str, _>(later).take(limit);
        tokens.map(|(_, token)| token.clone()).collect()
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
        let own = bearer
            .scoped()
            .map_or(&self.admin_listings, |token| &token.listings);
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
            let scope = lister.scoped().map(|token| &token.keys);
            snapshot.list_keys(scope, &after, limit, steps)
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

    /// As [`Custody::list_keys`], for one page of the admin's. Expired tokens are among them.
    pub(crate) async fn list_tokens<T: Send + 'static>(
        &self,
        after: String,
        limit: usize,
        view: impl FnOnce(Vec<Arc<Token>>) -> T + Send + 'static,
    ) -> T {
        let work = move |snapshot: &Snapshot| view(snapshot.list_tokens(&after, limit));
        self.in_turn(&Bearer::Admin, Length::Short, work).await
    }
}

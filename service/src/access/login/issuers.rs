//! Keeps the keys that were fetched, and follows their rotation. No caller can make it fetch often.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use jsonwebtoken::Header;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

use super::fetch::fetch;
use super::key_set::KeySet;
use crate::custody::tokens::KeyAddress;

/// Between the end of one fetch and the start of the next.
const SPACING: Duration = Duration::from_secs(2);

/// A key that its issuer has withdrawn admits for this long.
const REFRESH: Duration = Duration::from_mins(5);

/// How long keys serve while their issuer is out of reach.
const MAX_AGE: Duration = Duration::from_hours(1);

/// Logins that may wait for any fetch but the first. Anyone can send those.
const MAX_WAITING: usize = 64;

type Place = (String, KeyAddress);

#[derive(Default)]
pub(super) struct Issuers(Mutex<HashMap<Place, Arc<Issuer>>>);

struct Issuer {
    place: Place,
    known: Mutex<Known>,
    /// Held during a fetch, and has the time that the last one ended.
    fetching: Arc<tokio::sync::Mutex<Option<Instant>>>,
    waiting: Semaphore,
}

#[derive(Default)]
struct Known {
    keys: Option<(Arc<KeySet>, Instant)>,
    /// Empty unless the last fetch failed.
    last_fault: String,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Issuer {
    fn keys_within(&self, age: Duration) -> Option<Arc<KeySet>> {
        let (keys, fetched) = lock(&self.known).keys.clone()?;
        (fetched.elapsed() < age).then_some(keys)
    }

    /// Returns once a fetch has ended, now or at most `age` ago.
    async fn refresh(self: &Arc<Self>, age: Duration) {
        let asked = Instant::now();
        let mut ended = self.fetching.clone().lock_owned().await;
        if ended.is_some_and(|ended| ended + age >= asked) {
            return;
        }
        let issuer = self.clone();
        // A caller who hangs up must not cut the fetch short, and so start another.
        let task = tokio::spawn(async move {
            sleep_until(ended.map_or(asked, |ended| ended + SPACING)).await;
            match fetch(&issuer.place.0, &issuer.place.1).await {
                Ok(keys) => {
                    *lock(&issuer.known) = Known {
                        keys: Some((keys.into(), Instant::now())),
                        last_fault: String::new(),
                    }
                }
                Err(error) => {
                    tracing::warn!(
                        issuer = issuer.place.0,
                        error,
                        "cannot fetch an issuer's keys"
                    );
                    lock(&issuer.known).last_fault = error;
                }
            }
            *ended = Some(Instant::now());
        });
        task.await.ok();
    }
}

impl Issuers {
    fn at(&self, place: Place) -> Arc<Issuer> {
        let mut all = lock(&self.0);
        if all.len() == all.capacity() {
            all.retain(|_, issuer| {
                Arc::strong_count(issuer) > 1 || issuer.keys_within(MAX_AGE).is_some()
            });
            all.reserve(64);
        }
        let issuer = all.entry(place).or_insert_with_key(|place| {
            Arc::new(Issuer {
                place: place.clone(),
                known: Mutex::default(),
                fetching: Arc::default(),
                waiting: Semaphore::new(MAX_WAITING),
            })
        });
        issuer.clone()
    }

    /// The keys with which to check a token that has this `header`.
    pub async fn keys(
        &self,
        issuer: &str,
        address: &KeyAddress,
        header: &Header,
    ) -> Result<Arc<KeySet>, String> {
        let issuer = self.at((issuer.into(), address.clone()));
        let fitting = |age| {
            issuer
                .keys_within(age)
                .filter(|keys| keys.fitting(header).next().is_some())
        };
        if let Some(keys) = fitting(REFRESH) {
            return Ok(keys);
        }
        let (is_new, is_down) = {
            let known = lock(&issuer.known);
            (
                known.keys.is_none() && known.last_fault.is_empty(),
                !known.last_fault.is_empty(),
            )
        };
        // While keys of any use are at hand, an issuer that is down holds up no login.
        if let Some(keys) = fitting(MAX_AGE).filter(|_| is_down) {
            issuer.refresh(SPACING).now_or_never();
            return Ok(keys);
        }
        let lacks_key = issuer.keys_within(REFRESH).is_some();
        let place = issuer.waiting.try_acquire();
        if place.is_ok() || is_new {
            issuer
                .refresh(if lacks_key { Duration::ZERO } else { SPACING })
                .await;
        }
        drop(place);
        let fault = || {
            format!(
                "cannot fetch the issuer's keys: {}",
                lock(&issuer.known).last_fault
            )
        };
        issuer.keys_within(MAX_AGE).ok_or_else(fault)
    }
}

#[tokio::test(start_paused = true)]
async fn old_keys_serve_only_so_long_when_a_fetch_fails() {
    // Plain HTTP is refused before any connection is made.
    let (name, address) = (
        "http://issuer.invalid",
        KeyAddress {
            url: None,
            ca: None,
        },
    );
    let (issuers, header) = (Issuers::default(), Header::default());
    let keys = Arc::new(KeySet::read(br#"{"keys": []}"#).unwrap());
    lock(&issuers.at((name.into(), address.clone())).known).keys = Some((keys, Instant::now()));
    tokio::time::advance(MAX_AGE - REFRESH).await;
    assert!(issuers.keys(name, &address, &header).await.is_ok());
    tokio::time::advance(REFRESH).await;
    let refused = issuers.keys(name, &address, &header).await;
    assert!(refused.is_err_and(|cause| cause.contains("https")));
}

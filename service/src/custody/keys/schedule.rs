//! Keys that rotate by themselves, and versions that become current or are deleted at a set time.
//!
//! Every replica watches the same times. It looks again under the store's write lock, so the
//! first one takes a step and the others find it taken. Times are seconds since 1970.

use std::sync::{Arc, Weak};
use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::{State, StoredKey};
use eccd_engine::supervise::{blocking, supervise};

use super::{Custody, Errand, Place};
use crate::clock::now_seconds;
use crate::observe::audit::{self, Details};

/// The seconds for which an HTTP cache may keep a published JWK Set.
pub(crate) const JWKS_MAX_AGE: u32 = 5 * 60;

/// How long a new version waits to become current. A replica that is cut off may serve without it
/// (15 minutes by default). Its JWK Set may then lie in an HTTP cache, and then in a verifier (jose
/// keeps one for 10 minutes).
pub(super) const STAGING: u32 = 15 * 60 + JWKS_MAX_AGE + 10 * 60;

/// The shortest `rotation_period`, which leaves room for [`STAGING`].
pub(super) const MIN_PERIOD: u32 = 60 * 60;

/// Every version costs memory, a place in the JWK Set and an attempt at each forgery.
pub(super) const MAX_VERSIONS: usize = 1000;

/// Whether `key` would rotate by itself, but for the number of its versions.
pub(super) fn is_full(key: &StoredKey) -> bool {
    key.settings.rotation_period > 0 && key.versions.len() + key.unreadable.len() >= MAX_VERSIONS
}

/// How long after its start a server deletes nothing. A restored backup may hold a deletion that is
/// overdue, of the very key that it was restored for.
pub(super) const REPRIEVE: i64 = 60 * 60;

const TICK: Duration = Duration::from_millis(250);
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Activate(u32),
    Rotate,
    Delete(u32),
}

/// What is next to happen to `key`, and when.
pub(super) fn next_step(key: &StoredKey) -> Option<(i64, Step)> {
    next_rotation(key)
        .into_iter()
        .chain(next_deletion(key))
        .min()
}

/// The current version waits until it is the last.
fn next_deletion(key: &StoredKey) -> Option<(i64, Step)> {
    let is_alone = key.versions.len() + key.unreadable.len() == 1;
    (key.versions.iter())
        .filter(|version| is_alone || version.number != key.current_version)
        .filter_map(|version| Some((version.notes().deletes_at?, Step::Delete(version.number))))
        .min()
        .filter(|_| !key.settings.protected)
}

/// A disabled key stays disabled.
fn next_rotation(key: &StoredKey) -> Option<(i64, Step)> {
    key.find(key.current_version)
        .filter(|current| current.state == State::Current)?;
    let activation = key
        .activations
        .iter()
        .map(|&(number, time)| (time, Step::Activate(number)))
        .min();
    let period = key.settings.rotation_period;
    if activation.is_some() || period == 0 || is_full(key) {
        return activation;
    }
    // From the newest, so that a return to an older version is not undone at once.
    let newest = key
        .versions
        .iter()
        .rfind(|version| version.state != State::Staged)?;
    Some((
        newest.created_at.saturating_add(period.into()),
        Step::Rotate,
    ))
}

impl Custody {
    pub(super) fn start_schedule(self: &Arc<Self>) {
        for (name, version) in self.overdue_deletions(self.started_at) {
            tracing::warn!(
                key = &*name,
                version,
                "a scheduled deletion is overdue, and will be carried out in an hour; `eccctl keys restore` cancels it"
            );
        }
        let custody = Arc::downgrade(self);
        tokio::spawn(supervise("rotating keys", move || {
            keep_schedule(custody.clone())
        }));
    }

    pub(super) fn overdue_deletions(&self, now: i64) -> Vec<Place> {
        let (agenda, mut overdue) = (self.snapshot.load().agenda.clone(), Vec::new());
        let due = agenda.iter().take_while(|(time, _)| *time <= now);
        for key in due.filter_map(|(_, name)| self.last_known_key(name)) {
            let versions = (key.versions.iter())
                .filter(|version| version.notes().deletes_at.is_some_and(|time| time <= now));
            overdue.extend(versions.map(|version| (key.name.clone(), version.number)));
        }
        overdue
    }

    /// Takes one step for each key that is due. False if any failed, which is logged.
    pub(super) async fn take_due_steps(&self, now: i64) -> bool {
        let (agenda, mut all_taken) = (self.snapshot.load().agenda.clone(), true);
        for (_, name) in agenda.iter().take_while(|(time, _)| *time <= now) {
            let Err(error) = self.take_step(name, now).await else {
                continue;
            };
            tracing::error!(key = &**name, %error, "a key's rotation or deletion is overdue, and will be retried");
            all_taken = false;
            if error.reason == Reason::StoreUnavailable {
                break;
            }
        }
        all_taken
    }

    async fn take_step(&self, name: &str, now: i64) -> Result<()> {
        let due = || {
            let key = self
                .last_known_key(name)
                .filter(|_| !*self.closed.borrow())?;
            let (time, step) = match now < self.started_at + REPRIEVE {
                true => next_rotation(&key)?,
                false => next_step(&key)?,
            };
            (time <= now).then_some((step, key.algorithm))
        };
        let Some((step, algorithm)) = due() else {
            return Ok(());
        };
        let engine = self.engine;
        let new_key = match step {
            Step::Rotate => {
                Some(blocking(move || algorithm.generate(&engine, 1).into_single()).await?)
            }
            Step::Activate(_) | Step::Delete(_) => None,
        };
        let (mut is_overtaken, mut version) = (false, 0);
        let outcome = self.edit_key(Errand::Schedule, name, |record, data_key| {
            // The snapshot has caught up, and nobody else can write.
            is_overtaken = due() != Some((step, algorithm));
            match (step, &new_key) {
                (Step::Activate(number), _) if !is_overtaken => {
                    version = number;
                    record.make_current(number, number)
                }
                (Step::Rotate, Some(key)) if !is_overtaken => {
                    // A round over many keys takes time, which must not come off the staging.
                    record.stage(key, now.max(now_seconds()), data_key)?;
                    version = record.last_version;
                    Ok(())
                }
                (Step::Delete(number), _) if !is_overtaken => {
                    version = number;
                    // The snapshot keeps the notes of a row that no longer opens.
                    record.edit_notes(number, data_key, |_| Ok(()))?;
                    let one_of_several = (record.versions.len() > 1).then_some(number);
                    self.destroy(record, one_of_several, data_key)
                }
                _ => Err(Error::new(Reason::Internal, "the step is no longer due")),
            }
        });
        match outcome.await {
            Err(_) if is_overtaken => return Ok(()),
            outcome => outcome?,
        };
        let action = match step {
            Step::Activate(_) => "activate_key",
            Step::Rotate => "stage_key",
            Step::Delete(_) => "delete_key",
        };
        let details = Details {
            version: Some(version),
            ..Details::default()
        };
        audit::admin(action, &"schedule", name, details, None);
        Ok(())
    }
}

async fn keep_schedule(custody: Weak<Custody>) {
    let mut pause = TICK;
    loop {
        tokio::time::sleep(pause).await;
        let Some(custody) = custody
            .upgrade()
            .filter(|custody| !*custody.closed.borrow())
        else {
            return;
        };
        pause = match custody.take_due_steps(now_seconds()).await {
            true => TICK,
            false => RETRY_INTERVAL,
        };
    }
}

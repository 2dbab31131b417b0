//! The versions of a key that a job tries in turn, when its request names none.

use std::sync::Arc;

use eccd_ffi::Engine;

use super::expansion::{UsedKey, expand};
use super::key::{JobKey, KeyRef};
use crate::error::Result;
use crate::keys::{Half, State, StoredKey, Version};
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Results, Row, Task};
use crate::tally::Hits;

/// A key whose other versions are left to try. Copying them would cost each job memory for each.
pub struct Fallback {
    pub key: Arc<StoredKey>,
    pub hits: Arc<Hits>,
}

pub struct Candidates {
    pub first: JobKey,
    stored: Option<Fallback>,
    /// The versions from this position on have had their turn.
    tried_from: usize,
    untried: usize,
}

/// Whether to try it after the current version.
fn is_fallback(version: &Version) -> bool {
    matches!(version.state, State::Previous | State::Staged) && version.is_generated()
}

/// Takes the next one to try off the end of `versions`.
fn next<'a>(versions: &mut &'a [Version]) -> Option<&'a Version> {
    let (earlier, rest) = versions.split_at(versions.iter().rposition(is_fallback)?);
    *versions = earlier;
    rest.first()
}

impl Candidates {
    /// `first`, and then the other versions of `stored`.
    pub fn new(first: JobKey, stored: Option<Fallback>) -> Self {
        let versions = stored
            .as_ref()
            .map_or(&[][..], |stored| &stored.key.versions);
        Self {
            first,
            tried_from: versions.len(),
            untried: versions
                .iter()
                .filter(|version| is_fallback(version))
                .count(),
            stored,
        }
    }

    fn later(&self) -> &[Version] {
        let stored = self.stored.as_ref();
        stored.map_or(&[], |stored| &stored.key.versions[..self.tried_from])
    }

    /// Passes over the first key, if there is another.
    pub fn advance(&mut self) -> bool {
        let mut later = self.later();
        let Some(version) = next(&mut later).cloned() else {
            return false;
        };
        (self.tried_from, self.untried) = (later.len(), self.untried - 1);
        self.first = JobKey::Stored(version);
        true
    }

    /// The weight of trying every key, where one try has this weight.
    pub fn weight(&self, one_try: usize) -> usize {
        one_try + self.untried * (one_try + OPERATION_WEIGHT)
    }
}

/// A job with the key that it tries now.
pub struct Attempt<'r, 'a, T: Task> {
    pub row: &'r mut Row<'a, T>,
    pub key: UsedKey<'a>,
    later: &'a [Version],
}

/// Runs `call` in rounds, until each job has a result that is no miss or has met all its keys.
/// A job's output is its last result, and the version that served it.
pub fn try_keys<T, R>(
    lanes: &mut Lanes,
    rows: &mut [Row<'_, T>],
    half: Half,
    candidates: impl Fn(&T) -> &Candidates,
    call: impl Fn(&Engine, &[Attempt<'_, '_, T>]) -> R,
    is_miss: impl Fn(&Result<R::Output>) -> bool,
) where
    T: Task<Output = (R::Output, Option<u32>)>,
    R: Results,
{
    let kernel = rows[0].task.kernel();
    let mut attempts = Vec::from_iter(rows.iter_mut().map(|row| {
        let keys = candidates(row.task);
        let (key, later) = (keys.first.at(row.index).into(), keys.later());
        Attempt { row, key, later }
    }));
    let mut is_first_round = true;
    while !attempts.is_empty() {
        expand(lanes, half, &mut attempts, |attempt| &mut attempt.key);
        let results = call(&lanes.engine, &attempts);
        lanes.deliver(kernel, &mut attempts, results, |attempt, result| {
            let missed = is_miss(&result);
            if missed && let Some(version) = next(&mut attempt.later) {
                attempt.key = KeyRef::Stored(version).into();
                return;
            }
            if let (false, KeyRef::Stored(version)) = (missed, attempt.key.given)
                && let Some(stored) = &candidates(attempt.row.task).stored
            {
                stored.hits.note(version);
            }
            // When several versions have missed, none of them served the job.
            let version = attempt
                .key
                .given
                .version()
                .filter(|_| !missed || is_first_round);
            attempt.row.answer(result.map(|output| (output, version)));
        });
        attempts.retain(|attempt| !attempt.row.is_answered());
        is_first_round = false;
    }
}

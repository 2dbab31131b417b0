//! What is under way on a connection, and since when nothing is.

use std::sync::Arc;

use slab::Slab;
use tokio::time::Instant;

use super::{Link, lock};

pub(super) struct Activities {
    /// Requests in hand, and responses with the time by which they must have been read.
    open: Slab<Option<Instant>>,
    used: bool,
    last_use: Instant,
}

impl Activities {
    pub fn new() -> Self {
        Self {
            open: Slab::new(),
            used: false,
            last_use: Instant::now(),
        }
    }
}

pub struct Status {
    /// Something has happened since the last look, or is still under way.
    pub active: bool,
    /// A response is overdue: the peer does not read.
    pub stalled: bool,
}

/// Keeps its connection from counting as idle.
pub struct Activity {
    link: Arc<Link>,
    key: usize,
}

impl Drop for Activity {
    fn drop(&mut self) {
        lock(&self.link.activities).open.remove(self.key);
    }
}

impl Link {
    pub(super) fn start(self: &Arc<Self>, now: Instant, deadline: Option<Instant>) -> Activity {
        let mut activities = lock(&self.activities);
        (activities.used, activities.last_use) = (true, now);
        Activity {
            link: self.clone(),
            key: activities.open.insert(deadline),
        }
    }

    pub fn busy(self: &Arc<Self>) -> Activity {
        self.start(Instant::now(), None)
    }

    pub(super) fn under_way(&self) -> usize {
        lock(&self.activities).open.len()
    }

    pub fn idle_since(&self) -> Option<Instant> {
        let activities = lock(&self.activities);
        activities.open.is_empty().then_some(activities.last_use)
    }

    pub fn look(&self, now: Instant) -> Status {
        let mut activities = lock(&self.activities);
        let mut deadlines = activities.open.iter().filter_map(|(_, deadline)| *deadline);
        Status {
            stalled: deadlines.any(|deadline| deadline < now),
            active: std::mem::take(&mut activities.used) || !activities.open.is_empty(),
        }
    }
}

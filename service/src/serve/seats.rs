//! Which connections stay when there are too many.
//!
//! Up to the limit each has a seat. One more waits in the lobby, for long enough to show a token or
//! to be told that the server is full. A token takes the seat of a connection that has shown none,
//! or else of the caller that holds the most.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prometheus::IntGauge;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::link::Link;
use super::watch::SHORT_PATIENCE;

/// The stay in a full lobby: time for a TLS handshake and a request. Meanwhile the system holds
/// newcomers in the order of their arrival.
const SHORTEST_STAY: Duration = Duration::from_millis(250);

pub struct Seats {
    limit: usize,
    gauge: Option<IntGauge>,
    state: Mutex<State>,
    pub lobby_grew: Notify,
}

#[derive(Default)]
struct State {
    /// By the link's address.
    seated: HashMap<usize, Arc<Link>>,
    /// Each with the time at which it came.
    lobby: VecDeque<(Instant, Arc<Link>)>,
}

/// A connection's seat or its place in the lobby, until this is dropped.
pub struct Place {
    seats: Arc<Seats>,
    pub link: Arc<Link>,
}

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl State {
    fn seat(&mut self, link: &Arc<Link>) {
        link.seated.store(true, Relaxed);
        self.seated.insert(address(link), link.clone());
    }

    /// An idle connection closes at once. A busy one has the lobby's time to finish.
    fn unseat(&mut self, link: Arc<Link>) {
        self.seated.remove(&address(&link));
        link.seated.store(false, Relaxed);
        match link.idle_since() {
            Some(_) => link.cut(),
            None => self.lobby.push_back((Instant::now(), link)),
        }
    }

    fn leave_lobby(&mut self, link: &Arc<Link>) -> bool {
        let at = self
            .lobby
            .iter()
            .position(|(_, other)| Arc::ptr_eq(other, link));
        at.and_then(|at| self.lobby.remove(at)).is_some()
    }

    /// One that has shown no token, and has asked nothing for a while.
    fn idle_stranger(&self) -> Option<Arc<Link>> {
        let now = Instant::now();
        let is_one = |link: &&Arc<Link>| {
            link.owner().is_none()
                && link
                    .idle_since()
                    .is_some_and(|since| since + SHORT_PATIENCE <= now)
        };
        self.seated.values().find(is_one).cloned()
    }

    /// The connection that has less right to its seat than `claimant`.
    fn weakest(&self, claimant: &Link, is_vital: bool) -> Option<Arc<Link>> {
        let usage = |link: &Link| (link.owner().as_ref().map(address), link.idle_since());
        let seated: Vec<_> = self
            .seated
            .values()
            .map(|link| (usage(link), link))
            .collect();
        let mut counts = HashMap::<_, usize>::new();
        for ((owner, _), _) in &seated {
            *counts.entry(*owner).or_default() += 1;
        }
        let ((owner, _), link) = seated.into_iter().max_by_key(|((owner, idle_since), _)| {
            (
                owner.is_none(),
                counts[owner],
                idle_since.map(std::cmp::Reverse),
            )
        })?;
        let own = counts.get(&usage(claimant).0).copied().unwrap_or(0);
        (is_vital || owner.is_none() || counts[&owner] > own + 1).then(|| link.clone())
    }
}

impl Seats {
    /// `gauge` follows the number of seated connections.
    pub fn new(limit: usize, gauge: Option<IntGauge>) -> Arc<Self> {
        Arc::new(Self {
            limit,
            gauge,
            state: Mutex::default(),
            lobby_grew: Notify::new(),
        })
    }

    /// The connections that may be open with `limit` seats, the lobby included.
    pub fn capacity_for(limit: usize) -> usize {
        limit + (limit / 8).max(16)
    }

    pub fn capacity(&self) -> usize {
        Self::capacity_for(self.limit)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count(&self, state: &State) {
        let seated = state.seated.len() as i64;
        self.gauge.as_ref().inspect(|gauge| gauge.set(seated));
    }

    pub fn enter(self: &Arc<Self>, link: &Arc<Link>) -> Place {
        let mut state = self.state();
        if state.seated.len() >= self.limit
            && let Some(stranger) = state.idle_stranger()
        {
            state.unseat(stranger);
        }
        match state.seated.len() < self.limit {
            true => state.seat(link),
            false => state.lobby.push_back((Instant::now(), link.clone())),
        }
        self.count(&state);
        Place {
            seats: self.clone(),
            link: link.clone(),
        }
    }

    /// Finds a seat for a connection in the lobby that has shown a token. A vital one always gets it.
    pub fn claim(&self, link: &Arc<Link>, is_vital: bool) -> bool {
        let mut state = self.state();
        let weakest = (state.seated.len() >= self.limit).then(|| state.weakest(link, is_vital));
        if matches!(weakest, Some(None)) || !state.leave_lobby(link) {
            return false;
        }
        if let Some(weakest) = weakest.flatten() {
            state.unseat(weakest);
            self.lobby_grew.notify_one();
        }
        state.seat(link);
        self.count(&state);
        true
    }

    /// Closes those whose stay is over, and says when the next one's is.
    pub fn clear_lobby(&self, is_full: bool) -> Option<Instant> {
        let stay = if is_full {
            SHORTEST_STAY
        } else {
            SHORT_PATIENCE
        };
        let (mut state, now) = (self.state(), Instant::now());
        if let Some((_, link)) = state.lobby.pop_front_if(|(came, _)| *came + stay <= now) {
            link.cut();
            // Its end wakes the listener, which may then have room.
            return None;
        }
        state.lobby.front().map(|(came, _)| *came + stay)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.link.cut();
        let mut state = self.seats.state();
        if state.seated.remove(&address(&self.link)).is_none() {
            state.leave_lobby(&self.link);
        }
        self.seats.count(&state);
    }
}

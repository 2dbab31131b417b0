//! What is under way on one connection and who pays for it, so that it can be closed when it is
//! idle, stalled or in another caller's way.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use axum::response::Response;
use bytes::Bytes;
use eccd_engine::budget::{Account, Share, paced};
use eccd_engine::error::{Error, Reason, Result};
use http_body_util::BodyExt;
use slab::Slab;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::Instant;

use super::backlog::Backlog;
use super::inbound::transfer_time;
use super::outbound::Chunks;

/// Unsent refusals that a connection may have when nobody can pay for them.
const EXCUSED_REFUSALS: usize = 4;

/// Tables for this many calls are part of what a connection costs anyway.
const FREE_CALLS: usize = 16;

pub struct Link {
    pub peer: SocketAddr,
    /// It counts against the limit on connections. Without a seat it has a second to live.
    pub seated: AtomicBool,
    /// An HTTP/1 request has been read whole, and its answer has not been begun.
    pub awaits_answer: AtomicBool,
    /// The latest request was refused by its headers.
    pub has_refused: AtomicBool,
    /// Set once the peer has begun to speak HTTP/2.
    pub backlog: OnceLock<Arc<Backlog>>,
    pub task: OnceLock<AbortHandle>,
    /// Of its HTTP/2 calls and its refused bodies. `None` once it is closed.
    tasks: Mutex<Option<JoinSet<()>>>,
    io_timeout: Duration,
    state: Mutex<State>,
}

struct State {
    /// Requests in hand, and responses with the time by which they must have been read.
    activities: Slab<Option<Instant>>,
    used: bool,
    last_use: Instant,
    /// Of the latest request.
    caller: Arc<Account>,
    /// Of the latest request that had a valid token.
    owner: Option<Arc<Account>>,
    /// Pays in `caller`'s place for a connection that several callers use at once.
    proxy: Option<Arc<Account>>,
    /// While the socket takes no more, the shares of answers that hyper keeps as bare headers.
    unsent: Option<Vec<Arc<Share>>>,
    excused: Vec<Weak<Share>>,
    /// The most calls that its tables are paid for, and the share that pays.
    tables: (usize, Option<Arc<Share>>),
    is_unwanted: bool,
}

pub struct Status {
    /// Something has happened since the last look, or is still under way.
    pub active: bool,
    /// A response is overdue: the peer does not read.
    pub stalled: bool,
    /// Its caller has had its share of what connections keep, which only closing gives back.
    pub unwanted: bool,
}

impl State {
    /// For what the calls of an HTTP/2 connection have in common.
    fn payer(&self) -> &Arc<Account> {
        let owner = self.proxy.as_ref().or(self.owner.as_ref());
        owner.unwrap_or(&self.caller)
    }
}

impl Link {
    /// `newcomer` pays until the first request.
    pub fn new(peer: SocketAddr, newcomer: Arc<Account>, io_timeout: Duration) -> Arc<Self> {
        Arc::new(Self {
            peer,
            seated: AtomicBool::new(false),
            awaits_answer: AtomicBool::new(false),
            has_refused: AtomicBool::new(false),
            backlog: OnceLock::new(),
            task: OnceLock::new(),
            tasks: Mutex::new(Some(JoinSet::new())),
            io_timeout,
            state: Mutex::new(State {
                activities: Slab::new(),
                used: false,
                last_use: Instant::now(),
                caller: newcomer,
                owner: None,
                proxy: None,
                unsent: None,
                excused: Vec::new(),
                tables: (FREE_CALLS, None),
                is_unwanted: false,
            }),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_http2(&self) -> bool {
        self.backlog.get().is_some()
    }

    pub fn is_seated(&self) -> bool {
        self.seated.load(Relaxed)
    }

    /// Whether a request that arrives now has company. A lone one costs no more than the
    /// connection does, and the limit on connections bounds those.
    pub fn is_crowded(&self) -> bool {
        self.is_http2() && {
            let state = self.state();
            !state.activities.is_empty() || state.unsent.is_some()
        }
    }

    pub fn note_request(
        &self,
        caller: &Arc<Account>,
        has_token: bool,
        proxy: impl FnOnce() -> Arc<Account>,
    ) {
        let mut state = self.state();
        if Arc::ptr_eq(&state.caller, caller) {
            return;
        }
        state.caller = caller.clone();
        if has_token
            && let Some(before) = state.owner.replace(caller.clone())
            && self.is_http2()
            && !Arc::ptr_eq(&before, caller)
        {
            state.proxy = Some(proxy());
        }
    }

    /// Pays for the tables that a call which has just arrived may have made longer.
    pub fn pay_for_tables(&self) {
        let mut state = self.state();
        if state.activities.len() <= state.tables.0 {
            return;
        }
        let payer = state.payer().clone();
        state.tables.0 += 1;
        let share = state.tables.1.get_or_insert_with(|| payer.share());
        if !share.grow_call_table(false) {
            if !share.grow_call_table(true) {
                self.cut();
            }
            state.is_unwanted = true;
        }
    }

    /// Who pays for the request that arrived last.
    pub fn caller(&self) -> Arc<Account> {
        self.state().caller.clone()
    }

    /// Who pays for reading and writing the socket.
    pub fn payer(&self) -> Arc<Account> {
        let state = self.state();
        if self.is_http2() {
            state.payer()
        } else {
            &state.caller
        }
        .clone()
    }

    /// The account of the token that it last showed, if any, and since when nothing is under way.
    pub fn usage(&self) -> (Option<Arc<Account>>, Option<Instant>) {
        let state = self.state();
        let idle_since = state.activities.is_empty().then_some(state.last_use);
        (state.owner.clone(), idle_since)
    }

    fn tasks(&self) -> MutexGuard<'_, Option<JoinSet<()>>> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work`, at the pace of `account` if any, for as long as the connection is open. A task that
    /// outlived it, waiting for a turn, would keep all of its tables and buffers.
    pub fn spawn(
        &self,
        account: Option<Arc<Account>>,
        work: impl Future<Output = ()> + Send + 'static,
    ) {
        let work = Box::pin(work);
        if let Some(tasks) = &mut *self.tasks() {
            while tasks.try_join_next().is_some() {}
            match account {
                Some(account) => tasks.spawn(paced(move || account.clone(), work)),
                None => tasks.spawn(work),
            };
        }
    }

    /// Closes the connection at once.
    pub fn cut(&self) {
        let tasks = self.tasks().take();
        drop(tasks);
        self.task.get().inspect(|task| task.abort());
    }

    /// Whether `share` may stand for a refusal that nobody can pay for.
    pub fn excuse(&self, share: &Arc<Share>) -> bool {
        let excused = &mut self.state().excused;
        excused.retain(|share| share.strong_count() > 0);
        let has_room = excused.len() < EXCUSED_REFUSALS;
        excused.extend(has_room.then(|| Arc::downgrade(share)));
        has_room
    }

    pub fn set_blocked(&self, is_blocked: bool) {
        self.state().unsent = is_blocked.then(Vec::new);
    }

    /// Keeps `share` for as long as the socket takes no more.
    fn hold_while_blocked(&self, share: &Arc<Share>) {
        if let Some(unsent) = &mut self.state().unsent {
            unsent.push(share.clone());
        }
    }

    fn start(self: &Arc<Self>, allowed: Option<Duration>) -> Activity {
        let (mut state, now) = (self.state(), Instant::now());
        (state.used, state.last_use) = (true, now);
        Activity {
            link: self.clone(),
            key: state
                .activities
                .insert(allowed.map(|allowed| now + allowed)),
        }
    }

    /// Keeps the connection from counting as idle.
    pub fn busy(self: &Arc<Self>) -> Activity {
        self.start(None)
    }

    /// As [`Self::busy`], but only for as long as the peer may take to read `bytes`.
    pub fn sending(self: &Arc<Self>, bytes: usize) -> Activity {
        self.start(Some(transfer_time(self.io_timeout, bytes)))
    }

    /// Wraps a response's chunks, which hyper drops when it has written them. Until then they
    /// keep their `share` of the budget, and a deadline runs.
    pub fn send<C>(self: &Arc<Self>, chunks: Vec<C>, share: Option<Arc<Share>>) -> Vec<Bytes>
    where
        C: AsRef<[u8]> + Send + 'static,
    {
        let bytes = chunks.iter().map(|chunk| chunk.as_ref().len()).sum();
        if let Some(share) = &share {
            share.keep_response(bytes);
        }
        let guards = Arc::new((self.sending(bytes), share));
        let chunks = chunks
            .into_iter()
            .filter(|chunk| !chunk.as_ref().is_empty());
        chunks
            .map(|chunk| {
                Bytes::from_owner(Unsent {
                    chunk,
                    _guards: guards.clone(),
                })
            })
            .collect()
    }

    /// As [`Self::send`], for a response whose body has an end.
    pub async fn send_whole(
        self: &Arc<Self>,
        response: Response,
        share: Option<Arc<Share>>,
    ) -> Result<Response> {
        let (head, body) = response.into_parts();
        let Ok(body) = body.collect().await else {
            return Err(Error::new(
                Reason::Internal,
                "the response could not be made",
            ));
        };
        let trailers = body.trailers().cloned();
        let body = body.to_bytes();
        if let Some(share) = &share {
            share.fit_response(body.len())?;
            if body.is_empty() {
                self.hold_while_blocked(share);
            }
        }
        let chunks = self.send(vec![body], share);
        Ok(Response::from_parts(head, Chunks::body(chunks, trailers)))
    }

    pub fn look(&self, now: Instant) -> Status {
        let mut state = self.state();
        let overdue = |(_, deadline): (usize, &Option<Instant>)| {
            deadline.is_some_and(|deadline| deadline < now)
        };
        Status {
            active: std::mem::take(&mut state.used) || !state.activities.is_empty(),
            stalled: state.activities.iter().any(overdue),
            unwanted: state.is_unwanted,
        }
    }
}

pub struct Activity {
    link: Arc<Link>,
    key: usize,
}

impl Drop for Activity {
    fn drop(&mut self) {
        self.link.state().activities.remove(self.key);
    }
}

struct Unsent<C> {
    chunk: C,
    _guards: Arc<(Activity, Option<Arc<Share>>)>,
}

impl<C: AsRef<[u8]>> AsRef<[u8]> for Unsent<C> {
    fn as_ref(&self) -> &[u8] {
        self.chunk.as_ref()
    }
}

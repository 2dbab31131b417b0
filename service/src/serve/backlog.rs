//! Input that an HTTP/2 connection has received and none of its calls has read yet.
//!
//! Flow control lets a peer send a window of it on every connection, which together is far more
//! than the budget. So it is charged to the connection's caller, and when that one has had its
//! share the socket is not read until the calls catch up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use eccd_engine::budget::{Account, Share};
use slab::Slab;

/// This much is part of what a connection costs anyway.
const FREE_BYTES: usize = 16 << 10;

/// What the peer may send ahead, to one call and to all of them.
pub const CALL_WINDOW_BYTES: u32 = 256 << 10;
pub const WINDOW_BYTES: u32 = 2 * CALL_WINDOW_BYTES;

#[derive(Default)]
pub struct Backlog(Mutex<State>);

#[derive(Default)]
struct State {
    /// An upper bound, since framing is received too. It is exact again whenever no reader is behind.
    unread: usize,
    share: Option<Arc<Share>>,
    readers: Slab<Reading>,
    behind: usize,
    paused: Option<Waker>,
}

enum Reading {
    Behind,
    /// Its task is polling the body.
    Looking(Waker),
    /// Its task has read all that has come.
    Waiting(Waker),
    /// The body has gone, and may have left its waker behind.
    Done,
}

impl State {
    fn set(&mut self, key: usize, reading: Reading) -> Reading {
        let is_behind = |reading: &Reading| {
            usize::from(matches!(reading, Reading::Behind | Reading::Looking(_)))
        };
        self.behind += is_behind(&reading);
        let before = std::mem::replace(&mut self.readers[key], reading);
        self.behind -= is_behind(&before);
        before
    }

    fn shrink(&mut self, bytes: usize) {
        self.unread = match self.behind {
            0 => 0,
            _ => self.unread.saturating_sub(bytes),
        };
        if self.unread <= FREE_BYTES {
            self.share = None;
            self.paused.take().inspect(|task| task.wake_by_ref());
        } else if let Some(share) = &self.share {
            share.trim(self.unread);
        }
    }
}

impl Backlog {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ready when the socket may be read.
    pub fn poll_room(&self, cx: &Context<'_>, payer: impl FnOnce() -> Arc<Account>) -> Poll<()> {
        let mut state = self.state();
        if state.unread <= FREE_BYTES {
            return Poll::Ready(());
        }
        let (unread, account) = (state.unread, payer());
        state
            .share
            .take_if(|share| !Arc::ptr_eq(&share.account, &account));
        if state
            .share
            .get_or_insert_with(|| account.share())
            .cover(unread)
            .is_ok()
        {
            return Poll::Ready(());
        }
        state.paused = Some(cx.waker().clone());
        Poll::Pending
    }

    pub fn add(&self, bytes: usize) {
        let mut state = self.state();
        state.unread = (state.unread + bytes).min(WINDOW_BYTES as usize);
    }

    /// Call it once the connection has handed out all that it received.
    pub fn settle(&self) {
        self.state().shrink(0);
    }

    /// For a call that has just arrived.
    pub fn reader(self: &Arc<Self>) -> Reader {
        let mut state = self.state();
        state.behind += 1;
        Reader(Arc::new(Place {
            backlog: self.clone(),
            key: state.readers.insert(Reading::Behind),
        }))
    }
}

/// One request body's part in the backlog.
pub struct Reader(Arc<Place>);

/// Also the waker that the body gets: data counts as unread from the moment that it arrives.
struct Place {
    backlog: Arc<Backlog>,
    key: usize,
}

impl Reader {
    /// `read` polls the body, and `length` says how many bytes it gave.
    pub fn poll<T>(
        &self,
        cx: &Context<'_>,
        read: impl FnOnce(&mut Context<'_>) -> Poll<T>,
        length: impl FnOnce(&T) -> usize,
    ) -> Poll<T> {
        let Place { backlog, key } = &*self.0;
        backlog
            .state()
            .set(*key, Reading::Looking(cx.waker().clone()));
        let poll = read(&mut Context::from_waker(&self.0.clone().into()));
        let mut state = backlog.state();
        match (state.set(*key, Reading::Behind), &poll) {
            (Reading::Looking(task), Poll::Pending) => {
                state.set(*key, Reading::Waiting(task));
                state.shrink(0);
            }
            (_, Poll::Ready(data)) => state.shrink(length(data)),
            _ => {}
        }
        poll
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let mut state = self.0.backlog.state();
        state.set(self.0.key, Reading::Done);
        state.shrink(0);
    }
}

impl Wake for Place {
    fn wake(self: Arc<Self>) {
        let mut state = self.backlog.state();
        if let Reading::Looking(task) | Reading::Waiting(task) = &state.readers[self.key] {
            task.wake_by_ref();
            state.set(self.key, Reading::Behind);
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.backlog.state().readers.remove(self.key);
    }
}

//! What all connections share, and each caller's fair part of it: memory, places in the queue,
//! streams, and the runtime's threads.

mod account;
mod pace;
mod pool;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use self::account::Standing;
pub use self::account::{Account, Accounts, Payer};
pub use self::pace::{let_others_run, paced};
use self::pool::{Claim, Need, Pool, Shortage};
use crate::error::{Error, Reason, Result};
use crate::settings::Limits;

/// What a job needs beyond its own bytes: its place in the batch, and a short answer.
pub const JOB_BYTES: usize = 256;

/// What a request needs beyond its body: its task, ordinary headers and those of its response.
const REQUEST_BYTES: usize = 8 << 10;

/// The admin's answers may report a change that has been made, so up to this size they always pass.
const REPORT_BYTES: usize = 256 << 10;

/// A body is in memory as it came, decoded, and as an answer that may be as long.
pub const BODY_COPIES: usize = 3;

#[derive(Clone, Copy)]
pub enum Resource {
    Jobs,
    Bytes,
    Streams,
    /// Health watches and reflection calls.
    Watches,
    /// An HTTP/2 connection keeps about a KiB for each call that it has ever had open at once.
    CallTables,
}

impl Resource {
    const COUNT: usize = 5;
}

pub struct Budget([Pool; Resource::COUNT]);

impl Budget {
    pub fn new(limits: &Limits) -> Arc<Self> {
        // A caller leaves an eighth of these to the others. Memory runs short before they do.
        let places = |limit, small| Pool {
            used: AtomicUsize::new(0),
            limit,
            small,
            small_factor: 7,
            vital: 0,
            strangers: limit,
        };
        let bytes = Pool {
            small_factor: 1,
            vital: 4 << 20,
            strangers: limits.max_queued_bytes / 8,
            ..places(limits.max_queued_bytes, 32 << 10)
        };
        let streams = || places(limits.max_streams, 1);
        let jobs = places(limits.max_queued_jobs, 16);
        let calls = (limits.max_queued_bytes / 4096).max(4096);
        let tables = Pool {
            small_factor: 1,
            strangers: calls / 8,
            ..places(calls, calls)
        };
        Arc::new(Self([jobs, bytes, streams(), streams(), tables]))
    }

    pub fn used(&self, resource: Resource) -> usize {
        self.0[resource as usize].used.load(Relaxed)
    }

    /// A share for work that no caller has asked for.
    pub fn share(self: &Arc<Self>) -> Arc<Share> {
        Accounts::new(self.clone(), 1).of(Payer::Anonymous).share()
    }
}

impl Account {
    /// A share that holds nothing yet.
    pub fn share(self: Arc<Self>) -> Arc<Share> {
        Arc::new(Share {
            account: self,
            held: Default::default(),
            extra_output: AtomicUsize::new(0),
        })
    }
}

/// One request's part of the budget. Whatever keeps the request's memory alive keeps its share:
/// the handler, its queued jobs, and its response until that has been sent.
pub struct Share {
    pub account: Arc<Account>,
    held: [AtomicUsize; Resource::COUNT],
    extra_output: AtomicUsize,
}

impl Share {
    fn claim(&self, resource: Resource) -> Claim<'_> {
        Claim {
            pool: &self.account.budget.0[resource as usize],
            standing: self.account.standing,
            holding: &self.account.holdings[resource as usize],
            held: &self.held[resource as usize],
        }
    }

    fn take(&self, resource: Resource, more: usize, need: Need) -> Result<()> {
        let claim = self.claim(resource);
        let taken = claim.take(more, need);
        taken.map_err(|shortage| refusal(resource, shortage, claim.pool.limit))
    }

    fn check(&self, resource: Resource, more: usize) -> Result<()> {
        let claim = self.claim(resource);
        let checked = claim.check(more, Need::Announced);
        checked.map_err(|shortage| refusal(resource, shortage, claim.pool.limit))
    }

    fn bytes(&self) -> usize {
        self.held[Resource::Bytes as usize].load(Relaxed)
    }

    /// `header_bytes` is what its headers take in memory; a KiB of them is ordinary.
    pub fn add_request(&self, header_bytes: usize) -> Result<()> {
        let bytes = REQUEST_BYTES + header_bytes.saturating_sub(1024);
        self.take(Resource::Bytes, bytes, Need::New)
    }

    /// Refuses a body by its declared length, so that overload spends no time on reading and
    /// splitting what would find no room. It takes nothing: a body that never comes holds nothing.
    pub fn expect_body(&self, bytes: usize) -> Result<()> {
        let bytes = BODY_COPIES * bytes;
        if bytes <= self.claim(Resource::Bytes).pool.small {
            return Ok(());
        }
        self.check(Resource::Bytes, bytes)?;
        let jobs = self.claim(Resource::Jobs).pool;
        self.check(Resource::Jobs, jobs.limit.min(jobs.small + 1))
    }

    pub fn add_body(&self, bytes: usize) -> Result<()> {
        self.take(Resource::Bytes, BODY_COPIES * bytes, Need::New)
    }

    pub fn add_jobs(&self, count: usize) -> Result<()> {
        self.take(Resource::Jobs, count, Need::New)?;
        self.take(Resource::Bytes, count * JOB_BYTES, Need::New)
    }

    /// A place among the [`Resource::Streams`] or the [`Resource::Watches`]. Their number bounds
    /// their memory, so the share gives back the rest.
    pub fn keep_open(&self, places: Resource) -> Result<()> {
        self.take(places, 1, Need::New)?;
        self.claim(Resource::Bytes).set(0);
        Ok(())
    }

    /// Whether there is room for one more entry in a connection's tables; if `urgently`, in the
    /// margin that is kept for connections which have been asked to leave.
    pub fn grow_call_table(&self, urgently: bool) -> bool {
        let need = if urgently { Need::Incurred } else { Need::New };
        self.claim(Resource::CallTables).take(1, need).is_ok()
    }

    /// Makes room for output that the body's size does not foretell, up to `limit` in a request.
    pub fn add_output(&self, bytes: usize, limit: usize) -> Result<()> {
        if self.extra_output.load(Relaxed) + bytes > limit {
            let message = format!("the jobs ask for over {limit} bytes of output; split the batch");
            return Err(Error::new(Reason::ResponseTooLarge, message));
        }
        self.add_body(bytes)?;
        self.extra_output.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// Adds memory that is already in use. A caller gets this after new requests are refused.
    pub fn add_incurred(&self, bytes: usize) -> Result<()> {
        self.take(Resource::Bytes, bytes, Need::Incurred)
    }

    /// As [`Self::add_incurred`], for what the share lacks of `bytes`.
    pub fn cover(&self, bytes: usize) -> Result<()> {
        self.add_incurred(bytes.saturating_sub(self.bytes()))
    }

    /// Makes room for a response that may be far longer than its request.
    pub fn fit_response(&self, bytes: usize) -> Result<()> {
        match self.account.standing == Standing::Vital && bytes <= REPORT_BYTES {
            true => Ok(()),
            false => self.cover(REQUEST_BYTES + bytes),
        }
    }

    /// The jobs are answered, and only a response of this length remains.
    pub fn keep_response(&self, bytes: usize) {
        self.claim(Resource::Jobs).set(0);
        self.claim(Resource::Bytes).set(REQUEST_BYTES + bytes);
    }

    /// Gives back any memory beyond `bytes`.
    pub fn trim(&self, bytes: usize) {
        self.claim(Resource::Bytes).set(bytes.min(self.bytes()));
    }
}

fn refusal(resource: Resource, shortage: Shortage, limit: usize) -> Error {
    let full = |reason, what| {
        let message = format!("{what}, or this caller has its share of it; try again shortly");
        Error::new(reason, message)
    };
    match (resource, shortage) {
        (Resource::Jobs, Shortage::ForNow) => full(Reason::QueueFull, "the queue is full"),
        (Resource::Bytes, Shortage::ForNow) => {
            full(Reason::MemoryFull, "the memory for requests is all in use")
        }
        (Resource::Streams | Resource::Watches | Resource::CallTables, _) => {
            full(Reason::TooManyStreams, "the room for open streams is full")
        }
        (Resource::Jobs, Shortage::Always) => Error::new(
            Reason::TooManyJobs,
            format!("the batch has more jobs than the whole queue holds ({limit})"),
        ),
        (Resource::Bytes, Shortage::Always) => Error::new(
            Reason::BodyTooLarge,
            format!("the request needs more than the {limit} bytes that all may use"),
        ),
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        use Resource::{Bytes, CallTables, Jobs, Streams, Watches};
        for resource in [Jobs, Bytes, Streams, Watches, CallTables] {
            self.claim(resource).set(0);
        }
    }
}

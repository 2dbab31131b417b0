//! What a connection's requests have in common, so that it can be closed when it is idle, stalled
//! or in another caller's way.

mod activity;
mod payers;
mod sending;

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use eccd_engine::budget::{Account, paced};
use tokio::task::{AbortHandle, JoinSet};

use self::activity::Activities;
pub use self::activity::Activity;
use self::payers::Payers;
use self::sending::Unsent;
pub use self::sending::transfer_time;
use super::backlog::Backlog;
use crate::access::ClientCertificate;

pub struct Link {
    pub peer: SocketAddr,
    /// It counts against the limit on connections. Without a seat it has a second to live.
    pub seated: AtomicBool,
    /// An HTTP/1 request has been read whole, and its answer has not been begun.
    pub awaits_answer: AtomicBool,
    /// The latest request was refused by its headers.
    pub has_refused: AtomicBool,
    /// Its caller has had its share of what connections keep, which only closing gives back.
    pub is_unwanted: AtomicBool,
    /// Set once the peer has begun to speak HTTP/2.
    pub backlog: OnceLock<Arc<Backlog>>,
    pub task: OnceLock<AbortHandle>,
    pub certificate: OnceLock<Arc<dyn ClientCertificate>>,
    /// Of its HTTP/2 calls and its refused bodies. `None` once it is closed.
    tasks: Mutex<Option<JoinSet<()>>>,
    io_timeout: Duration,
    activities: Mutex<Activities>,
    payers: Mutex<Payers>,
    unsent: Mutex<Unsent>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    /// `newcomer` pays until the first request.
    pub fn new(peer: SocketAddr, newcomer: Arc<Account>, io_timeout: Duration) -> Arc<Self> {
        Arc::new(Self {
            peer,
            seated: AtomicBool::new(false),
            awaits_answer: AtomicBool::new(false),
            has_refused: AtomicBool::new(false),
            is_unwanted: AtomicBool::new(false),
            backlog: OnceLock::new(),
            task: OnceLock::new(),
            certificate: OnceLock::new(),
            tasks: Mutex::new(Some(JoinSet::new())),
            io_timeout,
            activities: Mutex::new(Activities::new()),
            payers: Mutex::new(Payers::new(newcomer)),
            unsent: Mutex::default(),
        })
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
        self.is_http2() && (self.under_way() > 0 || self.is_blocked())
    }

    /// Runs `work`, at the pace of `account` if any, for as long as the connection is open. A task that
    /// outlived it, waiting for a turn, would keep all of its tables and buffers.
    pub fn spawn(
        &self,
        account: Option<Arc<Account>>,
        work: impl Future<Output = ()> + Send + 'static,
    ) {
        let work = Box::pin(work);
        if let Some(tasks) = &mut *lock(&self.tasks) {
            while tasks.try_join_next().is_some() {}
            match account {
                Some(account) => tasks.spawn(paced(move || account.clone(), work)),
                None => tasks.spawn(work),
            };
        }
    }

    /// Closes the connection at once.
    pub fn cut(&self) {
        let tasks = lock(&self.tasks).take();
        drop(tasks);
        self.task.get().inspect(|task| task.abort());
    }
}

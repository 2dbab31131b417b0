//! Key generation, which goes on in the background and resumes after a restart.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::StoredKey;
use eccd_engine::keys::unreadable;
use eccd_engine::scheduler::give_way;
use eccd_engine::supervise::supervise;
use eccd_ffi::XmssNode;
use subtle::ConstantTimeEq;
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinHandle;
use zeroize::Zeroizing;

use super::StoredSigner;
use super::trees::{Stage, crown_height};
use crate::custody::keys::{Custody, Errand};

const THREADS: usize = 2;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// How long creating a small key waits, so as to answer with the public key.
const PATIENCE: Duration = Duration::from_secs(10);

/// Where trees are built.
pub struct Workshop {
    threads: Arc<Semaphore>,
    generating: Mutex<HashSet<(Arc<str>, u32)>>,
}

impl Default for Workshop {
    fn default() -> Self {
        Self {
            threads: Arc::new(Semaphore::new(THREADS)),
            generating: Mutex::default(),
        }
    }
}

impl Workshop {
    /// Runs one step on a thread that gives way to all others. Steps take turns in order.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        step: impl FnOnce() -> eccd_ffi::Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.threads.clone().acquire_owned().await;
        let (sender, result) = oneshot::channel();
        let thread = std::thread::Builder::new().name("eccd-xmss".into());
        // A thread that does not start drops the sender, as one that panics does.
        let _ = thread.spawn(move || {
            give_way();
            let _ = sender.send(step());
            drop(turn);
        });
        Ok(result.await.map_err(|_| build_failed())??)
    }

    fn generating(&self) -> MutexGuard<'_, HashSet<(Arc<str>, u32)>> {
        self.generating
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn build_failed() -> Error {
    Error::new(Reason::Internal, "a tree of the key could not be built")
}

impl StoredSigner {
    /// `None` if this process is at it already.
    pub(super) fn start_generation(&self) -> Option<JoinHandle<()>> {
        let (this, id) = (self.clone(), (self.name.clone(), self.number));
        let is_new = self.custody.workshop.generating().insert(id.clone());
        let task = async move {
            supervise("generating an XMSS key", || this.keep_generating()).await;
            this.custody.workshop.generating().remove(&id);
        };
        is_new.then(|| tokio::spawn(task))
    }

    async fn keep_generating(&self) {
        let (key, version) = (&*self.name, self.number);
        let mut logged = false;
        while self.is_wanted() {
            let Err(error) = self.generate().await else {
                return tracing::info!(key, version, "an XMSS key is generated");
            };
            if self.is_wanted() && !std::mem::replace(&mut logged, true) {
                tracing::error!(key, version, %error, "XMSS key generation will be retried");
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    }

    /// False once the version is deleted or the server stops.
    pub(super) fn is_wanted(&self) -> bool {
        let key = self.custody.last_known_key(&self.name);
        !*self.custody.closed.borrow() && key.is_some_and(|key| key.find(self.number).is_some())
    }

    /// Builds the top tree, and the first of each lower layer if the first signature could not
    /// wait for them.
    async fn generate(&self) -> Result<()> {
        let set = self.set();
        let trees = if crown_height(set) > 0 {
            set.layers()
        } else {
            1
        };
        let mut root = XmssNode::default();
        for done in 0..trees {
            let top = set.place(0, set.layers() - trees + done, set.tree_height());
            root = *self.crown(top, Some(Stage { done, trees })).await?.root();
        }
        let (name, number, seeds) = (&*self.name, self.number, self.signer.key.private_key());
        let secret = Zeroizing::new([seeds, &root].concat());
        let finish = self
            .custody
            .edit_key(Errand::Xmss, name, |record, data_key| {
                let binding = record.binding(number);
                let is_awaited = record
                    .position(number)
                    .is_some_and(|at| record.awaits(&record.versions[at]));
                let version = record.version_mut(number)?;
                let stored = data_key.open(&binding, &version.sealed);
                if !stored.is_some_and(|stored| {
                    bool::from(secret[..stored.len().min(secret.len())].ct_eq(&stored))
                }) {
                    return Err(unreadable(name, number));
                }
                version.sealed = data_key.seal(&binding, &secret);
                version.generated_percent = 100;
                if is_awaited && version.retired {
                    version.activated = false;
                } else if is_awaited {
                    record.current_version = number;
                }
                Ok(())
            });
        finish.await.map(drop)
    }

    pub(super) async fn report_progress(&self, percent: u32) -> Result<()> {
        let report = self
            .custody
            .edit_key(Errand::Xmss, &self.name, |record, _| {
                let version = record.version_mut(self.number)?;
                version.generated_percent = version.generated_percent.max(percent.min(99));
                Ok(())
            });
        report.await.map(drop)
    }
}

impl Custody {
    fn unfinished(self: &Arc<Self>, key: &StoredKey) -> impl Iterator<Item = StoredSigner> {
        let versions = key
            .versions
            .iter()
            .filter(|version| !version.is_generated());
        versions.filter_map(|version| StoredSigner::new(self, &key.name, version))
    }

    /// Starts on what a key that was just stored still lacks, and gives the key as it then is.
    pub(crate) async fn generate(self: &Arc<Self>, key: Arc<StoredKey>) -> Arc<StoredKey> {
        let Some(signer) = self.unfinished(&key).last() else {
            return key;
        };
        let task = signer.start_generation();
        if let Some(task) = task.filter(|_| crown_height(signer.set()) == 0) {
            let _ = tokio::time::timeout(PATIENCE, task).await;
        }
        self.last_known_key(&key.name).unwrap_or(key)
    }

    pub(in crate::custody::keys) fn resume_generation(self: &Arc<Self>) {
        if self.allow_xmss_signing {
            for key in self.snapshot.load().keys_by_name.values() {
                for signer in self.unfinished(key) {
                    signer.start_generation();
                }
            }
        }
    }
}

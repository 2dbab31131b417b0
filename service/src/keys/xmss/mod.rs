//! Stored XMSS keys, which unlike all others have a state. docs/keys.md explains the rules.
//!
//! A version is stored as its seeds, and the root of its top tree is added once that is built.

mod generation;
mod leaves;
mod trees;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use eccd_ffi::{Xmss, XmssKey, XmssNode};
use tokio::sync::Mutex;

pub(super) use self::generation::Workshop;
pub(crate) use self::leaves::Leaf;
use super::{Custody, Version};
use crate::algorithm::PrivateKey;
use crate::error::{Error, Reason, Result};

/// One version of a key in this process.
pub struct XmssSigner {
    key: XmssKey,
    /// Empty until the key is generated.
    public_key: Vec<u8>,
    /// How many leaves this process has reserved and not yet used.
    in_hand: AtomicU64,
    state: Mutex<leaves::State>,
}

impl XmssSigner {
    fn new(key: XmssKey, root: Option<&XmssNode>) -> Arc<Self> {
        Arc::new(Self {
            public_key: root.map_or_else(Vec::new, |root| key.public_key(root)),
            key,
            in_hand: AtomicU64::new(0),
            state: Mutex::default(),
        })
    }

    /// From what the store holds.
    pub(super) fn load(set: Xmss, secret: &[u8]) -> Result<PrivateKey> {
        let (seeds, root) = secret.split_at(Xmss::PRIVATE_KEY_LEN.min(secret.len()));
        let key = XmssKey::new(set, seeds)?;
        Ok(PrivateKey::Xmss(Self::new(key, root.try_into().ok())))
    }

    pub(crate) fn key(&self) -> &XmssKey {
        &self.key
    }

    pub(crate) fn public_key(&self) -> &[u8] {
        &self.public_key
    }
}

impl fmt::Debug for XmssSigner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key.fmt(f)
    }
}

pub(crate) fn stored_only(set: Xmss) -> Error {
    let message = format!(
        "a private key for {set} is never inline, imported or exported, since a copy would use \
         its leaves again; create a stored key"
    );
    Error::new(Reason::StoredKeyOnly, message)
}

fn closed(name: &str, number: u32) -> Error {
    let message = format!(
        "version {number} of the key `{name}` is closed and only verifies: its store was restored, \
         moved or set back, so a copy of it may have used its next leaves; rotate the key"
    );
    Error::new(Reason::VersionClosed, message)
}

pub(crate) fn not_generated() -> Error {
    let message = "this version of the key is still being generated; see its `generated_percent`";
    Error::new(Reason::KeyNotReady, message)
}

impl Version {
    /// False only for an XMSS key whose generation has not ended.
    pub fn is_generated(&self) -> bool {
        !self.key.public_key().is_empty()
    }

    /// For an XMSS key: the leaves that nobody has reserved, and those that this replica has.
    pub fn signatures_left(&self) -> Option<u64> {
        let PrivateKey::Xmss(signer) = &*self.key else {
            return None;
        };
        if self.closed {
            return Some(0);
        }
        let free = signer.key.set().capacity().saturating_sub(self.next_leaf);
        Some(free + signer.in_hand.load(Ordering::Relaxed))
    }
}

/// A signer with its place in the store.
#[derive(Clone)]
pub(crate) struct StoredSigner {
    custody: Arc<Custody>,
    name: Arc<str>,
    number: u32,
    signer: Arc<XmssSigner>,
}

impl StoredSigner {
    fn new(custody: &Arc<Custody>, name: &Arc<str>, version: &Version) -> Option<Self> {
        let PrivateKey::Xmss(signer) = &*version.key else {
            return None;
        };
        Some(Self {
            custody: custody.clone(),
            name: name.clone(),
            number: version.number,
            signer: signer.clone(),
        })
    }

    fn set(&self) -> Xmss {
        self.signer.key.set()
    }
}

impl Custody {
    pub(super) fn note_rollback(&self) {
        if !self.rolled_back.swap(true, Ordering::SeqCst) {
            tracing::error!(
                "the key store has gone back in time, so its XMSS versions will be closed"
            );
        }
    }

    fn check_xmss_allowed(&self) -> Result<()> {
        if self.rolled_back.load(Ordering::SeqCst) {
            let message = "the key store has gone back in time and may offer used leaves; \
                           its XMSS versions are about to be closed";
            return Err(Error::new(Reason::XmssSigningOff, message));
        }
        if !self.allow_xmss_signing {
            let message = "this server only verifies XMSS; to create keys and sign, its operator \
                           must start it with --allow-xmss-signing";
            return Err(Error::new(Reason::XmssSigningOff, message));
        }
        Ok(())
    }

    /// Fresh seeds for a new version. [`Custody::generate`] does the rest once they are stored.
    pub(crate) fn new_xmss_key(&self, set: Xmss) -> Result<PrivateKey> {
        self.check_xmss_allowed()?;
        let key = XmssKey::generate(set)?;
        Ok(PrivateKey::Xmss(XmssSigner::new(key, None)))
    }

    /// `version` must be one of the XMSS key `name`.
    pub(crate) fn xmss_signer(
        self: &Arc<Self>,
        name: &Arc<str>,
        version: &Version,
    ) -> Result<StoredSigner> {
        self.check_xmss_allowed()?;
        if version.closed {
            return Err(closed(name, version.number));
        }
        let signer = StoredSigner::new(self, name, version).expect("the algorithm is XMSS");
        if !version.is_generated() {
            // The replica that began it may be gone.
            signer.start_generation();
            return Err(not_generated());
        }
        Ok(signer)
    }
}

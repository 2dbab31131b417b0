//! Stored XMSS keys, which unlike all others have a state. docs/keys.md explains the rules.
//!
//! A version is stored as its seeds, and the root of its top tree is added once that is built.

mod generation;
mod leaves;
mod trees;

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use eccd_engine::algorithm::{PrivateKey, XmssState};
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::Version;
use eccd_engine::keys::xmss::not_generated;
use eccd_ffi::{Xmss, XmssKey, XmssNode};
use tokio::sync::Mutex;

pub(super) use self::generation::Workshop;
use super::Custody;

/// One version of a key in this process.
pub struct XmssSigner {
    key: XmssKey,
    public_key: Vec<u8>,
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
}

impl XmssState for XmssSigner {
    fn key(&self) -> &XmssKey {
        &self.key
    }

    fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    fn leaves_in_hand(&self) -> u64 {
        self.in_hand.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for XmssSigner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key.fmt(f)
    }
}

fn closed(name: &str, number: u32) -> Error {
    let message = format!(
        "version {number} of the key `{name}` is closed and only verifies: its store was restored, \
         moved or set back, so a copy of it may have used its next leaves; rotate the key"
    );
    Error::new(Reason::VersionClosed, message)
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
            signer: (signer.clone() as Arc<dyn Any + Send + Sync>)
                .downcast()
                .ok()?,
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

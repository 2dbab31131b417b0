//! An XMSS private key, which unlike all others has a state. Only a key store can keep that.

use std::any::Any;
use std::fmt::Debug;

use eccd_ffi::{Xmss, XmssKey};

use crate::error::{Error, Reason};

/// One version of a stored key in this process.
pub trait XmssState: Any + Debug + Send + Sync {
    fn key(&self) -> &XmssKey;

    /// Empty until the key is generated.
    fn public_key(&self) -> &[u8];

    /// How many leaves this process has reserved and not yet used.
    fn leaves_in_hand(&self) -> u64;
}

pub fn stored_only(set: Xmss) -> Error {
    let message = format!(
        "a private key for {set} is never inline, imported or exported, since a copy would use \
         its leaves again; create a stored key"
    );
    Error::new(Reason::StoredKeyOnly, message)
}

//! What a job gets of a stored XMSS key.

use std::sync::Arc;

use eccd_ffi::XmssNodes;
use futures_util::future::BoxFuture;

use crate::algorithm::XmssState;
use crate::error::{Error, Reason, Result};

/// The right to make one signature.
pub struct Leaf {
    pub signer: Arc<dyn XmssState>,
    pub index: u64,
    pub nodes: Arc<[Arc<XmssNodes>]>,
}

/// Hands out each leaf of one version once. Dropping the future gives up no leaf.
pub type Leaves = Box<dyn Fn() -> BoxFuture<'static, Result<Leaf>> + Send + Sync>;

pub fn not_generated() -> Error {
    let message = "this version of the key is still being generated; see its `generated_percent`";
    Error::new(Reason::KeyNotReady, message)
}

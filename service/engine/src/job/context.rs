//! What checking a job needs to know: its caller and the limits.

use std::sync::Arc;

use eccd_proto::JobKind;

use super::fields::required;
use crate::access::Access;
use crate::budget::Share;
use crate::error::{Error, Reason, Result};
use crate::keys::xmss::Leaves;
use crate::keys::{StoredKey, Version};
use crate::settings::Limits;

/// What an item of a list takes in memory, however few bytes it took to send.
const ITEM_BYTES: usize = 40;

/// Lives for one window of a batch, and remembers the last answers, since neighbours are alike.
pub struct Context<'a> {
    pub limits: &'a Limits,
    caller: &'a dyn Access,
    share: &'a Share,
    allowed_job: Option<JobKind>,
    last_key: Option<Arc<StoredKey>>,
}

impl<'a> Context<'a> {
    pub fn new(limits: &'a Limits, caller: &'a dyn Access, share: &'a Share) -> Self {
        Self {
            limits,
            caller,
            share,
            allowed_job: None,
            last_key: None,
        }
    }

    #[inline]
    pub(super) fn check_job(&mut self, kind: JobKind) -> Result<()> {
        if self.allowed_job != Some(kind) {
            self.caller.check_job(kind)?;
            self.allowed_job = Some(kind);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn stored_key(&mut self, name: &str) -> Result<&Arc<StoredKey>> {
        let key = match self.last_key.take().filter(|last| *last.name == *name) {
            Some(last) => last,
            None => self.caller.key(name)?,
        };
        Ok(self.last_key.insert(key))
    }

    /// For a version of the key that was looked up last.
    pub(super) fn xmss_signer(&self, version: &Version) -> Result<Leaves> {
        let owns = |key: &&StoredKey| {
            let own = key.version(Some(version.number));
            own.is_ok_and(|own| Arc::ptr_eq(&own.key, &version.key))
        };
        let key = self.last_key.as_deref().filter(owns);
        let key = key.expect("the version came from this key");
        self.caller.leaves(key, version)
    }

    pub(super) fn check_length(&self, field: &str, length: usize) -> Result<()> {
        let limit = self.limits.max_message_bytes;
        if length > limit {
            let message = format!("`{field}` is {length} bytes long, and the limit is {limit}");
            return Err(Error::new(Reason::MessageTooLarge, message));
        }
        Ok(())
    }

    pub(super) fn check_elements(&self, field: &str, count: usize) -> Result<()> {
        let limit = self.limits.max_elements;
        if count > limit {
            let message = format!("`{field}` has {count} items, and the limit is {limit}");
            return Err(Error::new(Reason::TooManyElements, message));
        }
        self.share.add_incurred(count * ITEM_BYTES)
    }

    /// A required field of free length.
    #[inline]
    pub(super) fn message(&self, field: &str, bytes: Option<Vec<u8>>) -> Result<Vec<u8>> {
        required(field, self.optional(field, bytes)?)
    }

    /// An optional field of free length.
    #[inline]
    pub(super) fn optional(&self, field: &str, bytes: Option<Vec<u8>>) -> Result<Option<Vec<u8>>> {
        self.check_length(field, bytes.as_ref().map_or(0, Vec::len))?;
        Ok(bytes)
    }

    /// Sets memory aside for an answer that is much longer than its request.
    pub(super) fn expect_output(&self, bytes: usize) -> Result<()> {
        self.share.add_output(bytes, self.limits.max_body_bytes)
    }
}

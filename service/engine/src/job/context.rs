//! What checking a run needs to know: its caller, its columns and the limits.

use std::collections::BTreeMap;
use std::sync::Arc;

use eccd_proto::JobKind;

use super::candidates::Fallback;
use super::fields::required;
use super::input::{Input, List, Wiped};
use crate::access::Access;
use crate::budget::{JOB_BYTES, Share};
use crate::error::{Error, Reason, Result};
use crate::faults::Faults;
use crate::keys::xmss::Leaves;
use crate::keys::{StoredKey, Version};
use crate::rows::Column;
use crate::settings::Limits;
use crate::tally::Tally;

/// What an item of a list takes in memory, however few bytes it took to send.
const ITEM_BYTES: usize = 96;

/// Lives for one window of a batch, and remembers the last answers, since neighbours are alike.
pub struct Context<'a> {
    pub limits: &'a Limits,
    caller: &'a dyn Access,
    share: &'a Share,
    tally: &'a mut Tally,
    allowed_job: Option<JobKind>,
    last_key: Option<Arc<StoredKey>>,
    /// Those of the present run that its job has not taken yet.
    pub(super) columns: Vec<Column>,
    pub(super) rows: usize,
    pub(super) faults: Faults,
}

impl<'a> Context<'a> {
    pub fn new(
        limits: &'a Limits,
        caller: &'a dyn Access,
        share: &'a Share,
        tally: &'a mut Tally,
    ) -> Self {
        Self {
            limits,
            caller,
            share,
            tally,
            allowed_job: None,
            last_key: None,
            columns: Vec::new(),
            rows: 0,
            faults: Faults::default(),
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

    /// Also gives the tally, in which the version that is then chosen must be noted.
    #[inline]
    fn stored_key(&mut self, name: &str) -> Result<(&Arc<StoredKey>, &mut Tally)> {
        let key = match self.last_key.take().filter(|last| *last.name == *name) {
            Some(last) => last,
            None => self
                .caller
                .key(name)
                .inspect_err(|error| self.tally.note_failure(name, error))?,
        };
        Ok((self.last_key.insert(key), self.tally))
    }

    /// The version of a stored key that `choose` finds.
    #[inline]
    pub(super) fn stored_version(
        &mut self,
        name: &str,
        choose: impl FnOnce(&StoredKey) -> Result<&Version>,
    ) -> Result<Version> {
        let (key, tally) = self.stored_key(name)?;
        let version = choose(key)?;
        tally.note_use(key, version);
        Ok(version.clone())
    }

    /// The current version of a stored key, and the key itself if it has others to try.
    pub(super) fn stored_versions(&mut self, name: &str) -> Result<(Version, Option<Fallback>)> {
        let (key, tally) = self.stored_key(name)?;
        let current = key.version(None)?;
        if key.versions.len() == 1 {
            tally.note_use(key, current);
            return Ok((current.clone(), None));
        }
        let (key, hits) = (key.clone(), tally.note_trial(key, current));
        Ok((current.clone(), Some(Fallback { key, hits })))
    }

    /// For a version of the key that was looked up last.
    pub(super) fn leaves(&self, version: &Version) -> Result<Leaves> {
        let owns = |key: &&StoredKey| {
            let own = key.version(Some(version.number));
            own.is_ok_and(|own| Arc::ptr_eq(&own.key, &version.key))
        };
        let key = self.last_key.as_deref().filter(owns);
        let key = key.expect("the version came from this key");
        self.caller.leaves(key, version)
    }

    /// The column of this name, or else what the request gives. Every field of bytes comes
    /// through here.
    #[inline]
    pub(super) fn input(&mut self, field: &str, bytes: Option<Vec<u8>>) -> Option<Input> {
        let shared = bytes.map(|bytes| Input::Shared(Wiped(bytes)));
        let mut columns = self.columns.iter();
        match columns.position(|column| column.field.name == field) {
            Some(at) => Some(Input::Column(self.columns.swap_remove(at))),
            None => shared,
        }
    }

    /// A required field whose length its kernel checks.
    pub(super) fn fixed(&mut self, field: &str, bytes: Option<Vec<u8>>) -> Result<Input> {
        required(field, self.input(field, bytes))
    }

    /// A required field of free length.
    #[inline]
    pub(super) fn message(&mut self, field: &str, bytes: Option<Vec<u8>>) -> Result<Input> {
        required(field, self.optional(field, bytes)?)
    }

    /// An optional field of free length.
    #[inline]
    pub(super) fn optional(
        &mut self,
        field: &str,
        bytes: Option<Vec<u8>>,
    ) -> Result<Option<Input>> {
        let input = self.input(field, bytes);
        input
            .iter()
            .try_for_each(|input| self.check_input(field, input, 0))?;
        Ok(input)
    }

    /// A list, which may be empty.
    pub(super) fn list(&mut self, field: &str, items: Vec<Vec<u8>>) -> List {
        let shared = items.into_iter().map(|item| Input::Shared(Wiped(item)));
        match self.input(field, None) {
            Some(column) => List(vec![column]),
            None => List(shared.collect()),
        }
    }

    /// A fault in what all rows share is the error; a row that fails `check` fails alone.
    #[inline]
    pub(super) fn check_lengths(
        &mut self,
        input: &Input,
        check: impl Fn(usize) -> Result<()>,
    ) -> Result<()> {
        match input {
            Input::Shared(bytes) => return check(bytes.0.len()),
            Input::Column(column) => {
                let mut refused = BTreeMap::new();
                for (row, length) in column.lengths().enumerate() {
                    let known = refused.get(&length).copied();
                    if let Some(fault) =
                        known.or_else(|| Some(self.faults.note(check(length).err()?)))
                    {
                        refused.insert(length, fault);
                        self.faults.fail(row..row + 1, fault);
                    }
                }
            }
        }
        Ok(())
    }

    /// Holds `input` to the limit of a message. `spare` of its bytes do not count.
    #[inline]
    pub(super) fn check_input(&mut self, field: &str, input: &Input, spare: usize) -> Result<()> {
        let limits = self.limits;
        self.check_lengths(input, |length| {
            check_length(limits, field, length.saturating_sub(spare))
        })
    }

    pub(super) fn check_length(&self, field: &str, length: usize) -> Result<()> {
        check_length(self.limits, field, length)
    }

    pub(super) fn check_elements(&self, field: &str, count: usize) -> Result<()> {
        let limit = self.limits.max_elements;
        if count > limit {
            let message = format!("`{field}` has {count} items, and the limit is {limit}");
            return Err(Error::new(Reason::TooManyElements, message));
        }
        self.share.add_incurred(count * ITEM_BYTES)
    }

    /// Sets memory aside for `bytes` in each answer that its request does not foretell, unless
    /// any job is charged as much. The rows that find none fail.
    pub(super) fn expect_output(&mut self, bytes: usize) -> Result<()> {
        if bytes <= JOB_BYTES {
            return Ok(());
        }
        let rows = self.faults.sound(self.rows).count();
        let (mut paid, mut step) = (0, rows);
        while paid < rows {
            step = step.min(rows - paid);
            match self
                .share
                .add_output(step * bytes, self.limits.max_body_bytes)
            {
                Ok(()) => paid += step,
                Err(_) if step > 1 => step /= 2,
                Err(error) if paid == 0 => return Err(error),
                Err(error) => {
                    let first = self.faults.sound(self.rows).nth(paid).unwrap_or(self.rows);
                    let fault = self.faults.note(error);
                    self.faults.fail(first..self.rows, fault);
                    break;
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn check_length(limits: &Limits, field: &str, length: usize) -> Result<()> {
    let limit = limits.max_message_bytes;
    if length > limit {
        let message = format!("`{field}` is {length} bytes long, and the limit is {limit}");
        return Err(Error::new(Reason::MessageTooLarge, message));
    }
    Ok(())
}

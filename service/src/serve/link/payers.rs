//! Who pays for a connection itself: its socket's time, and the tables of its HTTP/2 calls.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use eccd_engine::budget::{Account, Share};

use super::{Link, lock};

/// Tables for this many calls are part of what a connection costs anyway.
const FREE_CALLS: usize = 16;

pub(super) struct Payers {
    /// Of the latest request.
    caller: Arc<Account>,
    /// Of the latest request that had a valid token.
    owner: Option<Arc<Account>>,
    /// Pays in `caller`'s place for a connection that several callers use at once.
    proxy: Option<Arc<Account>>,
    /// What the latest request with credentials in its body claimed, if they were valid, and whose they were.
    proof: Option<(Box<[u8]>, Arc<Account>)>,
    /// The most calls that its tables are paid for, and the share that pays.
    tables: (usize, Option<Arc<Share>>),
}

impl Payers {
    pub fn new(newcomer: Arc<Account>) -> Self {
        Self {
            caller: newcomer,
            owner: None,
            proxy: None,
            proof: None,
            tables: (FREE_CALLS, None),
        }
    }

    /// For what the calls of an HTTP/2 connection have in common.
    fn of_all_calls(&self) -> &Arc<Account> {
        let owner = self.proxy.as_ref().or(self.owner.as_ref());
        owner.unwrap_or(&self.caller)
    }
}

impl Link {
    pub fn note_request(
        &self,
        caller: &Arc<Account>,
        has_token: bool,
        proxy: impl FnOnce() -> Arc<Account>,
    ) {
        let mut payers = lock(&self.payers);
        if Arc::ptr_eq(&payers.caller, caller) {
            return;
        }
        payers.caller = caller.clone();
        if has_token
            && let Some(before) = payers.owner.replace(caller.clone())
            && self.is_http2()
            && !Arc::ptr_eq(&before, caller)
        {
            payers.proxy = Some(proxy());
        }
    }

    /// `None` after credentials that were not valid.
    pub fn note_proof(&self, claim: Option<&[u8]>, account: &Arc<Account>) {
        let proof = &mut lock(&self.payers).proof;
        if proof.as_ref().map(|(known, _)| &**known) != claim {
            *proof = claim.map(|claim| (claim.into(), account.clone()));
        }
    }

    /// The account of a claim that this connection has proved.
    pub fn proven(&self, claim: &[u8]) -> Option<Arc<Account>> {
        let payers = lock(&self.payers);
        let (known, account) = payers.proof.as_ref()?;
        (**known == *claim).then(|| account.clone())
    }

    /// Pays for the tables that a call which has just arrived may have made longer.
    pub fn pay_for_tables(&self) {
        let calls = self.under_way();
        let mut payers = lock(&self.payers);
        if calls <= payers.tables.0 {
            return;
        }
        let payer = payers.of_all_calls().clone();
        payers.tables.0 += 1;
        let share = payers.tables.1.get_or_insert_with(|| payer.share());
        if !share.grow_call_table(false) {
            if !share.grow_call_table(true) {
                self.cut();
            }
            self.is_unwanted.store(true, Relaxed);
        }
    }

    /// Who pays for the request that arrived last.
    pub fn caller(&self) -> Arc<Account> {
        lock(&self.payers).caller.clone()
    }

    /// Who pays for reading and writing the socket.
    pub fn payer(&self) -> Arc<Account> {
        let payers = lock(&self.payers);
        match self.is_http2() {
            true => payers.of_all_calls().clone(),
            false => payers.caller.clone(),
        }
    }

    /// The account of the token that it last showed.
    pub fn owner(&self) -> Option<Arc<Account>> {
        lock(&self.payers).owner.clone()
    }
}

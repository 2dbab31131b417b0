//! Whom a request's memory and time are charged to. Each token has an account, with no set-up.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::fast::RandomState;

use super::pace::Pace;
use super::pool::Holding;
use super::{Budget, Resource};

/// Who pays for a request.
#[derive(Clone, Copy)]
pub enum Payer<'a> {
    /// A token or a role that the admin made, by name, with all that it has made.
    Token(&'a Arc<str>),
    /// The admin token's jobs.
    Admin,
    /// The admin token's management of keys and tokens.
    Management,
    /// All jobs that come without a token.
    Anonymous,
    /// A probe that is alone on its connection.
    Probe,
    /// Requests with no token for a published key's JWK Set.
    Verifier,
    /// Requests to log in.
    Login,
    /// Everything else without a valid token.
    Stranger,
    /// Connections that have not yet asked anything.
    Newcomer,
    /// The metrics port.
    Monitor,
    /// The framing of connections on which several callers' calls travel together.
    Proxy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Stranger,
    Ordinary,
    /// Its small requests get through whatever others hold.
    Vital,
}

pub struct Account {
    pub(super) budget: Arc<Budget>,
    pub(super) standing: Standing,
    pub(super) holdings: [Holding; Resource::COUNT],
    pub pace: Pace,
}

pub struct Accounts {
    budget: Arc<Budget>,
    workers: usize,
    /// In the order of [`Accounts::of`].
    fixed: [Arc<Account>; 10],
    tokens: RwLock<HashMap<Arc<str>, Arc<Account>, RandomState>>,
}

fn open(budget: &Arc<Budget>, standing: Standing, workers: usize) -> Arc<Account> {
    Arc::new(Account {
        budget: budget.clone(),
        standing,
        holdings: Default::default(),
        pace: Pace::new(workers),
    })
}

impl Accounts {
    pub fn new(budget: Arc<Budget>, workers: usize) -> Self {
        use Standing::{Ordinary, Stranger, Vital};
        let standings = [
            Ordinary, Vital, Ordinary, Vital, Stranger, Stranger, Stranger, Ordinary, Stranger,
            Stranger,
        ];
        Self {
            fixed: standings.map(|standing| open(&budget, standing, workers)),
            tokens: RwLock::default(),
            budget,
            workers,
        }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn of(&self, payer: Payer<'_>) -> Arc<Account> {
        let index = match payer {
            Payer::Token(name) => return self.of_token(name),
            Payer::Admin => 0,
            Payer::Management => 1,
            Payer::Anonymous => 2,
            Payer::Probe => 3,
            Payer::Stranger => 4,
            Payer::Newcomer => 5,
            Payer::Monitor => 6,
            Payer::Proxy => 7,
            Payer::Verifier => 8,
            Payer::Login => 9,
        };
        self.fixed[index].clone()
    }

    fn of_token(&self, name: &Arc<str>) -> Arc<Account> {
        let tokens = self.tokens.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(account) = tokens.get(name) {
            return account.clone();
        }
        drop(tokens);
        let mut tokens = self.tokens.write().unwrap_or_else(PoisonError::into_inner);
        // Before the table grows, so that its size follows the tokens that are in use.
        if tokens.len() == tokens.capacity() {
            tokens.retain(|_, account| Arc::strong_count(account) > 1);
            let kept = tokens.len();
            tokens.reserve(kept + 64);
        }
        let new = || open(&self.budget, Standing::Ordinary, self.workers);
        tokens.entry(name.clone()).or_insert_with(new).clone()
    }
}

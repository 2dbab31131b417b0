//! A token in use, with those that made it. It may do only what every one of them may do now.

use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};

use super::{Rights, Session, Token, allowance};
use crate::clock::now_ms;

#[derive(Clone, Debug)]
pub struct Holder {
    /// For a login, its role.
    pub token: Arc<Token>,
    /// Its maker first, and last the one that the admin made.
    pub makers: Vec<Arc<Token>>,
    pub session: Option<Arc<Session>>,
}

impl Holder {
    pub fn chain(&self) -> impl Iterator<Item = &Arc<Token>> {
        std::iter::once(&self.token).chain(&self.makers)
    }

    /// The one whose share of the server they all use.
    pub fn root(&self) -> &Token {
        self.makers.last().unwrap_or(&self.token)
    }

    #[inline]
    pub fn may(&self, allows: impl Fn(&Rights) -> bool) -> bool {
        self.chain().all(|token| allows(&token.rights))
    }

    pub fn is_manager(&self) -> bool {
        self.may(|rights| !rights.manage.is_empty())
    }

    /// Whether it may read the public side of the key.
    pub fn sees(&self, key: &str) -> bool {
        self.may(|rights| rights.keys.contains(key) || rights.manage.contains(key))
    }

    /// In milliseconds since 1970.
    pub fn expires_ms(&self) -> Option<i64> {
        let login = self.session.as_ref().map(|login| login.expires_ms);
        let ends = self.chain().filter_map(|token| token.expires_ms);
        ends.chain(login).min()
    }

    pub fn has_expired(&self) -> bool {
        self.expires_ms().is_some_and(|end| end <= now_ms())
    }

    /// Whether all that `earlier`, the same holder, could do is still allowed.
    pub(crate) fn keeps_rights_of(&self, earlier: &Self) -> bool {
        self.chain().zip(earlier.chain()).all(|(now, then)| {
            let has_new_rate = || now.rights.rate.is_some() && then.rights.rate.is_none();
            Arc::ptr_eq(now, then)
                || then.rights.excess_over(&now.rights).is_none() && !has_new_rate()
        })
    }

    fn rates(&self) -> impl Iterator<Item = (&Token, u32)> {
        self.chain()
            .filter_map(|token| Some((&**token, token.rights.rate?)))
    }

    pub fn rate(&self) -> Option<u32> {
        self.rates().map(|(_, rate)| rate).min()
    }

    /// Whether one job could be taken now.
    pub fn check_rate(&self) -> Result<()> {
        let is_spent =
            |(token, rate): &(&Token, u32)| !token.meters.allowance.has(1, *rate, allowance::now());
        match self.rates().find(is_spent) {
            Some((_, rate)) => Err(too_fast(1, rate)),
            None => Ok(()),
        }
    }

    pub fn spend(&self, jobs: usize) -> Result<()> {
        for (taken, (token, rate)) in self.rates().enumerate() {
            if !token.meters.allowance.take(jobs, rate, allowance::now()) {
                for (token, rate) in self.rates().take(taken) {
                    token.meters.allowance.give_back(jobs, rate);
                }
                return Err(too_fast(jobs, rate));
            }
        }
        Ok(())
    }

    pub(crate) async fn turn_to_change(&self, revokes: bool) -> impl Send + use<> {
        self.root().meters.queues[usize::from(revokes)]
            .clone()
            .lock_owned()
            .await
    }
}

#[cold]
fn too_fast(jobs: usize, rate: u32) -> Error {
    let advice = match jobs > rate as usize {
        true => "a request can hold no more than that",
        false => "try again shortly",
    };
    let message = format!("this token's rate is {rate} jobs a second; {advice}");
    Error::new(Reason::RateExceeded, message)
}

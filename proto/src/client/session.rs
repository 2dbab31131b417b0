//! Keeps a role's token fresh.
//!
//! Calls drive it, so an idle client logs in to nothing. From half of a token's time on, a call
//! starts a login and goes ahead with the old token. Only a call that finds none waits.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::Instant;
use tonic::codegen::BoxFuture;
use tonic::codegen::http::HeaderValue;
use zeroize::Zeroizing;

use super::Error;
use crate::v1::LoginResponse;

/// The least time from a failed login to the next. Calls that find no token get its error meanwhile.
const PAUSE: Duration = Duration::from_secs(1);

/// Longer than any role allows, and short enough to add to an instant.
const LONGEST_TTL: Duration = Duration::from_hours(48);

/// When to log in again, from the time that a token has left and whether the last login failed.
pub fn time_to_next_login(left: Duration, has_failed: bool) -> Duration {
    match has_failed {
        false => left / 2,
        true => (left / 8).clamp(PAUSE, 30 * PAUSE),
    }
}

/// The time that a login's token has, from the moment at which it was asked for.
pub fn lifetime(answer: &LoginResponse) -> Result<Duration, Error> {
    let ttl = answer.ttl.and_then(|ttl| Duration::try_from(ttl).ok());
    let ttl = ttl.ok_or_else(|| Error::bad_answer("the login's answer has no `ttl`"))?;
    Ok(ttl.min(LONGEST_TTL))
}

struct State {
    /// The value of `authorization`.
    token: Option<HeaderValue>,
    ends: Instant,
    next_login: Instant,
    is_logging_in: bool,
    /// Of the last login.
    failure: Option<Error>,
}

pub(super) struct Session {
    log_in: Box<dyn Fn() -> BoxFuture<LoginResponse, Error> + Send + Sync>,
    state: watch::Sender<State>,
    /// The connection's. A caller's own may stop in the middle of a login.
    runtime: Handle,
}

impl Session {
    pub fn new(
        log_in: impl Fn() -> BoxFuture<LoginResponse, Error> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            log_in: Box::new(log_in),
            state: watch::Sender::new(State {
                token: None,
                ends: Instant::now(),
                next_login: Instant::now(),
                is_logging_in: false,
                failure: None,
            }),
            runtime: Handle::current(),
        })
    }

    pub async fn token(self: &Arc<Self>) -> Result<HeaderValue, Error> {
        let (now, mut live) = (Instant::now(), None);
        let is_due = self.state.send_if_modified(|state| {
            live = state.token.clone().filter(|_| now < state.ends);
            let is_due = !state.is_logging_in && now >= state.next_login;
            state.is_logging_in |= is_due;
            is_due
        });
        if is_due {
            self.runtime.spawn(self.clone().renew());
        }
        if let Some(token) = live {
            return Ok(token);
        }
        let mut state = self.state.subscribe();
        let state = state.wait_for(|state| !state.is_logging_in).await;
        let state = state.expect("we hold the sender");
        match &state.failure {
            Some(error) => Err(error.clone()),
            None => Ok(state.token.clone().expect("a login has given one")),
        }
    }

    /// The server has refused `token` before its time, as when its role is replaced.
    pub fn forget(&self, token: &HeaderValue) {
        let now = Instant::now();
        self.state.send_modify(|state| {
            // By address: a copy shares its bytes, and no secret is compared.
            let is_it = |ours: &HeaderValue| std::ptr::eq(ours.as_bytes(), token.as_bytes());
            if now < state.ends && state.token.as_ref().is_some_and(is_it) {
                (state.ends, state.next_login) = (now, now);
            }
        });
    }

    pub fn time_left(&self) -> Duration {
        let ends = self.state.borrow().ends;
        ends.saturating_duration_since(Instant::now())
    }

    async fn renew(self: Arc<Self>) {
        let asked = Instant::now();
        let outcome = (self.log_in)().await.and_then(|answer| {
            let ends = asked + lifetime(&answer)?;
            Ok((header(&Zeroizing::new(answer.token))?, ends))
        });
        self.state.send_modify(|state| {
            let renewed =
                outcome.map(|(token, ends)| (state.token, state.ends) = (Some(token), ends));
            let now = Instant::now();
            let left = state.ends.saturating_duration_since(now);
            state.next_login = now + time_to_next_login(left, renewed.is_err());
            (state.is_logging_in, state.failure) = (false, renewed.err());
        });
    }
}

fn header(token: &str) -> Result<HeaderValue, Error> {
    let mut value = HeaderValue::from_str(&Zeroizing::new(["Bearer ", token].concat()))
        .map_err(|_| Error::bad_answer("the login's token is not one line of ASCII"))?;
    value.set_sensitive(true);
    Ok(value)
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Session")
    }
}

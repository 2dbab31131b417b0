//! Decides when a connection has been idle, stalled or open for too long.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use eccd_flags::Timeouts;
use tokio::time::Instant;

use super::link::Link;

/// How long a connection gets for its first request when the server is full or closing.
pub const SHORT_PATIENCE: Duration = Duration::from_secs(1);

pub enum Verdict {
    Keep,
    /// Finish what has begun, and take nothing new.
    Close,
    /// It was asked to close, has nothing under way, and is still there.
    Cut,
    Stalled,
}

/// Looks at a connection now and then, which costs its requests nothing.
pub struct Watch {
    timeouts: Timeouts,
    /// When an HTTP/2 peer is asked to connect anew, so that it finds new replicas.
    expiry: Option<Instant>,
    quiet_since: Instant,
    has_been_used: bool,
    asked_to_close: bool,
    pub server_closing: bool,
}

impl Watch {
    pub fn new(timeouts: Timeouts, now: Instant) -> Self {
        // Up to a fifth later, so that connections which opened together do not end together.
        let spread = 1.0 + f64::from(getrandom::u32().unwrap_or(0) % 200) / 1000.0;
        let age = timeouts.max_connection_age;
        Self {
            expiry: (!age.is_zero()).then(|| now + age.mul_f64(spread)),
            timeouts,
            quiet_since: now,
            has_been_used: false,
            asked_to_close: false,
            server_closing: false,
        }
    }

    pub fn period(&self) -> Duration {
        match self.server_closing {
            true => SHORT_PATIENCE / 10,
            false => {
                let Timeouts {
                    io_timeout,
                    idle_timeout,
                    max_connection_age,
                    ..
                } = self.timeouts;
                let age = self.expiry.map_or(Duration::MAX, |_| max_connection_age);
                io_timeout.min(idle_timeout).min(age) / 4
            }
        }
    }

    pub fn look(&mut self, link: &Link, now: Instant) -> Verdict {
        let status = link.look(now);
        if status.stalled {
            return Verdict::Stalled;
        }
        if status.active {
            (self.quiet_since, self.has_been_used) = (now, true);
        }
        let quiet = now - self.quiet_since;
        if self.asked_to_close {
            return if quiet > SHORT_PATIENCE {
                Verdict::Cut
            } else {
                Verdict::Keep
            };
        }
        // A connection that was opened just before the shutdown has a request on its way.
        let patience = match (self.server_closing, self.has_been_used) {
            (true, true) => Duration::ZERO,
            (true, false) => SHORT_PATIENCE,
            (false, true) => self.timeouts.idle_timeout,
            (false, false) => self.timeouts.io_timeout,
        };
        let has_expired = link.is_http2() && self.expiry.is_some_and(|expiry| expiry <= now);
        if quiet < patience && !has_expired && !link.is_unwanted.load(Relaxed) {
            return Verdict::Keep;
        }
        (self.quiet_since, self.asked_to_close) = (now, true);
        Verdict::Close
    }
}

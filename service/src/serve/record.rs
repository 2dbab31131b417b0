//! A request's entry in the metrics and the audit log.

use std::time::Instant;

use eccd_engine::Tally;
use eccd_engine::error::{Code, Error, Reason};

use super::call::Call;
use crate::observe::audit;

/// Dropped unfinished, it stands for a request whose caller has left.
pub struct Record {
    pub call: Call,
    pub tally: Tally,
    /// `None` once it is written.
    started: Option<Instant>,
}

impl Record {
    pub fn new(call: Call, started: Instant) -> Self {
        Self {
            call,
            tally: Tally::default(),
            started: Some(started),
        }
    }

    pub fn skip(&mut self) {
        self.started = None;
    }

    pub fn finish(&mut self, error: Option<&Error>) {
        let Some(started) = self.started.take() else {
            return;
        };
        let Call {
            port,
            route,
            protocol,
            ..
        } = &self.call;
        let (metrics, seconds) = (&port.metrics, started.elapsed().as_secs_f64());
        port.durations[*protocol as usize][route.number()]
            .get_or_init(|| metrics.request_duration(protocol.name(), route.label(port.adapters)))
            .observe(seconds);
        if let Some(error) = error.filter(|error| is_refusal(error)) {
            metrics.count_rejection(error.reason);
        }
        self.audit(seconds, error.map_or(Code::Ok, Error::code).name(), error);
    }

    fn audit(&self, seconds: f64, code: &'static str, error: Option<&Error>) {
        let (call, tally) = (&self.call, &self.tally);
        // A login has a record of its own.
        if error.is_some_and(|error| error.reason == Reason::LoginRefused) {
            return;
        }
        let is_denied = tally.denied > 0 || error.is_some_and(Error::is_denial);
        if is_denied || (call.port.audit_requests && !call.route.is_public()) {
            audit::request(&audit::Request {
                is_denied,
                peer: call.link.peer,
                caller: &call.caller,
                transport: call.protocol.name(),
                method: call.route.label(call.port.adapters),
                tally,
                code,
                error,
                seconds,
            });
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if let Some(started) = self.started {
            self.audit(started.elapsed().as_secs_f64(), "CANCELLED", None);
        }
    }
}

/// Whether access or a limit turned the request away, rather than a fault in what it says.
fn is_refusal(error: &Error) -> bool {
    use Code::{DeadlineExceeded, OutOfRange, ResourceExhausted, Unavailable};
    error.is_denial()
        || error.reason == Reason::SlowSender
        || matches!(
            error.code(),
            OutOfRange | ResourceExhausted | Unavailable | DeadlineExceeded
        )
}

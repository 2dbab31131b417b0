//! Keeps a response paid for, and a deadline running, until the peer has taken it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::response::Response;
use bytes::Bytes;
use eccd_engine::budget::Share;
use eccd_engine::error::{Error, Reason, Result};
use http_body_util::BodyExt;
use tokio::time::Instant;

use super::{Activity, Link, lock};
use crate::serve::outbound::Chunks;

/// Unsent refusals that a connection may have when nobody can pay for them.
const EXCUSED_REFUSALS: usize = 4;

/// How long a peer may take to send or read `bytes`: `io_timeout`, then 256 KiB a second.
pub fn transfer_time(io_timeout: Duration, bytes: usize) -> Duration {
    io_timeout + Duration::from_millis(bytes as u64 * 1000 / (256 << 10))
}

#[derive(Default)]
pub(super) struct Unsent {
    /// While the socket takes no more, the shares of answers that hyper keeps as bare headers.
    blocked: Option<Vec<Arc<Share>>>,
    excused: Vec<Weak<Share>>,
}

struct Guarded<C> {
    chunk: C,
    _guards: Arc<(Activity, Option<Arc<Share>>)>,
}

impl<C: AsRef<[u8]>> AsRef<[u8]> for Guarded<C> {
    fn as_ref(&self) -> &[u8] {
        self.chunk.as_ref()
    }
}

impl Link {
    /// Whether `share` may stand for a refusal that nobody can pay for.
    pub fn excuse(&self, share: &Arc<Share>) -> bool {
        let excused = &mut lock(&self.unsent).excused;
        excused.retain(|share| share.strong_count() > 0);
        let has_room = excused.len() < EXCUSED_REFUSALS;
        excused.extend(has_room.then(|| Arc::downgrade(share)));
        has_room
    }

    pub fn set_blocked(&self, is_blocked: bool) {
        lock(&self.unsent).blocked = is_blocked.then(Vec::new);
    }

    pub(super) fn is_blocked(&self) -> bool {
        lock(&self.unsent).blocked.is_some()
    }

    /// As [`Self::busy`], but only for as long as the peer may take to read `bytes`.
    pub fn sending(self: &Arc<Self>, bytes: usize) -> Activity {
        let now = Instant::now();
        self.start(now, Some(now + transfer_time(self.io_timeout, bytes)))
    }

    /// Wraps a response's chunks, which hyper drops when it has written them. Until then they
    /// keep their `share` of the budget, and a deadline runs.
    pub fn send<C>(self: &Arc<Self>, chunks: Vec<C>, share: Option<Arc<Share>>) -> Vec<Bytes>
    where
        C: AsRef<[u8]> + Send + 'static,
    {
        let bytes = chunks.iter().map(|chunk| chunk.as_ref().len()).sum();
        if let Some(share) = &share {
            share.keep_response(bytes);
        }
        let guards = Arc::new((self.sending(bytes), share));
        let guard = |chunk| {
            Bytes::from_owner(Guarded {
                chunk,
                _guards: guards.clone(),
            })
        };
        let chunks = chunks
            .into_iter()
            .filter(|chunk| !chunk.as_ref().is_empty());
        chunks.map(guard).collect()
    }

    /// As [`Self::send`], for a response whose body has an end.
    pub async fn send_whole(
        self: &Arc<Self>,
        response: Response,
        share: Option<Arc<Share>>,
    ) -> Result<Response> {
        let (head, body) = response.into_parts();
        let Ok(body) = body.collect().await else {
            return Err(Error::new(
                Reason::Internal,
                "the response could not be made",
            ));
        };
        let trailers = body.trailers().cloned();
        let body = body.to_bytes();
        if let Some(share) = &share {
            share.fit_response(body.len())?;
            if body.is_empty()
                && let Some(blocked) = &mut lock(&self.unsent).blocked
            {
                blocked.push(share.clone());
            }
        }
        let chunks = self.send(vec![body], share);
        Ok(Response::from_parts(head, Chunks::body(chunks, trailers)))
    }
}

//! Reads request bodies: paid for as they arrive, and only for so long.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::{Buf, Bytes};
use eccd_engine::budget::{BODY_COPIES, Share};
use eccd_engine::error::{Error, Reason, Result};
use futures_util::FutureExt;
use http_body::{Body, Frame};
use hyper::body::Incoming;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};

use super::backlog::{Backlog, Reader};
use super::call::Call;
use super::codec::STEP_BYTES;
use super::link::{Link, transfer_time};

/// A compression flag and a big-endian length.
pub const GRPC_PREFIX_BYTES: usize = 5;

/// Of a refused body. Reading a megabyte takes about a millisecond, so 400 callers who send one
/// again at once take a tenth of a core, and each still hears of its refusal in a usual timeout.
const LONGEST_DELAY: Duration = Duration::from_secs(4);

/// The longest body that is read before its sender is known.
const MAX_PUBLIC_BYTES: usize = 32 << 10;

/// A request's body, with its part in an HTTP/2 connection's backlog.
struct Source(Incoming, Option<Reader>);

impl Source {
    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let mut read = |cx: &mut Context<'_>| Pin::new(&mut self.0).poll_frame(cx);
        let Some(reader) = &self.1 else {
            return read(cx);
        };
        reader.poll(cx, read, |frame| match frame {
            Some(Ok(frame)) => frame.data_ref().map_or(0, Bytes::len),
            _ => 0,
        })
    }
}

pub struct Inbound {
    /// `None` after its end.
    body: Option<Source>,
    /// Received and not yet taken.
    pending: Bytes,
    pub max_bytes: usize,
    io_timeout: Duration,
}

impl Inbound {
    pub fn new(body: Incoming, link: &Link, max_bytes: usize, io_timeout: Duration) -> Self {
        let reader = link.backlog.get().map(Backlog::reader);
        Self {
            body: (!body.is_end_stream()).then_some(Source(body, reader)),
            pending: Bytes::new(),
            max_bytes,
            io_timeout,
        }
    }

    /// Moves the body into an owner of its own, and leaves an empty one.
    pub fn take(&mut self) -> Self {
        Self {
            body: self.body.take(),
            pending: std::mem::take(&mut self.pending),
            ..*self
        }
    }

    /// Waits for data, without a time limit. False at the end of the body. Safe to cancel.
    pub async fn has_more(&mut self) -> Result<bool> {
        while self.pending.is_empty() {
            let Some(body) = &mut self.body else {
                return Ok(false);
            };
            let frame = poll_fn(|cx| body.poll_frame(cx)).await;
            if !matches!(frame, Some(Ok(_))) || body.0.is_end_stream() {
                self.body = None;
            }
            if let Some(frame) = frame {
                self.pending = frame
                    .map_err(|_| incomplete())?
                    .into_data()
                    .unwrap_or_default();
            }
        }
        Ok(true)
    }

    /// What [`Self::has_more`] says, if that is known now. Then no clock or timer is needed.
    fn has_more_now(&mut self) -> Result<Option<bool>> {
        self.has_more().now_or_never().transpose()
    }

    /// As [`Self::has_more`], for a transfer that began at `start` and has brought `received` bytes.
    async fn has_more_in_time(&mut self, start: Instant, received: usize) -> Result<bool> {
        if !self.pending.is_empty() {
            return Ok(true);
        }
        let deadline = start + transfer_time(self.io_timeout, received);
        let slow = |_| Error::new(Reason::SlowSender, "the body came too slowly");
        timeout_at(deadline, self.has_more()).await.map_err(slow)?
    }

    /// The next bytes, `most` of them at most, paid for. Empty at the end of the body.
    async fn part(
        &mut self,
        start: Instant,
        received: usize,
        most: usize,
        share: &Share,
    ) -> Result<Bytes> {
        self.has_more_in_time(start, received).await?;
        let part = self.pending.split_to(self.pending.len().min(most));
        share.add_body(part.len()).map(|()| part)
    }

    async fn exactly(&mut self, length: usize, share: &Share) -> Result<Bytes> {
        share.expect_body(length)?;
        if length == 0 || (self.has_more_now()?.is_some() && self.pending.len() >= length) {
            return share
                .add_body(length)
                .map(|()| self.pending.split_to(length));
        }
        // Boxed, so that the future of a request that came whole stays small.
        Box::pin(self.in_parts(length, share)).await
    }

    async fn in_parts(&mut self, length: usize, share: &Share) -> Result<Bytes> {
        let (start, mut bytes) = (Instant::now(), Vec::new());
        while bytes.len() < length {
            let part = self
                .part(start, bytes.len(), length - bytes.len(), share)
                .await?;
            match part.len() {
                0 => return Err(incomplete()),
                whole if whole == length => return Ok(part),
                _ => append(&mut bytes, &part, length).await,
            }
        }
        Ok(bytes.into())
    }

    fn check_length(&self, length: usize) -> Result<()> {
        if length > self.max_bytes {
            let message = format!(
                "the body is longer than the limit of {} bytes",
                self.max_bytes
            );
            return Err(Error::new(Reason::BodyTooLarge, message));
        }
        Ok(())
    }

    /// The whole body.
    pub async fn all(&mut self, share: &Share) -> Result<Bytes> {
        if let Some(length) = self
            .body
            .as_ref()
            .and_then(|body| body.0.size_hint().exact())
        {
            let length = usize::try_from(length).unwrap_or(usize::MAX);
            self.check_length(length)?;
            return self.exactly(length, share).await;
        }
        let (start, mut bytes) = (Instant::now(), Vec::new());
        loop {
            let part = self.part(start, bytes.len(), usize::MAX, share).await?;
            if part.is_empty() {
                return Ok(bytes.into());
            }
            self.check_length(bytes.len() + part.len())?;
            append(&mut bytes, &part, self.max_bytes).await;
        }
    }

    /// The whole of a body that holds its sender's credentials.
    pub async fn all_in_public(&mut self, share: &Share) -> Result<Bytes> {
        self.max_bytes = self.max_bytes.min(MAX_PUBLIC_BYTES);
        self.all(share).await
    }

    fn grpc_length(&self, mut prefix: &[u8]) -> Result<usize> {
        if prefix.get_u8() != 0 {
            return Err(Error::new(
                Reason::UnknownMethod,
                "compressed messages are not supported",
            ));
        }
        let length = prefix.get_u32() as usize;
        self.check_length(length).map(|()| length)
    }

    /// The next gRPC message.
    pub async fn message(&mut self, share: &Share) -> Result<Bytes> {
        let prefix = self.exactly(GRPC_PREFIX_BYTES, share).await?;
        let length = self.grpc_length(&prefix)?;
        self.exactly(length, share).await
    }

    /// The message of a unary call.
    pub async fn only_message(&mut self, share: &Share) -> Result<Bytes> {
        let message = self.message(share).await?;
        if self.has_more_now()? != Some(false) && self.has_more_in_time(Instant::now(), 0).await? {
            return Err(Error::new(
                Reason::InvalidProtobuf,
                "a unary call takes one message",
            ));
        }
        Ok(message)
    }

    /// Whether [`Self::message`] can finish without waiting for the peer.
    pub fn message_has_arrived(&mut self) -> Result<bool> {
        self.has_more_now()?;
        let Some((prefix, rest)) = self.pending.split_at_checked(GRPC_PREFIX_BYTES) else {
            return Ok(false);
        };
        Ok(self.grpc_length(prefix)? <= rest.len())
    }
}

/// Reads and drops refused bodies in the background. Most clients look for the answer only when
/// they have sent everything, and would see a reset in place of the refusal.
pub struct Discards {
    places: Arc<Semaphore>,
    limit: usize,
}

impl Discards {
    pub fn new(limit: usize) -> Self {
        Self {
            places: Arc::new(Semaphore::new(limit)),
            limit,
        }
    }

    /// A `delayed` body first waits a millisecond for each of its steps and each other body in hand,
    /// up to [`LONGEST_DELAY`]. That holds clients who retry at once to a thousand steps a second.
    pub fn add(&self, mut body: Inbound, call: &Call, delayed: bool) {
        let in_hand = self.limit - self.places.available_permits();
        if body.body.is_some()
            && let Ok(place) = self.places.clone().try_acquire_owned()
        {
            call.link.spawn(Some(call.account.clone()), async move {
                if delayed {
                    let left = body
                        .body
                        .as_ref()
                        .map_or(0, |body| body.0.size_hint().lower());
                    let millis = (1 + left / STEP_BYTES as u64).saturating_mul(in_hand as u64);
                    sleep(Duration::from_millis(millis).min(LONGEST_DELAY)).await;
                }
                let deadline = Instant::now() + body.io_timeout;
                while let Ok(Ok(true)) = timeout_at(deadline, body.has_more()).await
                    && Instant::now() < deadline
                {
                    body.pending.clear();
                }
                drop(place);
            });
        }
    }
}

/// Adds to a body of at most `length`. Its buffer is never larger than what has been paid for.
async fn append(bytes: &mut Vec<u8>, part: &[u8], length: usize) {
    let needed = bytes.len() + part.len();
    if needed > bytes.capacity() {
        let larger = Vec::with_capacity(length.min(BODY_COPIES * needed));
        for step in std::mem::replace(bytes, larger).chunks(STEP_BYTES) {
            copy(bytes, step).await;
        }
    }
    copy(bytes, part).await;
}

/// Lets other tasks run after each step of a long body.
async fn copy(bytes: &mut Vec<u8>, part: &[u8]) {
    let steps = bytes.len() / STEP_BYTES;
    bytes.extend_from_slice(part);
    if bytes.len() / STEP_BYTES > steps {
        // On HTTP/1 the next bytes wake this very task, which would cut its own yield short and
        // keep the thread from the other sockets for megabytes. Nothing wakes another task early.
        let _ = tokio::spawn(tokio::task::yield_now()).await;
    }
}

fn incomplete() -> Error {
    Error::new(Reason::IncompleteBody, "the body ended early")
}

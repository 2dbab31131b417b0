//! Turns the writes of one turn of a connection into one system call.
//!
//! h2 flushes after every data frame. An answer of two frames and its trailers would take three
//! calls, and wake the peer three times.

use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep, timeout};

use super::backlog::Backlog;
use super::link::{Activity, Link};

/// What the system may hold ahead of our bytes, which a slow peer must read first.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// The most that is held back. More is written at once.
const MAX_HELD_BYTES: usize = 64 << 10;

/// How often a connection whose caller has had its share of memory looks for room again.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// How every HTTP/2 connection begins.
const HTTP2_START: &[u8] = b"PRI ";

/// A stream whose writes leave only while [`Gather::drive`] runs, or when it is shut down.
pub struct Gather<T>(Arc<Mutex<Held<T>>>);

struct Held<T> {
    io: T,
    bytes: io::Cursor<Vec<u8>>,
    /// TLS may hold bytes of its own.
    unflushed: bool,
    link: Arc<Link>,
    /// Keeps a connection whose last bytes wait for the peer from being closed as idle.
    waiting: Option<Activity>,
    /// The first bytes that were read, up to the length of [`HTTP2_START`].
    start: Vec<u8>,
    retry: Option<Pin<Box<Sleep>>>,
}

impl<T> Clone for Gather<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: AsyncWrite + Unpin> Held<T> {
    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while self.bytes.has_remaining() {
            match ready!(Pin::new(&mut self.io).poll_write(cx, self.bytes.chunk()))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                sent => self.bytes.advance(sent),
            }
        }
        // Freeing wipes the answers, and leaves an idle connection no buffer.
        self.bytes = io::Cursor::default();
        if self.waiting.take().is_some() {
            self.link.set_blocked(false);
        }
        Poll::Ready(Ok(()))
    }

    fn poll_finish_turn(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.unflushed {
            ready!(self.poll_send(cx))?;
            ready!(Pin::new(&mut self.io).poll_flush(cx))?;
            self.unflushed = false;
        }
        Poll::Ready(Ok(()))
    }
}

impl<T> Gather<T> {
    pub fn new(io: T, link: Arc<Link>) -> Self {
        Self(Arc::new(Mutex::new(Held {
            io,
            bytes: io::Cursor::default(),
            unflushed: false,
            link,
            waiting: None,
            start: Vec::new(),
            retry: None,
        })))
    }

    fn held(&self) -> MutexGuard<'_, Held<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: AsyncWrite + Unpin> Gather<T> {
    /// Runs the connection that writes to a clone of this, until it ends or a write fails.
    pub async fn drive(&self, mut connection: Pin<&mut impl Future>) {
        poll_fn(|cx| {
            let ended = connection.as_mut().poll(cx).is_ready();
            let mut held = self.held();
            let sent = held.poll_finish_turn(cx);
            if ended || matches!(sent, Poll::Ready(Err(_))) {
                return Poll::Ready(());
            }
            if held.bytes.has_remaining() && held.waiting.is_none() {
                held.waiting = Some(held.link.sending(SOCKET_BUFFER_BYTES));
                held.link.set_blocked(true);
            }
            held.link.backlog.get().inspect(|backlog| backlog.settle());
            Poll::Pending
        })
        .await;
    }
}

impl<T: AsyncRead + Unpin> Gather<T> {
    /// Reads and drops all input, until it ends or none has come for `silence`.
    pub async fn discard_input(&self, silence: Duration) {
        let read = |cx: &mut Context<'_>| {
            let mut bytes = [0; 1024];
            let mut buffer = ReadBuf::new(&mut bytes);
            let read = ready!(Pin::new(&mut self.held().io).poll_read(cx, &mut buffer));
            Poll::Ready(read.is_ok() && !buffer.filled().is_empty())
        };
        while timeout(silence, poll_fn(read)).await == Ok(true) {}
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for Gather<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let (mut held, before) = (self.held(), buffer.filled().len());
        let Held {
            io,
            link,
            start,
            retry,
            ..
        } = &mut *held;
        if let Some(backlog) = link.backlog.get() {
            while backlog.poll_room(cx, || link.payer()).is_pending() {
                let timer = retry.get_or_insert_with(|| Box::pin(sleep(RETRY_INTERVAL)));
                ready!(timer.as_mut().poll(cx));
                *retry = None;
            }
        }
        ready!(Pin::new(io).poll_read(cx, buffer))?;
        let received = &buffer.filled()[before..];
        if let missing @ 1.. = HTTP2_START.len() - start.len() {
            start.extend(received.iter().take(missing));
            if start == HTTP2_START {
                link.backlog.get_or_init(Arc::<Backlog>::default);
            }
        }
        link.backlog
            .get()
            .inspect(|backlog| backlog.add(received.len()));
        Poll::Ready(Ok(()))
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Gather<T> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let (mut held, length) = (self.held(), slices.iter().map(|slice| slice.len()).sum());
        held.unflushed = true;
        if held.bytes.get_ref().len() + length > MAX_HELD_BYTES {
            ready!(held.poll_send(cx))?;
        }
        if length > MAX_HELD_BYTES {
            return Pin::new(&mut held.io).poll_write_vectored(cx, slices);
        }
        let bytes = held.bytes.get_mut();
        bytes.reserve(length);
        for slice in slices {
            bytes.extend_from_slice(slice);
        }
        Poll::Ready(Ok(length))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut held = self.held();
        ready!(held.poll_finish_turn(cx))?;
        Pin::new(&mut held.io).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::pin::pin;

    use futures_util::FutureExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
    use tokio::time::Instant;

    use super::*;

    fn link() -> Arc<Link> {
        let share = eccd_engine::budget::Budget::new(&crate::Config::default().limits).share();
        Link::new(
            ([127, 0, 0, 1], 1).into(),
            share.account.clone(),
            Duration::from_secs(1),
        )
    }

    #[tokio::test]
    async fn held_bytes_keep_the_link_active_but_not_for_ever() {
        let ((near, mut far), link) = (duplex(2), link());
        let gather = Gather::new(near, link.clone());
        gather.clone().write_all(b"abc").await.unwrap();
        let turn = || gather.drive(pin!(pending::<()>())).now_or_never();
        let (now, hour) = (Instant::now(), Duration::from_secs(3600));
        assert!(turn().is_none());
        assert!(link.look(now + hour).stalled);
        assert!(link.look(now).active);
        far.read_exact(&mut [0; 2]).await.unwrap();
        assert!(turn().is_none());
        assert!(!link.look(now).active);
    }

    #[tokio::test]
    async fn writes_leave_together_when_the_turn_ends() {
        let (near, mut far) = duplex(64);
        let gather = Gather::new(near, link());
        let mut writer = gather.clone();
        let connection = pin!(async {
            for part in [b"ab", b"cd"] {
                writer.write_all(part).await.unwrap();
                writer.flush().await.unwrap();
            }
            let mut received = [0; 8];
            assert!(far.read(&mut received).now_or_never().is_none());
            assert_eq!(far.read(&mut received).await.unwrap(), 4);
            assert_eq!(&received[..4], b"abcd");
        });
        gather.drive(connection).await;
    }

    #[tokio::test]
    async fn a_slow_reader_gets_every_byte_in_order() {
        let sent: Vec<u8> = (0..5 * MAX_HELD_BYTES).map(|i| (i % 251) as u8).collect();
        let (near, mut far) = duplex(1000);
        let gather = Gather::new(near, link());
        let mut writer = gather.clone();
        let connection = pin!(async {
            let mut rest = &sent[..];
            for length in [7, MAX_HELD_BYTES, 9, 2 * MAX_HELD_BYTES, 40_000, 40_000] {
                let part = rest.split_off(..length).unwrap();
                writer.write_all(part).await.unwrap();
            }
            writer.write_all(rest).await.unwrap();
            writer.shutdown().await.unwrap();
        });
        let mut received = Vec::new();
        let ((), read) = tokio::join!(gather.drive(connection), far.read_to_end(&mut received));
        assert_eq!(read.unwrap(), sent.len());
        assert!(received == sent);
    }
}

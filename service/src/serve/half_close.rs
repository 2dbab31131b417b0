//! Tells an HTTP/1 peer that has only finished sending from one that has gone.
//!
//! Both end their input, but only the second answers data with a reset. Every response begins with
//! the same bytes, so when the input ends during a slow request, those are sent early, one at a
//! time. A write that fails then closes the connection, which cancels its jobs.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};

use super::link::Link;

const RESPONSE_START: &[u8] = b"HTTP/1.";

/// Each later wait is three times as long, so the last byte leaves after about 5 seconds.
const FIRST_WAIT: Duration = Duration::from_millis(5);

pub struct HalfClose<T> {
    io: T,
    link: Arc<Link>,
    /// The start of the next request, found while looking for the end of the input.
    peeked: Option<u8>,
    /// Runs from the end of the input.
    timer: Option<Pin<Box<Sleep>>>,
    /// How much of the next response has been sent early, and how much of that hyper has written.
    early: usize,
    skipped: usize,
}

impl<T: AsyncRead + AsyncWrite + Unpin> HalfClose<T> {
    pub fn new(io: T, link: Arc<Link>) -> Self {
        Self {
            io,
            link,
            peeked: None,
            timer: None,
            early: 0,
            skipped: 0,
        }
    }

    /// Only between two responses. Ready when there is nothing more to find out.
    fn poll_peer(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.timer.is_none() && self.peeked.is_none() {
            let mut byte = [0];
            let mut buffer = ReadBuf::new(&mut byte);
            match ready!(Pin::new(&mut self.io).poll_read(cx, &mut buffer)) {
                // TLS reports an end that came without its own notice.
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error)?,
                _ => self.peeked = buffer.filled().first().copied(),
            }
            self.timer = self.peeked.is_none().then(|| Box::pin(sleep(FIRST_WAIT)));
        }
        while let Some(timer) = &mut self.timer
            && let Some(byte) = RESPONSE_START.get(self.early..=self.early)
        {
            ready!(timer.as_mut().poll(cx));
            self.early += ready!(Pin::new(&mut self.io).poll_write(cx, byte))?;
            timer.set(sleep(FIRST_WAIT * 3_u32.pow(self.early as u32)));
        }
        Poll::Ready(Ok(()))
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for HalfClose<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        match self.peeked.take_if(|_| buffer.remaining() > 0) {
            Some(byte) => buffer.put_slice(&[byte]),
            None => return Pin::new(&mut self.io).poll_read(cx, buffer),
        }
        Poll::Ready(Ok(()))
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncWrite for HalfClose<T> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if self.early == 0 {
            return Pin::new(&mut self.io).poll_write_vectored(cx, slices);
        }
        let length: usize = slices.iter().map(|slice| slice.len()).sum();
        let skipped = length.min(self.early - self.skipped);
        self.skipped += skipped;
        if self.skipped == self.early {
            (self.early, self.skipped) = (0, 0);
        }
        Poll::Ready(Ok(skipped))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes in every turn of a connection, once it has written all that it has.
    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.link.awaits_answer.load(Relaxed)
            && !self.link.is_http2()
            && let Poll::Ready(Err(error)) = self.poll_peer(cx)
        {
            return Poll::Ready(Err(error));
        }
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}

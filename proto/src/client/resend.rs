//! Sends a call again if its connection closed and the server cannot have acted on it.
//!
//! A server asks for a new connection every few minutes, and tonic fails the calls that were on
//! their way to the old one. Either none of their messages has left, or the server's GOAWAY says
//! that it has ignored them. So this is safe for any call.
//!
//! A call whose login has ended is refused before it has done anything, and goes again with a new one.

use std::error::Error as StdError;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use http_body::Frame;
use tonic::body::Body;
use tonic::codegen::http::header::AUTHORIZATION;
use tonic::codegen::http::{Request, Response};
use tonic::codegen::{BoxFuture, Bytes, Service};
use tonic::transport::{Channel, Error};

use super::error::INVALID_TOKEN;
use super::session::Session;
use crate::REASON_METADATA;

/// The second goes to a fresh connection. More are for connections that live only moments.
const TRIES: usize = 4;

/// A connection that is made again when it closes.
#[derive(Clone, Debug)]
pub struct Connection {
    pub(super) channel: Channel,
    pub(super) session: Option<Arc<Session>>,
}

impl Connection {
    /// One that logs in to nothing.
    pub(super) fn bare(channel: Channel) -> Self {
        Self {
            channel,
            session: None,
        }
    }
}

/// A request's body, with what has been read of it for as long as no answer has begun.
struct Recording {
    rest: Body,
    read: Vec<Bytes>,
    is_answered: bool,
    /// Only this try's body may read on.
    current_try: usize,
    /// Whether it has been read at all.
    has_sent: bool,
}

fn lock(recording: &Mutex<Recording>) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The body of one try.
struct Replay {
    recording: Arc<Mutex<Recording>>,
    own_try: usize,
    earlier: std::vec::IntoIter<Bytes>,
}

impl http_body::Body for Replay {
    type Data = Bytes;
    type Error = tonic::Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<tonic::Result<Frame<Bytes>>>> {
        let Self {
            recording,
            own_try,
            earlier,
        } = &mut *self;
        let mut recording = lock(recording);
        if recording.current_try != *own_try {
            return Poll::Ready(Some(Err(tonic::Status::cancelled(
                "the call was sent again",
            ))));
        }
        recording.has_sent = true;
        if let Some(data) = earlier.next() {
            return Poll::Ready(Some(Ok(Frame::data(data))));
        }
        let frame = ready!(Pin::new(&mut recording.rest).poll_frame(cx));
        if let Some(Ok(frame)) = &frame
            && !recording.is_answered
        {
            recording.read.extend(frame.data_ref().cloned());
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.earlier.len() == 0 && lock(&self.recording).rest.is_end_stream()
    }
}

fn may_resend(error: &Error, has_sent: bool) -> bool {
    let first: &(dyn StdError + 'static) = error;
    let mut causes = std::iter::successors(Some(first), |&error| error.source());
    match has_sent {
        // Only calls above the GOAWAY's last stream get it as their error.
        true => causes
            .filter_map(|cause| cause.downcast_ref::<h2::Error>())
            .any(|cause| {
                cause.is_go_away()
                    && cause.is_remote()
                    && cause.reason() == Some(h2::Reason::NO_ERROR)
            }),
        // Trying these again would only multiply the caller's wait.
        false => !causes
            .any(|cause| cause.is::<tonic::ConnectError>() || cause.is::<tonic::TimeoutExpired>()),
    }
}

/// A refusal of the whole call has its reason in the headers. Once an answer has begun, it has not.
fn refuses_token(answer: &Response<Body>) -> bool {
    let reason = answer.headers().get(REASON_METADATA);
    reason.is_some_and(|reason| reason == INVALID_TOKEN)
}

impl Service<Request<Body>> for Connection {
    type Response = Response<Body>;
    type Error = Error;
    type Future = BoxFuture<Self::Response, Error>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let Self {
            mut channel,
            session,
        } = self.clone();
        let (mut head, rest) = request.into_parts();
        let recording = Arc::new(Mutex::new(Recording {
            rest,
            read: Vec::new(),
            is_answered: false,
            current_try: 1,
            has_sent: false,
        }));
        Box::pin(async move {
            let (mut own_try, mut earlier) = (1, Vec::new());
            let mut may_log_in_again = true;
            loop {
                if let Some(session) = &session {
                    match session.token().await {
                        Ok(token) => head.headers.insert(AUTHORIZATION, token),
                        Err(error) => return Ok(error.into_status().into_http()),
                    };
                }
                poll_fn(|cx| channel.poll_ready(cx)).await?;
                let body = Body::new(Replay {
                    recording: recording.clone(),
                    own_try,
                    earlier: earlier.into_iter(),
                });
                let outcome = channel.call(Request::from_parts(head.clone(), body)).await;
                let mut recording = lock(&recording);
                let has_sent = std::mem::take(&mut recording.has_sent);
                let goes_again = match (&outcome, &session) {
                    (Err(error), _) => own_try < TRIES && may_resend(error, has_sent),
                    (Ok(answer), Some(session)) if may_log_in_again && refuses_token(answer) => {
                        session.forget(&head.headers[AUTHORIZATION]);
                        may_log_in_again = false;
                        true
                    }
                    (Ok(_), _) => false,
                };
                if !goes_again {
                    (recording.is_answered, recording.read) = (true, Vec::new());
                    return outcome;
                }
                own_try += 1;
                (recording.current_try, earlier) = (own_try, recording.read.clone());
            }
        })
    }
}
